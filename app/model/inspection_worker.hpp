#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "app/model/focus.hpp"
#include "app/model/notices.hpp"
#include "core/engine/hints.hpp"
#include "core/engine/inspector.hpp"
#include "core/interfaces/sink.hpp"
#include "core/media/shrinker.hpp"
#include "core/rig/laser_splitter.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline::ui {

/// A pixel of the frame, counted from its top left corner.
struct PixelAt {
  int x = 0;
  int y = 0;
  friend bool operator==(const PixelAt&, const PixelAt&) = default;
};

/// Says what the window or the web page needs in order to draw one result: its picture, and
/// optional details.
struct InspectionRequest {
  /// How the picture is to be rendered.
  struct Framing {
    View view = View::colour;
    bool focus = false;  ///< Also measure the focus.
    Region region;       ///< The part of the frame to render.
    Size size;           ///< The size that the region is scaled to.
    friend bool operator==(const Framing&, const Framing&) = default;
  };

  std::shared_ptr<const Result> result;
  Framing framing;
  std::optional<int> line;  ///< Asks for this scan line's pixels, and for all lines' candidates.
  std::optional<PixelAt> pixel;  ///< Asks for this pixel's colour.
  /// Asks for a comparison with the scan that this set-up (a rig and a background) gives.
  SharedSetup reference_setup;
  std::size_t laser = 0;    ///< The laser whose frame, scan line and candidates are asked for.
  std::int64_t number = 0;  ///< The result's RangedScan::number.
  friend bool operator==(const InspectionRequest&, const InspectionRequest&) = default;
};

/// How a frame's scan differs from the scan that the reference set-up gives on the same frame.
struct ScanComparison {
  std::vector<Point> gained;  ///< Found only with the present set-up.
  std::vector<Point> lost;    ///< Found only with the reference set-up.
};

/// Everything that is drawn for one frame. The picture and the scan are kept together in
/// this object, so the overlay always belongs to the picture under it.
struct Inspection {
  InspectionRequest request;
  /// The result of each laser, as LaserSplitter gives them.
  std::shared_ptr<const std::vector<Result>> by_laser;
  std::shared_ptr<const Picture> picture;
  std::shared_ptr<const Focus> focus;
  std::shared_ptr<const std::vector<Candidate>> candidates;
  std::vector<PixelReading> cross_section;  ///< The pixels along the requested scan line.
  std::optional<PixelReading> pixel;
  std::shared_ptr<const ScanComparison> comparison;
  std::optional<std::string> failure;  ///< The error message, if the inspection failed.

  // These may come from a frame up to a second older than the rest.
  std::vector<StageTime> stage_times;
  std::optional<std::string> hint;  ///< Names the setting that hides a clear stripe, if one does.
  std::size_t hint_laser = 0;       ///< The laser whose stripe that is.

  /// The result of all lasers together.
  [[nodiscard]] const Result& result() const { return *request.result; }
  /// The result of the requested laser alone.
  [[nodiscard]] const Result& laser_result() const { return by_laser->at(request.laser); }
};

/// Runs an Inspector on its own thread, so that rendering delays neither ranging nor drawing.
/// Requests are not queued: a new request replaces one that has not been started.
class InspectionWorker {
 public:
  InspectionWorker(std::string device, Wake wake);

  /// Submits a request. Repeating the previous request does no work.
  void submit(const InspectionRequest& request);
  /// Discards the latest inspection, and also the outcome of one that is under way.
  void discard();
  /// Returns the latest finished inspection, or null if there is none yet.
  [[nodiscard]] std::shared_ptr<const Inspection> latest() const;
  /// Whether latest() has yet to answer the last request.
  [[nodiscard]] bool is_busy() const;

 private:
  /// The caller must hold `mutex_`.
  [[nodiscard]] bool has_open_request() const {
    return request_.result && (!latest_ || latest_->request != request_);
  }
  void run(const std::stop_token& stop);
  void inspect(Inspection& inspection, const InspectionRequest& request);
  Picture render(const Frame& frame, const InspectionRequest::Framing& framing);
  void find_hint(Inspection& inspection);
  MeasureWithRig trial_measure_of(const Inspection& inspection, std::size_t laser);

  std::string device_;
  Wake wake_;
  // These four are created and used only on the worker's thread.
  std::optional<Inspector> inspector_;
  std::optional<Ranger> ranger_;  ///< For the hint's trials, if several lasers are on together.
  LaserSplitter splitter_;
  Shrinker shrinker_;
  /// When the stage times and the hint are next to be refreshed.
  std::chrono::steady_clock::time_point next_diagnostics_;

  mutable std::mutex mutex_;
  std::condition_variable_any request_changed_;
  InspectionRequest request_;
  std::shared_ptr<const Inspection> latest_;
  bool discarded_ = false;  ///< discard() was called during the present inspection.
  std::jthread thread_;
};

}  // namespace rangeline::ui
