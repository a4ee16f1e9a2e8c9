#include "app/ui/calibration/calibration_views.hpp"

#include "app/model/axes.hpp"
#include "app/model/calibration/report_text.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/plot.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {
namespace {

/// Plots the fitted curve of pixel position against distance, with the measured views on it.
void draw_fit(const calib::Report& report, Unit unit) {
  std::optional<Interval> lengths;
  std::optional<Interval> pixels;
  for (const auto& [length_m, pixel] : report.curve) {
    include(lengths, length_m);
    include(pixels, pixel);
  }
  if (unit == Unit::m && (report.of_heights || lengths.value().max < 0.5)) unit = Unit::mm;
  Box box = plot_title(report.of_heights ? "Shift by height" : "Pixel by distance", "",
                       "The rings are the measurements, and the curve is the fit.");
  box.bottom = box.top + px(130);
  {
    const Plot plot("fit", box,
                    {.shown = SteadyAxis().follow(lengths, 0),
                     .unit = " " + std::string(name_of(unit)),
                     .per_value = in_unit(1, unit),
                     .directions = {report.of_heights ? "below" : "behind"}},
                    {SteadyAxis().follow(pixels, 1), " px"}, 48);
    std::vector<ImVec2> curve;
    for (const auto& [length_m, pixel] : report.curve) curve.push_back(plot.at(length_m, pixel));
    Plot::curve(curve, colour::accent);
    for (const calib::ViewReport& view : report.views) {
      if (view.pixel && view.distance_m)
        ImGui::GetWindowDrawList()->AddCircle(plot.at(*view.distance_m, *view.pixel), px(3.5F),
                                              colour::text, 0, px(1));
    }
  }
  ImGui::SetCursorScreenPos({box.left, box.bottom});
  ImGui::Dummy({0, px(2)});
}

void edit_lines(std::string& text) {
  std::string buffer = text;
  buffer.resize(most_table_bytes + 1);
  if (ImGui::InputTextMultiline("##rows", buffer.data(), buffer.size(), {-1, px(150)}))
    text = buffer.substr(0, buffer.find('\0'));
}

void edit_choice(const CalibrationField& field, std::string& value) {
  const std::vector<std::string_view> names(field.choices.begin(), field.choices.end());
  const auto index = static_cast<std::size_t>(std::ranges::find(names, value) - names.begin());
  const auto clicked = segmented(field.key.c_str(), names,
                                 index < names.size() ? std::optional(index) : std::nullopt);
  if (!clicked) return;
  const bool clears = *clicked == index && field.kind == CalibrationField::Kind::clearable_choice;
  value = clears ? "" : field.choices[*clicked];
}

}  // namespace

ImU32 colour_of(CalibrationTone tone) {
  constexpr std::array inks{colour::text, colour::muted,   colour::accent,
                            colour::good, colour::warning, colour::danger};
  return inks.at(static_cast<std::size_t>(tone));
}

bool edit_calibration_field(const CalibrationField& field, std::string& value) {
  if (field.kind == CalibrationField::Kind::lines) {
    edit_lines(value);
    return false;
  }
  row(field.label, field.help);
  bool entered = false;
  if (field.choices.empty()) {
    entered = text_input(field.key.c_str(), value, field.placeholder.c_str());
  } else {
    edit_choice(field, value);
  }
  tooltip(field.help);
  return entered;
}

void draw_coverage_bars(const std::vector<calib::Coverage::Need>& needs) {
  for (const calib::Coverage::Need& need : needs) {
    row(need.label, need.hint);
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, ImGui::GetFrameHeight()});
    const Box line = item_box();
    const bool met = need.share >= 1;
    const ImU32 ink = met ? colour::good : colour::accent;
    Box bar{line.left, line.centre_y() - px(3), line.right - px(46), line.centre_y() + px(3)};
    paint_box(bar, colour::control, px(3));
    bar.right = bar.left + bar.width() * static_cast<float>(need.share);
    if (need.share > 0) paint_box(bar, ink, px(3));
    paint_text({line.right, line.centre_y()}, {1, 0.5F},
               met ? "done" : number_text(100 * need.share, 0) + "%", met ? ink : colour::muted);
    tooltip(need.hint);
  }
}

void draw_board_overlay(const calib::BoardProgress& progress, const PictureCanvas& canvas) {
  using calib::Coverage;
  const double cell_width = 1.0 * canvas.frame_size.width / Coverage::columns;
  const double cell_height = 1.0 * canvas.frame_size.height / Coverage::rows;
  for (int row = 0; row < Coverage::rows; ++row) {
    for (int column = 0; column < Coverage::columns; ++column) {
      if (progress.coverage.covered[row * Coverage::columns + column]) continue;
      const ImVec2 from = canvas.at(column * cell_width, row * cell_height);
      const ImVec2 to = canvas.at((column + 1) * cell_width, (row + 1) * cell_height);
      canvas.draw.AddRectFilled(from, to, faded(colour::backdrop, 0.35F));
      canvas.draw.AddRect(from, to, faded(colour::text, 0.25F));
    }
  }
  for (const calib::Mark& mark : progress.marks) {
    const ImVec2 at = canvas.at(mark.pixel.x(), mark.pixel.y());
    canvas.draw.AddCircleFilled(at, px(3.5F), colour::backdrop);
    canvas.draw.AddCircleFilled(at, px(2.5F), progress.is_new ? colour::warning : colour::good);
  }
  const ImVec2 foot = canvas.at(canvas.frame_size.width / 2.0, 0.86 * canvas.frame_size.height);
  paint_chip(foot, {0.5F, 0.5F}, progress.hint, colour::text, colour::shade, Font::strong);
}

void draw_report_details(const calib::Report& report, Unit unit) {
  for (const ReportSection& section : report_sections(report, unit)) {
    if (!section.title.empty()) heading(section.title);
    for (const ReportSection::Line& line : section.lines) {
      if (line.label.empty()) {
        paragraph(line.text, colour_of(line.tone), Font::small);
      } else {
        value_row(line.label, line.text, line.help);
      }
    }
    if (section.plotted != nullptr) {
      ImGui::PushID(section.plotted->laser_name.c_str());
      draw_fit(*section.plotted, unit);
      ImGui::PopID();
    }
  }
}

}  // namespace rangeline::ui
