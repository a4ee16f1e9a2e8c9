#include "tests/accuracy/grading/rendered.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <set>

#include "core/base/averages.hpp"
#include "core/base/text.hpp"
#include "core/media/picture.hpp"
#include "rangeline/ranger.hpp"
#include "tests/support/grade.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::accuracy {
namespace {

/// Ranges one frame, and compares the scan with the ground truth.
Figures grade_frame(Ranger& ranger, const Rig& rig, const Frame& frame, const sim::Truth& truth) {
  ranger.configure(rig);
  testing::Grade all;
  all.add(ranger.measure(frame), truth);
  Figures figures{{"wrong", 100 * all.wrong / all.lines}};
  if (all.points > 0) figures["flying"] = 100 * all.flying / all.points;
  if (all.graded > 0) figures["found"] = 100 * all.found() / all.graded;
  if (std::vector<double>& errors = all.range_errors; !errors.empty()) {
    std::ranges::sort(errors);
    figures["centre"] = rms(all.misses_px);
    // A detector that also finds the hardest lines would get a worse RMS. The next figure avoids
    // that by using only the best centres, up to 90% of the graded lines.
    std::ranges::sort(all.misses_px);
    all.misses_px.resize(
        std::min(all.misses_px.size(), static_cast<std::size_t>(0.9 * all.graded) + 1));
    figures["centre of the best 90%"] = rms(all.misses_px);
    figures["range 50"] = 100 * errors[errors.size() / 2];
    figures["range 95"] = 100 * errors[errors.size() * 19 / 20];
    figures["in 2σ"] = 100 * all.within_two_sigmas / all.found();
  }
  return figures;
}

struct SceneVariant {
  const char* name;
  const char* scene;
  int jpeg_quality = 0;  ///< 0 means that the frame is not compressed.
  std::function<void(sim::Scene&)> change = [](sim::Scene&) {};
};

Figures grade_variant(Ranger& ranger, const SceneVariant& variant, std::uint64_t seed) {
  sim::Scene scene = sim::make_scene(variant.scene, sim::default_size, seed);
  variant.change(scene);
  sim::Simulator simulator(std::move(scene));
  return grade_frame(ranger, simulator.rig(), webcam_frame(simulator, 0, variant.jpeg_quality),
                     simulator.truth(0));
}

sim::Truth read_truth(const std::filesystem::path& path) {
  constexpr double max_joined_gap_px = 1.5;
  std::ifstream file(path);
  std::string text;
  std::getline(file, text);
  sim::Truth truth;
  while (std::getline(file, text)) {
    const auto cells = split(text, ',');
    // The columns are counted from the end, since the column `frame` at the start is optional.
    const auto cell = [&](std::size_t i) { return parse_number(cells.at(cells.size() - 6 + i)); };
    sim::TruePoint point{{cell(0), cell(1)}, {cell(2), cell(3), cell(4)}, cell(5) != 0};
    // The file does not record breaks, so a gap between successive points is taken as one.
    point.joined = !truth.points.empty() &&
                   (point.pixel - truth.points.back().pixel).norm() < max_joined_gap_px;
    truth.points.push_back(point);
  }
  return truth;
}

}  // namespace

Frame webcam_frame(sim::Simulator& simulator, std::int64_t frame, int jpeg_quality,
                   const sim::FrameConditions& conditions) {
  const Size size = *simulator.rig().image_size;
  if (jpeg_quality == 0)
    return simulator.render(frame, FrameLayout::packed(PixelFormat::bgr, size), {}, conditions);
  FrameLayout layout = FrameLayout::packed(PixelFormat::yuv422, size);
  layout.yuv_range = YuvRange::full;
  const testing::TempFolder folder;
  folder.write("frame.jpg",
               encode_jpeg(simulator.render(frame, layout, {}, conditions), jpeg_quality));
  return read_picture(folder / "frame.jpg");
}

Table grade_simulator(std::uint64_t first_seed) {
  using sim::Scene;
  const auto laser = [](std::optional<double> hue_deg) {
    return [=](Scene& scene) { sim::set_laser_hue(scene, hue_deg); };
  };
  const std::vector<SceneVariant> variants{
      {"room", "room"},
      {"room, dim and noisy", "room", 0,
       [](Scene& scene) {
         scene.lighting.level = 0.3;
         scene.sensor.noise = 3;
       }},
      {"room, JPEG 75", "room", 75},
      {"room, green, colourful", "room", 0,
       [](Scene& scene) {
         sim::set_laser_hue(scene, 120);
         sim::randomise_textures(scene, sim::Surfaces::colourful);
       }},
      {"room, blue", "room", 0, laser(240)},
      {"room, mono", "room", 0, laser(std::nullopt)},
      {"room, patterned", "room", 0,
       [](Scene& scene) { sim::randomise_textures(scene, sim::Surfaces::patterned); }},
      {"poles, JPEG 70", "poles", 70},
      {"floor", "floor"},
      {"steps", "steps"},
      {"laser-off", "laser-off"}};
  Ranger ranger;
  Table table;
  for (const SceneVariant& variant : variants) {
    Table seeds;
    for (std::uint64_t seed = first_seed; seed < first_seed + 3; ++seed)
      seeds.rows.emplace_back("", grade_variant(ranger, variant, seed));
    Figures means = seeds.rows.front().second;
    for (auto& [figure, value] : means) value = seeds.mean(figure);
    table.rows.emplace_back(variant.name, means);
  }
  return table;
}

Table grade_clutter(std::uint64_t first_seed) {
  Ranger ranger;
  Table table;
  for (std::uint64_t seed = first_seed; seed < first_seed + 10; ++seed) {
    table.rows.emplace_back(fmt::format("seed {}", seed),
                            grade_variant(ranger, {"", "clutter", seed % 2 == 0 ? 80 : 0}, seed));
  }
  return table;
}

Table grade_rooms(std::uint64_t first_seed) {
  Ranger ranger;
  Table table;
  for (std::uint64_t seed = first_seed; seed < first_seed + 30; ++seed)
    table.rows.emplace_back(fmt::format("seed {}", seed),
                            grade_variant(ranger, {"", "room"}, seed));
  return table;
}

Table grade_scenes(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  Ranger ranger;
  Table table;
  for (const fs::path& scene : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    const std::string name = scene.filename();
    Rig rig = load_rig(scene / "rig.yaml");
    if (name == "green" || name == "blue" || name == "mono") rig.settings.set("laser", name);
    const Frame frame =
        read_picture(scene / (fs::exists(scene / "frame.png") ? "frame.png" : "frame.jpg"));
    table.rows.emplace_back(name, grade_frame(ranger, rig, frame, read_truth(scene / "truth.csv")));
  }
  return table;
}

}  // namespace rangeline::accuracy
