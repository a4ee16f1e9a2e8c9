#include "core/pipeline/setup_ranger.hpp"

#include <tuple>

#include "core/files/convert.hpp"

namespace rangeline {
namespace {

bool same_pixels(const std::optional<Frame>& a, const std::optional<Frame>& b) {
  if (!a || !b) return !a && !b;
  return a->bytes().data() == b->bytes().data() && a->layout() == b->layout();
}

bool is_deep_grey(const Frame& frame) { return frame.layout().format == PixelFormat::grey16; }

}  // namespace

bool SetupRanger::has_room_for(const std::shared_ptr<const Setup>& setup) const {
  if (ranger_.in_flight() == 0) return true;
  // Until `auto` has found its direction, each frame decides how the next one is searched.
  return setup == asked_ && ranger_.in_flight() < Ranger::max_in_flight &&
         exact_->rig.settings.lines.kind != ScanLines::Kind::automatic;
}

void SetupRanger::submit(const Frame& frame, const std::shared_ptr<const Setup>& setup) {
  if (setup != asked_) apply(setup, frame);
  ranger_.submit(frame);
}

void SetupRanger::apply(const std::shared_ptr<const Setup>& setup, const Frame& frame) {
  std::shared_ptr<const Setup> exact = setup;
  // A laser-off picture is dark, and so seems to hold fewer bits than its camera gives.
  const std::optional<Frame>& background = setup->background;
  if (background && is_deep_grey(*background) && is_deep_grey(frame) &&
      background->layout().grey16_bits < frame.layout().grey16_bits) {
    exact = std::make_shared<const Setup>(
        Setup{setup->rig, with_grey16_bits(*background, frame.layout().grey16_bits)});
  }
  ranger_.configure(exact->rig);
  if (!exact_ || !same_pixels(exact->background, exact_->background)) {
    ranger_.set_background(exact->background);
  }
  asked_ = setup;
  exact_ = exact;
}

Result SetupRanger::collect(const Frame& frame) {
  Scan scan = ranger_.collect();
  if (exact_->rig.settings.lines.kind == ScanLines::Kind::automatic &&
      ranger_.scan_lines().kind != ScanLines::Kind::automatic) {
    Setup resolved = *exact_;
    resolved.rig.settings.lines = ranger_.scan_lines();
    exact_ = std::make_shared<const Setup>(std::move(resolved));
  }
  return {frame, std::move(scan), exact_};
}

void SetupRanger::withdraw_unless(const std::shared_ptr<const Setup>& setup) {
  if (setup && setup == asked_) return;
  while (ranger_.in_flight() > 0) std::ignore = ranger_.collect();
}

}  // namespace rangeline
