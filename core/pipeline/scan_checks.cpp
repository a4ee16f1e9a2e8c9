#include "core/pipeline/scan_checks.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/base/text.hpp"

namespace rangeline {

void ScanChecks::check(const Scan& scan, const Rig& rig, Size frame_size) {
  if (std::exchange(is_first_scan_, false)) check_frame_size_is_stated(rig, frame_size);
  check_background(scan);
  check_floor(scan, rig, frame_size);
}

void ScanChecks::check_frame_size_is_stated(const Rig& rig, Size frame_size) {
  if (!rig.calibrated() || rig.image_size) return;
  warn_(
      fmt::format("the rig does not say what frame size it holds for. It is taken to be {}: add "
                  "image_width and image_height to it.",
                  to_text(frame_size)));
}

void ScanChecks::check_background(const Scan& scan) {
  const bool fitted = std::exchange(background_fitted_, scan.background_fits);
  if (scan.background_fits || !fitted || !is_power_of_ten(++background_misfits_)) return;
  warn_(fmt::format(
      "the background no longer fits at frame {}: the camera, the light or much of the scene has "
      "changed. Until it does, it only rules out lines that it shows too. Take it again.",
      scan.stamp.sequence));
}

void ScanChecks::check_floor(const Scan& scan, const Rig& rig, Size frame_size) {
  const bool was_off = floor_.warning().has_value();
  floor_.see(scan, rig, frame_size);
  if (const auto& warning = floor_.warning(); warning && !was_off) warn_(*warning);
}

}  // namespace rangeline
