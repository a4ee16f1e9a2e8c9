#pragma once

#include <gtest/gtest.h>

#include "tests/strobe/turn_frames.hpp"
#include "tests/support/temp_folder.hpp"

/// The fixture for lasers that take turns by themselves, or did so in a file.
namespace rangeline::testing {

/// A script has a letter for each frame: 'L' or 'R' for a laser, 'l' or 'r' for a laser whose
/// stripe is hidden, 'B' for both, 'o' for none, and '-' for a frame that is dropped and leaves a
/// gap. 'W' is the right laser on a far wall, where its stripe is in the left half of the picture.
struct Film {
  std::string script;
  bool live = false;
  double px_per_frame = 0;  ///< How fast the stripes move.
  bool right_is_green = false;
  bool has_frame_count = true;
  /// For each frame, how often a turntable has moved before it. Each move shifts the stripes far,
  /// and a pale band too.
  std::vector<int> table_moves;
};

inline Frame turntable_frame(char on, std::int64_t number, int moves) {
  constexpr std::array shifts_px{0, 24, -18, 30, -6, -30, 12};
  const Frame plain = turn_frame({on, on}, number, shifts_px.at(moves % shifts_px.size()));
  const auto bytes = std::make_shared<Bytes>(bytes_of(plain));
  constexpr std::size_t band_bytes = std::size_t{3} * turn_size.width * 20;
  for (std::uint8_t& level : std::span(*bytes).subspan(moves % 6 * band_bytes, band_bytes))
    level += 30;
  Frame frame(plain.layout(), *bytes, bytes);
  frame.stamp = plain.stamp;
  return frame;
}

class FilmSource final : public FrameSource {
 public:
  explicit FilmSource(Film film) : film_(std::move(film)) {}
  std::optional<Frame> next() override {
    while (position_ < std::ssize(film_.script) && film_.script[position_] == '-') ++position_;
    if (position_ >= std::ssize(film_.script)) return std::nullopt;
    const char on = film_.script[position_];
    const double shift_px = film_.px_per_frame * static_cast<double>(position_);
    if (!film_.table_moves.empty()) {
      const int moves = film_.table_moves.at(position_);
      return turntable_frame(on, position_++, moves);
    }
    if (on == 'W') return turn_frame({'R', 'R'}, position_++, -45);
    return turn_frame({on, on}, position_++, shift_px, film_.right_is_green);
  }
  void seek(std::int64_t position) override { position_ = position; }
  void stop() override {}
  SourceInfo info() const override {
    return {.name = "the film",
            .live = film_.live,
            .frame_count =
                film_.has_frame_count ? std::optional(std::ssize(film_.script)) : std::nullopt};
  }

 private:
  Film film_;
  std::int64_t position_ = 0;
};

class TurnsInFrames : public ::testing::Test {
 protected:
  [[nodiscard]] SourceOptions options() {
    return {.camera = {.strobe = strobe}, .warn = log.warn(), .rig = rig, .only_lasers = only};
  }

  std::unique_ptr<FrameSource> open(const Film& film) {
    return strobed(std::make_unique<FilmSource>(film),
                   plan_strobe(options(), nullptr, StrobeTarget::file), options());
  }

  /// Returns the shots as "0,1:2", with the frames of the lasers and then the dark frame. A shot
  /// without turns is "*0:1".
  static std::string shots_of(FrameSource& source, int most = 100) {
    std::string text;
    for (std::optional<Shot> shot; most-- > 0 && (shot = source.next_shot());) {
      std::vector<std::int64_t> frames;
      for (const Turn& turn : shot->turns) frames.push_back(turn.frame.stamp.sequence);
      text += frames.empty() ? fmt::format("*{}", shot->lit.stamp.sequence)
                             : fmt::format("{}", fmt::join(frames, ","));
      text += shot->dark ? fmt::format(":{} ", shot->dark->stamp.sequence) : " ";
    }
    return std::string(trim(text));
  }
  std::string shots(const std::string& script) { return shots_of(*open({script})); }

  /// Checks that each frame is given to the laser that the script has, and counts the shots.
  static int right_shots(FrameSource& source, const std::string& script) {
    int count = 0;
    for (; const std::optional<Shot> shot = source.next_shot(); ++count) {
      EXPECT_EQ(shot->turns.size(), 2U) << script;
      for (const Turn& turn : shot->turns) {
        const std::int64_t frame = turn.frame.stamp.sequence;
        // A frame without a stripe gives no range, whichever laser gets it.
        EXPECT_NE(script.at(frame), turn.laser == "left" ? 'R' : 'L') << script << ' ' << frame;
      }
    }
    return count;
  }
  int right_shots(const Film& film) { return right_shots(*open(film), film.script); }

  /// Makes the geometry tell the lasers apart: each stripe is beyond the other laser's horizon.
  void use_parallel_sheets() {
    rig.lens = Lens{.fx_px = 150, .fy_px = 150, .cx_px = 80, .cy_px = 60};
    rig.lasers[0].plane = LaserPlane{{1, 0, 0}, -0.1};
    rig.lasers[1].plane = LaserPlane{{1, 0, 0}, 0.1};
  }

  /// Writes a picture for each entry, such as "00_left=L", and returns the folder's shots.
  std::string shots_of_files(const std::vector<std::string>& entries) {
    const TempFolder folder;
    for (const std::string& entry : entries) {
      const Bytes pixels = bytes_of(turn_frame({entry.back(), entry.back()}, 0));
      folder.write(entry.substr(0, entry.size() - 2) + ".ppm",
                   "P6\n160 120\n255\n" + std::string(pixels.begin(), pixels.end()));
    }
    return shots_of(*open_frame_source({folder.path()}, options()));
  }

  Rig rig = rig_of_twins();
  std::string strobe = "external";
  std::vector<std::string> only;
  WarningLog log;
};

}  // namespace rangeline::testing
