#pragma once

#include "core/registration/motion.hpp"

namespace rangeline {

/// The corrections that make a dark frame match its lit frame, and how well the two then match.
struct FrameFit {
  Eigen::Array3f gain;  ///< Scales the dark frame's red, green and blue to the lit frame's.
  Motion motion;        ///< The camera's motion from the lit frame to the dark frame.
  /// The fraction of the picture that is darker in the lit frame even after the corrections. A
  /// laser only adds light, so the scene itself has changed there.
  double share_changed = 0;
  /// With a rolling shutter, a flickering lamp makes bright and dark bands, which lie on different
  /// rows in each frame. This is the fraction by which a typical row's gain then differs from
  /// `gain`. It is 0 if no flicker was found.
  double flicker = 0;
};

/// Registers two frames of the same size. It samples only a few hundred positions and two dozen
/// patches, so it takes much less time than ranging does.
FrameFit fit_frames(const Frame& lit, const Frame& dark);

}  // namespace rangeline
