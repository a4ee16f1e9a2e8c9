#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <string>
#include <vector>

#include "app/ui/model/axes.hpp"
#include "app/ui/model/box.hpp"
#include "app/ui/model/session.hpp"
#include "app/ui/panels/range_ink.hpp"
#include "app/ui/panels/tab.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/plot.hpp"
#include "core/settings/setting_table.hpp"

namespace rangeline::ui {

/// Lengths in the chosen unit; without a calibrated rig, pixels.
class ValueScale {
 public:
  explicit ValueScale(const Session& session)
      : calibrated_(session.rig().calibrated()), unit_(session.view.unit) {}

  /// A difference that is too small to matter.
  [[nodiscard]] double grain() const { return calibrated_ ? 0.0001 : 0.01; }

  [[nodiscard]] std::string text(double value) const {
    if (calibrated_) return difference_text(value, unit_);
    return number_text(value, 2) + (std::isnan(value) ? "" : " px");
  }

  /// With the digits that a scatter of `sigma` justifies, in the unit of a plot that reaches
  /// `largest`.
  [[nodiscard]] std::string text(double value, double sigma, double largest) const {
    const double resolution = std::isfinite(sigma) ? std::max(sigma / 2, grain() / 100) : grain();
    if (calibrated_) return length_text(value, unit_for(largest), resolution);
    return number_text(value, decimals_for(resolution)) + (std::isnan(value) ? "" : " px");
  }

  /// Axes of one plot are given the same `largest` value, and so the same unit.
  [[nodiscard]] Axis axis(const Interval& shown, double largest) const {
    if (!calibrated_) return {shown, " px"};
    return {shown, " " + std::string(name_of(unit_for(largest))), in_unit(1, unit_for(largest))};
  }

 private:
  [[nodiscard]] Unit unit_for(double largest) const {
    return unit_ == Unit::m && largest < 0.5 ? Unit::mm : unit_;
  }

  bool calibrated_;
  Unit unit_;
};

/// What the user must know before trusting the picture, along the top of `area`.
void draw_banners(Session& session, const Box& area, LabelPlacer& placer);

/// Why nothing is being measured, in the middle of `area`.
void draw_trouble(Session& session, const Box& area);

/// Messages, upwards from the bottom of `area`. A click dismisses one.
void draw_notices(Session& session, const Box& area, LabelPlacer& placer);

/// Every line's candidates by hue and saturation, with the colour gate, which can be dragged.
class ColourPlot {
 public:
  void draw(Session& session);

 private:
  void follow_mouse(Session& session, const Plot& plot, const Box& gate);

  /// The gate's left, right, lower and upper side: which are held, and where they were.
  std::array<bool, 4> held_{};
  std::array<double, 4> at_press_{};
};

/// The unit, the averaging and the zero.
void draw_gauge_rows(Session& session);

/// Above the picture: the source, and the choice of view.
void draw_source_header(Session& session, const Box& box);

/// Above the column: snapshot, record, save and help.
void draw_command_header(Session& session, const Box& box);

/// The selected line's candidates on the frame that is shown, the chosen and the strongest first.
std::vector<Candidate> candidates_of_line(const Session& session);

/// The red, green and blue that the selected line passes, around its candidates.
void draw_cross_section(const Session& session);

/// Those candidates, and what became of each.
void draw_verdicts(const Session& session);

/// The large figures: the range at the centre and the nearest one, or what pixels can tell.
void draw_readout(const Session& session);

/// A setting's label, tooltip and widget, all from its declaration.
void draw_setting(Session& session, const SettingSpec& spec);

/// The row below the picture: play, step, timeline, speed and loop.
void draw_transport(Session& session);

/// The selected line over the last few seconds, with its mean and deviation.
class HistoryPlot {
 public:
  void draw(const Session& session);

 private:
  SteadyAxis values_;
};

/// The points from above, to scale, with the camera among them.
class TopView {
 public:
  void draw(const Session& session, const RangeInk& ink);

 private:
  SteadyAxis across_{{-1, 1}};
  SteadyAxis ahead_{{-0.2, 2}};
};

/// The device and how well it keeps up.
class StatusBar {
 public:
  void draw(const Session& session, const Box& box);

 private:
  Statistics statistics_;  ///< Held for long enough to be read.
  std::chrono::steady_clock::time_point next_reading_;
};

/// The scan lines, the region, the points and the crosshair of the frame on the screen.
void draw_marks(const Session& session, const PictureCanvas& canvas, const RangeInk& ink,
                LabelPlacer& placer);

/// The colours of the points, in the bottom right corner of `area`. Gives the room that it took.
Box draw_legend(const Session& session, const Box& area, const RangeInk& ink);

/// The nearest range, the one at the centre, and as many others as there is room for.
void draw_range_labels(const Session& session, const PictureCanvas& canvas, const RangeInk& ink,
                       LabelPlacer& placer);

/// The three places at which a fan is dragged: its apex, its reach and its spread.
class FanHandles {
 public:
  static void draw(const Session& session, const PictureCanvas& canvas);
  /// For the picture's own widget. True if the mouse belongs to a handle.
  bool follow_mouse(Session& session, const PictureCanvas& canvas);

 private:
  std::optional<std::size_t> held_;
};

/// The frame with all that is drawn over it, and what the mouse does there.
class PicturePanel {
 public:
  void draw(Session& session, const Box& whole, const RangeInk& ink, Tab& tab);

 private:
  void draw_focus(const Session& session, const Box& box);
  void follow_mouse(Session& session, const Box& area);

  Texture picture_;
  Texture spectrum_;
  double best_sharpness_ = 0;  ///< Since the focus aid was opened or moved.
  Region best_patch_;
  ImVec2 pressed_at_;
  FanHandles fan_;
};

}  // namespace rangeline::ui
