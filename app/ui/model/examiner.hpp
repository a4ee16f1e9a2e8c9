#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "app/ui/model/notices.hpp"
#include "core/engine/inspector.hpp"
#include "core/interfaces/sink.hpp"

namespace rangeline::ui {

/// How much fine detail a patch of the frame holds.
struct Focus {
  Region patch;
  Picture spectrum;  ///< The log-magnitude DFT, with the lowest frequencies in the centre.
  /// The share of the spectrum's magnitude that is finer than 8 px a cycle and coarser than 4, in
  /// percent of all that is coarser than 4. What is finer still is mostly the sensor's noise.
  double sharpness = 0;
};

/// A square in the middle of what is in view, small enough for a DFT of every frame.
Region focus_patch(const Region& in_view);

/// `grey` shows `patch` pixel for pixel.
Focus measure_focus(const Picture& grey, const Region& patch);

struct PixelAt {
  int x = 0;
  int y = 0;
  friend bool operator==(const PixelAt&, const PixelAt&) = default;
};

/// What the window wants to see of a result.
struct Question {
  struct Framing {
    View view = View::colour;
    bool focus = false;
    Region region;
    Size size;
    friend bool operator==(const Framing&, const Framing&) = default;
  };

  std::shared_ptr<const Result> result;
  Framing framing;
  std::optional<int> line;  ///< Asks for this line's cross-section, and for all candidates.
  std::optional<PixelAt> pixel;
  SharedSetup ghost;  ///< Asks what this would have made of the frame.
  friend bool operator==(const Question&, const Question&) = default;
};

/// What the present settings find and miss, against those that are held as a ghost.
struct GhostChange {
  std::vector<Point> gained;
  std::vector<Point> lost;
};

/// All of it speaks of one frame, which is why an overlay cannot slip against its picture.
struct Examination {
  Question question;
  std::shared_ptr<const Picture> picture;
  std::shared_ptr<const Focus> focus;
  std::shared_ptr<const std::vector<Candidate>> candidates;
  std::vector<PixelReading> cross_section;
  std::optional<PixelReading> pixel;
  std::vector<StageTime> stage_times;  ///< But for these, which may be of a frame a little older.
  std::optional<std::string> hint;     ///< Likewise: which setting shuts out the stripe.
  std::shared_ptr<const GhostChange> ghost;
  std::optional<std::string> failure;

  [[nodiscard]] const Result& result() const { return *question.result; }
};

/// Runs an Inspector on a thread of its own. The newest question wins.
class Examiner {
 public:
  Examiner(std::string device, Wake wake);

  /// Asking the same again costs nothing.
  void ask(const Question& question);
  /// Drops the answer, also one that is under way.
  void forget();
  /// The newest answer, if there is one yet.
  [[nodiscard]] std::shared_ptr<const Examination> answer() const;

 private:
  void run(const std::stop_token& stop);
  void examine(Examination& examination, const Question& question);
  Scan scan_with(const Result& result, const Rig& rig, const std::optional<Frame>& background);

  std::string device_;
  Wake wake_;
  std::optional<Inspector> inspector_;
  std::chrono::steady_clock::time_point next_timing_;

  mutable std::mutex mutex_;
  std::condition_variable_any asked_;
  Question question_;
  std::shared_ptr<const Examination> answer_;
  bool forgotten_ = false;
  std::jthread thread_;
};

}  // namespace rangeline::ui
