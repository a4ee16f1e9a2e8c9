#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "rangeline/frame.hpp"

/// The recording format, which docs/recordings.md specifies. A recording is a Matroska file in
/// which each picture is followed by its *note*: a subtitle with the same timestamp that holds the
/// frame's metadata.
namespace rangeline::recording {

/// The global tag that marks a recording. Its value is the version.
inline constexpr const char* version_tag = "RANGELINE_RECORDING";
/// Version 2 is written only for a strobe. In it, each lit picture has an odd timestamp in
/// milliseconds, and its dark picture comes one millisecond earlier.
inline constexpr std::string_view plain_version = "1";
inline constexpr std::string_view strobed_version = "2";

/// Everything besides the pixels that is needed to range a frame again.
struct FrameNote {
  Stamp stamp;
  FrameLayout layout;  ///< Has no padding, even if the original frame had.
  std::uint32_t picture_checksum = 0;
  /// The timestamps of the notes that hold the rig and the background that apply to this frame.
  std::int64_t rig_at_ms = 0;
  std::optional<std::int64_t> background_at_ms;
  /// The rig and the background are stored only with the frames at which they changed.
  std::optional<std::string> rig_text;
  std::optional<Frame> background;
};

/// Returns the Adler-32 checksum. It is needed because the lossless codecs decode damaged data into
/// a plausible picture without reporting an error.
std::uint32_t checksum(std::span<const std::uint8_t> bytes);

/// Formats a note as the text of a subtitle.
std::string write_note(const FrameNote& note);

/// Parses the text from write_note(). Throws Error if it is damaged.
FrameNote read_note(std::string_view text);

}  // namespace rangeline::recording
