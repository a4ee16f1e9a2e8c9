#include "core/files/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cerrno>

#include "core/base/limits.hpp"
#include "core/files/descriptor.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

std::string to_utf8(std::string_view bytes) {
  const auto size = static_cast<std::int32_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  // Without a byte-order mark the encoding's name is null, which ICU on Linux takes as UTF-8.
  std::string text;
  return icu::UnicodeString(bytes.data(), size,
                            ucnv_detectUnicodeSignature(bytes.data(), size, nullptr, &status))
      .toUTF8String(text);
}

/// Text holds no control characters except white space.
bool is_binary_byte(unsigned char c) { return c < ' ' && (c < '\t' || c > '\r'); }

}  // namespace

std::string read_file_start(const std::filesystem::path& path, std::size_t size_bytes) {
  const auto failure = [&](int number) {
    return Error(fmt::format("cannot read {}: {}", path.string(), errno_text(number)));
  };
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw failure(errno);
  constexpr std::size_t chunk_bytes = 1 << 18;
  std::string bytes;
  while (bytes.size() < size_bytes) {
    const std::size_t old_size = bytes.size();
    bytes.resize(std::min(size_bytes, old_size + chunk_bytes));
    const ssize_t count = ::read(file.get(), &bytes[old_size], bytes.size() - old_size);
    if (count < 0 && errno != EINTR) throw failure(errno);
    bytes.resize(old_size + static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    if (count == 0) break;
  }
  if (bytes.empty()) throw Error(fmt::format("{} is empty", path.string()));
  return bytes;
}

std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes) {
  std::error_code no_size;  // A pipe has no size, and is measured by reading it.
  const std::uintmax_t size_bytes = std::filesystem::file_size(path, no_size);
  if (no_size || size_bytes <= limit_bytes) {
    std::string bytes = read_file_start(path, limit_bytes + 1);
    if (bytes.size() <= limit_bytes) return bytes;
  }
  throw Error(
      fmt::format("{} is larger than the limit of {} MB", path.string(), limit_bytes >> 20));
}

std::string decode_text(std::string_view bytes, std::string_view origin) {
  const std::string decoded = to_utf8(bytes);
  std::string_view rest = decoded;
  if (rest.ends_with('\x1A')) rest.remove_suffix(1);  // The end-of-file mark of DOS.
  if (std::ranges::any_of(rest, is_binary_byte)) {
    throw Error(
        fmt::format("{} is not a text file: it holds control characters. If it is text in UTF-16 "
                    "without a byte-order mark, save it as UTF-8",
                    origin));
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  while (rest.starts_with(byte_order_mark)) rest.remove_prefix(byte_order_mark.size());

  // Both "\r\n" and a lone "\r" become "\n".
  std::string text;
  text.reserve(rest.size());
  char previous = 0;
  for (const char c : rest) {
    if (c != '\n' || previous != '\r') text += c == '\r' ? '\n' : c;
    previous = c;
  }
  return text;
}

bool has_undecoded_bytes(std::string_view text) {
  return text.find("\uFFFD") != std::string_view::npos;
}

std::string_view encoding_hint(std::string_view message) {
  return has_undecoded_bytes(message)
             ? " ('\uFFFD' stands for a character in another encoding: save the file as UTF-8)"
             : "";
}

std::string read_text_file(const std::filesystem::path& path) {
  return decode_text(read_file(path, limits::text_file_bytes), path.string());
}

}  // namespace rangeline
