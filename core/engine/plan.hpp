#pragma once

#include <span>

#include "core/engine/kernel_types.hpp"
#include "core/image/deferred_rows.hpp"
#include "rangeline/rig.hpp"
#include "rangeline/settings.hpp"

namespace rangeline {

/// The trained model for stripes or for pointers, laid out as kernels/model.h says.
std::span<const float> trained_weights(Shape shape);

/// Where the planes lie that the device makes of a Bayer mosaic. They hold red, green and blue.
FrameLayout demosaiced(const FrameLayout& layout);

/// What the kernels read of a frame: a mosaic as demosaiced().
kernel::Pixels kernel_pixels(const FrameLayout& stored);

/// A rig and a layout in the kernels' terms: all but the direction and the extent of the search.
kernel::Params kernel_params(const Rig& rig, const FrameLayout& layout);

/// One search of the frame, down its columns or along its rows.
struct SearchPlan {
  kernel::Params params;
  std::vector<kernel::Stretch> stretches;  ///< One for each strip.
};

/// All that the kernels need to know to range frames of one layout with one rig.
struct Plan {
  FrameLayout layout;
  std::optional<FrameLayout> dark_layout;                ///< Of a dark frame or a background.
  std::shared_ptr<const std::vector<Segment>> segments;  ///< One for each point of a scan.
  /// One, or both directions for segments that may cross a stripe of either.
  std::vector<SearchPlan> searches;
  std::span<const float> weights;  ///< The model's, for a stripe or for a pointer.
  RowRange rows;                   ///< The only rows of the lit frame that are read.
  bool checks_shadows = false;     ///< Whether its scans are checked against their shadows.
  Rig rig;                         ///< For the steps that follow the kernels.
};

/// Columns or rows, whichever the stripe moves along as the range changes; nothing without
/// geometry.
std::optional<ScanLines::Kind> direction_by_geometry(const Rig& rig);

/// `lines` stands in for the rig's. Throws Error if the rig does not fit frames of this size.
Plan make_plan(const Rig& rig, const ScanLines& lines, const FrameLayout& layout,
               const std::optional<FrameLayout>& dark_layout = std::nullopt);

}  // namespace rangeline
