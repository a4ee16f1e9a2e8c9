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

/// A point farther than this from the cubic is on something else, and counts as not found.
constexpr double near_px = 10;

/// In all of this file x is the scan line, and y the place along it.
using Centres = std::vector<cv::Point2d>;

/// How far each centre lies from a cubic, which is fitted without the outliers.
std::vector<double> residuals_px(const Centres& centres) {
  const auto count = std::ssize(centres);
  Eigen::MatrixX4d powers(count, 4);
  Eigen::VectorXd places(count);
  for (Eigen::Index i = 0; i < count; ++i) {
    const double x = (centres[i].x - centres.front().x) / (centres.back().x - centres.front().x);
    powers.row(i) << 1, x, x * x, x * x * x;
    places[i] = centres[i].y;
  }
  Eigen::VectorXd kept = Eigen::VectorXd::Ones(count);
  std::vector<double> residuals(centres.size());
  for (int round = 0; round < 8; ++round) {
    const Eigen::Vector4d cubic =
        (kept.asDiagonal() * powers).colPivHouseholderQr().solve(kept.cwiseProduct(places));
    const Eigen::VectorXd off = places - powers * cubic;
    Eigen::VectorXd::Map(residuals.data(), count) = off;
    kept = (off.array().abs() < std::max(3 * robust_sigma(residuals), 0.05)).cast<double>();
  }
  return residuals;
}

double error_px(std::vector<double> residuals) {
  std::erase_if(residuals, [](double residual) { return std::abs(residual) > near_px; });
  return rms(residuals);
}

/// The points of a scan that lie in a box.
struct Stripe {
  Centres centres;
  std::vector<double> sigmas_px;
  std::vector<double> widths_px;
};

Stripe stripe_in(const Scan& scan, const cv::Rect2d& box, bool rows) {
  Stripe stripe;
  for (const Point& point : scan.points) {
    if (point.status != Status::ok || !box.contains({point.u_px, point.v_px})) continue;
    stripe.centres.emplace_back(rows ? point.v_px : point.u_px, rows ? point.u_px : point.v_px);
    stripe.sigmas_px.push_back(point.sigma_px);
    stripe.widths_px.push_back(point.width_px);
  }
  return stripe;
}

/// Steger's method starts from our cubic, and gets the best of three scales for each flat.
double steger_error_px(const cv::Mat1f& luma, const Stripe& stripe,
                       const std::vector<double>& residuals) {
  Centres guesses = stripe.centres;
  for (std::size_t i = 0; i < guesses.size(); ++i) guesses[i].y -= residuals[i];
  const double width_px = median(stripe.widths_px);
  double least_px = INFINITY;
  for (const double widths : {0.3, 0.45, 0.7}) {
    const std::vector<double> rows =
        steger_rows(luma, guesses, width_px / 2 + 1, std::max(widths * width_px, 1.0));
    Centres centres;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!std::isnan(rows[i])) centres.emplace_back(guesses[i].x, rows[i]);
    }
    if (2 * centres.size() > guesses.size())
      least_px = std::min(least_px, error_px(residuals_px(centres)));
  }
  return least_px;
}

Figures grade_flat(const Stripe& stripe, const Stripe& from_bgr, const cv::Mat1f& luma,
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
  const auto found =
      std::ranges::count_if(residuals, [](double off) { return std::abs(off) <= near_px; });
  return {{"centre", error_px(residuals)},
          {"centre from BGR", error_px(residuals_px(from_bgr.centres))},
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
