#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "rangeline/error.hpp"

namespace rangeline::ros {

/// Reads the fields of one message in order. The message is in CDR (Common Data Representation),
/// the binary format of ROS 2, which the class Cdr writes. Big-endian messages and plain XCDR2 are
/// read too. Throws Error for a malformed message.
class CdrReader {
 public:
  explicit CdrReader(std::string_view message) {
    constexpr std::size_t header_bytes = 4;
    // The header's second byte is 0 for CDR and 6 for XCDR2, plus 1 if it is little-endian.
    const int encoding = message.size() < header_bytes || message[0] != 0 ? -1 : message[1] & ~1;
    if (encoding != 0 && encoding != 6) throw Error("it is not in plain CDR");
    is_swapped_ = ((message[1] & 1) != 0) != (std::endian::native == std::endian::little);
    max_alignment_ = encoding == 0 ? 8 : 4;
    body_ = message.substr(header_bytes);
  }

  template <typename Number>
  Number number() {
    const std::size_t alignment = std::min(sizeof(Number), max_alignment_);
    take((alignment - offset_ % alignment) % alignment);
    std::array<char, sizeof(Number)> bytes{};
    std::ranges::copy(take(bytes.size()), bytes.begin());
    if (is_swapped_) std::ranges::reverse(bytes);
    return std::bit_cast<Number>(bytes);
  }

  std::string_view text() {
    const std::string_view terminated = take(number<std::uint32_t>());
    return terminated.substr(0, terminated.find('\0'));
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > body_.size() - offset_) throw Error("it is cut off");
    offset_ += size;
    return body_.substr(offset_ - size, size);
  }

  std::string_view body_;
  std::size_t offset_ = 0;
  std::size_t max_alignment_ = 0;
  bool is_swapped_ = false;
};

}  // namespace rangeline::ros
