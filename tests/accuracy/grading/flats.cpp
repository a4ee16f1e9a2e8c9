#include "tests/accuracy/grading/flats.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <Eigen/QR>
#include <opencv2/imgproc.hpp>

#include "core/base/averages.hpp"
#include "core/media/picture.hpp"
#include "rangeline/ranger.hpp"
#include "tests/accuracy/grading/steger.hpp"

namespace rangeline::accuracy {
namespace {

/// A point that is farther than this from the cubic is not on the stripe, and counts as not found.
constexpr double max_residual_px = 10;

/// Stripe centres. In this file x is the scan line and y the position along it, even if the scan
/// lines are rows.
using Centres = std::vector<cv::Point2d>;

/// Returns each centre's residual from a cubic. The fit is repeated several times, each time
/// without the outliers of the previous fit.
std::vector<double> residuals_px(const Centres& centres) {
  const auto count = std::ssize(centres);
  Eigen::MatrixX4d design_matrix(count, 4);
  Eigen::VectorXd positions_px(count);
  for (Eigen::Index i = 0; i < count; ++i) {
    const double x = (centres[i].x - centres.front().x) / (centres.back().x - centres.front().x);
    design_matrix.row(i) << 1, x, x * x, x * x * x;
    positions_px[i] = centres[i].y;
  }
  constexpr int iterations = 8;
  constexpr double outlier_sigmas = 3;
  constexpr double min_outlier_px = 0.05;  // Keeps a nearly perfect fit from rejecting its points.
  Eigen::VectorXd is_inlier = Eigen::VectorXd::Ones(count);
  std::vector<double> residuals(centres.size());
  for (int round = 0; round < iterations; ++round) {
    const Eigen::Vector4d cubic = (is_inlier.asDiagonal() * design_matrix)
                                      .colPivHouseholderQr()
                                      .solve(is_inlier.cwiseProduct(positions_px));
    const Eigen::VectorXd deviation_px = positions_px - design_matrix * cubic;
    Eigen::VectorXd::Map(residuals.data(), count) = deviation_px;
    is_inlier = (deviation_px.array().abs() <
                 std::max(outlier_sigmas * robust_sigma(residuals), min_outlier_px))
                    .cast<double>();
  }
  return residuals;
}

/// The RMS of the residuals of the points that are on the stripe.
double rms_error_px(std::vector<double> residuals) {
  std::erase_if(residuals, [](double residual) { return std::abs(residual) > max_residual_px; });
  return rms(residuals);
}

/// The points of a scan that lie in a box.
struct FlatStripe {
  Centres centres;
  std::vector<double> sigmas_px;
  std::vector<double> widths_px;
};

FlatStripe stripe_in(const Scan& scan, const cv::Rect2d& box, bool rows) {
  FlatStripe stripe;
  for (const Point& point : scan.points) {
    if (point.status != Status::ok || !box.contains({point.u_px, point.v_px})) continue;
    stripe.centres.emplace_back(rows ? point.v_px : point.u_px, rows ? point.u_px : point.v_px);
    stripe.sigmas_px.push_back(point.sigma_px);
    stripe.widths_px.push_back(point.width_px);
  }
  return stripe;
}

/// The error of Steger's method on the same flat, for comparison. The method is told to look near
/// the cubic through our centres, and gets the best of three scales. A scale counts only if it
/// finds the stripe on more than half of the lines.
double steger_error_px(const cv::Mat1f& luma, const FlatStripe& stripe,
                       const std::vector<double>& residuals) {
  Centres guesses = stripe.centres;
  for (std::size_t i = 0; i < guesses.size(); ++i) guesses[i].y -= residuals[i];
  const double width_px = median(stripe.widths_px);
  double least_px = INFINITY;
  for (const double sigma_per_width : {0.3, 0.45, 0.7}) {
    const std::vector<double> rows =
        steger_rows(luma, guesses, width_px / 2 + 1, std::max(sigma_per_width * width_px, 1.0));
    Centres centres;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!std::isnan(rows[i])) centres.emplace_back(guesses[i].x, rows[i]);
    }
    if (2 * centres.size() > guesses.size())
      least_px = std::min(least_px, rms_error_px(residuals_px(centres)));
  }
  return least_px;
}

/// `stripe` was found in the picture as it was decoded, and `from_bgr` after converting it to BGR.
/// `lines` is the number of scan lines that cross the flat.
Figures grade_flat(const FlatStripe& stripe, const FlatStripe& from_bgr, const cv::Mat1f& luma,
                   double lines) {
  constexpr std::size_t least_points = 20;
  if (std::min(stripe.centres.size(), from_bgr.centres.size()) < least_points)
    return {{"found", 0}};
  const std::vector<double> residuals = residuals_px(stripe.centres);
  const auto percent_within = [&](double sigmas) {
    double within = 0;
    for (std::size_t i = 0; i < residuals.size(); ++i)
      within += std::abs(residuals[i]) <= sigmas * stripe.sigmas_px[i] ? 1 : 0;
    return 100 * within / static_cast<double>(residuals.size());
  };
  const auto found = std::ranges::count_if(
      residuals, [](double deviation_px) { return std::abs(deviation_px) <= max_residual_px; });
  return {{"centre", rms_error_px(residuals)},
          {"centre from BGR", rms_error_px(residuals_px(from_bgr.centres))},
          {"Steger", steger_error_px(luma, stripe, residuals)},
          {"in 2σ", percent_within(2)},
          {"beyond 5σ", 100 - percent_within(5)},
          {"found", 100 * static_cast<double>(found) / lines}};
}

}  // namespace

Table grade_flats(const std::filesystem::path& labels) {
  Table table;
  Ranger ranger;
  for (const YAML::Node& label : YAML::LoadFile(labels)) {
    if (!label["flats"]) continue;
    Rig rig;
    for (const char* name : {"laser", "lines"})
      rig.settings.set(name, label[name].as<std::string>());
    ranger.configure(rig);
    const auto file = label["file"].as<std::string>();
    const Frame picture = read_picture(labels.parent_path() / file);
    const Frame bgr = to_bgr(picture);
    const Scan scan = ranger.measure(picture);
    const Scan from_bgr = ranger.measure(bgr);
    const bool rows = rig.settings.lines.kind == ScanLines::Kind::rows;
    cv::Mat luma;
    as_mat(bgr).convertTo(luma, CV_32F);
    cv::cvtColor(luma, luma, cv::COLOR_BGR2GRAY);
    if (rows) luma = luma.t();
    for (const YAML::Node& flat : label["flats"]) {
      const auto [x, y, width, height] = flat.as<std::array<double, 4>>();
      const cv::Rect2d box(x, y, width, height);
      table.rows.emplace_back(fmt::format("{} at {}, {}", file, x, y),
                              grade_flat(stripe_in(scan, box, rows), stripe_in(from_bgr, box, rows),
                                         luma, rows ? height : width));
    }
  }
  return table;
}

}  // namespace rangeline::accuracy
