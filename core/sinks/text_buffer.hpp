#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

namespace rangeline {

/// Builds text that is mostly numbers. They are formatted as scaled integers, which is several
/// times faster than floating-point formatting and does not depend on the locale.
class TextBuffer {
 public:
  void add(char character) { *grow(1) = character; }
  void add(std::string_view text) { std::ranges::copy(text, grow(text.size())); }

  /// Appends `scaled` / 10^`decimals`, with exactly that many decimals.
  void add_scaled(std::int64_t scaled, int decimals = 0) {
    if (scaled < 0) add('-');
    std::uint64_t rest = scaled < 0 ? -static_cast<std::uint64_t>(scaled) : scaled;
    int digits = decimals + 1;
    while (digits < max_digits && rest >= powers_of_ten[digits]) ++digits;
    const int length = digits + (decimals > 0 ? 1 : 0);
    char* const start = grow(length);
    char* end = start + length;
    const auto put_digits = [&](int count) {
      for (; count > 0; --count, rest /= 10) *--end = static_cast<char>('0' + rest % 10);
    };
    put_digits(decimals);
    if (decimals > 0) *--end = '.';
    put_digits(digits - decimals);
  }

  /// Appends `value` rounded to `decimals` places. Appends the text `unknown` instead if the value
  /// is NaN, infinite, or too large to scale into 64 bits.
  void add_rounded(double value, int decimals, std::string_view unknown) {
    const double scaled = value * static_cast<double>(powers_of_ten[decimals]);
    if (std::abs(scaled) < 9e18) {
      add_scaled(static_cast<std::int64_t>(scaled + std::copysign(0.5, scaled)), decimals);
    } else {
      add(unknown);
    }
  }

  [[nodiscard]] std::string_view text() const { return {characters_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  static constexpr int max_digits = 19;
  static constexpr auto powers_of_ten = [] {
    std::array<std::uint64_t, max_digits> table{1};
    for (int i = 1; i < max_digits; ++i) table[i] = 10 * table[i - 1];
    return table;
  }();

  /// Extends the text by `count` characters, and returns where the caller is to write them.
  char* grow(std::size_t count) {
    if (size_ + count > characters_.size()) characters_.resize(2 * (size_ + count));
    size_ += count;
    return characters_.data() + size_ - count;
  }

  std::vector<char> characters_;
  std::size_t size_ = 0;
};

}  // namespace rangeline
