#include <cmath>

#include "core/base/text.hpp"
#include "core/rig/lasers.hpp"
#include "rangeline/rig.hpp"

namespace rangeline {
namespace {

/// Scales values in pixels, in place.
struct PixelScaling {
  double factor;

  /// Coordinate 0 is the middle of the first pixel, but a picture scales about that pixel's corner.
  void coordinate(double& at_px) const { at_px = (at_px + 0.5) * factor - 0.5; }
  void integers(std::initializer_list<int*> pixels) const {
    for (int* const value : pixels) *value = static_cast<int>(std::floor(*value * factor));
  }
  void segment(Segment& line) const { integers({&line.x0, &line.y0, &line.x1, &line.y1}); }
};

void scale_model(AngularModel& model, PixelScaling scale) {
  scale.coordinate(model.zero_px);
  for (AngularModel::Fit& fit : model.fits) {
    for (double* const per_px : {&fit.rad_per_px, &fit.covariance[1], &fit.covariance[2]})
      *per_px /= scale.factor;
    fit.covariance[0] /= scale.factor * scale.factor;
  }
  for (double& term_px : model.sides_px) term_px *= scale.factor;
  model.sides_error_px *= scale.factor;
}

void scale_settings(Settings& settings, PixelScaling scale) {
  if (auto& roi = settings.roi) scale.integers({&roi->x, &roi->y, &roi->width, &roi->height});
  if (settings.lines.fan_axis) scale.segment(*settings.lines.fan_axis);
  for (Segment& line : settings.lines.segments) scale.segment(line);
  // A narrow stripe is as wide as the lens's blur at any frame size, so its width need not scale
  // with the frame. The limits on the width are therefore only ever widened.
  if (settings.width_px == Settings{}.width_px) return;
  settings.width_px = {
      settings.width_px.min * std::min(scale.factor, 1.0),
      std::min(settings.width_px.max * std::max(scale.factor, 1.0), Settings{}.width_px.max)};
}

}  // namespace

Rig scaled_rig(Rig rig, Size size) {
  if (!rig.image_size)
    throw Error(
        "the rig does not give its calibrated size: add image_width and image_height to it");
  const PixelScaling scale{static_cast<double>(size.width) / rig.image_size->width};
  if (std::abs(rig.image_size->height * scale.factor - size.height) >= 1) {
    throw Error(to_text(size) + " does not have the aspect ratio of the rig's " +
                to_text(*rig.image_size) + ", so that mode is cropped. Calibrate at that size.");
  }
  if (rig.image_size == size) return rig;
  rig.camera.size = rig.image_size = size;
  if (auto& lens = rig.lens) {
    lens->fx_px *= scale.factor;
    lens->fy_px *= scale.factor;
    scale.coordinate(lens->cx_px);
    scale.coordinate(lens->cy_px);
  }
  if (rig.angular) scale_model(*rig.angular, scale);
  for (Laser& laser : rig.lasers) {
    Settings own = settings_of_laser(rig, laser);
    scale_settings(own, scale);
    for (auto& [name, text] : laser.settings) text = own.get(name);
    if (laser.zero) laser.zero->by_line.clear();
  }
  scale_settings(rig.settings, scale);
  for (Tool& tool : rig.measuring.tools) {
    for (Tool::Window& window : tool.windows) {
      if (!window.in_pixels) continue;
      scale.coordinate(window.span.min);
      scale.coordinate(window.span.max);
    }
  }
  // The zero's values for each scan line do not carry over to the scan lines of another size.
  if (rig.measuring.zero) rig.measuring.zero->by_line.clear();
  return rig;
}

}  // namespace rangeline
