#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

/// Reads input files within a size limit, and turns text files into plain UTF-8. Every failure is
/// an Error that names the file.
namespace rangeline {

/// Reads a whole file or pipe. Throws if it is missing, empty or larger than `limit_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes);

/// Reads up to `size_bytes` from the start of a file. Throws if the file is missing or empty.
std::string read_file_start(const std::filesystem::path& path, std::size_t size_bytes);

/// Converts the bytes of a text file to UTF-8 with "\n" line ends and no byte-order mark.
///
/// The bytes are taken as UTF-8 unless a byte-order mark names another encoding, such as UTF-16. A
/// byte that is not valid becomes the replacement character U+FFFD, so a file in Windows-1252 keeps
/// only its ASCII characters. Binary data is refused with a message that calls the file `origin`.
std::string decode_text(std::string_view bytes, std::string_view origin);

/// Returns whether text from decode_text() holds a byte that could not be decoded.
bool has_undecoded_bytes(std::string_view text);

/// Returns a sentence to append to a message that quotes undecoded bytes, or else an empty string.
std::string_view encoding_hint(std::string_view message);

/// Reads a file of up to limits::text_file_bytes, and passes it through decode_text().
std::string read_text_file(const std::filesystem::path& path);

}  // namespace rangeline
