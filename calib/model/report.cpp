#include "calib/model/report.hpp"

#include <fmt/core.h>

#include <limits>

#include "core/base/averages.hpp"
#include "core/base/text.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline::calib {
namespace {

// The largest errors, as shares of the distance, for the verdicts Good and Rough.
constexpr double good_share = 0.01;
constexpr double rough_share = 0.05;

using ViewError = std::optional<double> ViewReport::*;

/// Adds a line to the report that sums up one kind of error over all views. Returns the error's
/// root mean square as a share of the distance, or nothing if no view has this kind of error.
std::optional<double> summarise_error(Report& report, const std::string& label, ViewError error) {
  std::vector<double> lengths_m;
  std::vector<double> shares;
  for (const ViewReport& view : report.views) {
    const std::optional<double> length_m = view.*error;
    if (!length_m || !view.distance_m) continue;
    lengths_m.push_back(*length_m);
    shares.push_back(std::abs(*length_m) / *view.distance_m);
  }
  if (shares.empty()) return std::nullopt;
  report.facts.push_back(
      {label, fmt::format("{:.2f} mm, or {:.2f}% (worst {:.2f}%)", 1000 * rms(lengths_m),
                          100 * rms(shares), 100 * std::ranges::max(shares))});
  return rms(shares);
}

void check_plausible(const Rig& rig) {
  constexpr double longest_baseline_m = 2;
  const double baseline_m = rig.laser_plane ? rig.laser_plane->distance_m
                            : rig.angular   ? rig.angular->baseline_m
                                            : 0;
  if (baseline_m > longest_baseline_m) {
    throw Refusal(fmt::format(
        "the laser would be {} from the lens. Check the units: a bare number is metres.",
        length_text(baseline_m)));
  }
  try {
    check_rig(rig);
  } catch (const Error& error) {
    throw Refusal(fmt::format("the fit gives an impossible rig ({}).", error.what()));
  }
}

/// Gives the verdict by the larger of the held-out error and the expected calibration error within
/// the views' span. Comparisons are negated so that a NaN leads to a refusal. Returns that error,
/// as a share of the distance.
double grade(Report& report) {
  summarise_error(report, "Residual", &ViewReport::residual_m);
  const auto held_out = summarise_error(report, "Held out", &ViewReport::held_out_m);
  double share = held_out.value_or(0);
  for (const ExpectedError& error : report.expected) {
    const double expected = error.calibration_m / error.distance_m;
    if (!error.extrapolated && !(expected <= share)) share = expected;
  }
  if (!(share <= rough_share)) {
    throw Refusal(fmt::format(
        "ranges would be off by {:.0f}%. Check the views with the largest errors, and add more, "
        "both nearer and farther.",
        100 * share));
  }
  const auto [near_m, far_m] = calibrated_span_m(report);
  const bool only_ahead = report.rig->angular && report.rig->settings.shape == Shape::line;
  report.grade = held_out && share <= good_share ? Grade::good : Grade::rough;
  report.verdict =
      fmt::format("{}: expect errors of about {:.2f}% from {} to {}{}{}.",
                  report.grade == Grade::good ? "Good" : "Rough", 100 * share, length_text(near_m),
                  length_text(far_m), only_ahead ? " straight ahead, and more to the sides" : "",
                  held_out ? "" : ", but there were too few views to check that");
  return share;
}

/// Grades each laser's report. The worst of them gives the whole report its verdict.
void grade_lasers(Report& report) {
  std::pair<bool, double> worst{false, -1};  // Whether it is only Rough, and its error.
  for (Report& laser : report.lasers) {
    try {
      check_plausible(laser.rig.value());
      const double share = grade(laser);
      const std::pair badness(laser.grade != Grade::good, share);
      if (badness < worst) continue;
      worst = badness;
    } catch (const Refusal& refusal) {
      throw Refusal(
          fmt::format("with the laser {}, {}", in_quotes(laser.laser_name), refusal.what()));
    }
    report.grade = laser.grade;
    report.verdict = laser.verdict;
    if (report.lasers.size() > 1)
      report.verdict +=
          fmt::format(" That is for {}, the least accurate laser.", in_quotes(laser.laser_name));
  }
}

std::string cell_text(std::optional<double> value, double scale, int decimals) {
  return value ? fmt::format("{:.{}f}", *value * scale, decimals) : "-";
}

std::string views_text(const std::vector<ViewReport>& views, bool of_heights) {
  std::size_t width = 4;
  for (const ViewReport& view : views) width = std::max(width, view.name.size());
  const bool has_marks = std::ranges::any_of(views, [](auto& view) { return !!view.marks_px; });
  const bool has_laser = std::ranges::any_of(views, [](auto& view) { return !!view.laser_px; });
  const auto row = [&](std::string_view name, const std::array<std::string, 7>& cells) {
    const std::string line =
        fmt::format("{:<{}}  {:<4} {:>9}{:>{}}{:>{}} {:>8} {:>11}  {}", name, width, cells[0],
                    cells[1], has_marks ? cells[2] : "", has_marks ? 9 : 0,
                    has_laser ? cells[3] : "", has_laser ? 9 : 0, cells[4], cells[5], cells[6]);
    return line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  };
  std::string text =
      row("View", {"used", of_heights ? "height" : "distance", "board px", "laser px",
                   has_laser ? "laser mm" : "fit mm", "held-out mm", ""});
  for (const ViewReport& view : views) {
    text +=
        row(view.name,
            {view.used ? "yes" : "no", view.distance_m ? length_text(*view.distance_m) : "-",
             cell_text(view.marks_px, 1, 2), cell_text(view.laser_px, 1, 2),
             cell_text(view.residual_m, 1000, 2), cell_text(view.held_out_m, 1000, 2), view.note});
  }
  return text + '\n';
}

/// Lists the views without figures for a laser, for a report that gives those laser by laser.
std::string boards_text(const std::vector<ViewReport>& views) {
  std::size_t width = 4;
  for (const ViewReport& view : views) width = std::max(width, view.name.size());
  std::string text = fmt::format("{:<{}}  used board px\n", "View", width);
  for (const ViewReport& view : views) {
    text += fmt::format("{:<{}}  {:<4} {:>8}{}{}\n", view.name, width, view.used ? "yes" : "no",
                        cell_text(view.marks_px, 1, 2), view.note.empty() ? "" : "  ", view.note);
  }
  return text + '\n';
}

std::string expected_text(const std::vector<ExpectedError>& errors) {
  std::string text = "Expected error (one standard deviation, in the middle of the picture)\n";
  text += fmt::format("  {:>8} {:>12} {:>12} {:>9}\n", "at", "calibration", "noise", "together");
  for (const ExpectedError& error : errors) {
    text +=
        fmt::format("  {:>8} {:>9.2f} mm {:>9.2f} mm {:>8.2f}%{}\n", length_text(error.distance_m),
                    1000 * error.calibration_m, 1000 * error.noise_m,
                    100 * std::hypot(error.calibration_m, error.noise_m) / error.distance_m,
                    error.extrapolated ? "  beyond the views" : "");
  }
  return text + '\n';
}

std::string list_text(std::string_view heading, const std::vector<std::string>& items) {
  if (items.empty()) return {};
  std::string text = fmt::format("{}\n", heading);
  for (const std::string& item : items) text += fmt::format("  - {}\n", item);
  return text + '\n';
}

}  // namespace

Report run_and_grade(const std::function<void(Report&)>& fit) {
  Report report;
  try {
    fit(report);
    check_plausible(report.rig.value());
    report.rig->measuring.zero.reset();
    for (Laser& laser : report.rig->lasers) laser.zero.reset();
    if (!report.lasers.empty()) {
      grade_lasers(report);
    } else if (report.verdict.empty()) {
      grade(report);
    }
  } catch (const Refusal& refusal) {
    report.refuse(refusal.what());
  }
  return report;
}

void Report::refuse(std::string_view why) {
  grade = Grade::refused;
  rig.reset();
  expected.clear();
  curve.clear();
  verdict = fmt::format("Not calibrated: {}", why);
  for (Report& laser : lasers) laser.refuse(why);
}

Interval calibrated_span_m(const Report& report) {
  Interval span{std::numeric_limits<double>::infinity(), 0};
  for (const ViewReport& view : report.views) {
    if (!view.residual_m || !view.distance_m) continue;
    span = {std::min(span.min, *view.distance_m), std::max(span.max, *view.distance_m)};
  }
  return span;
}

std::string details_text(const Report& report) {
  std::string text;
  if (!report.views.empty())
    text = report.lasers.empty() ? views_text(report.views, report.of_heights)
                                 : boards_text(report.views);
  for (const Report& laser : report.lasers) {
    text += fmt::format("Laser {}\n{}", in_quotes(laser.laser_name), details_text(laser));
    if (laser.rig) text += laser.verdict + "\n\n";
  }
  text += list_text("Corrected or assumed", report.corrections);
  for (const Fact& fact : report.facts) text += fmt::format("{:<11} {}\n", fact.label, fact.text);
  if (!report.facts.empty()) text += '\n';
  if (!report.expected.empty()) text += expected_text(report.expected);
  return text + list_text("To improve", report.advice);
}

std::string length_text(double length_m) {
  const double size_m = std::abs(length_m);
  if (size_m >= 0.9995) return fmt::format("{:.2f} m", length_m);
  return fmt::format("{:.{}f} mm", 1000 * length_m,
                     size_m < 0.009995  ? 2
                     : size_m < 0.09995 ? 1
                                        : 0);
}

}  // namespace rangeline::calib
