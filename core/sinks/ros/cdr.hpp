#pragma once

#include <span>
#include <string>

#include "core/files/byte_writer.hpp"

namespace rangeline::ros {

/// Serialises one message in little-endian CDR (Common Data Representation), the wire format of DDS
/// and ROS 2. Each number is aligned to its own size, counted from the end of the four-byte
/// encapsulation header.
class Cdr {
 public:
  template <typename... Numbers>
  void add(Numbers... numbers) {
    ((align(sizeof numbers), body_.add(numbers)), ...);
  }
  /// Appends the length of a sequence, whose elements the caller appends next.
  void add_count(std::size_t count) { add(static_cast<std::uint32_t>(count)); }
  void add_text(std::string_view text) {
    add_count(text.size() + 1);
    body_.add_bytes(text);
    body_.add('\0');
  }
  /// Appends a uint8[].
  void add_blob(std::string_view bytes) {
    add_count(bytes.size());
    body_.add_bytes(bytes);
  }
  template <typename Number>
  void add_sequence(std::span<const Number> numbers) {
    add_count(numbers.size());
    if (!numbers.empty()) align(sizeof(Number));
    body_.add_bytes({reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});
  }
  /// Appends a std_msgs/Header. `frame` is the name of a coordinate frame.
  void add_header(std::uint64_t time_ns, std::string_view frame) {
    constexpr std::uint64_t ns_per_s = 1'000'000'000;
    add(static_cast<std::int32_t>(time_ns / ns_per_s),
        static_cast<std::uint32_t>(time_ns % ns_per_s));
    add_text(frame);
  }

  /// Returns the finished message, after the encapsulation header that means little-endian CDR.
  [[nodiscard]] std::string message() const {
    return std::string("\0\1\0\0", 4).append(body_.bytes());
  }

 private:
  void align(std::size_t size) {
    while (body_.size() % size != 0) body_.add('\0');
  }

  ByteWriter body_;
};

}  // namespace rangeline::ros
