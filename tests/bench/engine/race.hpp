#pragma once

#include "core/engine/lane.hpp"
#include "core/media/jpeg/jpeg.hpp"
#include "core/sim/simulator.hpp"
#include "rangeline/ranger.hpp"
#include "tests/bench/engine/baseline.hpp"
#include "tests/bench/engine/cases.hpp"
#include "tests/bench/engine/floor.hpp"

namespace rangeline::bench {

/// Enough that the frames of the larger cases come from memory, not from a cache.
inline constexpr int frame_count = 16;

/// A case's shots, their right answers, and the times so far. Whatever is timed is checked after
/// the clock has stopped, and throws Error if it is wrong: a fast wrong answer is no result.
class Race {
 public:
  Race(const Case& which, const std::string& device_choice);

  /// Times each contender once on all frames.
  void run_round();
  void forget_times() { samples_ = stages_ = {}; }
  [[nodiscard]] Figures figures() const;

 private:
  void check_against_truth();
  void time_latency();
  void time_frames_in_flight();
  void time_stages();
  void time_opencv();
  void time_opencv_on_each_core();

  /// A frame that the Ranger can take, decoded as a live or replayed one would be.
  [[nodiscard]] PendingJpeg start_decoding(int frame, Decoding how) const;
  [[nodiscard]] Frame decode(int frame) const;
  /// As OpenCV wants it. A JPEG is decoded into `bgr`.
  [[nodiscard]] cv::Mat image(int frame, cv::Mat& bgr) const;
  void check(const Scan& scan, int frame) const;
  void check(const Baseline::Centroids& centroids, int frame) const;

  Case case_;
  sim::Simulator simulator_;
  Ranger ranger_;
  Device device_;  ///< Beside the Ranger's own, for the floor and the stages' times.
  std::vector<Jpeg> jpegs_;
  std::vector<Shot> shots_;
  std::vector<Shot> own_shots_;  ///< Pinned memory is fast only for the context that made it.
  std::shared_ptr<const Plan> plan_;
  JpegDecoder jpeg_decoder_{ranger_.pool()};
  Lane timed_lane_;
  std::optional<Floor> floor_;
  std::vector<Baseline> baselines_;  ///< One for each core.

  std::vector<Scan> right_scans_;
  std::vector<Baseline::Centroids> right_centroids_;
  Figures accuracy_;
  std::map<std::string, std::vector<double>> samples_;
  std::map<std::string, std::vector<double>> stages_;
};

}  // namespace rangeline::bench
