#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "calib/fit/angular_fit.hpp"
#include "calib/methods/methods.hpp"
#include "core/base/text.hpp"
#include "core/rig_file/rig_file.hpp"

namespace rangeline::calib {
namespace {

std::string_view direction_name(Direction direction) {
  return direction_words[static_cast<std::size_t>(direction)];
}

bool pixels_grow(Direction direction) {
  return direction == Direction::down || direction == Direction::right;
}

bool runs_sideways(const Table& table, const TableLayout& layout) {
  const bool asked = layout.nearer_is == Direction::left || layout.nearer_is == Direction::right;
  if (layout.nearer_is && table.sideways && *table.sideways != asked) {
    throw Refusal(fmt::format("the table gives {}, in which nearer cannot be {}.",
                              *table.sideways ? "columns" : "rows",
                              direction_name(*layout.nearer_is)));
  }
  return table.sideways.value_or(asked);
}

/// Whether the values count from the zero, and not from the picture's edge. A wrong guess would
/// still fit perfectly, and every range would be false.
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

/// Sets the model's zero and direction, and counts the rows' pixels from there.
std::vector<Reading> table_readings(const Table& table, const TableLayout& layout,
                                    AngularModel& model, Report& report) {
  std::vector<Reading> readings;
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
        "the pixels count from the centre, which takes --size WxH or --zero-px N to find.");
  }
  const double side_px = !layout.size ? 0 : sideways ? layout.size->width : layout.size->height;
  model.zero_px = layout.zero_px.value_or(side_px / 2);

  if (from_zero) {
    // Values that grow are a gap to the centre on either side; those that fall have a sign.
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
    for (Reading& reading : readings) reading.p_px += grows ? -model.zero_px : model.zero_px;
    if (!table.sideways && !layout.nearer_is) {
      report.corrections.emplace_back("The pixels are taken as rows, counted from the top.");
    }
  }

  const bool forwards = pixels_grow(model.nearer_is);
  for (const Reading& reading : readings) {
    const double at_px = model.zero_px + (forwards ? reading.p_px : -reading.p_px);
    if (layout.size && (at_px < -1 || at_px > side_px)) {
      throw Refusal(fmt::format("{} lies outside a picture of {}. Check --size and --zero-px.",
                                report.views[reading.view].name, to_text(*layout.size)));
    }
  }
  return readings;
}

}  // namespace

Report calibrate_table(const Table& table, TableLayout layout, const Job& job) {
  if (!layout.size && job.camera) layout.size = job.camera->size;
  if (!layout.size) layout.size = job.rig.image_size;
  return judge([&](Report& report) {
    bool whole_pixels = true;
    for (const TableRow& row : table.rows) {
      report.views.push_back(
          {.name = fmt::format("{:g} px", row.pixel), .distance_m = row.distance_m});
      whole_pixels = whole_pixels && row.pixel == std::round(row.pixel);
    }
    if (!table.columns.empty()) report.facts.push_back({"Columns", table.columns});
    Rig rig = job.rig;
    const AngularPrior prior = prepare_angular(rig, layout.size, job, whole_pixels ? 0.3 : 0.1);
    const std::vector<Reading> readings =
        table_readings(table, layout, rig.angular.value(), report);
    report_angular(without_slips(readings, prior, report), prior, rig, report);
    advise_on_distances(report);
    if (whole_pixels) {
      report.advice.emplace_back(
          "Whole pixels limit the far ranges. 'calibrate wall' reads pictures to a fraction of "
          "one.");
    }
  });
}

}  // namespace rangeline::calib
