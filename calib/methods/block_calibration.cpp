// Calibration of a measuring bench from blocks of known height. Each block shifts the stripe from
// where it lies on the bed. A curve of height against shift is fitted to the blocks, and the rig
// gets a laser plane and a mounting that reproduce the curve.
#include <fmt/format.h>

#include "calib/fit/bundle.hpp"
#include "calib/fit/shift_curve.hpp"
#include "calib/methods/methods.hpp"
#include "calib/model/laser_list.hpp"
#include "core/base/averages.hpp"
#include "core/base/text.hpp"
#include "core/gauge/floor.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

/// The median of the views' beds.
FittedLine median_bed(const std::vector<BlockObservation>& seen) {
  std::vector<double> offsets_px;
  std::vector<double> slopes;
  for (const BlockObservation& observation : seen) {
    if (!observation.bed) continue;
    offsets_px.push_back(observation.bed->y_at(0));
    slopes.push_back(observation.bed->direction.y() / observation.bed->direction.x());
  }
  return {{0, median(offsets_px)}, Vector2d(1, median(slopes)).normalized()};
}

BedLine bed_line_of(const std::vector<BlockObservation>& seen, double side, bool upright,
                    double focal_px) {
  const FittedLine typical = median_bed(seen);
  const Vector2d normal = side * Vector2d(-typical.direction.y(), typical.direction.x());
  std::vector<double> drifts_px;
  for (const BlockObservation& observation : seen) {
    if (observation.bed) drifts_px.push_back(observation.bed->y_at(0) - typical.centre.y());
  }
  return {upright ? Vector2d(normal.reverse()) : normal, normal.dot(typical.centre) / focal_px,
          rms(drifts_px)};
}

/// Returns the blocks that were found, sorted by height, and notes in the report why other views
/// are left out. Sets `side` to the sign, +1 or -1, that most shifts have, and multiplies the
/// shifts by it so that they are positive.
std::vector<Block> usable_blocks(const std::vector<BlockView>& views,
                                 const std::vector<BlockObservation>& seen, double& side,
                                 Report& report) {
  double votes = 0;
  for (const BlockObservation& observation : seen)
    votes += observation.shift_px ? std::copysign(1.0, *observation.shift_px) : 0;
  side = votes < 0 ? -1 : 1;
  const FittedLine bed = median_bed(seen);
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
      blocks.push_back(
          {i, views[i].height_m, side * *seen[i].shift_px, side * bed.offset_of(seen[i].foot)});
    }
  }
  if (blocks.empty())
    throw Refusal(
        "no block was found. The stripe must cross a block's flat top, and the bed beside it.");
  std::ranges::sort(blocks, {}, &Block::height_m);
  for (std::size_t i = 1; i < blocks.size(); ++i) {
    // Noise may swap the order of blocks that are nearly equally high.
    constexpr double least_height_ratio = 1.1;
    if (blocks[i].height_m < least_height_ratio * blocks[i - 1].height_m ||
        blocks[i].shift_px > blocks[i - 1].shift_px)
      continue;
    throw Refusal(fmt::format(
        "{} is said to be higher than {}, but shifts the stripe less. Check their heights.",
        views[blocks[i].view].name, views[blocks[i - 1].view].name));
  }
  return blocks;
}

/// Puts each block's residual and held-out error, and the curve, into the report. Returns the
/// held-out errors. There are none unless a fit without one height still has two blocks.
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
    row.held_out_m = fit_shift_curve(others, size).step_m(block) - block.height_m;
    // A fit without the tallest block has to extrapolate, which the full fit does not. That block's
    // error is scaled down to make up for it.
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

/// Returns the metres per pixel along the stripe at the level of the bed, as measured by each block
/// that has both edges in view.
std::vector<double> bed_scales(const std::vector<Block>& blocks,
                               const std::vector<BlockObservation>& seen, const ShiftCurve& curve,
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

/// Blocks cannot tell a mounting from its mirror image in the sheet of light. This takes the
/// mirrored one if the rig's earlier mounting is close to it. If that is close to neither, the
/// report names both.
void choose_mounting(const Mounting& mirrored, const std::optional<Mounting>& earlier,
                     Mounting& mounting, Report& report) {
  constexpr double close_deg = 12;
  if (mirrored.height_m <= 0) return;
  const auto gap_deg = [&](const Mounting& other) {
    return earlier ? tilt_between_deg(*earlier, other) : HUGE_VAL;
  };
  if (gap_deg(mirrored) < std::min(gap_deg(mounting), close_deg)) {
    mounting = mirrored;
  } else if (gap_deg(mounting) > close_deg && tilt_between_deg(mounting, mirrored) > close_deg) {
    report.corrections.push_back(fmt::format(
        "The camera's pitch is taken to be {:.0f}°, but {:.0f}° fits the blocks as well, and gives "
        "the same heights. If that is the true one, type it into the rig's `mounting:` and "
        "calibrate "
        "again.",
        mounting.pitch_deg, mirrored.pitch_deg));
  }
}

void give_verdict(const std::vector<Block>& blocks, const std::vector<double>& held_out_m,
                  double error_m, Report& report) {
  // The largest errors for the verdicts Good and Rough, as shares of the tallest block.
  constexpr double good_height_share = 0.01;
  constexpr double rough_height_share = 0.15;
  const double tallest_m = blocks.back().height_m;
  if (error_m > rough_height_share * tallest_m)
    throw Refusal(
        fmt::format("heights would be off by {}. Check the blocks with the largest errors.",
                    length_text(error_m)));
  if (held_out_m.empty())
    report.advice.emplace_back(
        "Take three heights or more, so that each can be checked against the others.");
  report.grade =
      !held_out_m.empty() && error_m <= good_height_share * tallest_m ? Grade::good : Grade::rough;
  report.verdict = fmt::format(
      "{}: expect errors of about {:.2f} mm in heights up to {}{}.",
      report.grade == Grade::good ? "Good" : "Rough", 1000 * error_m, length_text(tallest_m),
      held_out_m.empty() ? ", but there were too few blocks to check that" : "");
}

/// The options' rig has no list of lasers.
Report fit_blocks(std::vector<BlockView>& views, CalibrationOptions options) {
  return run_and_grade([&](Report& report) {
    report.of_heights = true;
    std::vector<LaserObservation*> frames;
    for (BlockView& view : views) {
      if (view.size != views.front().size)
        throw Refusal(fmt::format("{} is {}, but {} is {}.", view.name, to_text(view.size),
                                  views.front().name, to_text(views.front().size)));
      report.views.push_back({.name = view.name, .distance_m = view.height_m});
      for (LaserObservation& frame : view.frames) frames.push_back(&frame);
    }
    choose_laser_colour(frames, options.rig.settings, report);
    double upright_strength = 0;
    for (const LaserObservation* frame : frames)
      upright_strength += frame->upright ? frame->strength : -frame->strength;
    const bool upright = upright_strength > 0;

    const Size size = views.at(0).size;
    Lens lens = options.camera ? options.camera->lens_for(size) : nominal_lens(size);
    const std::vector<BlockObservation> seen = find_blocks(views, lens, upright);
    double side = 0;
    const std::vector<Block> blocks = usable_blocks(views, seen, side, report);
    ShiftCurve curve = fit_shift_curve(blocks, size);
    if (options.camera && options.block_width_m) {
      const BedLine bed = bed_line_of(seen, side, upright, lens.fx_px);
      curve = with_possible_rise(curve, blocks, [&](const ShiftCurve& tried) {
        const double scale = median(bed_scales(blocks, seen, tried, options.block_width_m.value()));
        return rise_of(tried, bed, scale * lens.fx_px, lens.fx_px).norm();
      });
    }
    const std::vector<double> held_out_m = report_errors(blocks, curve, size, report);

    // Heights fix neither the lens nor its distance from the bed. Lengths that depend on a guess at
    // those get this relative uncertainty.
    constexpr double guessed_error_share = 0.3;
    double depth_m = curve.a_m_per_px / curve.b_per_px;
    double width_error = guessed_error_share;
    if (options.block_width_m) {
      const std::vector<double> scales = bed_scales(blocks, seen, curve, *options.block_width_m);
      const double scale = median(scales);
      if (!options.camera) lens.fx_px = lens.fy_px = depth_m / scale;
      depth_m = scale * lens.fx_px;
      std::vector<double> shares;
      for (const double other : scales) shares.push_back(other / scale - 1);
      width_error = std::hypot(rms(shares), 0.5 * scale / *options.block_width_m);
      report.facts.push_back(
          {"Scale", fmt::format("{:.4f} mm for each pixel along the stripe, to {:.1f}%",
                                1000 * scale, 100 * width_error)});
    } else {
      report.advice.emplace_back(
          "Give the blocks' width along the stripe (--block-width). Without it only heights are "
          "true.");
    }

    Rig& rig = report.rig.emplace(options.rig);
    rig.image_size = size;
    rig.lens = lens;
    rig.angular.reset();
    const BedLine bed = bed_line_of(seen, side, upright, lens.fx_px);
    const Mounting mirrored = set_bench_geometry(curve, bed, depth_m, rig);
    if (options.camera && options.block_width_m)
      choose_mounting(mirrored, options.rig.mounting, rig.mounting.value(), report);
    // The heights' error is the held-out one, or is assumed if there are too few blocks to check
    // it.
    constexpr double unchecked_error_share = 0.02;
    constexpr double least_error_px = 0.03;
    const double error_m = std::max(
        held_out_m.empty() ? unchecked_error_share * blocks.back().height_m : rms(held_out_m),
        curve.height_m(least_error_px));
    // The plane's covariance has two parts. An error in the heights' scale turns the sheet about
    // the bed's stripe, and the bed's drift shifts the stripe in the picture.
    const Vector3d turn =
        (sheet_of(rig) - Vector3d::UnitZ() / depth_m) * error_m / blocks.back().height_m;
    const Vector3d drift = Vector3d::UnitZ() * bed.drift_px * curve.b_per_px / depth_m;
    Eigen::Matrix3d::Map(rig.laser_plane->covariance.data()) =
        turn * turn.transpose() + drift * drift.transpose();
    constexpr double noticeable_drift_px = 0.5;
    if (bed.drift_px > noticeable_drift_px)
      report.advice.push_back(fmt::format(
          "The bed moves by {} from view to view. Measure with 'step', which follows it.",
          length_text(curve.height_m(bed.drift_px))));
    rig.laser_plane->width_error = width_error;
    rig.laser_plane->range_error =
        options.block_width_m && options.camera ? width_error : guessed_error_share;
    if (rig.laser_plane->range_error == guessed_error_share)
      report.corrections.emplace_back(
          "The camera's distance from the bed is a guess. Ranges rest on it, and "
          "heights do not.");
    give_verdict(blocks, held_out_m, error_m, report);
  });
}

}  // namespace

Report calibrate_blocks(std::vector<BlockView> views, const CalibrationOptions& options) {
  Report report = fit_blocks(views, options_for_one_laser(options, OneLaserMethod::blocks));
  put_into_list(report, options);
  return report;
}

}  // namespace rangeline::calib
