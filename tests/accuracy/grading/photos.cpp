#include "tests/accuracy/grading/photos.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <set>

#include "core/media/picture.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline::accuracy {
namespace {

using PixelPosition = Eigen::Vector2d;

/// A stripe that is more than 80° from square to the scan lines need not be found. This is tan 80°.
constexpr double steepest_slope = 5.6713;
/// A pointer's dot counts as found if it is this close to its label.
constexpr double dot_within_px = 12;
/// A photo gets the figure "steep" only if so many lines cross its stripe at more than 45°.
constexpr double min_steep_lines = 20;

PixelPosition pixel_in(const YAML::Node& node, int first = 0) {
  return {node[first].as<double>(), node[first + 1].as<double>()};
}

/// One straight segment of the polyline with which a label traces a stripe.
struct TracedSegment {
  PixelPosition from;
  PixelPosition to;
  double width_px;

  [[nodiscard]] double distance_px(const PixelPosition& pixel) const {
    const double share = (pixel - from).dot(to - from) / std::max((to - from).squaredNorm(), 1e-9);
    return (from + std::clamp(share, 0.0, 1.0) * (to - from) - pixel).norm();
  }
};

std::vector<TracedSegment> traced_segments(const YAML::Node& label) {
  std::vector<TracedSegment> segments;
  for (const YAML::Node& stripe : label["stripes"]) {
    const YAML::Node points = stripe["points"];
    for (std::size_t i = 1; i < points.size(); ++i)
      segments.push_back(
          {pixel_in(points[i - 1]), pixel_in(points[i]), stripe["width_px"].as<double>()});
  }
  return segments;
}

/// Returns the least slope of the segments that cross a scan line, or infinity if none does. The
/// line is a column if `axis` is 0, and a row if it is 1.
double least_slope_across(const std::vector<TracedSegment>& segments, int axis, double line) {
  double least = INFINITY;
  for (const TracedSegment& segment : segments) {
    const PixelPosition extent = (segment.to - segment.from).cwiseAbs();
    if (extent[axis] > 0 && (line - segment.from[axis]) * (line - segment.to[axis]) <= 0)
      least = std::min(least, extent[1 - axis] / extent[axis]);
  }
  return least;
}

/// A point may be neither on the stripe nor wrong, because the labels are only approximate.
struct Judgement {
  bool on_stripe = false;  ///< It is within the traced stripe's width, or within 3 px.
  bool is_wrong = false;  ///< It is far from every stripe, and not in a box that the label ignores.
};

Judgement judge(const Point& point, const std::vector<TracedSegment>& segments,
                const YAML::Node& label) {
  const PixelPosition pixel(point.u_px, point.v_px);
  Judgement judgement{.is_wrong = point.status == Status::ok};
  for (const TracedSegment& segment : segments) {
    judgement.on_stripe |= segment.distance_px(pixel) <= std::max(3.0, segment.width_px / 2 + 1);
    judgement.is_wrong &= segment.distance_px(pixel) > std::max(8.0, 1.5 * segment.width_px);
  }
  for (const YAML::Node& box : label["ignore"])
    judgement.is_wrong &= !Eigen::AlignedBox2d(pixel_in(box), pixel_in(box, 2)).contains(pixel);
  return judgement;
}

Figures grade_stripe(const YAML::Node& label, const Scan& scan) {
  const std::vector<TracedSegment> segments = traced_segments(label);
  const int axis = label["lines"].as<std::string>() == "rows" ? 1 : 0;
  double crossed = 0;
  double found = 0;
  double steep = 0;
  double steep_found = 0;
  double wrong = 0;
  for (std::size_t line = 0; line < scan.points.size(); ++line) {
    const auto [on_stripe, is_wrong] = judge(scan.points[line], segments, label);
    wrong += is_wrong;
    const double slope = least_slope_across(segments, axis, static_cast<double>(line));
    if (slope > steepest_slope) continue;
    ++crossed;
    found += on_stripe;
    steep += slope > 1;
    steep_found += slope > 1 && on_stripe;
  }
  Figures figures{{"found", 100 * found / crossed},
                  {"wrong", 100 * wrong / static_cast<double>(scan.points.size())}};
  if (steep >= min_steep_lines) figures["steep"] = 100 * steep_found / steep;
  return figures;
}

/// Grades one photo according to its label, which has stripes, a dot, or neither. In a photo
/// without a laser, every point that is found is a phantom.
Figures grade_photo(Ranger& ranger, const Settings& settings, const Shot& shot,
                    const YAML::Node& label) {
  const auto scan = [&](const std::string& laser, const char* shape, const std::string& lines) {
    Rig rig{.settings = settings};
    rig.settings.set("laser", laser);
    rig.settings.set("shape", shape);
    rig.settings.set("lines", lines);
    ranger.configure(rig);
    return ranger.measure(shot);
  };
  const auto text = [&](const char* key) { return label[key].as<std::string>(); };
  if (label["stripes"]) return grade_stripe(label, scan(text("laser"), "line", text("lines")));
  if (label["dot"]) {
    const Point dot = scan(text("laser"), "dot", "columns").points[0];
    const double miss_px = (PixelPosition(dot.u_px, dot.v_px) - pixel_in(label["dot"])).norm();
    return {{"dots found", miss_px <= dot_within_px ? 100 : 0}};
  }
  const auto percent_ok = [](const Scan& of) {
    return 100.0 * static_cast<double>(std::ranges::count(of.points, Status::ok, &Point::status)) /
           static_cast<double>(of.points.size());
  };
  Figures figures{{"phantom dots", percent_ok(scan("red", "dot", "columns"))}};
  for (const std::string laser : {"red", "green"}) {
    const double lines = percent_ok(scan(laser, "line", "columns"));
    figures["phantom " + laser + " lines"] = lines;
    figures["phantom " + laser + " photos"] = lines > 0 ? 100 : 0;
  }
  return figures;
}

}  // namespace

Table grade_photos(const std::filesystem::path& labels_or_folder, const Settings& settings) {
  namespace fs = std::filesystem;
  Ranger ranger;
  Table table;
  if (fs::is_directory(labels_or_folder)) {
    const YAML::Node no_laser(YAML::NodeType::Map);
    for (const fs::path& file :
         std::set<fs::path>(fs::recursive_directory_iterator(labels_or_folder), {})) {
      if (file.extension() == ".jpg" || file.extension() == ".png")
        table.rows.emplace_back(file, grade_photo(ranger, settings, read_picture(file), no_laser));
    }
    return table;
  }
  for (const YAML::Node& label : YAML::LoadFile(labels_or_folder)) {
    if (label["sequence"]) continue;
    const auto file = label["file"].as<std::string>();
    const fs::path folder = labels_or_folder.parent_path();
    Shot shot = read_picture(folder / file);
    Figures figures = grade_photo(ranger, settings, shot, label);
    // If the label names a photo with the laser off, the pair is graded as well.
    if (label["off"]) {
      shot.dark = read_picture(folder / label["off"].as<std::string>());
      for (const auto& [name, value] : grade_photo(ranger, settings, shot, label))
        figures["paired " + name] = value;
    }
    table.rows.emplace_back(file, figures);
  }
  return table;
}

Table grade_probabilities(const std::filesystem::path& labels) {
  constexpr std::array edges{0.0, 0.7, 0.85, 0.95, 0.99, 1.0};
  struct Bin {
    double points = 0;
    double right = 0;
    double probability = 0;
  };
  std::array<Bin, edges.size() - 1> bins;
  Ranger ranger;
  for (const YAML::Node& label : YAML::LoadFile(labels)) {
    if (label["sequence"] || label["dot"]) continue;
    Rig rig;
    rig.settings.set("laser", label["laser"].as<std::string>("red"));
    rig.settings.set("lines", label["lines"].as<std::string>("columns"));
    ranger.configure(rig);
    const std::vector<TracedSegment> segments = traced_segments(label);
    const Scan scan =
        ranger.measure(read_picture(labels.parent_path() / label["file"].as<std::string>()));
    for (const Point& point : scan.points) {
      const auto [on_stripe, is_wrong] = judge(point, segments, label);
      if (!on_stripe && !is_wrong) continue;
      Bin& bin = bins.at(std::lower_bound(edges.begin() + 1, edges.end() - 1, point.probability) -
                         edges.begin() - 1);
      bin = {bin.points + 1, bin.right + (on_stripe ? 1 : 0), bin.probability + point.probability};
    }
  }
  Table table;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const auto [points, right, probability] = bins.at(i);
    if (points == 0) continue;
    table.rows.emplace_back(fmt::format("up to {}", edges.at(i + 1)),
                            Figures{{"points", points},
                                    {"probability", 100 * probability / points},
                                    {"right", 100 * right / points}});
  }
  return table;
}

}  // namespace rangeline::accuracy
