#pragma once

#include <algorithm>
#include <string>

#include "core/base/limits.hpp"
#include "rangeline/error.hpp"
#include "rangeline/frame.hpp"

namespace rangeline {

/// One frame's data is bad. The decoder remains usable, and the caller adds the source's name.
class DamagedFrame : public Error {
 public:
  using Error::Error;
};

inline constexpr const char* damaged_or_cut_off = "it is damaged or cut off";

inline bool is_too_large(Size size) {
  return std::max(size.width, size.height) > limits::side_px ||
         size.width * size.height > limits::decoded_px;
}

/// What to say of a picture that is.
inline const std::string too_large = "its size is beyond the limit of " +
                                     std::to_string(limits::side_px) + " pixels a side and " +
                                     std::to_string(limits::decoded_px / 1'000'000) + " megapixels";

}  // namespace rangeline
