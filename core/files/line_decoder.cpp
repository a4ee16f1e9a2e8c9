#include "core/files/line_decoder.hpp"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <utility>

#include "core/files/input_file.hpp"
#include "rangeline/error.hpp"

namespace rangeline {

void LineDecoder::convert(bool is_last) {
  UErrorCode status = U_ZERO_ERROR;
  if (!converter_) {
    constexpr std::size_t longest_byte_order_mark = 4;
    if (bytes_.size() < longest_byte_order_mark && !is_last) return;
    const char* const encoding = ucnv_detectUnicodeSignature(
        bytes_.data(), static_cast<std::int32_t>(bytes_.size()), nullptr, &status);
    converter_.reset(ucnv_open(encoding == nullptr ? "UTF-8" : encoding, &status), ucnv_close);
  }
  // No byte gives more than two code units. The converter may hold a few bytes from the last call.
  std::u16string units(2 * bytes_.size() + 16, 0);
  char16_t* end = units.data();
  const char* next = bytes_.data();
  ucnv_toUnicode(converter_.get(), &end, end + units.size(), &next, next + bytes_.size(), nullptr,
                 static_cast<UBool>(is_last), &status);
  icu::UnicodeString(units.data(), static_cast<std::int32_t>(end - units.data()))
      .toUTF8String(text_);
  bytes_.clear();
  // The two characters of "\r\n" may come in separate pieces.
  if (!text_.empty() && std::exchange(follows_carriage_return_, false) && text_.front() == '\n')
    text_.erase(0, 1);
}

std::string LineDecoder::add(std::string_view bytes) {
  constexpr std::size_t longest_line_bytes = 1 << 20;
  bytes_ += bytes;
  convert(false);
  const std::size_t whole_bytes = text_.find_last_of("\r\n") + 1;
  if (text_.size() - whole_bytes > longest_line_bytes)
    throw Error(origin_ + " is not a text file: it has a line of over a megabyte");
  if (whole_bytes == 0) return "";
  follows_carriage_return_ = text_.back() == '\r';
  std::string lines = decode_text(std::string_view(text_).substr(0, whole_bytes), origin_);
  text_.erase(0, whole_bytes);
  return lines;
}

std::string LineDecoder::finish() {
  convert(true);
  return decode_text(std::exchange(text_, ""), origin_);
}

}  // namespace rangeline
