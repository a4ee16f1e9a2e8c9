#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/gauge/floor.hpp"
#include "rangeline/error.hpp"

namespace rangeline {

/// Looks at each scan of a run for signs that its ranges cannot be trusted, and warns of them.
class ScanChecks {
 public:
  explicit ScanChecks(Warn warn) : warn_(std::move(warn)) {}

  /// `rig` is the one that gave the scan.
  void check(const Scan& scan, const Rig& rig, Size frame_size);

  /// Set for as long as the floor is seen somewhere else than the rig's mounting says, by any
  /// laser.
  [[nodiscard]] const std::optional<std::string>& floor_warning() const { return floor_warning_; }

 private:
  void follow_rig(const Rig& rig);
  void check_frame_size_is_stated(const Rig& rig, Size frame_size);
  void check_background(const Scan& scan);
  void check_contested_lines(const Scan& scan, Size frame_size);
  void check_floor(const Scan& scan, Size frame_size);

  Warn warn_;
  bool is_first_scan_ = true;
  bool background_fitted_ = true;        ///< In the previous scan.
  std::int64_t background_misfits_ = 0;  ///< How often the background has stopped fitting.
  std::optional<Rig> rig_;
  std::vector<Rig> lasers_;  ///< The rig of each of its lasers alone.

  std::int64_t sound_scans_ = 0;  ///< Scans of frames without a fault.
  std::int64_t contested_scans_ = 0;
  int contested_in_a_row_ = 0;
  bool has_warned_of_contest_ = false;

  std::vector<FloorWatch> floors_;  ///< One for each laser.
  std::optional<std::string> floor_warning_;
};

}  // namespace rangeline
