#include "calib/turntable/patch.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "core/rig/geometry.hpp"

namespace rangeline::calib {
namespace {

/// The derivative of the pixel of a pyramid level by (x / z, y / z).
Eigen::Matrix2d pixels_per_ray(const Lens& lens, const Eigen::Vector3d& ray, int level) {
  constexpr double difference = 1e-5;
  const Pixel here = project(lens, ray);
  Eigen::Matrix2d slopes;
  slopes << project(lens, ray + difference * Eigen::Vector3d::UnitX()) - here,
      project(lens, ray + difference * Eigen::Vector3d::UnitY()) - here;
  return slopes / (difference * (1 << level));
}

float grey_at(const cv::Mat1b& picture, float x, float y) {
  const int column = static_cast<int>(x);
  const int row = static_cast<int>(y);
  const float right = x - static_cast<float>(column);
  const std::uint8_t* upper = &picture(row, column);
  const std::uint8_t* lower = upper + picture.step[0];
  const float above = upper[0] + right * static_cast<float>(upper[1] - upper[0]);
  const float below = lower[0] + right * static_cast<float>(lower[1] - lower[0]);
  return above + (y - static_cast<float>(row)) * (below - above);
}

/// The least error that is assumed for a match, in pixels of its level. It stands for the effects
/// of blur and of a surface that is not flat.
constexpr double least_match_sigma_px = 0.06;

Eigen::Matrix2d whitening_for(const Eigen::Matrix2d& covariance_px,
                              const Eigen::Matrix2d& pixels_per_unit) {
  const Eigen::Matrix2d total =
      covariance_px + least_match_sigma_px * least_match_sigma_px * Eigen::Matrix2d::Identity();
  const Eigen::Matrix2d root = total.llt().matrixL();
  return root.inverse() * pixels_per_unit;
}

}  // namespace

struct Patch::Appearance {
  struct Sample {
    Eigen::Vector2f offset;
    Eigen::Vector2f gradient;
    float grey;  ///< Less the mean of all samples.
  };
  Lens lens;
  int level;
  Eigen::Vector3d ray;
  Eigen::Matrix2d ray_per_pixel;
  std::vector<Sample> samples;  ///< Those of even rows and columns come first.
  std::size_t sparse_count = 0;
};

/// The affine map from the patch's pixels to those of another picture, at the patch's level.
struct Patch::Warp {
  Pixel centre;
  Eigen::Matrix2d facing;    ///< The linear part for a slant of 0.
  Eigen::Vector2d epipolar;  ///< The centre's derivative by the logarithm of the inverse depth.
  Eigen::Matrix2d pixels_per_unit;

  [[nodiscard]] Eigen::Matrix2d linear(const Eigen::Vector2d& slant) const {
    return facing + epipolar * slant.transpose();
  }

  /// Whether the warped patch lies within the picture, clear of the stripes, and is not seen at so
  /// different an angle that it would look different.
  [[nodiscard]] bool is_visible(const TurnPicture& picture, int level,
                                const Eigen::Vector2d& slant) const {
    constexpr double least_area_ratio = 0.4;
    constexpr double most_stretch = 5;
    const Eigen::Matrix2d map = linear(slant);
    const double area = map.determinant();
    if (!(area > least_area_ratio && area < 1 / least_area_ratio && map.norm() < most_stretch))
      return false;
    const Eigen::Array2d reach = (radius + 0.5) * map.rowwise().norm().array();
    const cv::Mat1b& grey = picture.levels.at(level);
    return (centre.array() > reach).all() &&
           (centre.array() + reach < Eigen::Array2d(grey.cols - 1, grey.rows - 1)).all() &&
           picture.distance_to_stripe_px(centre * (1 << level)) >
               std::min(reach.maxCoeff(), 1.0 * radius) * (1 << level);
  }
};

std::optional<Patch> Patch::at(const Lens& lens, const TurnPicture& picture, int level,
                               cv::Point corner) {
  const cv::Mat1b& grey = picture.levels.at(level);
  const Pixel pixel = Pixel(corner.x, corner.y) * (1 << level);
  const auto ray = unproject(lens, pixel);
  const int margin = radius + 1;
  if (!ray || picture.distance_to_stripe_px(pixel) <= margin * (1 << level) ||
      !cv::Rect(margin, margin, grey.cols - 2 * margin, grey.rows - 2 * margin).contains(corner))
    return std::nullopt;

  Appearance look{lens, level, *ray, pixels_per_ray(lens, *ray, level).inverse()};
  Eigen::Matrix2f structure = Eigen::Matrix2f::Zero();
  float sum = 0;
  for (const bool sparse : {true, false}) {
    for (int y = -radius; y <= radius; ++y) {
      for (int x = -radius; x <= radius; ++x) {
        if (x * x + y * y > radius * (radius + 1) || (x % 2 == 0 && y % 2 == 0) != sparse) continue;
        const auto level_at = [&](int right, int down) {
          return static_cast<float>(grey(corner.y + y + down, corner.x + x + right));
        };
        const Eigen::Vector2f gradient((level_at(1, 0) - level_at(-1, 0)) / 2,
                                       (level_at(0, 1) - level_at(0, -1)) / 2);
        look.samples.push_back({Eigen::Vector2i(x, y).cast<float>(), gradient, level_at(0, 0)});
        structure += gradient * gradient.transpose();
        sum += level_at(0, 0);
      }
    }
    if (sparse) look.sparse_count = look.samples.size();
  }
  // The determinant over the squared trace is 0.25 for a round dot, and 0 for a straight edge.
  constexpr float least_isotropy = 0.04F;
  if (structure.determinant() <= least_isotropy * structure.trace() * structure.trace())
    return std::nullopt;
  for (Appearance::Sample& sample : look.samples)
    sample.grey -= sum / static_cast<float>(look.samples.size());
  Patch patch;
  patch.appearance_ = std::make_shared<const Appearance>(std::move(look));
  return patch;
}

int Patch::level() const { return appearance_->level; }

const Eigen::Vector3d& Patch::ray() const { return appearance_->ray; }

PatchMatch Patch::own_match() const {
  const Eigen::Matrix2d usual_px = Eigen::Matrix2d::Identity() * std::pow(least_match_sigma_px, 2);
  return {ray().head<2>(), whitening_for(usual_px, appearance_->ray_per_pixel.inverse()), 1};
}

Eigen::Vector3d Patch::normal() const {
  const Eigen::Vector2d across = appearance_->ray_per_pixel.transpose().inverse() * slant_;
  return Eigen::Vector3d(across.x(), across.y(), 1 - across.dot(ray().head<2>())).normalized();
}

void Patch::set_normal(const Eigen::Vector3d& normal) {
  slant_ = appearance_->ray_per_pixel.transpose() * normal.head<2>() / normal.dot(ray());
  slant_information_.setZero();
}

std::optional<Patch::Warp> Patch::warp(const TurnPicture& picture, const TableTurn& turn,
                                       double inverse_depth) const {
  const Appearance& look = *appearance_;
  const Eigen::Vector3d moved = turn.rotation * look.ray + inverse_depth * turn.translation;
  if (!(moved.z() > 0)) return std::nullopt;
  const Eigen::Vector3d ray = moved / moved.z();
  Warp warp{.centre = project(look.lens, ray) / (1 << look.level),
            .pixels_per_unit = pixels_per_ray(look.lens, ray, look.level)};
  Eigen::Matrix<double, 2, 3> projection;
  projection << 1, 0, -ray.x(), 0, 1, -ray.y();
  projection = warp.pixels_per_unit * projection / moved.z();
  warp.facing = projection * turn.rotation.leftCols<2>() * look.ray_per_pixel;
  warp.epipolar = projection * turn.translation * inverse_depth;
  if (!warp.is_visible(picture, look.level, slant_)) return std::nullopt;
  return warp;
}

std::optional<double> Patch::correlation(const TurnPicture& picture, const TableTurn& turn,
                                         double inverse_depth) const {
  const std::optional<Warp> predicted = warp(picture, turn, inverse_depth);
  if (!predicted) return std::nullopt;
  const Eigen::Matrix2f map = predicted->linear(slant_).cast<float>();
  const Eigen::Vector2f centre = predicted->centre.cast<float>();
  const cv::Mat1b& grey = picture.levels.at(level());
  Eigen::Vector2d sums = Eigen::Vector2d::Zero();
  Eigen::Matrix2d products = Eigen::Matrix2d::Zero();
  for (const auto& sample : std::span(appearance_->samples).first(appearance_->sparse_count)) {
    const Eigen::Vector2f at = centre + map * sample.offset;
    const Eigen::Vector2d pair(sample.grey, grey_at(grey, at.x(), at.y()));
    sums += pair;
    products += pair * pair.transpose();
  }
  products -= sums * sums.transpose() / static_cast<double>(appearance_->sparse_count);
  return products(0, 1) / std::sqrt(std::max(products(0, 0) * products(1, 1), 1.0));
}

std::optional<PatchMatch> Patch::align(const TurnPicture& picture, const TableTurn& turn,
                                       double inverse_depth) {
  // The unknowns are the shift, the slant, the gain and the offset.
  using Vector6 = Eigen::Matrix<double, 6, 1>;
  using Matrix6 = Eigen::Matrix<double, 6, 6>;
  constexpr int most_steps = 8;
  constexpr double converged_px = 0.02;
  constexpr double most_shift_px = 3.5;
  constexpr double least_correlation = 0.85;
  constexpr double hopeless_correlation = 0.3;
  // Neighbouring pixels have correlated errors, so the fit's own covariance is too small.
  constexpr double variance_factor = 6;
  // The slant may change by about this tangent from match to match, as the axis becomes known.
  constexpr double slant_drift = 0.05;
  constexpr double slant_prior = 1;

  std::optional<Warp> now = warp(picture, turn, inverse_depth);
  if (!now) return std::nullopt;
  const Appearance& look = *appearance_;
  const cv::Mat1b& grey = picture.levels.at(look.level);
  const auto count = static_cast<double>(look.samples.size());
  const Pixel predicted = now->centre;
  const Eigen::Matrix2d unit_slant = look.ray_per_pixel.transpose() * look.ray_per_pixel;
  const Eigen::Matrix2d prior =
      slant_information_.isZero(0)
          ? Eigen::Matrix2d((slant_prior * slant_prior * unit_slant).inverse())
          : (slant_information_.inverse() + slant_drift * slant_drift * unit_slant).inverse();

  Eigen::Vector2d slant = slant_;
  std::vector<float> seen(look.samples.size());
  for (int step = 0; step < most_steps; ++step) {
    const Eigen::Matrix2f map = now->linear(slant).cast<float>();
    double sum = 0;
    double seen_squares = 0;
    double own_squares = 0;
    double products = 0;
    for (std::size_t i = 0; i < seen.size(); ++i) {
      const Eigen::Vector2f at = now->centre.cast<float>() + map * look.samples[i].offset;
      const double value = seen[i] = grey_at(grey, at.x(), at.y());
      sum += value;
      seen_squares += value * value;
      own_squares += look.samples[i].grey * look.samples[i].grey;
      products += value * look.samples[i].grey;
    }
    seen_squares -= sum * sum / count;
    const double correlation = products / std::sqrt(seen_squares * own_squares);
    if (!(correlation > hopeless_correlation)) return std::nullopt;
    const auto gain = static_cast<float>(std::sqrt(own_squares / seen_squares));
    const auto mean = static_cast<float>(sum / count);

    const Eigen::Matrix2f to_picture = map.inverse().transpose();
    const Eigen::Vector2f epipolar = now->epipolar.cast<float>();
    Eigen::Matrix<float, 8, 8> moments = Eigen::Matrix<float, 8, 8>::Zero();
    for (std::size_t i = 0; i < seen.size(); ++i) {
      const Appearance::Sample& sample = look.samples[i];
      const Eigen::Vector2f gradient = to_picture * sample.gradient;
      const Eigen::Vector2f by_slant = gradient.dot(epipolar) * sample.offset;
      const Eigen::Matrix<float, 8, 1> row{gradient.x(),
                                           gradient.y(),
                                           by_slant.x(),
                                           by_slant.y(),
                                           sample.grey,
                                           1,
                                           gain * (seen[i] - mean) - sample.grey,
                                           0};
      moments.noalias() += row * row.transpose();
    }
    constexpr double rounding_variance = 0.05;
    const double variance = variance_factor * (moments(6, 6) / count + rounding_variance);
    Matrix6 information = moments.topLeftCorner<6, 6>().cast<double>() / variance;
    Vector6 gradient = moments.block<6, 1>(0, 6).cast<double>() / variance;
    information.block<2, 2>(2, 2) += prior;
    gradient.segment<2>(2) += prior * (slant - slant_);
    const Eigen::LLT<Matrix6> factors(information);
    const Vector6 change = -factors.solve(gradient);
    now->centre += change.head<2>();
    slant += change.segment<2>(2);
    const double shift_px = (now->centre - predicted).norm();
    if (!(shift_px < most_shift_px) || !now->is_visible(picture, look.level, slant))
      return std::nullopt;
    if (change.head<2>().norm() > converged_px && step + 1 < most_steps) continue;

    const auto ray = unproject(look.lens, now->centre * (1 << look.level));
    constexpr float most_gain = 4;
    if (!ray || correlation < least_correlation || gain > most_gain || gain < 1 / most_gain)
      return std::nullopt;
    Matrix6 covariance;
    for (int i = 0; i < 4; ++i) covariance.col(i) = factors.solve(Vector6(Vector6::Unit(i)));
    slant_ = slant;
    slant_information_ = covariance.block<2, 2>(2, 2).inverse();
    return PatchMatch{ray->head<2>(),
                      whitening_for(covariance.topLeftCorner<2, 2>(), now->pixels_per_unit),
                      correlation, shift_px};
  }
  return std::nullopt;
}

}  // namespace rangeline::calib
