#include "tests/accuracy/grading/plain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "core/base/averages.hpp"
#include "core/sim/random.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline::accuracy {
namespace {

constexpr int bump_lines = 8;
constexpr int bump_period_lines = 37;

/// A straight stripe with a Gaussian profile, perhaps with bumps. `peak` and `background` are in
/// linear light, where 1 is the sensor's full scale.
struct PlainStripe {
  Size size;
  std::string laser;
  double middle_row_px;
  double slope;
  double sigma_px;
  double peak;
  double cross_talk;  ///< The share of the laser's light that reaches the other channels.
  double background;
  std::array<double, 3> colour_cast;  ///< The background's gains in red, green and blue.
  double noise_levels;
  /// The standard deviation of the laser's light from pixel to pixel, as a share.
  double speckle = 0;
  double bump_px = 0;

  [[nodiscard]] double row_px(int column) const {
    const bool on_bump = column % bump_period_lines >= bump_period_lines - bump_lines;
    return middle_row_px + slope * (column - size.width / 2.0) + (on_bump ? bump_px : 0);
  }
};

PlainStripe random_plain_stripe(sim::Random& rng) {
  const auto log_uniform = [&](double least, double most) {
    return std::exp(rng.uniform(std::log(least), std::log(most)));
  };
  const auto pick = [&](const auto& choices) { return choices.at(rng.bits() % choices.size()); };
  const Size size = pick(std::array<Size, 4>{{{160, 120}, {320, 240}, {640, 480}, {1280, 720}}});
  return {size,
          pick(std::array{"red", "green", "mono"}),
          rng.uniform(0.35, 0.65) * size.height,
          rng.plus_minus(0.1),
          log_uniform(0.7, 6),
          log_uniform(0.5, 30),
          rng.uniform(0.03, 0.5),
          log_uniform(0.002, 0.35),
          {1 + rng.plus_minus(0.3), 1 + rng.plus_minus(0.3), 1 + rng.plus_minus(0.3)},
          rng.uniform(0, 4)};
}

Frame draw_plain_stripe(const PlainStripe& stripe, std::uint64_t seed) {
  const int channels = stripe.laser == "mono" ? 1 : 3;
  const int lit_channel = stripe.laser == "green" ? 1 : 0;
  cv::Mat1f light(stripe.size.height, stripe.size.width * channels);
  cv::RNG speckle_rng(~seed);
  for (int y = 0; y < stripe.size.height; ++y) {
    for (int x = 0; x < stripe.size.width; ++x) {
      const double offset_sigmas = (y - stripe.row_px(x)) / stripe.sigma_px;
      const double laser = std::abs(offset_sigmas) < 6
                               ? stripe.peak * std::exp(speckle_rng.gaussian(stripe.speckle) -
                                                        offset_sigmas * offset_sigmas / 2)
                               : 0;
      for (int c = 0; c < channels; ++c) {
        light(y, x * channels + c) =
            static_cast<float>(std::min(stripe.background * stripe.colour_cast.at(c) +
                                            laser * (c == lit_channel ? 1 : stripe.cross_talk),
                                        1.0));
      }
    }
  }
  cv::pow(light, 1 / 2.2, light);
  cv::Mat1f noise(light.size());
  cv::RNG(seed).fill(noise, cv::RNG::NORMAL, 0, stripe.noise_levels);
  const auto levels = std::make_shared<cv::Mat>();
  cv::Mat(255 * light + noise).convertTo(*levels, CV_8U);
  return {FrameLayout::packed(channels == 1 ? PixelFormat::grey8 : PixelFormat::rgb, stripe.size),
          {levels->data, levels->total()},
          levels};
}

Scan scan_of(Ranger& ranger, const PlainStripe& stripe, std::uint64_t seed) {
  Rig rig;
  rig.settings.set("laser", stripe.laser);
  rig.settings.set("lines", "columns");
  ranger.configure(rig);
  return ranger.measure(draw_plain_stripe(stripe, seed));
}

std::string plain_stripe_label(const PlainStripe& stripe) {
  return fmt::format("{} {} px, σ {:.1f}, peak {:.1f}, leak {:.2f}, ground {:.3f}, noise {:.1f}",
                     stripe.laser, stripe.size.width, stripe.sigma_px, stripe.peak,
                     stripe.cross_talk, stripe.background, stripe.noise_levels);
}

}  // namespace

Table grade_plain_stripes(std::uint64_t seed, int count) {
  Table table;
  Ranger ranger;
  sim::Random rng(seed);
  for (int number = 0; number < count; ++number) {
    const PlainStripe stripe = random_plain_stripe(rng);
    const Scan scan = scan_of(ranger, stripe, seed + number);
    double found = 0;
    for (int x = 0; x < stripe.size.width; ++x)
      found += std::abs(scan.points[x].v_px - stripe.row_px(x)) <= 2 ? 1 : 0;
    found *= 100.0 / stripe.size.width;
    table.rows.emplace_back(plain_stripe_label(stripe),
                            Figures{{"found", found}, {"loses a tenth", found < 90 ? 100 : 0}});
  }
  return table;
}

Table grade_bumps(std::uint64_t seed) {
  Table table;
  Ranger ranger;
  sim::Random rng(seed);
  for (int number = 0; number < 40; ++number) {
    PlainStripe stripe = random_plain_stripe(rng);
    stripe.size = {640, 160};
    stripe.middle_row_px = rng.uniform(70, 90);
    stripe.sigma_px = rng.uniform(0.8, 2.5);
    stripe.peak = rng.uniform(0.5, 3);
    stripe.speckle = rng.uniform(0.05, 0.25);
    const PlainStripe flat = stripe;
    stripe.bump_px = 1;
    const Scan scan = scan_of(ranger, stripe, seed + number);
    std::vector<double> heights_px;
    for (int x = 0; x < stripe.size.width; ++x) {
      const int lines_left = bump_period_lines - x % bump_period_lines;
      if (lines_left > 2 && lines_left <= bump_lines - 2)
        heights_px.push_back(
            scan.points[x].status == Status::ok ? scan.points[x].v_px - flat.row_px(x) : 0);
    }
    table.rows.emplace_back(plain_stripe_label(stripe), Figures{{"kept", 100 * mean(heights_px)}});
  }
  return table;
}

}  // namespace rangeline::accuracy
