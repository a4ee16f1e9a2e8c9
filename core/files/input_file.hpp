#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

/// Reading files as people have them. Every failure is an Error that names the file.
namespace rangeline {

/// A whole file or pipe. One that is missing, empty or larger than `limit_bytes` is refused.
std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes);

/// Up to `size_bytes` from the start of a file, to tell what it holds. An empty file is refused.
std::string read_file_start(const std::filesystem::path& path, std::size_t size_bytes);

/// Text as UTF-8 with "\n" line ends, from UTF-8, UTF-16 or Windows-1252 with any line ends and
/// with or without a byte-order mark. Binary data is refused under the name `origin`.
std::string decode_text(std::string_view bytes, std::string_view origin);

/// decode_text() of a file within limits::text_file_bytes.
std::string read_text_file(const std::filesystem::path& path);

}  // namespace rangeline
