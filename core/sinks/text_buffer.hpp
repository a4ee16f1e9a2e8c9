#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

namespace rangeline {

/// Text that is mostly numbers. They are written as scaled integers, several times faster than
/// through floating-point formatting, and in no locale.
class TextBuffer {
 public:
  void add(char letter) { *grow(1) = letter; }
  void add(std::string_view text) { std::ranges::copy(text, grow(text.size())); }

  /// `scaled` / 10^`decimals`, with exactly so many decimals.
  void add_scaled(std::int64_t scaled, int decimals = 0) {
    if (scaled < 0) add('-');
    std::uint64_t rest = scaled < 0 ? -static_cast<std::uint64_t>(scaled) : scaled;
    int digits = decimals + 1;
    while (digits < most_digits && rest >= powers[digits]) ++digits;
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

  /// Rounded to so many decimals, or `unknown` if it is not a number.
  void add_rounded(double value, int decimals, std::string_view unknown) {
    const double scaled = value * static_cast<double>(powers[decimals]);
    if (std::abs(scaled) < 9e18) {
      add_scaled(static_cast<std::int64_t>(scaled + std::copysign(0.5, scaled)), decimals);
    } else {
      add(unknown);
    }
  }

  [[nodiscard]] std::string_view text() const { return {letters_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  static constexpr int most_digits = 19;
  static constexpr auto powers = [] {
    std::array<std::uint64_t, most_digits> of_ten{1};
    for (int i = 1; i < most_digits; ++i) of_ten[i] = 10 * of_ten[i - 1];
    return of_ten;
  }();

  char* grow(std::size_t count) {
    if (size_ + count > letters_.size()) letters_.resize(2 * (size_ + count));
    size_ += count;
    return letters_.data() + size_ - count;
  }

  std::vector<char> letters_;
  std::size_t size_ = 0;
};

}  // namespace rangeline
