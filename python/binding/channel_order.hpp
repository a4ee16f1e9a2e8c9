#pragma once

#include "rangeline/ranger.hpp"

namespace rangeline::python {

/// Returns whether the user's `order`, which may be "bgr" or "rgb", is the latter.
bool says_rgb(const std::optional<std::string>& order);

/// Removes the points of a scan whose array had red and blue swapped, and makes any guard blind.
/// Such points are on things of the wrong colour, such as a blue cable.
void erase_as_swapped(Scan& scan);
/// Tells the user why a scan has been erased. The caller must hold the GIL.
void warn_of_rgb();

/// The same pixels, read as RGB if they were BGR, and the reverse. Other formats stay as they are.
Shot with_red_and_blue_swapped(const Shot& shot);

/// Notices arrays that are in RGB order but were taken for BGR. In those a red laser is lost, and a
/// blue cable passes for it.
class ChannelOrderCheck {
 public:
  /// True if `scan` shows no laser light while the shot does with red and blue swapped. It ranges
  /// the shot a second time only if there is reason for doubt.
  bool looks_swapped(const Shot& shot, const Scan& scan, Ranger& ranger);

 private:
  std::int64_t doubtful_shots_ = 0;
  bool was_swapped_ = false;
};

}  // namespace rangeline::python
