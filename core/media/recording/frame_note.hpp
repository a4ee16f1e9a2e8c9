#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rangeline/frame.hpp"

/// The recording format, which docs/recordings.md specifies. A recording is a Matroska file in
/// which each picture is followed by its *note*: a subtitle with the same timestamp that holds the
/// frame's metadata.
namespace rangeline::recording {

/// The global tag that marks a recording. Its value is the version.
inline constexpr const char* version_tag = "RANGELINE_RECORDING";
/// A global tag that is present if the run had poses, even if no frame has got one.
inline constexpr const char* poses_tag = "RANGELINE_POSES";

/// The lowest version that can hold the shots is written.
enum class Version {
  single_frames = 1,
  pairs = 2,  ///< Each shot is a dark picture and then a lit one.
  turns = 3   ///< Each shot is a dark picture if it has one, and then a picture for each laser.
};

/// Returns how many pictures a shot can have. Its pictures have successive timestamps, and the last
/// of them is one less than a multiple of this number. So the index alone shows where shots end.
constexpr std::int64_t most_pictures_per_shot(Version version) {
  constexpr std::int64_t four_lasers_and_dark = 5;
  return version == Version::turns ? four_lasers_and_dark : static_cast<std::int64_t>(version);
}

/// In version 3, the note of a shot's last picture says what the shot consists of.
struct ShotNote {
  /// These two stand in `pictures` where a picture is not that of one laser.
  static constexpr std::string_view dark = "off";
  static constexpr std::string_view all_lasers = "*";

  std::vector<std::string> pictures;  ///< The laser that is on in each picture.
  std::size_t lit = 0;                ///< Which of them is Shot::lit.
  Stamp stamp;                        ///< That of Shot::lit, which may differ from its picture's.
};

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
  std::optional<ShotNote> shot;
};

/// Returns the Adler-32 checksum. It is needed because the lossless codecs decode damaged data into
/// a plausible picture without reporting an error.
std::uint32_t checksum(std::span<const std::uint8_t> bytes);

/// Formats a note as the text of a subtitle.
std::string write_note(const FrameNote& note);

/// Parses the text from write_note(). Throws Error if it is damaged.
FrameNote read_note(std::string_view text);

}  // namespace rangeline::recording
