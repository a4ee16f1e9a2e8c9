#include <fmt/format.h>

#include "app/cli/calibrate.hpp"
#include "app/cli/console.hpp"
#include "calib/methods/methods.hpp"
#include "core/base/text.hpp"
#include "core/files/input_file.hpp"
#include "core/rig_file/rig_file.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

struct WallPicture {
  std::filesystem::path path;
  double distance_m = 0;
};

/// A name such as 40cm.jpg or wall_40cm.jpg says it all, but 0001.jpg is not a metre.
double distance_in_name(const std::filesystem::path& path) {
  const std::string stem = path.stem().string();
  const std::size_t unit_start = stem.find_last_of("0123456789") + 1;
  const std::size_t start =
      unit_start == 0 ? 0 : stem.find_last_not_of("0123456789.", unit_start - 1) + 1;
  // 1_5m and 1,5m are not 5 m.
  const bool follows_number =
      start >= 2 && std::isdigit(static_cast<unsigned char>(stem[start - 2])) != 0;
  if (unit_start == 0 || follows_number || !metres_per(trim(stem.substr(unit_start))))
    throw Error(fmt::format("'{0}' has no distance: write it as {0}=40cm", path.string()));
  return calib::parse_distance_m(stem.substr(start));
}

WallPicture parse_wall_picture(const std::string& text) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos) return {text, distance_in_name(text)};
  return {text.substr(0, equals), calib::parse_distance_m(text.substr(equals + 1))};
}

/// A folder stands for its pictures, whose names must give their distances.
void add_wall_pictures(const std::string& text, std::vector<WallPicture>& pictures) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(text, ignored)) {
    pictures.push_back(parse_wall_picture(text));
  } else {
    for (const auto& path : list_pictures({text}, tell))
      pictures.push_back({path, distance_in_name(path)});
  }
  if (pictures.size() > calib::most_table_rows)
    throw Error(fmt::format("the limit is {} pictures", calib::most_table_rows));
}

int run_calibrate_wall(const CalibrateRequest& request, const std::vector<WallPicture>& pictures) {
  calib::Job job = request.job_for(request.layers().over(nullptr)->rig);
  job.rig.practice = false;
  calib::LaserFinder finder(job.rig.settings, job.device);
  std::vector<std::string> names;
  for (const WallPicture& picture : pictures) names.push_back(picture.path);
  const auto source =
      open_pictures(names, {.camera = job.rig.camera, .one_geometry = true, .warn = tell});
  std::vector<calib::WallView> views;
  {
    ProgressBar bar("pictures", std::ssize(pictures));
    for (const auto& [path, distance_m] : pictures) {
      const std::optional<Frame> frame = source->next();
      if (!frame || source->health().damaged > 0)
        throw Error("a picture could not be read. Take it again, or leave it out.");
      views.push_back({path.filename().string(), frame->size(), distance_m, finder.find(*frame)});
      bar.update(std::ssize(views));
    }
  }
  return request.conclude(calibrate_wall(views, job));
}

struct TableRequest {
  std::filesystem::path file;
  calib::TableColumns columns;
  calib::TableLayout layout;
};

int run_calibrate_table(const CalibrateRequest& request, const TableRequest& given) {
  calib::Job job = request.job_for(request.layers().over(nullptr)->rig);
  job.rig.practice = false;
  const calib::Table table =
      calib::parse_table(read_text_file(given.file), given.file.string(), given.columns);
  return request.conclude(calibrate_table(table, given.layout, job));
}

}  // namespace

Command calibrate_wall_command() {
  const auto request = std::make_shared<CalibrateRequest>();
  const auto pictures = std::make_shared<std::vector<WallPicture>>();
  Command command{
      .name = "wall",
      .summary =
          "From pictures of a wall at measured distances: with --camera the laser's plane, "
          "else the angular model.",
      .examples =
          {"rangeline calibrate wall a.jpg=40cm b.jpg=90cm c.jpg=2m --camera camera.yaml "
           "--out rig.yaml",
           "rangeline calibrate wall 30cm.png 50cm.png 80cm.png 1.3m.png 2m.png --shape dot "
           "--out rig.yaml"},
      .options = {{"IMAGE=DISTANCE", "",
                   "A picture of the laser on a wall that is square to the camera, and the "
                   "wall's distance. A name such as 40cm.jpg gives the distance by itself, and a "
                   "folder stands for such pictures.",
                   [pictures](const std::string& text) { add_wall_pictures(text, *pictures); },
                   Arity::at_least_one},
                  setting_option(request->pipeline, "shape")},
      .run = [request, pictures] { return run_calibrate_wall(*request, *pictures); }};
  command.add(calibrate_options(request));
  command.add(tape_options(request));
  command.add(laser_options(request));
  command.add(file_options(request->pipeline));
  return command;
}

Command calibrate_table_command() {
  const auto request = std::make_shared<CalibrateRequest>();
  const auto given = std::make_shared<TableRequest>();
  Command command{
      .name = "table",
      .summary = "The angular model from a table of pixel against distance.",
      .examples = {"rangeline calibrate table rows.csv --size 640x480 --shape dot --out rig.yaml",
                   "rangeline calibrate table from-centre.csv --size 1280x720 --nearer-is down "
                   "--out rig.yaml"},
      .options = {{"FILE", "",
                   "The table. Its header names the pixels (image_row, image_column or "
                   "px_from_centre) and the distance with its unit (distance_cm).",
                   store(given->file), Arity::one},
                  {"--pixel-column", "NAME|N", "Which column holds the pixels, where two could.",
                   store(given->columns.pixels)},
                  {"--distance-column", "NAME|N", "Which holds the measured distances.",
                   store(given->columns.distances)},
                  {"--size", "WxH", "The size of the pictures that the pixels were read from.",
                   store(given->layout.size, parse_size)},
                  {"--zero-px", "N",
                   "The row or column that the model counts from. Default: the middle.",
                   store(given->layout.zero_px, parse_number)},
                  {"--nearer-is", "up|down|left|right",
                   "Where the laser moves as the target comes nearer. Rows and columns show it "
                   "by themselves; for px_from_centre the default is up.",
                   store(given->layout.nearer_is, one_of<Direction>(direction_words))},
                  setting_option(request->pipeline, "shape"),
                  setting_option(request->pipeline, "laser")},
      .run = [request, given] { return run_calibrate_table(*request, *given); }};
  command.add(calibrate_options(request));
  command.add(tape_options(request));
  return command;
}

}  // namespace rangeline
