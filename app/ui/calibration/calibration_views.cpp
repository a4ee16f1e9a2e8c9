#include "app/ui/calibration/calibration_views.hpp"

#include <fmt/format.h>

#include "app/model/axes.hpp"
#include "app/model/value_format.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/plot.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {
namespace {

void draw_notes(std::string_view title, const std::vector<std::string>& notes) {
  if (!notes.empty()) heading(title);
  for (const std::string& note : notes) paragraph(note, colour::text, Font::small);
}

/// Formats the size of an error in millimetres or inches. It has two significant digits if the
/// first is below 5, and otherwise one.
std::string error_text(double error_m, Unit unit) {
  return ValueFormat(true, unit == Unit::in ? unit : Unit::mm)
      .text(std::abs(error_m), std::abs(error_m) / 5);
}

/// Plots the fitted curve of pixel position against distance, with the measured views on it.
void draw_fit(const calib::Report& report, Unit unit) {
  if (report.curve.empty()) return;
  std::optional<Interval> lengths;
  std::optional<Interval> pixels;
  for (const auto& [length_m, pixel] : report.curve) {
    include(lengths, length_m);
    include(pixels, pixel);
  }
  if (unit == Unit::m && lengths.value().max < 0.5) unit = Unit::mm;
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

void draw_view_rows(const calib::Report& report, Unit unit) {
  if (!report.views.empty()) heading("Views");
  for (const calib::ViewReport& view : report.views) {
    std::string value = view.used ? "used" : "left out";
    if (view.distance_m && view.laser_px && view.residual_m) {
      value =
          fmt::format("{} · off by {} px, {}", length_text(*view.distance_m, unit),
                      number_text(std::abs(*view.laser_px), 2), error_text(*view.residual_m, unit));
    } else if (view.distance_m && view.held_out_m) {
      value = fmt::format("{} · off by {}", length_text(*view.distance_m, unit),
                          error_text(*view.held_out_m, unit));
    }
    value_row(view.name, value,
              view.laser_px ? "The view's distance, and how far its laser lies from the fit, in "
                              "pixels and as a length."
                            : "The view's distance, and how far its board lies from a fit that was "
                              "made without it.");
    if (!view.note.empty()) {
      paragraph(view.note, view.used ? colour::muted : colour::warning, Font::small);
    }
  }
}

}  // namespace

void draw_coverage_bars(const calib::Coverage& coverage) {
  for (const calib::Coverage::Need& need : coverage.needs) {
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
  if (report.of_heights && unit == Unit::m) unit = Unit::mm;
  draw_fit(report, unit);
  draw_notes("Corrected or assumed", report.corrections);
  draw_notes("To improve", report.advice);
  if (!report.expected.empty()) heading("Expected error");
  for (const calib::ExpectedError& error : report.expected) {
    const double total_m = std::hypot(error.calibration_m, error.noise_m);
    const double percent = 100 * total_m / error.distance_m;
    value_row(fmt::format("at {}{}", length_text(error.distance_m, unit, 0.01),
                          error.extrapolated ? " (extrapolated)" : ""),
              fmt::format("± {} · {}%", error_text(total_m, unit),
                          number_text(percent, decimals_for(percent / 5))),
              "One standard deviation in the middle of the picture, from calibration and noise "
              "together.");
  }
  if (!report.facts.empty()) heading("The fit");
  for (const calib::Fact& item : report.facts) {
    paragraph(fmt::format("{}: {}", item.label, item.text), colour::muted, Font::small);
  }
  for (const calib::Report& laser : report.lasers) {
    ImGui::PushID(laser.laser_name.c_str());
    heading("Laser " + laser.laser_name);
    if (laser.rig) paragraph(laser.verdict, colour::text, Font::small);
    draw_report_details(laser, unit);
    ImGui::PopID();
  }
  if (!report.lasers.empty()) heading("All lasers");
  draw_view_rows(report, unit);
}

}  // namespace rangeline::ui
