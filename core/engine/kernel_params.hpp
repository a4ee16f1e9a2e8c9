#pragma once

#include "core/engine/kernel_types.hpp"
#include "rangeline/rig.hpp"

/// Translates a rig and a frame layout into the structs that the kernels read (kernels/layout.h).
namespace rangeline {

/// Returns the layout of the red, green and blue planes into which the device converts a Bayer
/// frame. The layout's format is `yuv444`, which here means only three planes of full size.
FrameLayout demosaiced(const FrameLayout& layout);
/// Returns the size of those planes with all their padding, which the demosaic kernel writes too.
std::size_t demosaiced_bytes(const FrameLayout& layout);

/// Tells the kernels where each pixel's samples lie and how to convert them to RGB. For a Bayer
/// frame it describes the demosaiced() planes, since those are what the detector reads.
kernel::PixelLayout kernel_pixels(const FrameLayout& stored);

/// Returns what triangulation needs: the lens, the laser's geometry, the mounting and the limits on
/// range and height. For a rig without a calibration the model is MODEL_NONE.
kernel::Geometry kernel_geometry(const Rig& rig, Size frame_size);

/// Returns the kernels' parameters, apart from the direction and extent of the search and the dark
/// frame's layout, which make_plan() fills in.
kernel::Params kernel_params(const Rig& rig, const FrameLayout& layout);

}  // namespace rangeline
