#include "tests/accuracy/grading/strobed.hpp"

#include <opencv2/imgproc.hpp>
#include <set>

#include "core/media/picture.hpp"
#include "core/sources/strobe/light_change.hpp"
#include "rangeline/opencv.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline::accuracy {
namespace {

/// A random stripe of three straight pieces, with jumps between them.
struct DrawnStripe {
  DrawnStripe(cv::Size size, cv::RNG& random)
      : width_px(random.uniform(2.5, 7.0)), peak_levels(random.uniform(40.0, 160.0)) {
    for (int piece = 0; piece < 3; ++piece) {
      const double start = random.uniform(0.25, 0.75) * size.height;
      const double slope = random.uniform(-0.2, 0.2);
      for (int x = 0; std::ssize(rows) < (piece + 1) * size.width / 3; ++x)
        rows.push_back(start + slope * x);
    }
  }

  void add_to(cv::Mat3f& picture, const cv::Vec3f& colour) const {
    picture.forEach([&](cv::Vec3f& pixel, const int* at) {
      pixel += colour * peak_levels * std::exp2(-4 * std::pow((at[0] - rows[at[1]]) / width_px, 2));
    });
  }

  double width_px;           ///< The full width at half maximum.
  double peak_levels;        ///< The brightness that it adds at its centre.
  std::vector<double> rows;  ///< The row of its centre in each column.
};

/// Adds sensor noise to a picture, and rounds it to an 8-bit frame.
Frame noisy_frame(const cv::Mat3f& light, bool mono, cv::RNG& random) {
  constexpr double noise_levels = 2;
  cv::Mat levels = light.clone();
  if (mono) cv::cvtColor(light, levels, cv::COLOR_BGR2GRAY);
  cv::Mat noise(levels.size(), levels.type());
  random.fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(noise_levels));
  cv::Mat(levels + noise).convertTo(levels, CV_8U);
  return frame_from_mat(levels);
}

Figures grade_pairs(Ranger& ranger, const Frame& photo, double most_shift_px, cv::RNG& random) {
  cv::Mat3f original;
  as_mat(to_bgr(photo)).convertTo(original, CV_32F);
  const int margin = cvCeil(most_shift_px) + 4;
  const cv::Rect view(margin, margin, original.cols - 2 * margin, original.rows - 2 * margin);
  const cv::Matx23d shift(1, 0, random.uniform(-1.0, 1.0) * most_shift_px, 0, 1,
                          random.uniform(-1.0, 1.0) * most_shift_px);
  cv::Mat3f moved;
  cv::warpAffine(original, moved, shift, original.size(), cv::INTER_CUBIC);
  constexpr double exposure_ratio = 1.07;  // The dark frame is brighter or dimmer by this factor.
  cv::Mat3f dark;
  moved(view).convertTo(dark, CV_32F,
                        random.uniform(0, 2) == 0 ? exposure_ratio : 1 / exposure_ratio);
  const DrawnStripe stripe(view.size(), random);

  Figures figures;
  for (const std::string laser : {"red", "mono"}) {
    const bool mono = laser == "mono";
    Rig rig;
    rig.settings.set("laser", laser);
    rig.settings.set("lines", "columns");
    ranger.configure(rig);
    cv::Mat3f lit = original(view).clone();
    const Frame off = noisy_frame(dark, mono, random);
    const Frame unlit = noisy_frame(lit, mono, random);
    const Scan phantoms = ranger.measure({unlit, off});
    stripe.add_to(lit, mono ? cv::Vec3f(1, 1, 1) : cv::Vec3f(0.15F, 0.15F, 1));
    const Frame on = noisy_frame(lit, mono, random);
    const auto percent_found = [&](const Scan& scan) {
      double found = 0;
      for (int x = 0; x < view.width; ++x)
        found += std::abs(scan.points[x].v_px - stripe.rows[x]) <= 2 ? 1 : 0;
      return 100 * found / view.width;
    };
    figures[laser + " phantom lines"] =
        100.0 *
        static_cast<double>(std::ranges::count(phantoms.points, Status::ok, &Point::status)) /
        view.width;
    // The stripe counts as found only if the pictures also show which of the two is lit.
    const bool in_order = light_change(off, on).likely_sign > 0;
    figures[laser + " found"] = in_order ? percent_found(ranger.measure({on, off})) : 0;
    figures[laser + " blink seen"] = light_change(on, off).sign < 0 ? 100 : 0;
    figures[laser + " false blink"] = light_change(unlit, off).sign != 0 ? 100 : 0;
    figures[laser + " found alone"] = percent_found(ranger.measure(on));
  }
  return figures;
}

}  // namespace

Table grade_strobed(const std::filesystem::path& folder, double most_shift_px) {
  namespace fs = std::filesystem;
  Ranger ranger;
  cv::RNG random(1);
  Table table;
  for (const fs::path& file : std::set<fs::path>(fs::recursive_directory_iterator(folder), {})) {
    if (file.extension() == ".jpg" || file.extension() == ".png")
      table.rows.emplace_back(file, grade_pairs(ranger, read_picture(file), most_shift_px, random));
  }
  return table;
}

}  // namespace rangeline::accuracy
