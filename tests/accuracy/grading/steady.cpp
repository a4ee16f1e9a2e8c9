#include "tests/accuracy/grading/steady.hpp"

#include <yaml-cpp/yaml.h>

#include <opencv2/imgproc.hpp>

#include "core/image/pixel_format.hpp"
#include "core/media/decoder.hpp"
#include "core/media/picture.hpp"
#include "core/scan/stripe_evidence.hpp"

namespace rangeline::accuracy {
namespace {

Frame frame_of(const cv::Mat& pixels, PixelFormat format, Size size) {
  const auto owner = std::make_shared<cv::Mat>(pixels.clone());
  return {
      FrameLayout::packed(format, size), {owner->data, owner->total() * owner->elemSize()}, owner};
}

Frame bgr_frame_of(const cv::Mat& bgr) {
  return grey_if_colourless(frame_of(bgr, PixelFormat::bgr, {bgr.cols, bgr.rows}));
}

/// Returns the changed pictures, by the names of their figures.
std::map<std::string, Frame> changed_versions(const Frame& picture) {
  const Frame decoded = to_bgr(picture);
  const cv::Mat bgr = as_mat(decoded);
  const std::string jpeg = encode_jpeg(decoded, 60);
  std::map<std::string, Frame> versions{
      {"as BGR", bgr_frame_of(bgr)},
      {"JPEG 60", Decoder({}).decode(std::vector<std::uint8_t>(jpeg.begin(), jpeg.end()))}};
  cv::Mat changed;
  cv::resize(bgr, changed, {}, 0.5, 0.5, cv::INTER_AREA);
  versions.emplace("half size", bgr_frame_of(changed));
  cv::flip(bgr, changed, 1);
  versions.emplace("mirrored", bgr_frame_of(changed));
  const cv::Rect even(0, 0, bgr.cols / 2 * 2, bgr.rows / 2 * 2);
  cv::cvtColor(bgr(even), changed, cv::COLOR_BGR2YUV_I420);
  versions.emplace("YUV 4:2:0", frame_of(changed, PixelFormat::yuv420, {even.width, even.height}));
  if (is_mono(picture.layout())) return versions;
  for (const auto& [name, gains] : {std::pair("green cast", cv::Scalar(0.85, 1.15, 0.85)),
                                    {"warm cast", cv::Scalar(0.75, 1, 1.15)},
                                    {"blue cast", cv::Scalar(1.2, 1, 0.8)}}) {
    cv::multiply(bgr, gains, changed);
    versions.emplace(name, bgr_frame_of(changed));
  }
  return versions;
}

void configure_for(const YAML::Node& label, Ranger& ranger) {
  Rig rig;
  for (const char* name : {"laser", "lines"}) rig.settings.set(name, label[name].as<std::string>());
  ranger.configure(rig);
}

Frame picture_of(const YAML::Node& label, const std::filesystem::path& labels) {
  return read_picture(labels.parent_path() / label["file"].as<std::string>());
}

}  // namespace

Figures grade_changes(Ranger& ranger, const Frame& picture) {
  constexpr double least_share = 0.05;
  const double before = share_seen(ranger.measure(picture));
  if (before < least_share) return {};
  Figures figures{{"loses half", 0}};
  for (const auto& [name, version] : changed_versions(picture)) {
    figures[name] = 100 * share_seen(ranger.measure(version)) / before;
    if (figures[name] < 50) figures["loses half"] = 100;
  }
  return figures;
}

Table grade_steadiness(const std::filesystem::path& labels) {
  Table table;
  Ranger ranger;
  int frames = 0;
  for (const YAML::Node& label : YAML::LoadFile(labels)) {
    if (!label["stripes"] && !(label["sequence"] && frames++ % 10 == 0)) continue;
    configure_for(label, ranger);
    table.rows.emplace_back(label["file"].as<std::string>(),
                            grade_changes(ranger, picture_of(label, labels)));
  }
  return table;
}

Table grade_sequences(const std::filesystem::path& labels) {
  std::map<std::string, std::vector<double>> shares_by_sequence;
  Ranger ranger;
  for (const YAML::Node& label : YAML::LoadFile(labels)) {
    if (!label["sequence"]) continue;
    configure_for(label, ranger);
    const std::filesystem::path folder =
        std::filesystem::path(label["file"].as<std::string>()).parent_path();
    shares_by_sequence[folder / label["sequence"].as<std::string>()].push_back(
        share_seen(ranger.measure(picture_of(label, labels))));
  }
  Table table;
  for (const auto& [name, shares] : shares_by_sequence) {
    Figures figures{{"frames", shares.size()}, {"dropouts", 0}, {"lines with a point", 0}};
    for (std::size_t i = 0; i < shares.size(); ++i) {
      figures["lines with a point"] += 100 * shares[i] / static_cast<double>(shares.size());
      if (i > 0 && i + 1 < shares.size() && 2 * shares[i] < std::min(shares[i - 1], shares[i + 1]))
        ++figures["dropouts"];
    }
    table.rows.emplace_back(name, figures);
  }
  return table;
}

}  // namespace rangeline::accuracy
