#include <fmt/format.h>

#include "calib/fit/bundle.hpp"
#include "calib/fit/least_squares.hpp"
#include "calib/methods/methods.hpp"
#include "core/base/averages.hpp"
#include "core/base/text.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

struct Block {
  std::size_t view = 0;
  double height_m = 0;
  double shift_px = 0;
  double bed_px = 0;  ///< How far its own bed is shifted, the same way, from the usual one.
};

/// In any camera a height h shifts the stripe by d = h / (a − b h).
struct ShiftCurve {
  double a_m_per_px = 0;
  double b_per_px = 0;

  [[nodiscard]] double shift_px(double height_m) const {
    return height_m / (a_m_per_px - b_per_px * height_m);
  }
  [[nodiscard]] double height_m(double shift_px) const {
    return a_m_per_px * shift_px / (1 + b_per_px * shift_px);
  }
  /// As the tool `step` will measure it: the top's height less that of the bed beside it.
  [[nodiscard]] double step_m(const Block& block) const {
    return height_m(block.bed_px + block.shift_px) - height_m(block.bed_px);
  }
};

/// Low blocks say little of b, which then stays near that of a usual rig.
ShiftCurve fit_shifts(const std::vector<Block>& blocks, Size size) {
  const double usual_b = 1.5 / nominal_lens(size).fx_px;
  const auto curve_of = [](const Eigen::VectorXd& values) {
    return ShiftCurve{std::exp(values[0]), std::exp(values[1])};
  };
  const auto misses_px = [&](const ShiftCurve& curve) {
    std::vector<double> misses;
    for (const Block& block : blocks)
      misses.push_back((curve.step_m(block) / block.height_m - 1) * block.shift_px);
    return misses;
  };
  const Block& one = blocks.back();
  Eigen::VectorXd values =
      Vector2d(std::log(one.height_m * (1 / one.shift_px + usual_b)), std::log(usual_b));
  double sigma_px = blocks.size() > 2 ? 0.05 : 0.3;
  for (int round = 0; round < 3; ++round) {
    const auto residuals = [&](const Eigen::VectorXd& tried) {
      std::vector<double> misses = misses_px(curve_of(tried));
      for (double& miss : misses) miss /= sigma_px;
      misses.push_back((tried[1] - std::log(usual_b)) / 1.2);
      return misses;
    };
    values = minimise({{{0, 1}, residuals}}, values).values;
    const auto count = static_cast<double>(blocks.size());
    if (count > 2)
      sigma_px = std::max(0.05, rms(misses_px(curve_of(values))) * std::sqrt(count / (count - 2)));
  }
  return curve_of(values);
}

/// The bed's stripe in the picture: the rays r with towards · (r.x, r.y) = offset.
struct BedLine {
  Vector2d towards;  ///< The way that a block shifts it.
  double offset = 0;
  double drift_px = 0;  ///< From view to view.
};

/// The median of the views' beds.
FittedLine usual_bed(const std::vector<BlockSighting>& seen) {
  std::vector<double> offsets_px;
  std::vector<double> slopes;
  for (const BlockSighting& sighting : seen) {
    if (!sighting.bed) continue;
    offsets_px.push_back(sighting.bed->y_at(0));
    slopes.push_back(sighting.bed->direction.y() / sighting.bed->direction.x());
  }
  return {{0, median(offsets_px)}, Vector2d(1, median(slopes)).normalized()};
}

BedLine bed_line_of(const std::vector<BlockSighting>& seen, double side, bool upright,
                    double focal_px) {
  const FittedLine usual = usual_bed(seen);
  const Vector2d normal = side * Vector2d(-usual.direction.y(), usual.direction.x());
  std::vector<double> drifts_px;
  for (const BlockSighting& sighting : seen) {
    if (sighting.bed) drifts_px.push_back(sighting.bed->y_at(0) - usual.centre.y());
  }
  return {upright ? Vector2d(normal.reverse()) : normal, normal.dot(usual.centre) / focal_px,
          rms(drifts_px)};
}

/// With their shifts made positive. `side` says which way that is.
std::vector<Block> usable_blocks(const std::vector<BlockView>& views,
                                 const std::vector<BlockSighting>& seen, double& side,
                                 Report& report) {
  double votes = 0;
  for (const BlockSighting& sighting : seen)
    votes += sighting.shift_px ? std::copysign(1.0, *sighting.shift_px) : 0;
  side = votes < 0 ? -1 : 1;
  std::vector<Block> blocks;
  for (std::size_t i = 0; i < views.size(); ++i) {
    ViewReport& row = report.views[i];
    if (views[i].height_m == 0) {
      row.used = seen[i].bed.has_value();
      row.note = row.used ? "the bed" : "no straight stripe";
    } else if (!seen[i].shift_px) {
      row.leave_out(seen[i].bed ? "no block beside the bed" : "no straight stripe");
    } else if (side * *seen[i].shift_px < 0) {
      row.leave_out("its stripe lies on the other side of the bed's");
    } else {
      row.used = true;
      if (!seen[i].bed) row.note = "no bed in view: taken from the others";
      blocks.push_back({i, views[i].height_m, side * *seen[i].shift_px,
                        side * usual_bed(seen).offset_of(seen[i].foot)});
    }
  }
  if (blocks.empty())
    throw Refusal(
        "no block was found. The stripe must cross a block's flat top, and the bed beside it.");
  std::ranges::sort(blocks, {}, &Block::height_m);
  for (std::size_t i = 1; i < blocks.size(); ++i) {
    if (blocks[i].height_m < 1.1 * blocks[i - 1].height_m ||
        blocks[i].shift_px > blocks[i - 1].shift_px)
      continue;
    throw Refusal(fmt::format(
        "{} is said to be higher than {}, but shifts the stripe less. Check their heights.",
        views[blocks[i].view].name, views[blocks[i - 1].view].name));
  }
  return blocks;
}

/// Puts each block's errors into the report. Returns the held-out ones, where there are blocks
/// enough.
std::vector<double> report_errors(const std::vector<Block>& blocks, const ShiftCurve& curve,
                                  Size size, Report& report) {
  std::vector<double> held_out_m;
  for (const Block& block : blocks) {
    ViewReport& row = report.views[block.view];
    row.pixel = block.shift_px;
    row.laser_px = curve.shift_px(curve.step_m(block)) - curve.shift_px(block.height_m);
    row.residual_m = curve.step_m(block) - block.height_m;
    std::vector<Block> others = blocks;
    std::erase_if(others, [&](const Block& other) { return other.height_m == block.height_m; });
    if (others.size() < 2) continue;
    row.held_out_m = fit_shifts(others, size).step_m(block) - block.height_m;
    // The others must reach far beyond themselves for the tallest, as the whole fit need not.
    held_out_m.push_back(*row.held_out_m *
                         std::min(std::pow(others.back().height_m / block.height_m, 2), 1.0));
  }
  constexpr int pieces = 40;
  for (int i = 0; i <= pieces; ++i) {
    const double shift_px = 1.1 * blocks.back().shift_px * i / pieces;
    report.curve.push_back({curve.height_m(shift_px), shift_px});
  }
  return held_out_m;
}

/// The plane and the mounting that give the curve's heights, with the bed's stripe at `depth_m`.
/// At a depth of a / b the camera looks straight down.
void place_bed(const ShiftCurve& curve, const BedLine& bed, double depth_m, Rig& rig) {
  const double per_ray = curve.b_per_px * rig.lens.value().fx_px;
  // Square to the stripe: how a point moves along the light for each metre of height.
  Vector2d rise =
      depth_m * curve.b_per_px / curve.a_m_per_px * Vector2d(1 / per_ray - bed.offset, -1);
  if (rise.norm() < 0.9)
    throw Refusal(
        "the blocks' width does not fit their heights and the lens. Check it, and its unit.");
  // It cannot move by less than the height, and the heights are surer than the width.
  depth_m /= std::min(rise.norm(), 1.0);
  rise /= std::min(rise.norm(), 1.0);

  Vector3d sheet;
  sheet << bed.towards * per_ray / depth_m, (1 - per_ray * bed.offset) / depth_m;
  const Vector3d normal = sheet.normalized();
  rig.laser_plane = LaserPlane{{normal.x(), normal.y(), normal.z()}, 1 / sheet.norm()};

  const double along = std::min(1 / rise.norm(), 1.0);
  const Vector2d aside = std::sqrt(1 - along * along) * Vector2d(rise.y(), -rise.x()).normalized();
  const Vector2d up = along * rise.normalized() + (aside.y() < 0 ? aside : -aside);
  rig.mounting = levelled({}, {up.x() * bed.towards.x(), up.x() * bed.towards.y(), up.y()});
  rig.mounting->height_m = -depth_m * up.dot(Vector2d(bed.offset, 1));
}

/// Metres for each pixel along the stripe, on the bed, by each block whose edges are in view.
std::vector<double> bed_scales(const std::vector<Block>& blocks,
                               const std::vector<BlockSighting>& seen, const ShiftCurve& curve,
                               double width_m) {
  std::vector<double> scales;
  for (const Block& block : blocks) {
    if (const auto width_px = seen[block.view].width_px)
      scales.push_back(width_m / *width_px *
                       (1 + curve.b_per_px * (block.bed_px + block.shift_px)));
  }
  if (scales.empty())
    throw Refusal("no block shows both of its edges, so their width gives no scale.");
  return scales;
}

void conclude(const std::vector<Block>& blocks, const std::vector<double>& held_out_m,
              double error_m, Report& report) {
  const double tallest_m = blocks.back().height_m;
  if (error_m > 0.15 * tallest_m)
    throw Refusal(fmt::format("heights would be off by {}. Check those with the largest errors.",
                              length_text(error_m)));
  if (held_out_m.empty())
    report.advice.emplace_back(
        "Take three heights or more, so that each can be checked against the others.");
  report.grade = !held_out_m.empty() && error_m <= 0.01 * tallest_m ? Grade::good : Grade::rough;
  report.verdict = fmt::format(
      "{}: expect errors of about {:.2f} mm in heights up to {}{}.",
      report.grade == Grade::good ? "Good" : "Rough", 1000 * error_m, length_text(tallest_m),
      held_out_m.empty() ? ", but there were too few blocks to check that" : "");
}

}  // namespace

Report calibrate_blocks(std::vector<BlockView> views, Job job) {
  return judge([&](Report& report) {
    report.of_heights = true;
    std::vector<LaserSighting*> frames;
    for (BlockView& view : views) {
      if (view.size != views.front().size)
        throw Refusal(fmt::format("{} is {}, but {} is {}.", view.name, to_text(view.size),
                                  views.front().name, to_text(views.front().size)));
      report.views.push_back({.name = view.name, .distance_m = view.height_m});
      for (LaserSighting& frame : view.frames) frames.push_back(&frame);
    }
    settle_colour(frames, job.rig.settings, report);
    double upright_strength = 0;
    for (const LaserSighting* frame : frames)
      upright_strength += frame->upright ? frame->strength : -frame->strength;
    const bool upright = upright_strength > 0;

    const Size size = views.at(0).size;
    Lens lens = job.camera ? job.camera->lens_for(size) : nominal_lens(size);
    const std::vector<BlockSighting> seen = sight_blocks(views, lens, upright);
    double side = 0;
    const std::vector<Block> blocks = usable_blocks(views, seen, side, report);
    const ShiftCurve curve = fit_shifts(blocks, size);
    const std::vector<double> held_out_m = report_errors(blocks, curve, size, report);

    constexpr double guess = 0.3;
    double depth_m = curve.a_m_per_px / curve.b_per_px;
    double width_error = guess;
    if (job.block_width_m) {
      const std::vector<double> scales = bed_scales(blocks, seen, curve, *job.block_width_m);
      const double scale = median(scales);
      if (!job.camera) lens.fx_px = lens.fy_px = depth_m / scale;
      depth_m = scale * lens.fx_px;
      std::vector<double> shares;
      for (const double other : scales) shares.push_back(other / scale - 1);
      width_error = std::hypot(rms(shares), 0.5 * scale / *job.block_width_m);
      report.facts.push_back(
          {"Scale", fmt::format("{:.4f} mm for each pixel along the stripe, to {:.1f}%",
                                1000 * scale, 100 * width_error)});
    } else {
      report.advice.emplace_back(
          "Give the blocks' width along the stripe (--block-width). Without it only heights are "
          "true.");
    }

    Rig& rig = report.rig.emplace(job.rig);
    rig.image_size = size;
    rig.lens = lens;
    rig.angular.reset();
    const BedLine bed = bed_line_of(seen, side, upright, lens.fx_px);
    place_bed(curve, bed, depth_m, rig);
    const double error_m = std::max(
        held_out_m.empty() ? 0.02 * blocks.back().height_m : rms(held_out_m), curve.height_m(0.03));
    // As an error of the heights' scale, which turns the sheet about the bed's stripe.
    const Vector3d turn =
        (sheet_of(rig) - Vector3d::UnitZ() / depth_m) * error_m / blocks.back().height_m;
    const Vector3d drift = Vector3d::UnitZ() * bed.drift_px * curve.b_per_px / depth_m;
    Eigen::Matrix3d::Map(rig.laser_plane->covariance.data()) =
        turn * turn.transpose() + drift * drift.transpose();
    if (bed.drift_px > 0.5)
      report.advice.push_back(fmt::format(
          "The bed moves by {} from view to view. Measure with 'step', which follows it.",
          length_text(curve.height_m(bed.drift_px))));
    rig.laser_plane->width_error = width_error;
    rig.laser_plane->range_error = job.block_width_m && job.camera ? width_error : guess;
    if (rig.laser_plane->range_error == guess)
      report.corrections.emplace_back(
          "The camera's distance from the bed is a guess. Ranges rest on it, and heights do not.");
    conclude(blocks, held_out_m, error_m, report);
  });
}

}  // namespace rangeline::calib
