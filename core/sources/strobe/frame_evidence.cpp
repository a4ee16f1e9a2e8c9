#include "core/sources/strobe/frame_evidence.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/angles.hpp"
#include "core/base/averages.hpp"
#include "core/image/pixel_format.hpp"
#include "core/image/pixel_reader.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline {
namespace {

/// Whether the light that was added at a point has the laser's tint. A frame without colour, or a
/// laser without one, always passes.
bool has_tint_of(const Rig& laser, const SketchPoint& point, const Frame& frame) {
  if (is_grey(frame.layout().format) || !laser.settings.laser_hue_deg) return true;
  // A pure colour gives 1, and white gives 0.
  constexpr double least_tint = 0.1;
  const Eigen::Array3d hues_of_channels_deg(0, 120, 240);
  const Eigen::Vector3d weights =
      ((hues_of_channels_deg - *laser.settings.laser_hue_deg) * rad_per_deg).cos();
  return weights.dot(point.added_rgb.cast<double>()) > least_tint * point.added_rgb.norm();
}

/// Whether a point lies where this laser's sheet of light cannot appear, at any distance.
bool is_beyond_horizon(const Rig& laser, const SketchPoint& point, Size size) {
  if (!laser.laser_plane || !laser.lens || laser.image_size.value_or(size) != size) return false;
  const std::optional<Eigen::Vector3d> ray = unproject(*laser.lens, point.pixel.cast<double>());
  if (!ray) return false;
  // No calibration is perfect, and a sketch is coarse.
  constexpr double horizon_slack_px = 8;
  const Eigen::Vector3d sheet = sheet_of(laser);
  return inverse_depth(sheet, bow_per_m_of(laser), *ray) <
         -horizon_slack_px * sheet.head<2>().norm() / laser.lens->fx_px;
}

/// `shares` has, for each laser, the fraction of a stripe's points that fit it. Returns `lasers`
/// without those whose fraction is well below the best one. If even the best laser
/// fits too few of the points, none is removed.
LaserSet without_outscored(LaserSet lasers, const std::vector<double>& shares) {
  // A stripe that runs across a laser's horizon has only half its points on the wrong side.
  constexpr double margin = 0.3;
  constexpr double least_best_share = 0.7;
  double best = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) best = std::max(best, lasers[i] ? shares[i] : 0);
  for (std::size_t i = 0; i < shares.size() && best >= least_best_share; ++i) {
    if (shares[i] <= best - margin) lasers.reset(i);
  }
  return lasers;
}

/// Returns the fraction of the picture that differs between two frames of the same size. A change
/// of exposure does not count. Nor does one in a single colour channel, such as a laser's.
float share_of_scene_changed(const Frame& a, const Frame& b) {
  constexpr int sample_count = 2048;
  constexpr float least_change_levels = 20;
  const PixelReader pixels_a(a);
  const PixelReader pixels_b(b);
  Eigen::ArrayX3f changes(sample_count, 3);
  for (int i = 0; i < sample_count; ++i) {
    const Eigen::Vector2i at = sample_position(i, sample_count, a.size());
    changes.row(i) = pixels_a.rgb(at.x(), at.y()) - pixels_b.rgb(at.x(), at.y());
  }
  for (auto channel : changes.colwise())
    channel -= static_cast<float>(median(std::vector<double>(channel.begin(), channel.end())));
  return static_cast<float>((changes.abs().rowwise().minCoeff() > least_change_levels).count()) /
         sample_count;
}

}  // namespace

FrameExaminer::FrameExaminer(const StrobePlan& plan, std::vector<NamedStep> names)
    : all_((1U << plan.lasers.size()) - 1), names_(std::move(names)) {
  for (std::size_t i = 0; i < std::min(plan.rig.lasers.size(), Laser::most); ++i)
    lasers_.push_back(plan.rig.of_laser(i));
}

FrameEvidence FrameExaminer::examine(const Frame& frame, const Frame* before,
                                     const Frame* after) const {
  FrameEvidence evidence{.sequence = frame.stamp.sequence, .size = frame.size(), .possible = all_};
  std::vector<StripeSketch> sketches;
  for (const Frame* const other : {before, after == before ? nullptr : after}) {
    if (other == nullptr || other->size() != frame.size()) continue;
    sketches.push_back(in_laser_colours(sketch_new_light(frame, *other), frame));
    if (other == before) evidence.scene_change = share_of_scene_changed(frame, *before);
  }
  if (!sketches.empty()) {
    evidence.stripe =
        without_stray_points(common_points(sketches.front(), sketches.back()), frame.size());
    evidence.lit = !evidence.stripe.empty();
  }
  if (evidence.lit) {
    weigh_by_rig(evidence, frame);
  } else {
    for (const StripeSketch& sketch : sketches) {
      StripeSketch stripe = without_stray_points(sketch, frame.size());
      if (stripe.size() > evidence.stripe.size()) evidence.stripe = std::move(stripe);
    }
  }
  weigh_by_name(evidence);
  return evidence;
}

std::vector<FrameEvidence> FrameExaminer::examine_cycle(const Cycle& cycle,
                                                        const std::vector<Frame>& frames) const {
  constexpr float least_strength_share = 0.25F;
  const std::size_t steps = frames.size();
  std::vector<FrameEvidence> evidence;
  float strongest = 0;
  for (std::size_t i = 0; i < steps; ++i) {
    FrameEvidence& own = evidence.emplace_back(
        examine(frames[i], &frames[(i + steps - 1) % steps], &frames[(i + 1) % steps]));
    if (own.lit) strongest = std::max(strongest, strength_of(own.stripe));
  }
  for (std::size_t i = 0; i < steps; ++i) {
    const bool is_unexpected = !evidence[i].lit || evidence[i].contradicts(cycle[i]);
    if (!is_unexpected || strength_of(evidence[i].stripe) >= least_strength_share * strongest)
      continue;
    evidence[i].lit = false;
    evidence[i].stripe.clear();
  }
  return evidence;
}

StripeSketch FrameExaminer::in_laser_colours(StripeSketch sketch, const Frame& frame) const {
  if (lasers_.empty()) return sketch;
  std::erase_if(sketch, [&](const SketchPoint& point) {
    return std::ranges::none_of(lasers_,
                                [&](const Rig& laser) { return has_tint_of(laser, point, frame); });
  });
  return sketch;
}

void FrameExaminer::weigh_by_rig(FrameEvidence& evidence, const Frame& frame) const {
  std::vector<double> shares(lasers_.size());
  const double share_of_point = 1 / static_cast<double>(evidence.stripe.size());
  for (std::size_t i = 0; i < lasers_.size(); ++i) {
    for (const SketchPoint& point : evidence.stripe) {
      if (has_tint_of(lasers_[i], point, frame) &&
          !is_beyond_horizon(lasers_[i], point, frame.size()))
        shares[i] += share_of_point;
    }
  }
  evidence.possible = without_outscored(all_, shares);
}

void FrameExaminer::weigh_by_name(FrameEvidence& evidence) const {
  if (evidence.sequence >= std::ssize(names_)) return;
  const NamedStep& name = names_[evidence.sequence];
  if (!name.step) return;
  evidence.is_named = true;
  evidence.scene_change =
      evidence.sequence > 0 && names_[evidence.sequence - 1].rest == name.rest ? 0 : 1;
  if (!evidence.lit || name.step == dark_step) evidence.stripe.clear();
  evidence.lit = name.step != dark_step;
  evidence.possible &= lasers_at(*name.step);
}

}  // namespace rangeline
