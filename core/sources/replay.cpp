#include <fmt/format.h>

#include <deque>
#include <utility>

#include "core/image/pixel_format.hpp"
#include "core/media/recording/frame_note.hpp"
#include "core/media/recording/matroska_reader.hpp"
#include "core/rig_file/rig_file.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

/// Returns what a shot consists of, given the note of its last picture.
recording::ShotNote shot_note_of(const recording::FrameNote& last, recording::Version version) {
  if (version == recording::Version::turns) {
    if (!last.shot) throw Error("its metadata lacks 'shot'");
    return *last.shot;
  }
  recording::ShotNote shot{.stamp = last.stamp};
  if (version == recording::Version::pairs) shot.pictures.emplace_back(recording::ShotNote::dark);
  shot.lit = shot.pictures.size();
  shot.pictures.emplace_back(recording::ShotNote::all_lasers);
  return shot;
}

/// Waits for a shot's pictures to be decoded, and gives each its place. Throws Error.
ReadResult assemble_shot(const recording::ShotNote& shot, std::span<std::future<Frame>> pictures) {
  ReadResult reading;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    const Frame frame = pictures[i].get();
    if (i == shot.lit) reading.frame.emplace(frame).stamp = shot.stamp;
    if (shot.pictures[i] == recording::ShotNote::dark) {
      reading.dark = frame;
    } else if (shot.pictures[i] != recording::ShotNote::all_lasers) {
      reading.turns.push_back({shot.pictures[i], frame});
    }
  }
  return reading;
}

/// Removes the recording machine's serial ports and GPIO lines. If this rig were saved and used, it
/// could otherwise switch an unrelated device here.
void remove_switches(Rig& rig, bool strobed) {
  bool had_switch = has_switch(rig);
  for (Laser& laser : rig.lasers)
    had_switch = std::exchange(laser.strobe, std::nullopt) || had_switch;
  if (had_switch || (rig.camera.strobe && strobe_of(rig.camera).blinks != strobed))
    rig.camera.strobe = strobed ? "external" : "off";
}

/// Reads a recording, and gives each shot with the stamp and the set-up that it had when it was
/// recorded. Several pictures are decoded at once. A damaged frame is skipped with a warning.
class Replay final : public FrameReader {
 public:
  Replay(const std::filesystem::path& path, const SourceOptions& options)
      : file_(path, options.pool),
        info_{.kind = SourceKind::recording,
              .name = path,
              .frames_per_s = file_.frames_per_s(),
              .frame_count = std::ssize(file_.shot_times_ms()),
              .strobed = file_.version() != recording::Version::single_frames,
              .has_poses = file_.has_poses()} {
    try {
      const recording::FrameNote first = file_.note_at(file_.shot_times_ms().front());
      follow_setup(first);
      if (!info_.strobed) shots_at_once_ = file_.pictures_at_once(first.layout);
      info_.mode =
          mode_text(first.layout.size, file_.holds_jpegs() ? "mjpeg" : name_of(first.layout.format),
                    info_.frames_per_s);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: cannot read the first frame: {}", info_.name, error.what()));
    }
    if (!file_.finished()) {
      options.warn(fmt::format(
          "{} is cut off, as after a crash or on a full disk. Its {} whole frames are replayed.",
          info_.name, *info_.frame_count));
    }
  }

  std::optional<ReadResult> read() override {
    while (position_ < *info_.frame_count && started_.size() < shots_at_once_)
      started_.push_back(start(position_++));
    if (started_.empty()) return std::nullopt;
    std::future<ReadResult> reading = std::move(started_.front());
    started_.pop_front();
    return reading.get();
  }

  void seek(std::int64_t position) override {
    started_.clear();
    position_ = position;
  }
  [[nodiscard]] SourceInfo info() const override { return info_; }
  /// Before the first read(), this is the set-up of the first frame.
  [[nodiscard]] SharedSetup setup() const { return setup_; }

 private:
  /// Reads the shot at `position` from the file, and starts to decode it.
  std::future<ReadResult> start(std::int64_t position) {
    const auto skipped = [this, position](const Error& error) {
      return ReadResult{
          .warning = fmt::format("{}: skipped frame {}: {}", info_.name, position, error.what())};
    };
    try {
      std::vector<std::future<Frame>> pictures;
      recording::FrameNote note;
      for (const std::int64_t time_ms :
           file_.picture_times_ms(file_.shot_times_ms().at(position))) {
        note = file_.note_at(time_ms);
        pictures.push_back(file_.frame(note));
      }
      const recording::ShotNote shot = shot_note_of(note, file_.version());
      if (shot.pictures.size() != pictures.size()) throw Error("one of its pictures is missing");
      follow_setup(note);
      return std::async(std::launch::deferred,
                        [skipped, setup = setup_, shot, pictures = std::move(pictures)]() mutable {
                          try {
                            ReadResult reading = assemble_shot(shot, pictures);
                            reading.setup = setup;
                            return reading;
                          } catch (const Error& error) {
                            return skipped(error);
                          }
                        });
    } catch (const Error& error) {
      return std::async(std::launch::deferred, skipped, error);
    }
  }

  /// Updates `setup_` to the rig and background that a note refers to. After a seek, they may have
  /// to be fetched from earlier notes.
  void follow_setup(const recording::FrameNote& note) {
    if (note.rig_at_ms == rig_at_ms_ && note.background_at_ms == background_at_ms_) return;
    Setup setup = setup_ ? *setup_ : Setup{};
    if (note.rig_at_ms != rig_at_ms_) {
      const auto text = note.rig_text ? note.rig_text : file_.note_at(note.rig_at_ms).rig_text;
      if (!text) throw Error("its rig is missing");
      setup.rig = parse_rig(*text, "its rig");
      remove_switches(setup.rig, info_.strobed);
    }
    if (!note.background_at_ms) {
      setup.background.reset();
    } else if (note.background_at_ms != background_at_ms_) {
      setup.background =
          note.background ? note.background : file_.note_at(*note.background_at_ms).background;
      if (!setup.background) throw Error("its background is missing");
    }
    setup_ = std::make_shared<const Setup>(std::move(setup));
    rig_at_ms_ = note.rig_at_ms;
    background_at_ms_ = note.background_at_ms;
  }

  recording::MatroskaReader file_;
  SourceInfo info_;
  SharedSetup setup_;
  std::optional<std::int64_t> rig_at_ms_;
  std::optional<std::int64_t> background_at_ms_;
  std::size_t shots_at_once_ = 1;
  std::int64_t position_ = 0;  ///< The position of the next frame to start decoding.
  std::deque<std::future<ReadResult>> started_;
};

}  // namespace

bool is_recording(const std::filesystem::path& path) {
  return recording::MatroskaReader::recognises(path);
}

std::unique_ptr<FrameSource> open_recording(const std::filesystem::path& path,
                                            const SourceOptions& options) {
  auto replay = std::make_unique<Replay>(path, options);
  const auto first_setup = replay->setup();
  return read_ahead(std::move(replay), options.warn, first_setup);
}

}  // namespace rangeline
