#include "calib/travel/belt_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "calib/model/report.hpp"
#include "core/base/averages.hpp"

namespace rangeline::calib::travel {
namespace {

constexpr std::size_t fewest_scans = 10;
/// A blob needs this many rows and this many columns.
constexpr int least_blob_cells = 5;

std::ptrdiff_t count_points(const TravelScan& scan) {
  return std::ranges::count_if(scan.points_m,
                               [](const Eigen::Vector3f& point) { return !std::isnan(point.z()); });
}

/// Leaves out the scans with other scan lines than the last, and those in which the laser was off.
/// Both then count as lost frames. If most scans have no points, the belt is too dark to show the
/// stripe, and such scans are kept.
std::vector<const TravelScan*> usable_scans(std::span<const TravelScan> scans) {
  constexpr double least_share_of_usual = 0.1;
  std::vector<double> counts;
  for (const TravelScan& scan : scans) counts.push_back(static_cast<double>(count_points(scan)));
  const double least_count = least_share_of_usual * median(counts);
  std::vector<const TravelScan*> usable;
  for (std::size_t i = 0; i < scans.size(); ++i) {
    if (scans[i].points_m.size() == scans.back().points_m.size() && counts[i] >= least_count)
      usable.push_back(&scans[i]);
  }
  if (usable.size() < fewest_scans) {
    throw Refusal(fmt::format(
        "there are only {} scans. Record the whole passage of the object, with empty belt before "
        "and after it.",
        usable.size()));
  }
  return usable;
}

}  // namespace

BeltRun::BeltRun(std::span<const TravelScan> scans)
    : scans_(usable_scans(scans)),
      labels_(static_cast<int>(scans_.size()), static_cast<int>(scans.back().points_m.size()), 0) {
  std::vector<double> widths_rad;
  for (const TravelScan* kept : scans_) {
    if (kept->stripe_width_px > 0) widths_rad.push_back(kept->stripe_width_px * kept->pixel_rad);
  }
  if (widths_rad.empty())
    throw Refusal(
        "no stripe was found. Switch the laser on, and check it in the window or the web page.");
  stripe_rad_ = median(widths_rad);
  for (int column = 0; column < columns(); ++column) empty_m_.push_back(find_empty_belt(column));
  find_blobs();
}

/// A point stands out if it is nearer, and lies half the stripe's width away in the picture.
bool BeltRun::stands_out(const Eigen::Vector3d& point_m, const Eigen::Vector3d& from_m) const {
  return point_m.z() < from_m.z() &&
         (point_m / point_m.z() - from_m / from_m.z()).norm() > stripe_rad_ / 2;
}

/// The belt is the farthest surface that a scan line often sees. A line that has no point in most
/// scans does not see the belt.
Eigen::Vector3d BeltRun::find_empty_belt(int column) const {
  constexpr double least_empty_share = 0.1;
  std::vector<Eigen::Vector3d> seen_m;
  for (int row = 0; row < rows(); ++row) {
    if (is_seen(point_m(row, column))) seen_m.push_back(point_m(row, column));
  }
  if (2 * std::ssize(seen_m) < rows()) return Eigen::Vector3d::Constant(Point::unknown);
  std::ranges::sort(seen_m, std::greater(), [](const Eigen::Vector3d& point) { return point.z(); });
  const Eigen::Vector3d& far_m =
      seen_m[static_cast<std::size_t>(least_empty_share * static_cast<double>(seen_m.size()))];
  const auto on_belt = std::ranges::count_if(
      seen_m, [&](const Eigen::Vector3d& point) { return !stands_out(point, far_m); });
  return seen_m[on_belt / 2];
}

void BeltRun::find_blobs() {
  constexpr double least_share_of_largest = 0.1;
  cv::Mat1b raised(labels_.size(), 0);
  for (int row = 0; row < rows(); ++row) {
    for (int column = 0; column < columns(); ++column) {
      const Eigen::Vector3d point = point_m(row, column);
      const bool is_raised =
          is_seen(point) && (!is_seen(empty_m(column)) || stands_out(point, empty_m(column)));
      raised(row, column) = is_raised ? 1 : 0;
    }
  }
  // Closing keeps a thin line without points, such as a scratch, from splitting an object.
  cv::Mat1b closed;
  cv::morphologyEx(raised, closed, cv::MORPH_CLOSE, cv::Mat());
  cv::Mat1i stats;
  cv::Mat centroids;
  const int count = cv::connectedComponentsWithStats(closed, labels_, stats, centroids);
  labels_.setTo(0, raised == 0);
  int largest = 0;
  for (int i = 1; i < count; ++i) largest = std::max(largest, stats(i, cv::CC_STAT_AREA));
  for (int i = 1; i < count; ++i) {
    const cv::Rect box(stats(i, cv::CC_STAT_LEFT), stats(i, cv::CC_STAT_TOP),
                       stats(i, cv::CC_STAT_WIDTH), stats(i, cv::CC_STAT_HEIGHT));
    if (std::min(box.width, box.height) >= least_blob_cells &&
        stats(i, cv::CC_STAT_AREA) >= least_share_of_largest * largest)
      blobs_.push_back({i, box});
  }
  std::ranges::stable_sort(blobs_, {}, [](const Blob& blob) { return blob.box.y; });
}

}  // namespace rangeline::calib::travel
