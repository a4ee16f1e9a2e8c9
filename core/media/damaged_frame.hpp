#pragma once

#include <algorithm>
#include <string>

#include "core/base/limits.hpp"
#include "rangeline/error.hpp"
#include "rangeline/frame.hpp"

namespace rangeline {

/// Thrown when a single frame cannot be decoded, after which the decoder is still usable. The
/// message gives only the cause, so the caller must add the source's name.
class DamagedFrame : public Error {
 public:
  using Error::Error;
};

inline constexpr const char* damaged_or_cut_off = "it is damaged or cut off";

inline bool is_too_large(Size size) {
  return std::max(size.width, size.height) > limits::side_px ||
         size.width * size.height > limits::decoded_px;
}

/// The cause to report when is_too_large() is true.
inline const std::string too_large = "its size is beyond the limit of " +
                                     std::to_string(limits::side_px) + " pixels a side and " +
                                     std::to_string(limits::decoded_px / 1'000'000) + " megapixels";

}  // namespace rangeline
