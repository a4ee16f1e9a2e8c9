#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/engine/kernel_types.hpp"
#include "core/image/deferred_rows.hpp"
#include "rangeline/rig.hpp"
#include "rangeline/settings.hpp"

namespace rangeline {

/// The search goes this far beyond the horizon, since no calibration is perfect. A stripe there is
/// reported as `too_far`.
inline constexpr double past_infinity_px = 4;

/// The parameters for one search of the frame, either down its columns or along its rows.
struct SearchPlan {
  kernel::Params params;
  /// For each strip, the steps at which the stripe can lie.
  std::vector<kernel::StepRange> step_ranges;
};

/// Which other lasers are on in the frames in which a laser is sought.
enum class OtherLasers : std::uint8_t {
  none,
  some,
  crossing  ///< At least one has the same colour, and a stripe that may cross this laser's.
};

/// Everything that is needed to range frames of one layout with one laser. A plan holds only data
/// for the kernels' arguments, so a change of settings needs a new plan but no recompilation.
struct Plan {
  FrameLayout layout;
  /// The layout of the dark frame or the background, if there is one.
  std::optional<FrameLayout> dark_layout;
  std::shared_ptr<const std::vector<Segment>> segments;  ///< The scan lines, one for each point.
  /// Usually there is one search. Without a calibration, segments may cross a stripe of either
  /// direction, and then there are two: by columns, and then by rows.
  std::vector<SearchPlan> searches;
  std::span<const float> weights;  ///< The networks' weights, for a line laser or for a pointer.
  RowRange rows;                   ///< The only rows of the lit frame that are read.
  /// Whether the host runs the checks of shadow_check.hpp and thin_obstacles.hpp.
  bool checks_shadows = false;
  OtherLasers others = OtherLasers::none;
  Rig rig;  ///< For the host's work after the kernels. It has no list of lasers.
};

/// Returns `columns` if the stripe moves up or down as the range changes, and `rows` if it moves
/// sideways. Returns nothing if the rig is not calibrated.
std::optional<ScanLines::Kind> direction_by_geometry(const Rig& rig);

/// Makes a plan that uses `lines` instead of the rig's own scan lines. Throws Error if the rig, its
/// region or the dark frame does not fit frames of this size.
Plan make_plan(const Rig& rig, const ScanLines& lines, const FrameLayout& layout,
               const std::optional<FrameLayout>& dark_layout = std::nullopt,
               OtherLasers others = OtherLasers::none);

}  // namespace rangeline
