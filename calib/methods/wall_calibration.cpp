// Calibration from pictures of a wall at distances that were measured with a tape. The laser's
// position in the middle of each picture gives one reading, and outliers among the readings are
// left out. A stripe with a known lens then gives the laser's plane by bundle adjustment. In all
// other cases the angular model is fitted to the readings.
#include <fmt/core.h>

#include "calib/fit/angular_fit.hpp"
#include "calib/fit/bundle.hpp"
#include "calib/fit/fit_report.hpp"
#include "calib/fit/sides_fit.hpp"
#include "calib/fit/stripe_line.hpp"
#include "calib/methods/methods.hpp"
#include "calib/model/laser_list.hpp"
#include "core/base/averages.hpp"
#include "core/base/text.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Vector3d;

/// The laser's position in the middle of one picture, which is where the tape was held.
struct MiddlePoint {
  std::size_t view = 0;
  Pixel pixel;
  double noise_px = 0;
};

/// Which of a pixel's coordinates runs along the stripe.
int along_axis(const LaserObservation& laser) { return laser.upright ? 1 : 0; }

/// Returns a pointer's dot, or the point at which a line fitted to the stripe crosses the middle of
/// the picture. Returns nothing if no straight stripe is there.
std::optional<MiddlePoint> middle_of(const WallView& view, std::size_t index, Shape shape) {
  constexpr double dot_noise_px = 0.05;  // Assumed, since a single point shows no scatter.
  // These are lengths along the stripe at z = 1, so 0.1 is about 6°.
  constexpr double middle_half_width = 0.1;
  constexpr double least_stripe_length = 0.05;
  if (shape == Shape::dot) return MiddlePoint{index, view.laser.points.front(), dot_noise_px};
  const Lens lens = nominal_lens(view.size);
  const int along = along_axis(view.laser);
  const auto line = fit_stripe_line(view.laser.points, lens, [&](const Vector3d& ray) {
    return std::abs(ray[along]) < middle_half_width ? 1.0 : 0.0;
  });
  if (!line) return std::nullopt;
  const Vector3d run = line->last_ray - line->first_ray;
  // A pointer's dot, when near, is wide enough to pass for a very short stripe.
  if (std::abs(run[along]) < least_stripe_length) return std::nullopt;
  const Vector3d ray = line->first_ray - run * line->first_ray[along] / run[along];
  return MiddlePoint{index, project(lens, ray), line->scatter_px};
}

std::vector<MiddlePoint> middle_points_of(const std::vector<WallView>& views,
                                          const Settings& settings, Report& report) {
  std::vector<MiddlePoint> middles;
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (views[i].size != views.front().size) {
      throw Refusal(fmt::format(
          "{} is {}, but {} is {}. Take all pictures at the size that you will range at.",
          views[i].name, to_text(views[i].size), views.front().name, to_text(views.front().size)));
    }
    if (!views[i].laser.found()) {
      report.views[i].leave_out(settings.shape == Shape::dot ? "no dot" : "no stripe");
    } else if (const auto middle = middle_of(views[i], i, settings.shape)) {
      report.views[i].used = true;
      middles.push_back(*middle);
    } else {
      report.views[i].leave_out("no straight stripe in the middle of the picture");
    }
  }
  // A single picture that shows the laser is refused later, as a single distance.
  if (middles.empty() || (middles.size() == 1 && views.size() > 1)) {
    throw Refusal(
        fmt::format("the laser was seen in {} of {} pictures. Check its colour (--laser {}), and "
                    "use --shape {}.",
                    middles.size(), views.size(), settings.get("laser"),
                    settings.shape == Shape::dot ? "line for a stripe" : "dot for a pointer"));
  }
  return middles;
}

/// Which of a pixel's coordinates changes with the distance.
int moving_axis(const std::vector<MiddlePoint>& middles) {
  std::array<std::vector<double>, 2> steps_px;
  for (const MiddlePoint& a : middles) {
    for (const MiddlePoint& b : middles) {
      for (const int axis : {0, 1}) steps_px[axis].push_back(a.pixel[axis] - b.pixel[axis]);
    }
  }
  return robust_sigma(steps_px[0]) > robust_sigma(steps_px[1]) ? 0 : 1;
}

/// Sets the model's zero and direction, and returns the points as readings that count from that
/// zero.
std::vector<DistanceReading> readings_of(const std::vector<MiddlePoint>& middles,
                                         const std::vector<WallView>& views, AngularModel& model) {
  const int axis = moving_axis(middles);
  const Size size = views.front().size;
  model.zero_px = (axis == 0 ? size.width : size.height) / 2.0;
  std::vector<DistanceReading> readings;
  readings.reserve(middles.size());
  for (const MiddlePoint& middle : middles) {
    readings.push_back(
        {middle.view, middle.pixel[axis] - model.zero_px, views[middle.view].distance_m});
  }
  require_two_distances(readings);
  model.nearer_is = count_towards_nearer(readings, axis == 0);
  return readings;
}

/// Fits the laser's plane to the stripes on all walls, starting from the plane through the nearest
/// and the farthest stripe.
Bundle bundle_of_walls(const std::vector<DistanceReading>& readings,
                       const std::vector<WallView>& views, const CalibrationOptions& options) {
  const Size size = views.front().size;
  Bundle bundle{size,
                {options.camera.value().lens_for(size), {}, options.tape_offset_m.value_or(0)}};
  std::vector<PlacedLine> lines;
  for (const DistanceReading& reading : readings) {
    const LaserObservation& laser = views[reading.view].laser;
    // A distant wall may fill only the middle of the picture, so points there weigh most.
    const auto line = fit_stripe_line(laser.points, bundle.optics.lens, [&](const Vector3d& ray) {
      return 1 / (1 + std::pow(10 * ray[along_axis(laser)], 2));
    });
    if (!line) {
      throw Refusal(fmt::format("the stripe in {} is not straight.", views[reading.view].name));
    }
    bundle.surfaces.push_back(posed_without_stripe(
        {.view = reading.view, .tape_m = reading.distance_m, .stripes = {line->samples}},
        bundle.optics));
    lines.push_back({*line, bundle.surfaces.back().pose.plane()});
  }
  const auto [farthest, nearest] =
      std::ranges::minmax(lines, {}, [](const PlacedLine& line) { return line.surface.z(); });
  bundle.optics.lasers.front().plane = plane_through({&nearest, &farthest});
  adjust(bundle);
  return bundle;
}

/// Also fits the offset between the lens and the tape's zero. A further free parameter makes the
/// others less certain, so the offset is kept only if it is statistically significant.
Bundle with_tape_offset_if_shown(const Bundle& bundle, Report& report) {
  if (bundle.surfaces.size() < 3) {
    report.corrections.emplace_back("The tape is taken to start at the lens.");
    return bundle;
  }
  constexpr double least_sigmas = 2.5;
  Bundle with_offset = bundle;
  with_offset.free_parameters.tape_offset = true;
  const double sigma_m = adjust_and_get_sigma(with_offset, &Optics::tape_offset_m);
  const double offset_m = with_offset.optics.tape_offset_m;
  const bool significant = std::abs(offset_m) > least_sigmas * sigma_m;
  report.facts.push_back(
      {"Tape", fmt::format("the lens lies {} ± {} {} its zero; {}", length_text(std::abs(offset_m)),
                           length_text(sigma_m), offset_m > 0 ? "behind" : "ahead of",
                           significant ? "ranges count from the lens" : "taken as none")});
  return significant ? with_offset : bundle;
}

/// The options' rig has no list of lasers.
Report fit_walls(std::vector<WallView>& views, CalibrationOptions options) {
  return run_and_grade([&](Report& report) {
    std::vector<LaserObservation*> observations;
    for (WallView& view : views) {
      report.views.push_back({.name = view.name, .distance_m = view.distance_m});
      observations.push_back(&view.laser);
    }
    choose_laser_colour(observations, options.rig.settings, report);
    const std::vector<MiddlePoint> middles = middle_points_of(views, options.rig.settings, report);
    std::vector<double> noises_px;
    std::ranges::transform(middles, std::back_inserter(noises_px), &MiddlePoint::noise_px);
    // A very clean stripe must not make the fit overconfident.
    constexpr double least_noise_px = 0.03;
    const double noise_px = std::max(median(noises_px), least_noise_px);

    Rig rig = options.rig;
    const AngularPrior prior = prepare_angular(rig, views.front().size, options, noise_px);
    const std::vector<DistanceReading> readings =
        without_outliers(readings_of(middles, views, rig.angular.value()), prior, report);
    const bool stripe = rig.settings.shape == Shape::line;
    if (stripe && options.camera) {
      const Bundle bundle = bundle_of_walls(readings, views, options);
      report_plane(options.tape_offset_m ? bundle : with_tape_offset_if_shown(bundle, report), rig,
                   noise_px, report);
    } else {
      report_angular(readings, prior, rig, report);
    }
    if (stripe && !options.camera) {
      std::vector<WallStripe> stripes;
      for (const DistanceReading& reading : readings)
        stripes.push_back({views[reading.view].laser.points, reading.p_px});
      AngularModel& model = report.rig.value().angular.value();
      fit_sides(stripes, views.front().size, model);
      report.facts.push_back(
          {"Sides",
           fmt::format("the stripe's slant and bend are taken out, to {:.1f} px at its ends",
                       model.sides_error_px)});
    }
    advise_on_distances(report);
  });
}

}  // namespace

Report calibrate_wall(std::vector<WallView> views, const CalibrationOptions& options) {
  Report report = fit_walls(views, options_for_one_laser(options, OneLaserMethod::wall));
  put_into_list(report, options);
  return report;
}

}  // namespace rangeline::calib
