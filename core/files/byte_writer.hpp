#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace rangeline {

/// Builds binary data in memory. Numbers are stored little-endian, without padding.
class ByteWriter {
 public:
  static_assert(std::endian::native == std::endian::little);

  template <typename... Numbers>
  requires(std::is_arithmetic_v<Numbers>&&...) void add(Numbers... numbers) {
    (bytes_.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  }
  void add_bytes(std::string_view bytes) { bytes_.append(bytes); }
  /// Appends the length of `bytes` as a 32-bit number, and then the bytes.
  void add_with_length(std::string_view bytes) {
    add(static_cast<std::uint32_t>(bytes.size()));
    add_bytes(bytes);
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::uint64_t size() const { return bytes_.size(); }
  void clear() { bytes_.clear(); }

 private:
  std::string bytes_;
};

}  // namespace rangeline
