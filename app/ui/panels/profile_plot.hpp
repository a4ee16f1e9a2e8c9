#pragma once

#include <functional>

#include "app/model/profile_reading.hpp"
#include "app/ui/panels/panels.hpp"
#include "core/gauge/tools.hpp"

namespace rangeline::ui {

/// Plots the profile, which is the cross-section of the scene under the stripe. Its horizontal
/// coordinate is called `across`, and its vertical one the level. The wheel zooms, and the right
/// button pans.
class ProfilePlot {
 public:
  /// Draws cursors or tools over the plot, and handles the left mouse button.
  using Layer = std::function<void(const Plot&)>;

  /// `figures` is shown beside the title. With `true_scale`, both axes have the same scale.
  void draw(const Session& session, const Profile& profile, const RangeColours& range_colours,
            const std::string& figures, bool true_scale, const Layer& layer);

  /// The horizontal interval shown, and the largest magnitude on either axis, as last drawn.
  [[nodiscard]] const Interval& across() const { return shown_across_; }
  [[nodiscard]] double largest() const { return largest_; }

 private:
  void follow_mouse(const Plot& plot, const Interval& whole, const Interval& levels);

  SteadyAxis across_;
  SteadyAxis levels_;
  std::optional<Interval> zoomed_;      ///< The horizontal interval that the user zoomed to.
  std::optional<double> middle_level_;  ///< The level in the middle, if zoomed at true scale.
  Interval shown_across_{0, 1};
  double largest_ = 1;
};

/// Two draggable cursors, A and B, that measure the step in level and the width between them.
class ProfileCursors {
 public:
  /// Returns the step and the width as text.
  [[nodiscard]] std::string figures(const Session& session, const Profile& profile,
                                    const ProfilePlot& plot);
  void draw(const Plot& plot, const Profile& profile, const Interval& shown);

 private:
  [[nodiscard]] std::array<double, 2> places(const Interval& shown) const;

  std::optional<std::array<double, 2>> dragged_;  ///< Unset until the user drags a cursor.
  std::size_t held_ = 0;  ///< The index of the cursor that is being dragged.
  SteadyRounding step_rounding_;
};

/// Draws the measuring tools on the profile. A tool's windows are the intervals that it measures
/// in. The user creates, moves and resizes them by dragging.
class ProfileTools {
 public:
  /// `outcomes` has one entry for each of the rig's tools.
  void draw(Session& session, const Plot& plot, const Profile& profile,
            std::span<const ToolOutcome> outcomes);

  std::optional<std::size_t> selected;  ///< The index of the tool that is being edited.

 private:
  /// The window that the mouse holds.
  struct Grip {
    std::size_t tool = 0;
    std::size_t window = 0;
    std::array<bool, 2> ends{};  ///< Whether its left and right ends move.
    Interval at_press;           ///< Where it was when the drag began.
  };

  void follow_mouse(Session& session, const Plot& plot, const Profile& profile);
  [[nodiscard]] std::optional<Grip> grip_under_mouse(const Session& session, const Plot& plot,
                                                     const Profile& profile) const;

  std::optional<Grip> grip_;
};

/// Returns green for a pass, red for a failure, and blue for a tool without limits.
ImU32 verdict_colour(std::optional<bool> passed);

}  // namespace rangeline::ui
