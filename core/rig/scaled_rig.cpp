#include <cmath>

#include "core/base/text.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {
namespace {

struct Scaling {
  double factor;

  /// Pixels count from the middle of the first one, and scale from its corner.
  void place(double& at_px) const { at_px = (at_px + 0.5) * factor - 0.5; }
  void whole(std::initializer_list<int*> pixels) const {
    for (int* const value : pixels) *value = static_cast<int>(std::floor(*value * factor));
  }
  void segment(Segment& line) const { whole({&line.x0, &line.y0, &line.x1, &line.y1}); }
};

void scale_model(AngularModel& model, Scaling scale) {
  scale.place(model.zero_px);
  for (AngularModel::Fit& fit : model.fits) {
    for (double* const per_px : {&fit.rad_per_px, &fit.covariance[1], &fit.covariance[2]})
      *per_px /= scale.factor;
    fit.covariance[0] /= scale.factor * scale.factor;
  }
  for (double& term_px : model.sides_px) term_px *= scale.factor;
  model.sides_error_px *= scale.factor;
}

void scale_settings(Settings& settings, Scaling scale) {
  if (auto& roi = settings.roi) scale.whole({&roi->x, &roi->y, &roi->width, &roi->height});
  if (settings.lines.fan_axis) scale.segment(*settings.lines.fan_axis);
  for (Segment& line : settings.lines.segments) scale.segment(line);
  // A narrow stripe is as wide as the lens's blur at any size, so the bounds only widen.
  if (settings.width_px == Settings{}.width_px) return;
  settings.width_px = {
      settings.width_px.min * std::min(scale.factor, 1.0),
      std::min(settings.width_px.max * std::max(scale.factor, 1.0), Settings{}.width_px.max)};
}

}  // namespace

Rig scaled_rig(Rig rig, Size size) {
  if (!rig.image_size)
    throw Error(
        "the rig does not say what size it holds for: add image_width and image_height to it");
  const Scaling scale{static_cast<double>(size.width) / rig.image_size->width};
  if (std::abs(rig.image_size->height * scale.factor - size.height) >= 1) {
    throw Error(to_text(size) + " is not of the shape of the rig's " + to_text(*rig.image_size) +
                ", so that mode is cropped. Calibrate at it.");
  }
  if (rig.image_size == size) return rig;
  rig.camera.size = rig.image_size = size;
  if (auto& lens = rig.lens) {
    lens->fx_px *= scale.factor;
    lens->fy_px *= scale.factor;
    scale.place(lens->cx_px);
    scale.place(lens->cy_px);
  }
  if (rig.angular) scale_model(*rig.angular, scale);
  scale_settings(rig.settings, scale);
  for (Tool& tool : rig.measuring.tools) {
    for (Tool::Window& window : tool.windows) {
      if (!window.in_pixels) continue;
      scale.place(window.span.min);
      scale.place(window.span.max);
    }
  }
  if (rig.measuring.zero) rig.measuring.zero->by_line.clear();
  return rig;
}

}  // namespace rangeline
