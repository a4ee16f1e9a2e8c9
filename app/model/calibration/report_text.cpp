#include "app/model/calibration/report_text.hpp"

#include <fmt/format.h>

#include "app/model/value_format.hpp"

namespace rangeline::ui {
namespace {

/// Formats the size of an error in millimetres or inches. It has two significant digits if the
/// first is below 5, and otherwise one.
std::string fit_error_text(double error_m, Unit unit) {
  return ValueFormat(true, unit == Unit::in ? unit : Unit::mm)
      .text(std::abs(error_m), std::abs(error_m) / 5);
}

ReportSection notes_section(std::string title, const std::vector<std::string>& notes,
                            CalibrationTone tone) {
  ReportSection section{std::move(title)};
  for (const std::string& note : notes)
    section.lines.push_back({.text = in_words_of_form(note), .tone = tone});
  return section;
}

ReportSection expected_section(const calib::Report& report, Unit unit) {
  ReportSection section{"Expected error"};
  for (const calib::ExpectedError& error : report.expected) {
    const double total_m = std::hypot(error.calibration_m, error.noise_m);
    const double percent = 100 * total_m / error.distance_m;
    section.lines.push_back(
        {fmt::format("at {}{}", length_text(error.distance_m, unit, 0.01),
                     error.extrapolated ? " (extrapolated)" : ""),
         fmt::format("± {} · {}%", fit_error_text(total_m, unit),
                     number_text(percent, decimals_for(percent / 5))),
         "One standard deviation in the middle of the picture, from calibration and noise "
         "together."});
  }
  return section;
}

ReportSection facts_section(const calib::Report& report) {
  ReportSection section{.title = "The fit", .is_detail = true};
  for (const calib::Fact& fact : report.facts) {
    section.lines.push_back(
        {.text = fmt::format("{}: {}", fact.label, fact.text), .tone = CalibrationTone::muted});
  }
  return section;
}

ReportSection views_section(const calib::Report& report, Unit unit) {
  ReportSection section{.title = "Views", .is_detail = true};
  for (const calib::ViewReport& view : report.views) {
    std::string value = view.used ? "used" : "left out";
    if (view.distance_m && view.laser_px && view.residual_m) {
      value = fmt::format("{} · off by {} px, {}", length_text(*view.distance_m, unit),
                          number_text(std::abs(*view.laser_px), 2),
                          fit_error_text(*view.residual_m, unit));
    } else if (view.distance_m && view.held_out_m) {
      value = fmt::format("{} · off by {}", length_text(*view.distance_m, unit),
                          fit_error_text(*view.held_out_m, unit));
    }
    section.lines.push_back(
        {view.name, value,
         view.laser_px ? "The view's distance, and how far its laser lies from the fit, in pixels "
                         "and as a length."
                       : "The view's distance, and how far its board lies from a fit that was made "
                         "without it."});
    if (!view.note.empty()) {
      section.lines.push_back(
          {.text = view.note,
           .tone = view.used ? CalibrationTone::muted : CalibrationTone::warning});
    }
  }
  return section;
}

}  // namespace

std::string in_words_of_form(std::string message) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 2> phrases{
      {{"give --board and --square", "start again with From set to Board"},
       {"Give --lens-height", "Start again with From set to Stripe"}}};
  for (const auto& [options, fields] : phrases) {
    if (const std::size_t at = message.find(options); at != std::string::npos)
      message.replace(at, options.size(), fields);
  }
  return message;
}

std::vector<ReportSection> report_sections(const calib::Report& report, Unit unit) {
  if (report.of_heights && unit == Unit::m) unit = Unit::mm;
  std::vector<ReportSection> sections;
  const auto add = [&](ReportSection section) {
    if (!section.lines.empty()) sections.push_back(std::move(section));
  };
  if (!report.curve.empty()) sections.push_back({.plotted = &report});
  add(notes_section("Corrected or assumed", report.corrections, CalibrationTone::plain));
  add(notes_section("To improve", report.advice, CalibrationTone::warning));
  add(expected_section(report, unit));
  add(facts_section(report));
  for (const calib::Report& laser : report.lasers) {
    sections.push_back({"Laser " + laser.laser_name});
    if (laser.rig) sections.back().lines.push_back({.text = laser.verdict});
    const std::vector<ReportSection> own = report_sections(laser, unit);
    sections.insert(sections.end(), own.begin(), own.end());
  }
  if (!report.lasers.empty()) sections.push_back({"All lasers"});
  add(views_section(report, unit));
  return sections;
}

}  // namespace rangeline::ui
