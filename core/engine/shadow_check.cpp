#include "core/engine/shadow_check.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/scan/stripe_evidence.hpp"

namespace rangeline {
namespace {

using Eigen::Vector3f;

/// Runs of this length or more are not checked. The detector judges a strip of eight lines at a
/// time, and it seldom mistakes a cable for the stripe in more than two strips in a row.
constexpr float max_checked_run_px = 24;
/// Two neighbouring points lie on one surface if the stripe moves by no more than this, plus one
/// pixel for each pixel between their lines.
constexpr float min_jump_px = 3;
/// The stripe behind a run counts as unbroken if it keeps this share of its contrast. The share is
/// low because the stripe may cross a darker surface there.
constexpr float unbroken_share = 0.2F;
/// The stripe behind a run must also stand this many levels above its flanks, to exceed the noise.
constexpr float min_stripe_levels = 12;
/// Blur leaks up to blur_px / N of the stripe's light into a shadow that is N pixels wide.
constexpr float blur_px = 0.9F;
/// If the laser is offset from the lens along the stripe, an obstacle's shadow falls beside the
/// obstacle's own lines. It is sought up to this share of all lines away.
constexpr float shadow_reach_share = 0.06F;

/// Whether added light has the colour that the stripe has `elsewhere`, or else the laser's pure
/// hue, which shows on a darker surface where the stripe does not clip. A band of paint on a real
/// pole seldom has either colour. Colours are compared by the angle between them in RGB.
bool is_laser_coloured(const Vector3f& light, const Vector3f& elsewhere,
                       std::optional<double> hue_deg) {
  constexpr float min_cosine = 0.85F;
  const auto resembles = [&](const Vector3f& colour) {
    return light.dot(colour) > min_cosine * light.norm() * colour.norm();
  };
  return resembles(elsewhere) || (hue_deg && resembles(colour_of_hue(*hue_deg)));
}

/// Whether the stripe on the surface behind `run` shows on the run's own lines too. It is sought
/// where the points `before` and `after` the run would continue it.
bool stripe_is_unbroken(const SearchedFrame& frame, std::span<const Point> run, const Point& before,
                        const Point& after, std::optional<double> hue_deg) {
  const float lines_apart = frame.line_of(after) - frame.line_of(before);
  const float rise = (frame.step_of(after) - frame.step_of(before)) / lines_apart;
  // A steeper rise means that the two points lie on different surfaces. Each surface's stripe is
  // then assumed to continue level.
  constexpr float max_slope = 0.5F;
  const float slope = std::abs(rise) < max_slope ? rise : 0;
  // Blur carries some light into the shadow of a very thin pole.
  const float run_px = frame.line_of(run.back()) - frame.line_of(run.front()) + 1;
  const float min_share = unbroken_share + blur_px / std::max(run_px, 2.0F);
  const auto shows_stripe_of = [&](const Point& known, float line) {
    const Vector3f expected =
        frame.added_light(frame.line_of(known), frame.step_of(known), known.width_px);
    const float step = frame.step_of(known) + slope * (line - frame.line_of(known));
    // Colour is blurred more than brightness, so more of it leaks into a real shadow.
    constexpr float tint_share_factor = 1.5F;
    if (hue_deg && frame.has_tint_of(known, line, step, *hue_deg, tint_share_factor * min_share))
      return true;
    const Vector3f seen = frame.added_light(line, step, known.width_px);
    return seen.maxCoeff() > std::max(min_share * expected.maxCoeff(), min_stripe_levels) &&
           is_laser_coloured(seen, expected, hue_deg);
  };
  const auto lit_lines = std::ranges::count_if(run, [&](const Point& point) {
    return shows_stripe_of(before, frame.line_of(point)) ||
           shows_stripe_of(after, frame.line_of(point));
  });
  // Three quarters of the lines are enough, since the stripe may have a small break at an edge.
  return 4 * lit_lines >= 3 * std::ssize(run);
}

/// Whether a thin line of the run's colour continues beyond either end of the run, as a cable does.
/// The stripe on a real pole ends where the pole does.
bool is_part_of_longer_line(const SearchedFrame& frame, std::span<const Point> run) {
  constexpr int nearest_line = 4;  // Nearer lines may still show the blur of the run.
  constexpr int farthest_line = 12;
  constexpr float colour_tolerance = 0.2F;
  const Point& middle = run[run.size() / 2];
  const Vector3f colour = frame.rgb(frame.line_of(middle), frame.step_of(middle));
  const auto has_run_colour = [&](float line, float step) {
    return (frame.rgb(line, step) - colour).norm() < colour_tolerance * colour.norm();
  };
  const float flank_px = flank_distance_px(middle.width_px);
  const float slope = (frame.step_of(run.back()) - frame.step_of(run.front())) /
                      std::max(frame.line_of(run.back()) - frame.line_of(run.front()), 1.0F);
  const auto continues_from = [&](const Point& end, int direction) {
    for (int away = nearest_line; away <= farthest_line; ++away) {
      const auto lines = static_cast<float>(direction * away);
      const float line = frame.line_of(end) + lines;
      const float step = frame.step_of(end) + slope * lines;
      const bool is_there =
          std::ranges::any_of(std::array{0.0F, -1.0F, 1.0F, -2.0F, 2.0F},
                              [&](float aside) { return has_run_colour(line, step + aside); });
      if (!is_there || has_run_colour(line, step - flank_px) ||
          has_run_colour(line, step + flank_px))
        return false;
    }
    return true;
  };
  return continues_from(run.front(), -1) || continues_from(run.back(), 1);
}

/// Whether the scan has a gap near the run of points from `first` up to `end` that could be the
/// run's shadow. The gap must be at least half as long as the run.
bool has_shadow_beside(std::span<const Point> points, std::size_t first, std::size_t end) {
  const auto reach =
      static_cast<std::size_t>(shadow_reach_share * static_cast<float>(points.size()));
  const std::size_t from = first - std::min(first, reach);
  const auto nearby = points.subspan(from, std::min(end + reach, points.size()) - from);
  const auto gap_lines = static_cast<std::ptrdiff_t>(std::max<std::size_t>((end - first) / 2, 2));
  return !std::ranges::search_n(nearby, gap_lines, Status::no_laser, {}, &Point::status).empty();
}

/// Returns how many points at the start of `points`, which must not be empty, lie on one surface.
/// This loop passes over every point of the scan, so it is kept apart and unrolled.
[[gnu::noinline]] std::ptrdiff_t length_of_run(std::span<const Point> points,
                                               const SearchedFrame& frame) {
  float line = frame.line_of(points.front());
  float step = frame.step_of(points.front());
#pragma GCC unroll 4
  for (const Point& point : points.subspan(1)) {
    const bool is_joined =
        std::abs(frame.step_of(point) - step) <= min_jump_px + frame.line_of(point) - line;
    if (!is_joined) return &point - points.data();
    line = frame.line_of(point);
    step = frame.step_of(point);
  }
  return std::ssize(points);
}

}  // namespace

void reject_runs_without_shadow(Scan& scan, const SearchedFrame& searched,
                                std::optional<double> laser_hue_deg) {
  const std::span points(scan.points);
  // The lines right beside a run may show a blend of it and the surface behind.
  constexpr std::ptrdiff_t clearance_lines = 3;
  const auto is_in_front_of = [&](const Point& point, const Point* behind) {
    return behind != nullptr && point.range_m < behind->range_m &&
           std::abs(searched.step_of(point) - searched.step_of(*behind)) >
               min_jump_px + behind->width_px + std::min(point.width_px, behind->width_px);
  };
  // Split the points into runs on one surface, and check the short runs that stand in front of the
  // stripe on both sides.
  for (std::ptrdiff_t first = 0, end = 0; first < std::ssize(points); first = end) {
    end = first + length_of_run(points.subspan(first), searched);
    const std::span run = points.subspan(first, end - first);
    if (std::isnan(run.front().range_m) ||
        searched.line_of(run.back()) - searched.line_of(run.front()) >= max_checked_run_px)
      continue;
    const Point* const before = ranged_point_near(points, first - clearance_lines, -1);
    const Point* const after = ranged_point_near(points, end - 1 + clearance_lines, 1);
    if (!is_in_front_of(run.front(), before) || !is_in_front_of(run.back(), after)) continue;
    const bool casts_no_shadow = !has_shadow_beside(points, first, end) &&
                                 stripe_is_unbroken(searched, run, *before, *after, laser_hue_deg);
    if (casts_no_shadow || is_part_of_longer_line(searched, run))
      std::ranges::fill(run, Point{.status = Status::ambiguous});
  }
}

}  // namespace rangeline
