#pragma once

#include "core/engine/shot_queue.hpp"
#include "core/media/jpeg/jpeg.hpp"
#include "core/sim/simulator.hpp"
#include "rangeline/ranger.hpp"
#include "tests/bench/engine/baseline.hpp"
#include "tests/bench/engine/cases.hpp"
#include "tests/bench/engine/read_once.hpp"

namespace rangeline::bench {

/// There are enough frames that those of the larger cases come from memory, and not from a cache.
inline constexpr int frame_count = 16;

/// Times one case: the engine, the OpenCV baseline and a single read of the frame. Results are
/// checked after the clock has stopped, and a wrong result throws an Error, so that no change can
/// gain speed by losing accuracy.
class Race {
 public:
  Race(const Case& which, const std::string& device_choice);

  /// Times each method once on all the frames.
  void run_round();
  void forget_times() { samples_ = stages_ = {}; }
  [[nodiscard]] Figures figures() const;

 private:
  void check_against_truth(std::size_t laser);
  void time_latency();
  void time_stacks();
  void time_jpegs_in_flight();
  /// Checks scans that are of the first frame, the second and so on, over and over.
  void check_in_cycle(std::span<const Scan> scans) const;
  void time_stages();
  void time_opencv();
  void time_opencv_on_each_core();

  /// These decode a JPEG for the Ranger, in the same way as a camera or a recording does.
  [[nodiscard]] PendingJpeg start_decoding(int frame, Decoding how) const;
  [[nodiscard]] Frame decode(int frame) const;
  /// Returns a frame as OpenCV needs it. A JPEG is decoded into `bgr`.
  [[nodiscard]] cv::Mat image(int frame, cv::Mat& bgr) const;
  void check(const Baseline::Centroids& centroids, int frame) const;

  Case case_;
  sim::Simulator simulator_;
  Ranger ranger_;
  Device device_;  ///< A second context, for ReadOnce and for timing the kernels.
  std::vector<Jpeg> jpegs_;
  std::vector<Shot> shots_;
  /// Copies of the shots in device_'s pool, since pinned memory is fast only for the context that
  /// allocated it.
  std::vector<Shot> device_shots_;
  std::vector<std::shared_ptr<const Plan>> plans_;  ///< One for each laser.
  JpegDecoder jpeg_decoder_{ranger_.pool()};
  ShotQueue timed_queue_;
  std::optional<ReadOnce> read_once_;
  std::vector<Baseline> baselines_;  ///< One for each core.

  std::vector<Scan> expected_scans_;
  std::vector<Baseline::Centroids> expected_centroids_;
  Figures accuracy_{.found_percent = 100};  ///< The worst of the lasers that have been checked.
  std::map<std::string, std::vector<double>> samples_;  ///< The measurements so far, by method.
  std::map<std::string, std::vector<double>> stages_;   ///< The times so far, by kernel.
};

}  // namespace rangeline::bench
