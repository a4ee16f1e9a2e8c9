#include <fmt/format.h>

#include "app/cli/calibrate.hpp"
#include "app/cli/console.hpp"
#include "calib/methods/methods.hpp"
#include "calib/model/laser_list.hpp"
#include "core/base/text.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

struct WallPicture {
  std::filesystem::path path;
  double distance_m = 0;
};

/// Reads the distance from a file name such as 40cm.jpg or wall_40cm.jpg. The unit is required, so
/// that 0001.jpg is not taken for 1 m.
double distance_in_name(const std::filesystem::path& path) {
  const std::string stem = path.stem().string();
  const std::size_t unit_start = stem.find_last_of("0123456789") + 1;
  const std::size_t start =
      unit_start == 0 ? 0 : stem.find_last_not_of("0123456789.", unit_start - 1) + 1;
  // Names such as 1_5m and 1,5m are refused, because they would be misread as 5 m.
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

/// Handles one argument: IMAGE=DISTANCE, a picture whose name gives its distance, or a folder of
/// such pictures.
void add_wall_pictures(const std::string& text, std::vector<WallPicture>& pictures) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(text, ignored)) {
    pictures.push_back(parse_wall_picture(text));
  } else {
    for (const auto& path : list_pictures({text}, print_message))
      pictures.push_back({path, distance_in_name(path)});
  }
  if (pictures.size() > calib::most_table_rows)
    throw Error(fmt::format("the limit is {} pictures", calib::most_table_rows));
}

int run_calibrate_wall(const CalibrateRequest& request, const std::vector<WallPicture>& pictures) {
  calib::CalibrationOptions job = request.job_for(request.layers().over(nullptr)->rig);
  job.rig.practice = false;
  calib::LaserFinder finder(options_for_one_laser(job, calib::OneLaserMethod::wall).rig.settings,
                            job.device);
  std::vector<std::string> names;
  for (const WallPicture& picture : pictures) names.push_back(picture.path);
  const auto source = open_pictures(
      names, {.camera = job.rig.camera, .fixed_geometry = true, .warn = print_message});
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
  return request.save_and_report(calibrate_wall(views, job));
}

}  // namespace

Command calibrate_wall_command() {
  const auto request = std::make_shared<CalibrateRequest>();
  const auto pictures = std::make_shared<std::vector<WallPicture>>();
  Command command{
      .name = "wall",
      .summary =
          "Calibrates from pictures of a wall at measured distances. With --camera it fits the "
          "laser plane, and without it the angular model.",
      .examples =
          {"rangeline calibrate wall a.jpg=40cm b.jpg=90cm c.jpg=2m --camera camera.yaml "
           "--out rig.yaml",
           "rangeline calibrate wall 30cm.png 50cm.png 80cm.png 1.3m.png 2m.png --shape dot "
           "--out rig.yaml"},
      .options = {{"IMAGE=DISTANCE", "",
                   "A picture of the laser on a wall that is square to the camera, and the "
                   "wall's distance. The distance may be left out if the name gives it, as "
                   "40cm.jpg does. A folder of such pictures may be given instead.",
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

}  // namespace rangeline
