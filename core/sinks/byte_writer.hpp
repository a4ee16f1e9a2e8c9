#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace rangeline {

/// Binary data, little-endian and without padding.
class ByteWriter {
 public:
  static_assert(std::endian::native == std::endian::little);

  template <typename... Numbers>
  requires(std::is_arithmetic_v<Numbers>&&...) void add(Numbers... numbers) {
    (bytes_.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  }
  void add_bytes(std::string_view bytes) { bytes_.append(bytes); }
  /// After their count in 32 bits.
  void add_counted(std::string_view bytes) {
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
