#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "core/files/descriptor.hpp"
#include "rangeline/error.hpp"

namespace rangeline {

/// Thrown when the reader of a pipe has gone. That ends a run, but does not count as a failure.
class ClosedPipe : public Error {
 public:
  using Error::Error;
};

/// An output file that appears either complete or not at all. The data goes to a temporary file in
/// the same folder, and commit() renames that over the path. Until then, an older file at the path
/// stays as it is. A replaced file keeps its permissions, and symbolic links keep pointing at it.
///
/// Pipes, devices and "-" (standard output) cannot be renamed, so they are written directly.
/// Every failure is an Error that names the file.
class AtomicFile {
 public:
  /// Throws if the path cannot be written, or if another AtomicFile in any process is writing it.
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  /// Deletes the temporary file, unless it was published or committed.
  ~AtomicFile();

  /// Appends to the file. There is no buffering, so pass large pieces.
  void write(std::string_view text);
  void write(std::span<const std::uint8_t> bytes);

  /// Appends complete records, such as CSV rows, so that the file is valid after every call. The
  /// `trailer` is whatever the format needs at the end of a file. The next call overwrites it, and
  /// a pipe does not get it. If the write fails, as on a full disk, the file is committed as the
  /// previous call left it, and then the Error is thrown.
  void append_records(std::string_view records, std::string_view trailer = {});

  /// Returns whether this is a pipe or local socket whose reader has not yet read everything.
  [[nodiscard]] bool has_unread_bytes() const;

  /// Returns whether overwrite() works. It does not for pipes, devices and standard output.
  [[nodiscard]] bool seekable() const { return !target_.empty(); }
  /// Replaces bytes that were written before, such as a count in a header.
  void overwrite(std::uint64_t offset_bytes, std::string_view text);

  /// Renames the unfinished file to its path now. Later writes make it grow there, like a log.
  void publish();
  /// Flushes the data to the disk, renames the file to its path, and closes it.
  void commit();

 private:
  [[noreturn]] void fail(int error_number) const;
  void create_temporary(mode_t mode);
  void seek(std::uint64_t offset_bytes) const;
  void refuse_if_in_use() const;

  std::string name_;                 ///< The name to use in messages.
  std::filesystem::path target_;     ///< Empty if the output is written directly.
  std::filesystem::path temporary_;  ///< Empty once the file has been renamed.
  Descriptor descriptor_;
  std::uint64_t record_bytes_ = 0;  ///< How much append_records() has written, without the trailer.
  std::string trailer_;
};

/// From now on, a pipe that accepts no data for a second counts as closed. Call it when the program
/// is asked to end, so that a stalled reader cannot keep it from finishing its other files.
void abandon_stalled_pipes();

/// Writes a whole file through an AtomicFile.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace rangeline
