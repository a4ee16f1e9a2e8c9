#include "app/cli/calibrate.hpp"
#include "calib/methods/methods.hpp"
#include "core/base/text.hpp"
#include "core/files/input_file.hpp"
#include "core/rig_file/rig_file.hpp"

namespace rangeline {
namespace {

struct TableRequest {
  std::filesystem::path file;
  calib::TableColumns columns;
  calib::TableLayout layout;
};

int run_calibrate_table(const CalibrateRequest& request, const TableRequest& given) {
  calib::CalibrationOptions job = request.job_for(request.layers().over(nullptr)->rig);
  job.rig.practice = false;
  const calib::Table table =
      calib::parse_table(read_text_file(given.file), given.file.string(), given.columns);
  return request.save_and_report(calibrate_table(table, given.layout, job));
}

}  // namespace

Command calibrate_table_command() {
  const auto request = std::make_shared<CalibrateRequest>();
  const auto given = std::make_shared<TableRequest>();
  Command command{
      .name = "table",
      .summary = "Fits the angular model to a table of pixel positions and distances.",
      .examples = {"rangeline calibrate table rows.csv --size 640x480 --shape dot --out rig.yaml",
                   "rangeline calibrate table from-centre.csv --size 1280x720 --nearer-is down "
                   "--out rig.yaml"},
      .options =
          {{"FILE", "",
            "The table, as CSV. Its header must name a column of pixels (image_row, image_column "
            "or px_from_centre) and a column of distances with their unit (such as distance_cm).",
            store(given->file), Arity::one},
           {"--pixel-column", "NAME|N",
            "The column that holds the pixel positions, if the header leaves that open.",
            store(given->columns.pixels)},
           {"--distance-column", "NAME|N", "The column that holds the measured distances.",
            store(given->columns.distances)},
           {"--size", "WxH", "The size of the pictures that the pixels were read from.",
            store(given->layout.size, parse_size)},
           {"--zero-px", "N", "The row or column that the model counts from. Default: the middle.",
            store(given->layout.zero_px, parse_number)},
           {"--nearer-is", "up|down|left|right",
            "The direction in which the laser moves in the picture as the target comes nearer. It "
            "is needed only if the table does not show the direction, as with px_from_centre. "
            "Default: up.",
            store(given->layout.nearer_is, one_of<Direction>(direction_words))},
           setting_option(request->pipeline, "shape"),
           setting_option(request->pipeline, "laser")},
      .run = [request, given] { return run_calibrate_table(*request, *given); }};
  command.add(calibrate_options(request));
  command.add(tape_options(request));
  return command;
}

}  // namespace rangeline
