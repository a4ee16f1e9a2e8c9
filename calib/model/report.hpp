#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rangeline/error.hpp"
#include "rangeline/rig.hpp"

namespace rangeline::calib {

/// One row of the report: how a picture, or a row of a table, was used and how well it fits.
struct ViewReport {
  std::string name;
  bool used = false;
  std::string note;  ///< Why the view was left out, or what it was used for.
  std::optional<double> distance_m;
  std::optional<double>
      pixel;  ///< The laser's position in the view, in the same coordinate as Report::curve.
  std::optional<double> marks_px;  ///< The RMS reprojection error of the board's marks.
  std::optional<double> laser_px;  ///< The residual of the stripe or dot, in the picture.
  /// The same residual as an error in distance. A method without a laser gives the board's error.
  std::optional<double> residual_m;
  /// The view's error under a fit that was made without the view.
  std::optional<double> held_out_m;

  void leave_out(std::string why) { *this = {.name = name, .note = std::move(why)}; }
  void add_note(std::string_view text) { note.append(note.empty() ? "" : "; ").append(text); }
};

/// One standard deviation of a range in the middle of the picture.
struct ExpectedError {
  double distance_m = 0;
  double calibration_m = 0;   ///< The systematic part, which is the same in every frame.
  double noise_m = 0;         ///< The random part, for one point in one frame.
  bool extrapolated = false;  ///< Whether the distance is beyond the farthest view.
};

/// A labelled line of the report, such as "Lens" or "Held out".
struct Fact {
  std::string label;
  std::string text;
};

enum class Grade : std::uint8_t { refused, rough, good };

/// The result of a calibration, with all that the user is told. It has a rig unless it was refused.
struct Report {
  Grade grade = Grade::refused;
  std::string verdict;
  std::optional<Rig> rig;
  std::vector<ViewReport> views;
  std::vector<std::string> corrections;  ///< Inputs that were corrected, and assumptions made.
  std::vector<Fact> facts;
  std::vector<ExpectedError> expected;
  /// The fitted curve for plotting: pairs of a distance and the pixel of the stripe's middle there.
  std::vector<std::array<double, 2>> curve;
  bool of_heights = false;  ///< Whether the distances are heights above a bed.
  std::vector<std::string> advice;
  /// If several lasers were fitted together, each has a report of its own, with the views that show
  /// its stripe and with a rig that has only that laser.
  std::vector<Report> lasers;
  std::string laser_name;  ///< Set in those reports.

  /// Takes away the rig and what was predicted for it, and makes `why` the verdict.
  void refuse(std::string_view why);
};

/// Thrown when the input cannot give a trustworthy rig. The message says what to do instead.
class Refusal : public Error {
 public:
  using Error::Error;
};

/// Runs a calibration method. `fit` fills in the report and its rig. The rig is then checked for
/// plausibility, loses its zeros, and is graded unless `fit` has given a verdict itself. If `fit`
/// throws a Refusal, the report has no rig, and its verdict is the refusal's message.
Report run_and_grade(const std::function<void(Report&)>& fit);

/// The least and the greatest distance of the views that showed the laser and were used.
Interval calibrated_span_m(const Report& report);

/// Formats the whole report but for its verdict, for a terminal.
std::string details_text(const Report& report);

/// Formats a length with about three digits in a suitable unit, as in "1.25 m" or "30.0 mm".
std::string length_text(double length_m);

}  // namespace rangeline::calib
