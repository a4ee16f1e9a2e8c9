#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"
#include "core/media/recording/matroska_writer.hpp"
#include "core/rig_file/rig_file.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline {
namespace {

recording::Version version_for(const Shot& shot) {
  if (!shot.turns.empty()) return recording::Version::turns;
  return shot.dark ? recording::Version::pairs : recording::Version::single_frames;
}

/// The pictures of a shot, in the order in which they are stored.
struct ShotPictures {
  std::vector<Frame> frames;
  recording::ShotNote note;
};

/// The frames get the ages that the scan gave them, since a replay cannot measure those.
ShotPictures pictures_of(const Result& result) {
  const Shot& shot = result.shot;
  ShotPictures pictures{.note = {.stamp = shot.lit.stamp}};
  pictures.note.stamp.age = result.scan.stamp.age;
  const auto add = [&](std::string_view name, const Frame& frame) -> Frame& {
    pictures.note.pictures.emplace_back(name);
    return pictures.frames.emplace_back(frame);
  };
  if (shot.dark) add(recording::ShotNote::dark, *shot.dark);
  pictures.note.lit = pictures.frames.size();
  if (shot.turns.empty())
    add(recording::ShotNote::all_lasers, shot.lit).stamp = pictures.note.stamp;
  for (const Turn& turn : shot.turns) {
    if (turn.frame.stamp.sequence == shot.lit.stamp.sequence &&
        turn.frame.stamp.time == shot.lit.stamp.time)
      pictures.note.lit = pictures.frames.size();
    Frame& frame = add(turn.laser, turn.frame);
    const auto part = std::ranges::find(result.scan.parts, turn.laser, &ScanPart::laser);
    if (part != result.scan.parts.end()) frame.stamp.age = part->stamp.age;
  }
  return pictures;
}

/// Writes frames to a Matroska file, in the format that docs/recordings.md describes. Each frame
/// has a note of metadata: its sequence number, its times, its pose, and any change to the set-up,
/// which is the rig and the background. Each set-up is compared with the last one written, so a
/// change is recorded even if the frame at which it was made is dropped.
class Recorder final : public Sink {
 public:
  Recorder(const std::filesystem::path& path, double frames_per_s, bool has_poses, bool overwrite,
           Warn warn)
      : name_(path),
        frames_per_s_(frames_per_s),
        warn_(std::move(warn)),
        file_(path, overwrite, frames_per_s),
        has_poses_(has_poses) {}

  void write(const Result& result) override {
    const Stamp& stamp = result.shot.lit.stamp;
    if (frames_ == 0) {
      start_ = stamp.time;
      version_ = version_for(result.shot);
      file_.declare(version_, has_poses_ || stamp.pose || result.lacks_pose);
    }
    // Matroska's timestamps only order the frames and pace a player. The notes hold the true times.
    time_ms_ = std::max(time_ms_ + 1,
                        std::chrono::round<std::chrono::milliseconds>(stamp.time - start_).count());
    with_error_context([&] { write_pictures(result); });
    setup_ = result.setup;
    ++frames_;
  }

  void finish() override {
    with_error_context([&] { file_.finish(); });
    if (frames_ == 0) warn_(name_ + ": the source gave no frame, so nothing was recorded.");
  }

  [[nodiscard]] DiskUse disk_use() const override {
    const std::optional<std::int64_t> free_bytes = file_.free_bytes();
    constexpr std::int64_t min_written_ms = 200;  // Less is too little to estimate the data rate.
    if (!free_bytes || time_ms_ < min_written_ms) return {file_.size_bytes()};
    const double written_s = static_cast<double>(time_ms_) / 1000 + 1 / frames_per_s_;
    const double free_to_used_ratio =
        static_cast<double>(*free_bytes) / static_cast<double>(file_.size_bytes());
    return {file_.size_bytes(),
            std::chrono::seconds(static_cast<std::int64_t>(written_s * free_to_used_ratio))};
  }

 private:
  /// Runs `action`, and adds the file's name and what the file still holds to any Error.
  void with_error_context(const std::function<void()>& action) const {
    try {
      action();
    } catch (const Error& error) {
      throw Error(fmt::format(
          "{}: the recording ended early: {}. The file holds the {} frames before that.", name_,
          error.what(), frames_));
    }
  }

  /// Writes a shot at the first timestamps from `time_ms_` on that the format allows.
  void write_pictures(const Result& result) {
    const ShotPictures pictures = pictures_of(result);
    const std::int64_t most = recording::most_pictures_per_shot(version_);
    if (std::ssize(pictures.frames) > most ||
        (version_ != recording::Version::turns && version_for(result.shot) != version_))
      throw Error("the strobe changed, but a recording has one kind of shot");
    time_ms_ = (time_ms_ + most - 1) / most * most + most - std::ssize(pictures.frames);
    for (const Frame& frame : std::span(pictures.frames).first(pictures.frames.size() - 1))
      file_.write(time_ms_++, frame, {.stamp = frame.stamp, .layout = frame.layout()});
    recording::FrameNote note = note_for(pictures.frames.back(), *result.setup);
    if (version_ == recording::Version::turns) note.shot = pictures.note;
    file_.write(time_ms_, pictures.frames.back(), note);
  }

  /// Returns the note of a shot's last picture, which refers to the set-up.
  recording::FrameNote note_for(const Frame& frame, const Setup& setup) {
    recording::FrameNote note{.stamp = frame.stamp, .layout = frame.layout()};
    if (!setup_ || setup.rig != setup_->rig) {
      note.rig_text = rig_to_text(setup.rig);
      rig_at_ms_ = time_ms_;
    }
    if (!setup.background) {
      background_at_ms_.reset();
    } else if (!background_at_ms_ || !same_pixels(*setup.background, *setup_->background)) {
      note.background = setup.background;
      background_at_ms_ = time_ms_;
    }
    note.rig_at_ms = rig_at_ms_;
    note.background_at_ms = background_at_ms_;
    return note;
  }

  std::string name_;
  double frames_per_s_;
  Warn warn_;
  recording::MatroskaWriter file_;
  bool has_poses_;  ///< The source has poses. The first result may show that the run has others.
  recording::Version version_ = recording::Version::single_frames;
  std::int64_t frames_ = 0;
  std::chrono::microseconds start_{0};
  std::int64_t time_ms_ = -1;  ///< The Matroska timestamp of the last frame.
  SharedSetup setup_;          ///< The set-up of the last frame.
  /// The timestamps of the notes that hold the current rig and the current background.
  std::int64_t rig_at_ms_ = 0;
  std::optional<std::int64_t> background_at_ms_;
};

}  // namespace

std::unique_ptr<Sink> open_recorder(const std::filesystem::path& path, const SourceInfo& source,
                                    bool overwrite, const Warn& warn) {
  try {
    std::error_code ignored;
    if (to_lower(path.extension().string()) != ".mkv") throw Error("its name must end in .mkv");
    if (std::filesystem::equivalent(path, source.name, ignored))
      throw Error("it is the source. Choose another name");
    return std::make_unique<Recorder>(path, frames_per_s_of(source), source.has_poses, overwrite,
                                      warn);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot record to {}: {}.", path.string(), error.what()));
  }
}

}  // namespace rangeline
