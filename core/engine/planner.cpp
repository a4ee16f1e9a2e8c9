#include "core/engine/planner.hpp"

#include "core/image/pixel_format.hpp"
#include "core/rig/rig_check.hpp"
#include "core/scan/stripe_direction.hpp"

namespace rangeline {

ScanLines lines_by_rig(const Rig& rig) {
  if (rig.settings.lines.kind != ScanLines::Kind::automatic) return rig.settings.lines;
  if (const auto direction = direction_by_geometry(rig)) return {.kind = *direction};
  // A pointer's spot looks the same in both directions.
  return {.kind = rig.settings.shape == Shape::dot ? ScanLines::Kind::columns
                                                   : ScanLines::Kind::automatic};
}

void Planner::configure(const Rig& rig) {
  if (rig == rig_) return;
  check_rig(rig);
  // A direction that was found from a frame is kept if only other settings have changed.
  if (const ScanLines lines = lines_by_rig(rig); lines != lines_by_rig(rig_)) lines_ = lines;
  rig_ = rig;
  plan_.reset();
}

void Planner::set_background(const std::optional<Frame>& background) {
  if (background && background_ && same_pixels(*background, *background_)) return;
  background_ = background ? std::make_shared<const Frame>(*background) : nullptr;
}

void Planner::start(ShotQueue& shot_queue, const Shot& shot) {
  const Frame* const dark = shot.dark ? &*shot.dark : background_.get();
  const auto dark_layout = dark != nullptr ? std::optional(dark->layout()) : std::nullopt;
  const auto plan_for = [&](const ScanLines& lines) {
    return std::make_shared<const Plan>(make_plan(rig_, lines, shot.lit.layout(), dark_layout));
  };
  if (lines_.kind == ScanLines::Kind::automatic) {
    const auto measure = [&](const ScanLines& lines) {
      shot_queue.start(shot, plan_for(lines), background_);
      return shot_queue.finish();
    };
    // The direction is kept from now on, so a few stray points must not decide it.
    const DirectionSearch real_stripe{.min_points = 24, .min_share = 0.05};
    if (const auto crossing = best_scan_direction(measure, real_stripe)) {
      lines_ = crossing->lines;
      plan_.reset();
    }
  }
  if (!plan_ || plan_->layout != shot.lit.layout() || plan_->dark_layout != dark_layout)
    plan_ = plan_for(lines_);
  shot_queue.start(shot, plan_, background_);
}

}  // namespace rangeline
