#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"
#include "core/media/recording/matroska_writer.hpp"
#include "core/rig_file/rig_file.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline {
namespace {

/// Writes frames to a Matroska file, in the format that docs/recordings.md describes. Each frame
/// has a note of metadata: its sequence number, its times, and any change to the set-up, which is
/// the rig and the background. Each set-up is compared with the last one written, so a change is
/// recorded even if the frame at which it was made is dropped.
class Recorder final : public Sink {
 public:
  Recorder(const std::filesystem::path& path, double frames_per_s, bool strobed, bool overwrite,
           Warn warn)
      : name_(path),
        frames_per_s_(frames_per_s),
        warn_(std::move(warn)),
        file_(path, overwrite, frames_per_s, strobed),
        strobed_(strobed) {}

  void write(const Result& result) override {
    const Frame& frame = result.shot.lit;
    if (frames_ == 0) start_ = frame.stamp.time;
    // Matroska's timestamps only order the frames and pace a player. The notes hold the true times.
    time_ms_ =
        std::max(time_ms_ + 1,
                 std::chrono::round<std::chrono::milliseconds>(frame.stamp.time - start_).count());
    with_error_context([&] {
      if (strobed_) {
        // The format puts a dark frame at an even millisecond, and its lit frame at the next.
        const Frame& dark = result.shot.dark.value();
        time_ms_ += time_ms_ % 2;
        file_.write(time_ms_++, dark, {.stamp = dark.stamp, .layout = dark.layout()});
      }
      file_.write(time_ms_, frame, note_for(result));
    });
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

  recording::FrameNote note_for(const Result& result) {
    const Setup& setup = *result.setup;
    recording::FrameNote note{.stamp = result.shot.lit.stamp, .layout = result.shot.lit.layout()};
    note.stamp.age = result.scan.stamp.age;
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
  bool strobed_;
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
    return std::make_unique<Recorder>(path, frames_per_s_of(source), source.strobed, overwrite,
                                      warn);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot record to {}: {}.", path.string(), error.what()));
  }
}

}  // namespace rangeline
