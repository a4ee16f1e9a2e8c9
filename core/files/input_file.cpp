#include "core/files/input_file.hpp"

#include <fcntl.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/files/descriptor.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// Nothing if the bytes are not valid in this encoding.
std::optional<std::string> to_utf8(std::string_view bytes, const char* encoding) {
  iconv_t converter = ::iconv_open("UTF-8", encoding);
  if (converter == reinterpret_cast<iconv_t>(-1)) return std::nullopt;
  // iconv() asks for a pointer to non-const, but only reads through it.
  char* in = const_cast<char*>(bytes.data());
  std::size_t in_left = bytes.size();
  std::string text;
  text.reserve(bytes.size());
  std::array<char, 1 << 16> piece{};
  std::size_t out_left = 0;
  while (in_left > 0 && out_left < piece.size()) {
    char* out = piece.data();
    out_left = piece.size();
    ::iconv(converter, &in, &in_left, &out, &out_left);
    text.append(piece.data(), out);
  }
  ::iconv_close(converter);
  if (in_left != 0) return std::nullopt;
  return text;
}

std::optional<std::string> any_encoding_to_utf8(std::string_view bytes) {
  // Without a mark, UTF-16 gives itself away by the zero half of its first character.
  const bool pair = bytes.size() >= 2;
  if (bytes.starts_with("\xFF\xFE") || (pair && bytes[1] == 0)) return to_utf8(bytes, "UTF-16LE");
  if (bytes.starts_with("\xFE\xFF") || (pair && bytes[0] == 0)) return to_utf8(bytes, "UTF-16BE");
  if (auto text = to_utf8(bytes, "UTF-8")) return text;
  return to_utf8(bytes, "WINDOWS-1252");
}

bool is_binary_byte(unsigned char c) { return c < ' ' && (c < '\t' || c > '\r'); }

}  // namespace

std::string read_file_start(const std::filesystem::path& path, std::size_t size_bytes) {
  const auto failure = [&](int number) {
    return Error(concat("cannot read ", path.string(), ": ", errno_text(number)));
  };
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw failure(errno);
  constexpr std::size_t piece_bytes = 1 << 18;
  std::string bytes;
  while (bytes.size() < size_bytes) {
    const std::size_t had = bytes.size();
    bytes.resize(std::min(size_bytes, had + piece_bytes));
    const ssize_t got = ::read(file.get(), &bytes[had], bytes.size() - had);
    if (got < 0 && errno != EINTR) throw failure(errno);
    bytes.resize(had + static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
    if (got == 0) break;
  }
  if (bytes.empty()) throw Error(concat(path.string(), " is empty"));
  return bytes;
}

std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes) {
  std::error_code no_size;  // A pipe has none, and is measured by reading it.
  const std::uintmax_t size_bytes = std::filesystem::file_size(path, no_size);
  if (no_size || size_bytes <= limit_bytes) {
    std::string bytes = read_file_start(path, limit_bytes + 1);
    if (bytes.size() <= limit_bytes) return bytes;
  }
  throw Error(concat(path.string(), " is larger than the limit of ", limit_bytes >> 20, " MB"));
}

std::string decode_text(std::string_view bytes, std::string_view origin) {
  const auto decoded = any_encoding_to_utf8(bytes);
  std::string_view rest = decoded ? std::string_view(*decoded) : std::string_view();
  if (rest.ends_with('\x1A')) rest.remove_suffix(1);  // The end-of-file mark of DOS.
  if (!decoded || std::ranges::any_of(rest, is_binary_byte)) {
    throw Error(concat(origin, " is not a text file"));
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  while (rest.starts_with(byte_order_mark)) rest.remove_prefix(byte_order_mark.size());

  std::string text;
  text.reserve(rest.size());
  char previous = 0;
  for (const char c : rest) {
    if (c != '\n' || previous != '\r') text += c == '\r' ? '\n' : c;
    previous = c;
  }
  return text;
}

std::string read_text_file(const std::filesystem::path& path) {
  return decode_text(read_file(path, limits::text_file_bytes), path.string());
}

}  // namespace rangeline
