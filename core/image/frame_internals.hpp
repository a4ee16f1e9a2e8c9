#pragma once

#include "rangeline/frame.hpp"

namespace rangeline {

/// Gives rangeline's own code the private members of a Frame.
struct FrameInternals {
  /// Unlike Frame::bytes(), this does not decode deferred rows.
  static std::span<const std::uint8_t> stored_bytes(const Frame& frame) { return frame.bytes_; }
  static const std::shared_ptr<const void>& owner(const Frame& frame) { return frame.owner_; }

  /// Returns null unless the frame came from open_source().
  static const std::shared_ptr<const FrameOrigin>& origin(const Frame& frame) {
    return frame.origin_;
  }
  static void set_origin(Frame& frame, std::shared_ptr<const FrameOrigin> origin) {
    frame.origin_ = std::move(origin);
  }
};

}  // namespace rangeline
