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

void update_background(std::shared_ptr<const Frame>& held, const std::optional<Frame>& background) {
  if (background && held && same_pixels(*background, *held)) return;
  held = background ? std::make_shared<const Frame>(*background) : nullptr;
}

std::shared_ptr<const Plan> Planner::plan_for(ShotQueue& shot_queue, const Shot& shot,
                                              const std::shared_ptr<const Frame>& background,
                                              OtherLasers others) {
  const Frame* const dark = shot.dark ? &*shot.dark : background.get();
  const auto dark_layout = dark != nullptr ? std::optional(dark->layout()) : std::nullopt;
  const auto new_plan = [&](const ScanLines& lines, OtherLasers with) {
    return std::make_shared<const Plan>(
        make_plan(rig_, lines, shot.lit.layout(), dark_layout, with));
  };
  if (lines_.kind == ScanLines::Kind::automatic) {
    const auto measure = [&](const ScanLines& lines) {
      shot_queue.start(shot, new_plan(lines, OtherLasers::none), background);
      return shot_queue.finish();
    };
    // The direction is kept from now on, so a few stray points must not decide it.
    const DirectionSearch real_stripe{.min_points = 24, .min_share = 0.05};
    if (const auto crossing = best_scan_direction(measure, real_stripe)) {
      lines_ = crossing->lines;
      plan_.reset();
    }
  }
  if (!plan_ || plan_->layout != shot.lit.layout() || plan_->dark_layout != dark_layout ||
      plan_->others != others)
    plan_ = new_plan(lines_, others);
  return plan_;
}

}  // namespace rangeline
