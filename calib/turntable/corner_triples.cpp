#include "calib/turntable/corner_triples.hpp"

#include <opencv2/imgproc.hpp>

#include "core/base/averages.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

/// The shifts by which a corner may have moved into another picture. There are none if it stays.
std::vector<Pixel> shifts_of_corner(const cv::Mat1b& from, const cv::Mat1b& to, cv::Point corner,
                                    bool sheared) {
  constexpr int radius_px = 6;
  constexpr double reach_per_side = 0.11;
  constexpr double least_correlation = 0.7;
  constexpr double most_below_best = 0.15;
  constexpr std::size_t most_shifts = 4;
  constexpr double shear = 0.55;
  std::vector<cv::Vec2d> shears{{0, 0}};
  if (sheared) shears = {{shear, 0}, {-shear, 0}, {0, shear}, {0, -shear}};

  const int reach_px = cvRound(reach_per_side * std::max(from.cols, from.rows));
  std::vector<WindowMatch> matches;
  for (const cv::Vec2d& by : shears) {
    const cv::Matx23d from_window(1, by[0], corner.x - radius_px * (1 + by[0]), by[1], 1,
                                  corner.y - radius_px * (1 + by[1]));
    cv::Mat1b window;
    cv::warpAffine(from, window, from_window, {2 * radius_px + 1, 2 * radius_px + 1},
                   cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
    const auto found = match_window(window, to, corner, reach_px, least_correlation);
    matches.insert(matches.end(), found.begin(), found.end());
  }
  if (sheared) std::ranges::sort(matches, std::greater(), &WindowMatch::correlation);
  constexpr double still_px = 0.5;
  if (matches.empty() || matches.front().shift.norm() < still_px) return {};
  std::vector<Pixel> shifts;
  for (const WindowMatch& match : matches) {
    if (shifts.size() < most_shifts &&
        match.correlation > matches.front().correlation - most_below_best)
      shifts.push_back(match.shift);
  }
  return shifts;
}

/// Whether two shifts can lead back and on along a smooth path. `ratio` is the time of the second
/// divided by that of the first, and so is negative.
bool is_smooth_path(const Pixel& back, const Pixel& on, double ratio, bool uneven) {
  constexpr double most_bend_share = 0.6;
  constexpr double bend_px = 1.5;
  if (uneven) return back.dot(on) < -most_bend_share * back.norm() * on.norm();
  return (on - ratio * back).norm() < most_bend_share * on.norm() + bend_px;
}

}  // namespace

std::vector<PictureTriple> match_triples(const TurnPictures& pictures, const GuessSearch& search) {
  constexpr std::size_t most_triples = 8;
  constexpr int most_corners = 60;
  constexpr double least_usual_move_px = 2.5;
  const std::vector<TurnPicture>& list = pictures.list;
  if (list.size() <= 2 * search.stride) return {};
  const int level = list.front().search_level() + search.extra_levels;
  const std::size_t middles = list.size() - 2 * search.stride;
  const std::size_t count = std::min(most_triples, middles);

  std::vector<PictureTriple> triples;
  std::vector<double> moves_px;
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t middle = search.stride + (2 * k + 1) * middles / (2 * count);
    const TurnPicture& before = list[middle - search.stride];
    const TurnPicture& now = list[middle];
    const TurnPicture& after = list[middle + search.stride];
    PictureTriple triple{{middle - search.stride, middle, middle + search.stride},
                         {static_cast<double>(before.number - now.number),
                          static_cast<double>(after.number - now.number)}};
    const cv::Mat1b& grey = now.levels.at(level);
    const cv::Mat1b changed(changed_texture(now, before) & changed_texture(now, after));
    for (const cv::Point corner : corners_in(grey, changed, most_corners)) {
      const auto ray_at = [&](const Pixel& shift) {
        return unproject(pictures.lens, (Pixel(corner.x, corner.y) + shift) * (1 << level));
      };
      const auto ray = ray_at({0, 0});
      const auto backs = shifts_of_corner(grey, before.levels.at(level), corner, search.sheared);
      if (!ray || backs.empty()) continue;
      MovingCorner moving{*ray};
      for (const Pixel& on :
           shifts_of_corner(grey, after.levels.at(level), corner, search.sheared)) {
        for (const Pixel& back : backs) {
          if (!is_smooth_path(back, on, triple.frames[1] / triple.frames[0], search.uneven))
            continue;
          const auto back_ray = ray_at(back);
          const auto on_ray = ray_at(on);
          if (!back_ray || !on_ray) continue;
          if (moving.candidates.empty()) moves_px.push_back(on.norm());
          moving.candidates.push_back({back_ray->head<2>(), on_ray->head<2>()});
        }
      }
      if (!moving.candidates.empty()) triple.corners.push_back(std::move(moving));
    }
    if (!triple.corners.empty()) triples.push_back(std::move(triple));
  }
  const bool can_look_further = list.size() > 6 * search.stride;
  if (can_look_further && median(moves_px) < least_usual_move_px) return {};
  return triples;
}

}  // namespace rangeline::calib
