// Calibration from a table of pixels and distances. Most of the work is to find out how the table
// counts its pixels: as rows or as columns, and from the picture's edge or from its centre.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "calib/fit/angular_fit.hpp"
#include "calib/methods/methods.hpp"
#include "calib/model/laser_list.hpp"
#include "core/base/text.hpp"
#include "core/rig_file/rig_file.hpp"

namespace rangeline::calib {
namespace {

std::string_view direction_name(Direction direction) {
  return direction_words[static_cast<std::size_t>(direction)];
}

/// Whether pixel coordinates increase in this direction.
bool pixels_grow(Direction direction) {
  return direction == Direction::down || direction == Direction::right;
}

/// Whether the table's pixels are columns. Refuses a table that contradicts --nearer-is.
bool runs_sideways(const Table& table, const TableLayout& layout) {
  const bool asked = layout.nearer_is == Direction::left || layout.nearer_is == Direction::right;
  if (layout.nearer_is && table.sideways && *table.sideways != asked) {
    throw Refusal(fmt::format("the table gives {}, in which nearer cannot be {}.",
                              *table.sideways ? "columns" : "rows",
                              direction_name(*layout.nearer_is)));
  }
  return table.sideways.value_or(asked);
}

/// Whether the table's values count from the model's zero, and not from the picture's edge. `grows`
/// says whether they increase as the target comes nearer. A doubtful table is refused, because a
/// wrong guess would still fit perfectly while every range would be false.
bool counts_from_zero(const Table& table, const TableLayout& layout, bool grows) {
  if (table.from_centre) return true;
  if (std::ranges::any_of(table.rows, [](const TableRow& row) { return row.pixel < 0; })) {
    return true;
  }
  if (table.sideways || !grows) return false;
  if (layout.nearer_is == Direction::up || layout.nearer_is == Direction::left) return true;
  if (layout.nearer_is && !layout.zero_px) return false;
  throw Refusal(
      "the pixels may count from the picture's edge or from its centre. Name their column "
      "image_row, image_column or px_from_centre.");
}

/// Sets the model's zero and direction, and returns the rows as readings that count from that zero.
std::vector<DistanceReading> table_readings(const Table& table, const TableLayout& layout,
                                            AngularModel& model, Report& report) {
  std::vector<DistanceReading> readings;
  for (const TableRow& row : table.rows) {
    readings.push_back({readings.size(), row.pixel, row.distance_m});
  }
  require_two_distances(readings);
  const bool sideways = runs_sideways(table, layout);
  const Direction trend = count_towards_nearer(readings, sideways);
  const bool grows = pixels_grow(trend);
  const bool from_zero = counts_from_zero(table, layout, grows);
  if (from_zero && !layout.zero_px && !layout.size) {
    throw Refusal(
        "the pixels count from the centre, whose place is not known. Give --size WxH or --zero-px "
        "N.");
  }
  const double side_px = !layout.size ? 0 : sideways ? layout.size->width : layout.size->height;
  model.zero_px = layout.zero_px.value_or(side_px / 2);

  if (from_zero) {
    // Values that grow may be unsigned distances from the centre, so their direction is a guess.
    // Values that fall must be signed, and so the laser moves up or left.
    model.nearer_is = layout.nearer_is.value_or(sideways ? Direction::left : Direction::up);
    if (!layout.nearer_is && grows) {
      report.corrections.push_back(fmt::format(
          "The laser is taken to move {} as the target comes nearer. If not, give --nearer-is.",
          direction_name(model.nearer_is)));
    }
  } else if (layout.nearer_is.value_or(trend) != trend) {
    throw Refusal(fmt::format(
        "in the table the laser moves {} as the target comes nearer, but --nearer-is says {}.",
        direction_name(trend), direction_name(layout.nearer_is.value_or(trend))));
  } else {
    model.nearer_is = trend;
    for (DistanceReading& reading : readings)
      reading.p_px += grows ? -model.zero_px : model.zero_px;
    if (!table.sideways && !layout.nearer_is) {
      report.corrections.emplace_back("The pixels are taken as rows, counted from the top.");
    }
  }

  const bool forwards = pixels_grow(model.nearer_is);
  for (const DistanceReading& reading : readings) {
    const double at_px = model.zero_px + (forwards ? reading.p_px : -reading.p_px);
    if (layout.size && (at_px < -1 || at_px > side_px)) {
      throw Refusal(fmt::format("{} lies outside a picture of {}. Check --size and --zero-px.",
                                report.views[reading.view].name, to_text(*layout.size)));
    }
  }
  return readings;
}

}  // namespace

Report calibrate_table(const Table& table, TableLayout layout, const CalibrationOptions& options) {
  refuse_angular_model_in_list(options.rig);
  if (!layout.size && options.camera) layout.size = options.camera->size;
  if (!layout.size) layout.size = options.rig.image_size;
  return run_and_grade([&](Report& report) {
    bool whole_pixels = true;
    for (const TableRow& row : table.rows) {
      report.views.push_back(
          {.name = fmt::format("{:g} px", row.pixel), .distance_m = row.distance_m});
      whole_pixels = whole_pixels && row.pixel == std::round(row.pixel);
    }
    if (!table.columns.empty()) report.facts.push_back({"Columns", table.columns});
    Rig rig = options.rig;
    // Rounding to whole pixels has a standard deviation of 1 / sqrt(12).
    constexpr double rounded_sigma_px = 0.3;
    constexpr double subpixel_sigma_px = 0.1;
    const AngularPrior prior = prepare_angular(rig, layout.size, options,
                                               whole_pixels ? rounded_sigma_px : subpixel_sigma_px);
    const std::vector<DistanceReading> readings =
        table_readings(table, layout, rig.angular.value(), report);
    report_angular(without_outliers(readings, prior, report), prior, rig, report);
    advise_on_distances(report);
    if (whole_pixels) {
      report.advice.emplace_back(
          "Whole pixels limit the accuracy of far ranges. 'calibrate wall' reads pictures to a "
          "fraction of a pixel.");
    }
  });
}

}  // namespace rangeline::calib
