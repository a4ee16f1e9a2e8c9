// Finds every stripe in a frame. The detector reports one point on each scan line, so it is run for
// the best, the nearest and the farthest stripe, and then on parts of the frame for those between.
#include <algorithm>
#include <cmath>
#include <map>

#include "calib/model/laser_finder.hpp"
#include "core/image/pixel_format.hpp"
#include "core/rig/lasers.hpp"
#include "core/scan/stripe_evidence.hpp"

namespace rangeline::calib {
namespace {

/// Fewer points than this are no stripe.
constexpr std::size_t least_points_of_stripe = 20;

/// Collects the stripes of one colour that cross the columns, or the rows.
class StripeCollector {
 public:
  StripeCollector(Ranger& ranger, const Shot& shot, const Settings& settings, bool upright)
      : ranger_(ranger), shot_(shot), rig_{.settings = settings}, upright_(upright) {
    rig_.settings.lines = {.kind = upright ? ScanLines::Kind::rows : ScanLines::Kind::columns};
  }

  /// Returns all the points in one scan, in which a scan line may occur several times. The points
  /// are in the order of the searches that found them, so a stripe's points mostly lie together.
  Scan collect() {
    search(rig_.settings.roi, 0);
    return {.points = points_, .lines = std::make_shared<const std::vector<Segment>>(lines_)};
  }

 private:
  /// A point's position along its scan line, in pixels.
  [[nodiscard]] float step_of(const Point& point) const {
    return upright_ ? point.u_px : point.v_px;
  }

  Scan measure(const std::optional<Region>& region, Peak peak) {
    rig_.settings.roi = region;
    rig_.settings.peak = peak;
    ranger_.configure(rig_);
    Scan scan = ranger_.measure(shot_);
    for (std::size_t i = 0; i < scan.points.size(); ++i) {
      const Point& point = scan.points[i];
      if (point.status != Status::ok) continue;
      const Segment& line = scan.lines->at(i);
      std::vector<float>& known = steps_by_line_[upright_ ? line.y0 : line.x0];
      if (std::ranges::any_of(known, [&](float step) { return is_at(point, step); })) continue;
      known.push_back(step_of(point));
      points_.push_back(point);
      lines_.push_back(line);
    }
    return scan;
  }

  [[nodiscard]] bool is_at(const Point& point, float step) const {
    constexpr float same_stripe_px = 1.5F;
    return std::abs(step_of(point) - step) < same_stripe_px + point.width_px / 2;
  }

  /// Searches a region. Where scan lines cross two stripes there may be more between them, so that
  /// part is searched again in two halves, for as long as that finds new points.
  void search(std::optional<Region> region, int depth) {
    constexpr int most_depth = 3;
    const std::size_t known = points_.size();
    const Scan nearest = measure(region, Peak::nearest);
    if (share_seen(nearest) == 0) return;
    const Scan farthest = measure(region, Peak::farthest);
    std::vector<float> steps;
    for (std::size_t i = 0; i < nearest.points.size(); ++i) {
      const Point& a = nearest.points[i];
      const Point& b = farthest.points[i];
      if (a.status == Status::ok && b.status == Status::ok && !is_at(a, step_of(b)))
        steps.insert(steps.end(), {step_of(a), step_of(b)});
    }
    if (steps.size() < 2 * least_points_of_stripe) return;
    measure(region, Peak::best);
    if (depth == most_depth || points_.size() < known + least_points_of_stripe) return;

    const auto [low, high] = std::ranges::minmax(steps);
    const int first = static_cast<int>(low);
    const int half = static_cast<int>(high - low) / 2 + 1;
    const Size size = shot_.lit.size();
    for (const int start : {first, first + half}) {
      Region part = region.value_or(Region{0, 0, size.width, size.height});
      (upright_ ? part.x : part.y) = start;
      (upright_ ? part.width : part.height) =
          std::min(half, (upright_ ? size.width : size.height) - start);
      if (part.width > 0 && part.height > 0) search(part, depth + 1);
    }
  }

  Ranger& ranger_;
  const Shot& shot_;
  Rig rig_;
  bool upright_;
  std::vector<Point> points_;
  std::vector<Segment> lines_;  ///< The scan line of each point.
  std::map<int, std::vector<float>> steps_by_line_;
};

/// Appends settings for each of red, green and blue that no laser is close to in hue. Appends
/// nothing if a laser is `mono`, since its search finds stripes of any colour.
void add_other_colours(std::vector<Settings>& lasers) {
  if (!std::ranges::all_of(lasers, [](const Settings& s) { return s.laser_hue_deg.has_value(); }))
    return;
  for (const double hue_deg : {0.0, 120.0, 240.0}) {
    const Settings other = with_hue(lasers.front(), hue_deg);
    if (std::ranges::all_of(lasers,
                            [&](const Settings& s) { return have_distinct_colours(s, other); }))
      lasers.push_back(other);
  }
}

/// Removes the points whose light is nearer to the colour of another of the `sought` lasers. A
/// stripe that is bright enough to have a white core is found whichever colour is sought. White
/// points are kept unless `is_guess` says that no laser is known to have the colour of `own`.
void keep_own_colour(Scan& scan, const Frame& frame, const Settings& own, bool is_guess,
                     const std::vector<Settings>& sought) {
  if (is_mono(frame.layout()) || !own.laser_hue_deg) return;
  // The hue of a single point is noisy, so neighbouring points are judged together.
  constexpr std::size_t points_together = 8;
  for (std::size_t first = 0; first < scan.points.size(); first += points_together) {
    const std::size_t count = std::min(points_together, scan.points.size() - first);
    const auto points = std::span(scan.points).subspan(first, count);
    const auto lines = std::span(*scan.lines).subspan(first, count);
    const std::optional<double> hue_deg = hue_of_stripe(
        {.points = {points.begin(), points.end()},
         .lines = std::make_shared<const std::vector<Segment>>(lines.begin(), lines.end())},
        frame);
    const auto is_nearer = [&](const Settings& other) {
      const auto gap_deg = [&](const Settings& laser) {
        return std::abs(std::remainder(laser.laser_hue_deg.value() - hue_deg.value(), 360));
      };
      return have_distinct_colours(own, other) && gap_deg(other) < gap_deg(own);
    };
    if (hue_deg ? std::ranges::any_of(sought, is_nearer) : is_guess)
      std::ranges::fill(points, Point{});
  }
}

}  // namespace

std::vector<LaserObservation> LaserFinder::find_all(const Shot& shot,
                                                    std::vector<Settings> lasers) {
  std::ranges::transform(lasers, lasers.begin(), for_calibration);
  const std::size_t expected = lasers.size();
  if (!is_mono(shot.lit.layout())) add_other_colours(lasers);
  std::vector<LaserObservation> all;
  for (std::size_t i = 0; i < lasers.size(); ++i) {
    const Settings& settings = lasers[i];
    if (std::ranges::count(std::span(lasers).first(i), settings) > 0) continue;
    for (const bool upright : {false, true}) {
      if (settings.lines.kind == (upright ? ScanLines::Kind::columns : ScanLines::Kind::rows))
        continue;
      Scan scan = StripeCollector(ranger_, shot, settings, upright).collect();
      keep_own_colour(scan, shot.lit, settings, i >= expected, lasers);
      // Some object may have a colour that is only being tried, so the points must form a stripe.
      if (i >= expected && !runs_like_a_stripe(scan)) continue;
      LaserObservation seen = observation_of(scan, upright, settings.laser_hue_deg);
      if (seen.points.size() >= least_points_of_stripe) all.push_back(std::move(seen));
    }
  }
  return all;
}

}  // namespace rangeline::calib
