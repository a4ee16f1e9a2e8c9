#include <fmt/core.h>

#include "calib/fit/angular_fit.hpp"
#include "calib/fit/bundle.hpp"
#include "calib/fit/fit_report.hpp"
#include "calib/fit/sides_fit.hpp"
#include "calib/fit/stripe_line.hpp"
#include "calib/methods/methods.hpp"
#include "core/base/averages.hpp"
#include "core/base/text.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

using Eigen::Vector3d;

/// The laser's place in one view, where the tape was held: in the middle of the picture.
struct Spot {
  std::size_t view = 0;
  Pixel pixel;
  double noise_px = 0;
};

/// Which of a pixel's coordinates runs along the stripe.
int along_axis(const LaserSighting& laser) { return laser.upright ? 1 : 0; }

std::optional<Spot> middle_of(const WallView& view, std::size_t index, Shape shape) {
  constexpr double dot_noise_px = 0.05;
  if (shape == Shape::dot) return Spot{index, view.laser.points.front(), dot_noise_px};
  const Lens lens = nominal_lens(view.size);
  const int along = along_axis(view.laser);
  const auto line = straightest_part(view.laser.points, lens, [&](const Vector3d& ray) {
    return std::abs(ray[along]) < 0.1 ? 1.0 : 0.0;
  });
  if (!line) return std::nullopt;
  const Vector3d run = line->last_ray - line->first_ray;
  // A pointer's dot, when near, is wide enough to pass for a very short stripe.
  if (std::abs(run[along]) < 0.05) return std::nullopt;
  const Vector3d ray = line->first_ray - run * line->first_ray[along] / run[along];
  return Spot{index, project(lens, ray), line->scatter_px};
}

std::vector<Spot> spots_of(const std::vector<WallView>& views, const Settings& settings,
                           Report& report) {
  std::vector<Spot> spots;
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (views[i].size != views.front().size) {
      throw Refusal(fmt::format(
          "{} is {}, but {} is {}. Take all pictures at the size that you will range at.",
          views[i].name, to_text(views[i].size), views.front().name, to_text(views.front().size)));
    }
    if (!views[i].laser.found()) {
      report.views[i].leave_out(settings.shape == Shape::dot ? "no dot" : "no stripe");
    } else if (const auto spot = middle_of(views[i], i, settings.shape)) {
      report.views[i].used = true;
      spots.push_back(*spot);
    } else {
      report.views[i].leave_out("no straight stripe in the middle of the picture");
    }
  }
  // A single picture that shows the laser is refused later, as a single distance.
  if (spots.empty() || (spots.size() == 1 && views.size() > 1)) {
    throw Refusal(
        fmt::format("the laser was seen in {} of {} pictures. Check its colour (--laser {}), and "
                    "use --shape {}.",
                    spots.size(), views.size(), settings.get("laser"),
                    settings.shape == Shape::dot ? "line for a stripe" : "dot for a pointer"));
  }
  return spots;
}

/// Which of a pixel's coordinates changes with the distance.
int moving_axis(const std::vector<Spot>& spots) {
  std::array<std::vector<double>, 2> steps_px;
  for (const Spot& a : spots) {
    for (const Spot& b : spots) {
      for (const int axis : {0, 1}) steps_px[axis].push_back(a.pixel[axis] - b.pixel[axis]);
    }
  }
  return robust_sigma(steps_px[0]) > robust_sigma(steps_px[1]) ? 0 : 1;
}

/// Sets the model's zero and direction, and counts the spots' places from there.
std::vector<Reading> readings_of(const std::vector<Spot>& spots, const std::vector<WallView>& views,
                                 AngularModel& model) {
  const int axis = moving_axis(spots);
  const Size size = views.front().size;
  model.zero_px = (axis == 0 ? size.width : size.height) / 2.0;
  std::vector<Reading> readings;
  readings.reserve(spots.size());
  for (const Spot& spot : spots) {
    readings.push_back({spot.view, spot.pixel[axis] - model.zero_px, views[spot.view].distance_m});
  }
  require_two_distances(readings);
  model.nearer_is = count_towards_nearer(readings, axis == 0);
  return readings;
}

Bundle bundle_of_walls(const std::vector<Reading>& readings, const std::vector<WallView>& views,
                       const Job& job) {
  const Size size = views.front().size;
  Bundle bundle{size, {job.camera.value().lens_for(size), {}, job.tape_offset_m.value_or(0)}};
  std::vector<PlacedLine> lines;
  for (const Reading& reading : readings) {
    const LaserSighting& laser = views[reading.view].laser;
    // Far away the wall may fill only the middle of the picture.
    const auto line = straightest_part(laser.points, bundle.optics.lens, [&](const Vector3d& ray) {
      return 1 / (1 + std::pow(10 * ray[along_axis(laser)], 2));
    });
    if (!line) {
      throw Refusal(fmt::format("the stripe in {} is not straight.", views[reading.view].name));
    }
    bundle.surfaces.push_back(
        placed_alone({.view = reading.view, .tape_m = reading.distance_m, .stripe = line->samples},
                     bundle.optics));
    lines.push_back({*line, bundle.surfaces.back().pose.plane()});
  }
  const auto [farthest, nearest] =
      std::ranges::minmax(lines, {}, [](const PlacedLine& line) { return line.surface.z(); });
  bundle.optics.laser = plane_through(nearest, farthest);
  adjust(bundle);
  return bundle;
}

/// A free offset costs accuracy, so it is kept only where the readings show one.
Bundle with_tape_offset_if_shown(const Bundle& bundle, Report& report) {
  if (bundle.surfaces.size() < 3) {
    report.corrections.emplace_back("The tape is taken to start at the lens.");
    return bundle;
  }
  Bundle free = bundle;
  free.freedom.tape_offset = true;
  double variance = 0;
  for (const Optics& variant : adjust(free)) {
    variance += std::pow(variant.tape_offset_m - free.optics.tape_offset_m, 2);
  }
  const double offset_m = free.optics.tape_offset_m;
  const bool shown = std::abs(offset_m) > 2.5 * std::sqrt(variance);
  report.facts.push_back(
      {"Tape", fmt::format("the lens lies {} ± {} {} its zero; {}", length_text(std::abs(offset_m)),
                           length_text(std::sqrt(variance)), offset_m > 0 ? "behind" : "ahead of",
                           shown ? "ranges count from the lens" : "taken as none")});
  return shown ? free : bundle;
}

}  // namespace

Report calibrate_wall(std::vector<WallView> views, Job job) {
  return judge([&](Report& report) {
    std::vector<LaserSighting*> sightings;
    for (WallView& view : views) {
      report.views.push_back({.name = view.name, .distance_m = view.distance_m});
      sightings.push_back(&view.laser);
    }
    settle_colour(sightings, job.rig.settings, report);
    const std::vector<Spot> spots = spots_of(views, job.rig.settings, report);
    std::vector<double> noises_px;
    std::ranges::transform(spots, std::back_inserter(noises_px), &Spot::noise_px);
    const double noise_px = std::max(median(noises_px), 0.03);

    Rig rig = job.rig;
    const AngularPrior prior = prepare_angular(rig, views.front().size, job, noise_px);
    const std::vector<Reading> readings =
        without_slips(readings_of(spots, views, rig.angular.value()), prior, report);
    const bool stripe = rig.settings.shape == Shape::line;
    if (stripe && job.camera) {
      const Bundle bundle = bundle_of_walls(readings, views, job);
      report_plane(job.tape_offset_m ? bundle : with_tape_offset_if_shown(bundle, report), rig,
                   noise_px, report);
    } else {
      report_angular(readings, prior, rig, report);
    }
    if (stripe && !job.camera) {
      std::vector<WallStripe> stripes;
      for (const Reading& reading : readings)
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

}  // namespace rangeline::calib
