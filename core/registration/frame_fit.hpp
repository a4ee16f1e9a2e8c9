#pragma once

#include "core/registration/motion.hpp"

namespace rangeline {

/// What brings one frame to fit another of the same size, as a dark frame to its lit one.
struct FrameFit {
  Eigen::Array3f gain;  ///< Of red, green and blue.
  Motion motion;
  double share_changed = 0;  ///< Of the picture, that is darker in the lit frame even so.
  /// A rolling shutter turns a flickering lamp into bright and dark bands, which lie elsewhere in
  /// each frame. This is the share by which a typical row then differs from `gain`, and else 0.
  double flicker = 0;
};

/// From a few hundred places, which takes a small part of the time that ranging does.
FrameFit fit_frames(const Frame& lit, const Frame& dark);

}  // namespace rangeline
