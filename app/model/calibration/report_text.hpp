#pragma once

#include <string>
#include <vector>

#include "app/model/calibration/field.hpp"
#include "app/model/units.hpp"
#include "calib/model/report.hpp"

namespace rangeline::ui {

/// A part of a calibration's report, as the window and the page show it.
struct ReportSection {
  /// A row with a label and a value, or a paragraph if it has no label.
  struct Line {
    std::string label;
    std::string text;
    std::string help;
    CalibrationTone tone = CalibrationTone::plain;
  };

  std::string title;  ///< It may be empty.
  std::vector<Line> lines;
  bool is_detail = false;  ///< Whether a small screen may fold it away.
  /// The report whose curve is to be plotted after the lines, or null. It points into the report
  /// that was given to report_sections().
  const calib::Report* plotted = nullptr;
};

/// Where a method's message names options of the command line, this names the form's fields.
std::string in_words_of_form(std::string message);

/// Words a calibration's report, except for its verdict.
std::vector<ReportSection> report_sections(const calib::Report& report, Unit unit);

}  // namespace rangeline::ui
