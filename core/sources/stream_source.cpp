#include "core/sources/stream_source.hpp"

#include <unistd.h>

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "core/base/text.hpp"
#include "core/files/decoder.hpp"
#include "core/files/orientation.hpp"
#include "core/sources/camera/cameras.hpp"
#include "core/sources/live_source.hpp"
#include "core/sources/stream_input.hpp"

namespace rangeline {
namespace {

using namespace std::chrono_literals;

/// The name for messages, which end up in logs: a URL's password is left out.
std::string public_name(const std::string& url) {
  if (!is_url(url)) return url == "-" ? "standard input" : url;
  const std::size_t start = url.find("://") + 3;
  const std::string authority = url.substr(start, url.find('/', start) - start);
  const std::size_t at = authority.rfind('@');
  return at == std::string::npos ? url : url.substr(0, start) + url.substr(start + at + 1);
}

class StreamSource final : public LiveSource {
 public:
  StreamSource(const std::string& url, const SourceOptions& options)
      : LiveSource(SourceKind::stream, public_name(url), options),
        url_(url),
        name_(public_name(url)),
        pool_(options.pool),
        stated_rate_(options.camera.frames_per_s.value_or(0)) {
    std::future<void> first_frame = opening_->get_future();
    thread_ = std::jthread([this] { run(); });
    if (first_frame.wait_for(patience) == std::future_status::ready) first_frame.get();
  }

  ~StreamSource() override { stop(); }

 private:
  /// How long a server may be silent before it is given up, or at first, not believed to be there.
  static constexpr Clock::duration silence_limit = 5s;
  /// How long opening waits for a first frame, to tell its size or why there is none.
  static constexpr Clock::duration patience = silence_limit + 1s;

  void run() {
    std::optional<std::string> failure;
    while (!stopped()) {
      failure.reset();
      try {
        heard_ = Clock::now();
        StreamInput input(url_, name_, [this] { return watch(); });
        receive(input);
      } catch (const std::exception& error) {
        failure = timed_out() ? name_ + " does not answer" : error.what();
      }
      if (opening_ || !is_url(url_) || is_file_) break;
      report_lost(failure.value_or(name_ + " has ended") + ".");
      pause(500ms);
    }
    if (opening_ && !failure) failure = name_ + " holds no frame that can be decoded";
    end(failure);
    if (opening_) opening_->set_exception(std::make_exception_ptr(Error(*failure)));
  }

  /// Called while no data comes. Returns whether to give the connection up.
  bool watch() {
    const auto limit = opening_ ? patience : stall_limit(interval_);
    if (Clock::now() - heard_ > limit) report_lost(name_ + " has stalled: no frames come.");
    return stopped() || timed_out();
  }

  [[nodiscard]] bool timed_out() const {
    return is_url(url_) && Clock::now() - heard_ > silence_limit + 2 * interval_;
  }

  void receive(StreamInput& input) {
    const av::PacketPtr packet = av::make_packet();
    if (!input.read(*packet)) return;
    is_file_ = input.is_file();
    const AVStream& video = input.video();
    seconds_per_tick_ = input.has_times() ? av_q2d(video.time_base) : 0;
    rate_ = input.has_times() && video.avg_frame_rate.den > 0 ? av_q2d(video.avg_frame_rate)
                                                              : stated_rate_;
    last_pts_ = AV_NOPTS_VALUE;
    whole_ = false;
    Decoder decoder(*video.codecpar, pool_);
    codec_ = video.codecpar->codec_id;
    orientation_ = orientation_of(video);
    do {
      interval_ = opening_ ? 0s : Clock::now() - heard_;
      if (passes_jpegs() && !opening_) {
        deliver(jpeg_of(*packet), packet->pts);
      } else {
        decode(decoder, packet.get());
      }
      heard_ = Clock::now();
    } while (!stopped() && input.read(*packet));
    decode(decoder, nullptr);
  }

  /// Whether the packets can be left to the consumer to decode, as they are.
  [[nodiscard]] bool passes_jpegs() const {
    return codec_ == AV_CODEC_ID_MJPEG && orientation_ == Orientation{};
  }

  static Jpeg jpeg_of(const AVPacket& packet) {
    return std::make_shared<Jpeg::element_type>(packet.data, packet.data + packet.size);
  }

  /// Frames that build on each other must all be decoded, so that happens on this thread.
  void decode(Decoder& decoder, const AVPacket* packet) {
    try {
      decoder.send(packet);
      while (const std::optional<Decoder::Decoded> decoded = decoder.receive()) {
        whole_ = whole_ || decoded->key;
        if (!whole_) {
          skip("it builds on a damaged frame");
          continue;
        }
        const Frame frame = turn_upright(decoded->frame, orientation_, pool_);
        describe(to_text(CameraMode{avcodec_get_name(codec_), frame.size(), rate_}), rate_);
        const bool jpeg = passes_jpegs() && packet != nullptr;
        deliver(jpeg ? Picture(jpeg_of(*packet)) : frame, decoded->pts);
      }
    } catch (const DamagedFrame& damage) {
      whole_ = false;
      skip(damage.what());
    }
  }

  void skip(const std::string& cause) {
    // To join a stream between two key frames is no fault.
    if (opening_ && Clock::now() - started_ < patience) return;
    ++stamp_.sequence;
    count_damaged(cause);
  }

  void deliver(Picture picture, std::int64_t pts) {
    advance_stamp(pts);
    post(stamp_, std::move(picture));
    if (opening_) {
      started_ = Clock::now();
      std::exchange(opening_, std::nullopt)->set_value();
    }
    // What comes faster than cameras go is a file being poured in, and may as well wait for the
    // consumer. For a camera this deadline is soon in the past, for good.
    wait_until_taken(is_file_ ? Clock::now() + 24h : started_ + 1s + stamp_.sequence * 8ms);
  }

  /// Time goes by the stream's own clock where that runs steadily, else by arrival.
  void advance_stamp(std::int64_t pts) {
    const Clock::time_point now = Clock::now();
    double step_s = stated_rate_ > 0 && seconds_per_tick_ == 0 ? 1 / stated_rate_ : 0;
    if (pts != AV_NOPTS_VALUE && last_pts_ != AV_NOPTS_VALUE && seconds_per_tick_ > 0) {
      step_s = (static_cast<double>(pts) - static_cast<double>(last_pts_)) * seconds_per_tick_;
    }
    const bool steady = step_s > 0 && step_s < 60;
    time_ += steady ? std::chrono::duration<double>(step_s)
                    : std::chrono::round<std::chrono::microseconds>(now - stamp_.arrival);
    last_pts_ = pts;
    ++stamp_.sequence;
    stamp_.time = std::chrono::round<std::chrono::microseconds>(time_);
    stamp_.unix_time = unix_time_at(now);
    stamp_.arrival = now;
  }

  const std::string url_;
  const std::string name_;
  const FramePool pool_;
  const double stated_rate_;  ///< `--fps`, or 0.

  // The rest belongs to the thread.
  std::optional<std::promise<void>> opening_{std::in_place};  ///< Until the first frame.
  Clock::time_point started_ = Clock::now();
  Clock::time_point heard_;
  Clock::duration interval_{0};  ///< The last wait for a packet.
  bool is_file_ = false;
  bool whole_ = false;  ///< Nothing was damaged since the last key frame.
  AVCodecID codec_ = AV_CODEC_ID_NONE;
  Orientation orientation_;
  double rate_ = 0;
  double seconds_per_tick_ = 0;  ///< 0 for a stream without times.
  std::int64_t last_pts_ = AV_NOPTS_VALUE;
  std::chrono::duration<double> time_{0};
  Stamp stamp_{.arrival = Clock::now()};
  std::jthread thread_;
};

}  // namespace

bool is_stream_name(std::string_view name) { return name == "-" || is_url(name); }

std::unique_ptr<FrameSource> open_stream(const std::string& name, const SourceOptions& options) {
  if (name == "-" && ::isatty(STDIN_FILENO) != 0) {
    throw Error(
        "standard input is a terminal. Pipe a stream in, as in "
        "'rpicam-vid -t 0 --codec mjpeg -o - | rangeline scan -'.");
  }
  return std::make_unique<StreamSource>(name, options);
}

}  // namespace rangeline
