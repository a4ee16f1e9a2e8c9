#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <limits>
#include <opencv2/core.hpp>
#include <utility>

#include "core/image/pixel_format.hpp"
#include "core/media/convert.hpp"
#include "core/media/decoder.hpp"
#include "core/media/video_file.hpp"

namespace rangeline {
namespace {

/// A file up to this size is indexed when it is opened, which is quick and gives an exact frame
/// count. A larger file is indexed at the first seek.
constexpr std::uintmax_t index_on_opening_bytes = 32 << 20;

/// Returns whether a frame is colourless and nearly black, as at the start of a fade-in.
bool is_dark_grey(const Frame& frame) {
  constexpr int dark_level = 48;
  return frame.layout().format == PixelFormat::grey8 &&
         cv::norm(as_mat(frame), cv::NORM_INF) < dark_level;
}

/// Decodes a video file, and gives each frame its position and time.
///
/// A damaged frame keeps its position but is skipped, and so are the frames after it up to the next
/// key frame. To seek, the reader restarts at an earlier key frame and decodes up to the wanted
/// frame. A video without colour is given as grey.
class VideoReader final : public FrameReader {
 public:
  VideoReader(const std::filesystem::path& path, const SourceOptions& options)
      : path_(path),
        pool_(options.pool),
        declared_(options.camera),
        file_(path),
        decoder_(in_context("cannot read " + path.string(),
                            [&] {
                              return Decoder(*file_.stream().codecpar, pool_,
                                             {.threads = true, .bit_depth = declared_.bit_depth});
                            })),
        orientation_(av::orientation_of(file_.stream())),
        frames_per_s_(file_.has_times() ? file_.frames_per_s()
                                        : declared_.frames_per_s.value_or(file_.frames_per_s())),
        frame_count_(file_.declared_frames().value_or(-1)) {
    const Frame first = read_first_frame();
    in_colour_ = is_colour_video(first);
    info_ = {.kind = SourceKind::video,
             .name = path,
             .mode = mode_text(first.size(), avcodec_get_name(file_.stream().codecpar->codec_id),
                               frames_per_s_),
             .frames_per_s = frames_per_s_};
    std::error_code error;
    if (std::filesystem::file_size(path, error) <= index_on_opening_bytes) index();
  }

  std::optional<ReadResult> read() override {
    if (peeked_.empty()) return decode_next();
    ReadResult reading = std::move(peeked_.front());
    peeked_.pop_front();
    return reading;
  }

  void seek(std::int64_t position) override {
    const VideoIndex& frames = index();
    seek_target_ = position;
    if (position >= frames.frame_count()) {
      peeked_.clear();
      ended_ = true;
      return;
    }
    // Some containers seek to a point after the requested key frame. In that case try earlier key
    // frames, and finally the start of the file.
    std::int64_t key = frames.key_frame_before(position + 1);
    for (int tries = 0; tries < 3 && key > 0; ++tries, key = frames.key_frame_before(key)) {
      if (restart(key) && peek() <= position) return;
    }
    restart(0);
  }

  SourceInfo info() const override {
    SourceInfo info = info_;
    if (const std::int64_t count = frame_count_; count >= 0) info.frame_count = count;
    return info;
  }

 private:
  Frame read_first_frame() {
    peek();
    if (!peeked_.empty() && peeked_.back().frame) return *peeked_.back().frame;
    throw Error(
        fmt::format("cannot read {}: {}", path_.string(),
                    last_damage_.empty() ? "it is cut off or has no frames" : last_damage_));
  }

  /// Returns whether the video is in colour. Black frames do not show that, so a video that fades
  /// in is judged by its first frame that is not dark.
  bool is_colour_video(const Frame& first) {
    if (!is_dark_grey(first)) return !is_grey(first.layout().format);
    constexpr int most_dark_frames = 300;
    bool colour = false;
    for (int i = 0; i < most_dark_frames; ++i) {
      const std::optional<ReadResult> reading = decode_next();
      if (!reading) break;
      if (!reading->frame || is_dark_grey(*reading->frame)) continue;
      colour = !is_grey(reading->frame->layout().format);
      break;
    }
    restart(0);
    return colour;
  }

  /// Decodes up to the next good frame, and queues everything for read(). Returns that frame's
  /// position, or the largest integer if there is no such frame.
  std::int64_t peek() {
    constexpr std::size_t most_damaged = 1000;
    while (peeked_.size() < most_damaged) {
      std::optional<ReadResult> reading = decode_next();
      if (!reading) break;
      peeked_.push_back(std::move(*reading));
      if (const auto& frame = peeked_.back().frame) return frame->stamp.sequence;
    }
    return std::numeric_limits<std::int64_t>::max();
  }

  const VideoIndex& index() {
    if (!index_) frame_count_ = index_.emplace(path_, first_pts_, first_position_).frame_count();
    return *index_;
  }

  /// Restarts decoding at the key frame with position `key`. Returns false if the seek fails.
  bool restart(std::int64_t key) {
    peeked_.clear();
    decoder_.reset();
    draining_ = ended_ = awaiting_key_frame_ = false;
    position_ = key;
    last_pts_ = first_pts_;
    clock_ticks_ = 0;
    position_unknown_ = key > 0;
    if (key > 0) return file_.seek(index().pts_at(key));
    file_ = VideoFile(path_);
    return true;
  }

  std::optional<ReadResult> decode_next() {
    while (!ended_) {
      try {
        if (std::optional<Decoder::Decoded> decoded = decoder_.receive()) {
          if (auto reading = number_frame(*decoded)) return reading;
        } else if (draining_) {
          return finish();
        } else {
          const AVPacket* const packet = file_.next_packet();
          draining_ = packet == nullptr;
          decoder_.send(packet);
        }
      } catch (const DamagedFrame& damage) {
        last_damage_ = damage.what();
        // Just after a seek, frames before the key frame lack their references. That is not damage.
        if (position_unknown_) continue;
        const bool is_first_damage = !std::exchange(awaiting_key_frame_, true);
        if (position_++ < seek_target_) continue;
        if (!is_first_damage) return ReadResult{};
        return ReadResult{.warning =
                              fmt::format("{}, frame {}: {}. Skipping to the next intact frame.",
                                          path_.string(), position_ - 1, damage.what())};
      }
    }
    return std::nullopt;
  }

  /// Ends the video. Returns a warning if the file is cut off, and otherwise nothing.
  std::optional<ReadResult> finish() {
    ended_ = true;
    if (!position_unknown_) frame_count_ = position_;
    if (!file_.is_cut_off()) return std::nullopt;
    return ReadResult{.warning =
                          fmt::format("{} is cut off after {} frames.", path_.string(), position_)};
  }

  /// Gives a decoded frame its position and time. Returns nothing if the frame lies before the
  /// target of the last seek.
  std::optional<ReadResult> number_frame(const Decoder::Decoded& decoded) {
    if (std::exchange(position_unknown_, false)) position_ = index().position_of(decoded.pts);
    const std::int64_t position = position_++;
    // Frames that are predicted from a damaged frame inherit the damage, but the codec does not
    // flag them.
    awaiting_key_frame_ = awaiting_key_frame_ && !decoded.key;
    if (first_position_ < 0 && !awaiting_key_frame_) {
      first_position_ = position;
      first_pts_ = last_pts_ = decoded.pts;
    }
    const bool went_back = !awaiting_key_frame_ && !advance_clock(decoded.pts, position);
    if (position < seek_target_) return std::nullopt;
    if (awaiting_key_frame_) return ReadResult{};
    ReadResult reading{
        as_declared(in_colour_ ? decoded.frame : grey_if_colourless(decoded.frame, pool_),
                    orientation_, declared_, pool_)};
    reading.frame->stamp.sequence = position;
    reading.frame->stamp.time = time_of(decoded.pts, position);
    if (went_back) {
      reading.warning =
          fmt::format("{}: its clock goes back at frame {}. time_s goes on from the frame before.",
                      path_.string(), position);
    }
    return reading;
  }

  /// Adds the time since the previous frame to `clock_ticks_`. If the timestamps go back, as where
  /// two files were joined, it advances by the frame rate instead and returns false.
  bool advance_clock(std::int64_t pts, std::int64_t position) {
    const auto frames = static_cast<double>(position - std::exchange(clock_position_, position));
    if (pts == AV_NOPTS_VALUE || last_pts_ == AV_NOPTS_VALUE || !file_.has_times()) return true;
    const AVStream& track = file_.stream();
    std::int64_t step = av_sat_sub64(pts, std::exchange(last_pts_, pts));
    // Timestamps may wrap around. Those of MPEG-TS do so every 26 hours.
    if (track.pts_wrap_bits < 63) {
      const std::int64_t wrap_period = std::int64_t{1} << track.pts_wrap_bits;
      if (step < -wrap_period / 2) step += wrap_period;
    }
    clock_ticks_ = av_sat_add64(
        clock_ticks_,
        step < 0 ? std::llround(frames / (frames_per_s_ * av_q2d(track.time_base))) : step);
    return step >= 0;
  }

  /// Returns the time since the first frame, from the frame rate if the file has no timestamps.
  std::chrono::microseconds time_of(std::int64_t pts, std::int64_t position) const {
    if (pts == AV_NOPTS_VALUE || first_pts_ == AV_NOPTS_VALUE || !file_.has_times()) {
      return std::chrono::microseconds(
          std::llround(static_cast<double>(position) * 1e6 / frames_per_s_));
    }
    return std::chrono::microseconds(
        av_rescale_q(clock_ticks_, file_.stream().time_base, {1, 1'000'000}));
  }

  std::filesystem::path path_;
  FramePool pool_;
  CameraSettings declared_;
  VideoFile file_;
  Decoder decoder_;
  Orientation orientation_;
  double frames_per_s_;
  SourceInfo info_;
  std::atomic<std::int64_t> frame_count_;  ///< -1 while it is not known.
  std::optional<VideoIndex> index_;
  std::deque<ReadResult> peeked_;
  std::string last_damage_;  ///< The cause of the last DamagedFrame.
  /// The timestamp and position of the first good frame.
  std::int64_t first_pts_ = AV_NOPTS_VALUE;
  std::int64_t first_position_ = -1;
  std::int64_t position_ = 0;     ///< The position of the frame that the decoder gives next.
  std::int64_t seek_target_ = 0;  ///< The target of the last seek.
  std::int64_t last_pts_ = AV_NOPTS_VALUE;
  std::int64_t clock_position_ = 0;  ///< The position of the frame at `last_pts_`.
  std::int64_t clock_ticks_ = 0;     ///< The time from the first frame to that frame.
  bool in_colour_ = false;           ///< If set, not even a black frame is converted to grey.
  /// Set after a seek, until the next frame's timestamp shows at which position the seek landed.
  bool position_unknown_ = false;
  bool awaiting_key_frame_ = false;  ///< A frame has been damaged since the last key frame.
  bool draining_ = false;            ///< The decoder has been sent the last packet.
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> read_video(const std::filesystem::path& path,
                                        const SourceOptions& options) {
  return std::make_unique<VideoReader>(path, options);
}

}  // namespace rangeline
