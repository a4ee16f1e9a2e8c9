#include "core/pipeline/scan_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/pipeline/contest_warning.hpp"
#include "core/rig/laser_splitter.hpp"

namespace rangeline {

void ScanChecks::check(const Scan& scan, const Rig& rig, Size frame_size) {
  if (std::exchange(is_first_scan_, false)) check_frame_size_is_stated(rig, frame_size);
  check_background(scan);
  if (rig != rig_) follow_rig(rig);
  check_contested_lines(scan, frame_size);
  check_floor(scan, frame_size);
}

void ScanChecks::follow_rig(const Rig& rig) {
  if (!rig_ || !rig.mounting ||
      !std::ranges::equal(rig.lasers, rig_->lasers, {}, &Laser::name, &Laser::name))
    floors_.assign(rig.laser_count(), {});
  rig_ = rig;
  lasers_.clear();
  for (std::size_t i = 0; i < rig.laser_count(); ++i) {
    // Tools on any laser show that the rig is a measuring bench, whose floor is not checked.
    lasers_.emplace_back(rig_of_one_laser(rig, i)).measuring.tools = rig.measuring.tools;
  }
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

void ScanChecks::check_contested_lines(const Scan& scan, Size frame_size) {
  if (has_warned_of_contest_ || scan.stamp.fault != FrameFault::none) return;
  ++sound_scans_;
  const std::optional<std::string> warning = contest_warning(scan, lasers_, frame_size);
  contested_in_a_row_ = warning ? contested_in_a_row_ + 1 : 0;
  if (!warning) return;
  // The source may be a single photo, so half of the scans so far count as steady too.
  constexpr int steady_scans = 5;
  has_warned_of_contest_ =
      2 * ++contested_scans_ >= sound_scans_ || contested_in_a_row_ >= steady_scans;
  if (has_warned_of_contest_) warn_(*warning);
}

void ScanChecks::check_floor(const Scan& scan, Size frame_size) {
  floor_warning_.reset();
  const Rig& rig = rig_.value();
  if (!rig.mounting) return;
  for (std::size_t i = 0; i < floors_.size(); ++i) {
    const bool was_off = floors_[i].warning().has_value();
    // Copying a laser's points would cost more than all the other checks.
    const Stamp& stamp = scan.parts.empty() ? scan.stamp : scan.parts.at(i).stamp;
    floors_[i].see(
        floors_[i].is_due(stamp, lasers_[i]) ? scan_of_one_laser(scan, rig, i) : Scan{stamp},
        lasers_[i], frame_size);
    std::optional<std::string> warning = floors_[i].warning();
    if (!warning) continue;
    if (!rig.lasers.empty()) warning = "laser " + in_quotes(rig.lasers[i].name) + ": " + *warning;
    if (!was_off) warn_(*warning);
    floor_warning_ = floor_warning_ ? *floor_warning_ + "\n" + *warning : *warning;
  }
}

}  // namespace rangeline
