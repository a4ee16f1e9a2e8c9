#include "core/recording/replay.hpp"

#include "core/base/pixel_format.hpp"
#include "core/base/text.hpp"
#include "core/files/decoder.hpp"
#include "core/files/rig_file.hpp"
#include "core/recording/frame_note.hpp"
#include "core/recording/matroska_reader.hpp"
#include "core/recording/samples.hpp"
#include "core/sources/camera/cameras.hpp"
#include "core/sources/read_ahead.hpp"

namespace rangeline {
namespace {

class Replay final : public FrameReader {
 public:
  Replay(const std::filesystem::path& path, const SourceOptions& options)
      : file_(path),
        pool_(options.pool),
        is_jpeg_(file_.pictures().codecpar->codec_id == AV_CODEC_ID_MJPEG),
        // JPEGs are decoded as they were live: with nothing but their own bytes to go by.
        decoder_(is_jpeg_ ? std::make_unique<Decoder>(AV_CODEC_ID_MJPEG, pool_)
                          : std::make_unique<Decoder>(*file_.pictures().codecpar, pool_)),
        info_{.kind = SourceKind::recording,
              .name = path,
              .frame_count = std::ssize(file_.times_ms())} {
    const AVRational rate = file_.pictures().avg_frame_rate;
    info_.frames_per_s = rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 30;
    try {
      const recording::FrameNote first = note_at(file_.times_ms().front());
      follow_setup(first);
      info_.mode =
          to_text(CameraMode{std::string(is_jpeg_ ? "mjpeg" : name_of(first.layout.format)),
                             first.layout.size, info_.frames_per_s});
    } catch (const Error& error) {
      throw Error(concat(info_.name, ": cannot read the first frame: ", error.what()));
    }
    if (!file_.finished()) {
      options.warn(concat(info_.name, " is cut off, as after a crash or on a full disk. Its ",
                          *info_.frame_count, " whole frames are replayed."));
    }
  }

  std::optional<Reading> read() override {
    if (position_ >= *info_.frame_count) return std::nullopt;
    const std::int64_t position = position_++;
    try {
      Frame frame = frame_at(file_.times_ms().at(static_cast<std::size_t>(position)));
      return Reading{.frame = std::move(frame), .setup = setup_};
    } catch (const Error& error) {
      return Reading{.damage =
                         concat(info_.name, ": skipped frame ", position, ": ", error.what())};
    }
  }

  void seek(std::int64_t position) override { position_ = position; }
  [[nodiscard]] SourceInfo info() const override { return info_; }
  /// Of the frame that was read last; at first, of the first.
  [[nodiscard]] std::shared_ptr<const Setup> setup() const { return setup_; }

 private:
  Frame frame_at(std::int64_t time_ms) {
    const auto [picture, text] = file_.read(time_ms);
    const recording::FrameNote note = recording::read_note(text);
    if (recording::checksum(picture) != note.picture_checksum)
      throw Error("its picture is damaged");
    Frame frame = decoder_->decode(picture);
    if (is_jpeg_) {
      frame.jpeg =
          std::make_shared<const std::vector<std::uint8_t>>(picture.begin(), picture.end());
    } else {
      frame = recording::repack(frame, note.layout, pool_);
    }
    frame.stamp = note.stamp;
    follow_setup(note);
    return frame;
  }

  recording::FrameNote note_at(std::int64_t time_ms) {
    return recording::read_note(file_.read(time_ms).note);
  }

  /// Makes setup() the one that a note speaks of. After a seek its parts lie in earlier notes.
  void follow_setup(const recording::FrameNote& note) {
    if (note.rig_at_ms == rig_at_ms_ && note.background_at_ms == background_at_ms_) return;
    Setup setup = setup_ ? *setup_ : Setup{};
    if (note.rig_at_ms != rig_at_ms_) {
      const auto text = note.rig_text ? note.rig_text : note_at(note.rig_at_ms).rig_text;
      if (!text) throw Error("its rig is missing");
      setup.rig = parse_rig(*text, "its rig");
    }
    if (!note.background_at_ms) {
      setup.background.reset();
    } else if (note.background_at_ms != background_at_ms_) {
      setup.background =
          note.background ? note.background : note_at(*note.background_at_ms).background;
      if (!setup.background) throw Error("its background is missing");
    }
    setup_ = std::make_shared<const Setup>(std::move(setup));
    rig_at_ms_ = note.rig_at_ms;
    background_at_ms_ = note.background_at_ms;
  }

  recording::MatroskaReader file_;
  const FramePool pool_;
  const bool is_jpeg_;
  const std::unique_ptr<Decoder> decoder_;
  SourceInfo info_;
  std::shared_ptr<const Setup> setup_;
  std::optional<std::int64_t> rig_at_ms_;
  std::optional<std::int64_t> background_at_ms_;
  std::int64_t position_ = 0;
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
