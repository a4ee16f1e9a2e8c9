
#include <future>
#include <thread>

#include "core/media/decoder.hpp"
#include "core/media/stream_reader.hpp"
#include "core/sources/live_source.hpp"
#include "core/sources/sources.hpp"
#include "core/sources/stream_clock.hpp"

namespace rangeline {
namespace {

using namespace std::chrono_literals;

/// Returns the name to use in messages, without any password that the URL contains.
std::string public_name(const std::string& url) {
  return url == "-" ? "standard input" : without_secrets(url);
}

/// Reads a URL, a named pipe or standard input on its own thread. A URL is opened again whenever it
/// fails or ends, unless it is a file of known length. The constructor waits for the first frame,
/// so that a stream that cannot be opened throws there.
class StreamSource final : public LiveSource {
 public:
  StreamSource(const std::string& url, const SourceOptions& options)
      : LiveSource(SourceKind::stream, public_name(url), options),
        url_(url),
        name_(public_name(url)),
        options_(options),
        clock_(options.camera.frames_per_s.value_or(0)) {
    std::future<void> first_frame = opening_->get_future();
    thread_ = std::jthread([this] { run(); });
    if (first_frame.wait_for(first_frame_timeout) == std::future_status::ready) first_frame.get();
  }

  ~StreamSource() override { stop(); }

 private:
  /// A connection to a URL is abandoned if it is silent for this long.
  static constexpr Clock::duration silence_limit = 5s;
  /// How long the constructor waits for the first frame, or for the reason why there is none.
  static constexpr Clock::duration first_frame_timeout = silence_limit + 1s;

  /// The pause between attempts to connect again.
  static constexpr Clock::duration reconnect_interval = 500ms;
  /// If the thread has not looked for data for this long, frames may have been waiting for it.
  static constexpr Clock::duration longest_absence = 300ms;
  /// A stream that is ahead of this pace (125 frames/s) is a file being piped in, not a camera.
  static constexpr Clock::duration fastest_camera_interval = 8ms;
  /// The consumer of such a file may fall behind that pace by this much before it loses frames.
  static constexpr Clock::duration start_allowance = 1s;

  void run() {
    std::optional<std::string> failure;
    while (!stopped()) {
      failure.reset();
      try {
        last_frame_at_ = Clock::now();
        StreamReader input(url_, name_, options_, [this] { return check_for_stall(); });
        receive(input);
      } catch (const std::exception& error) {
        failure = timed_out() ? name_ + " does not answer" : error.what();
      }
      if (opening_ || !is_url(url_) || is_file_) break;
      report_lost(failure.value_or(name_ + " has ended") + ".");
      pause(reconnect_interval);
    }
    if (opening_ && !failure) failure = name_ + " holds no frame that can be decoded";
    end(failure);
    if (opening_) opening_->set_exception(std::make_exception_ptr(Error(*failure)));
  }

  /// The StreamReader calls this while it waits for data. Reports a stall, and returns whether to
  /// abandon the connection.
  bool check_for_stall() {
    note_thread_running();
    const auto limit = opening_ ? first_frame_timeout : stall_limit(interval_);
    if (Clock::now() - last_frame_at_ > limit) report_lost(name_ + " has stalled: no frames come.");
    return stopped() || timed_out();
  }

  /// Records that this thread is running, which happens ten times a second while it waits for data.
  /// A longer gap means that it was blocked, or that the process was suspended.
  void note_thread_running() {
    const Clock::time_point now = Clock::now();
    reader_was_away_ |= now - std::exchange(last_running_, now) > longest_absence;
  }

  [[nodiscard]] bool timed_out() const {
    return is_url(url_) && Clock::now() - last_frame_at_ > silence_limit + 2 * interval_;
  }

  /// Posts the frames of one connection until it ends.
  void receive(StreamReader& input) {
    clock_.reconnect();
    while (!stopped()) {
      std::optional<StreamReader::Picture> picture;
      try {
        picture = input.read();
        if (!picture) return;
      } catch (const DamagedFrame& damage) {
        skip_damaged(damage.what());
      }
      interval_ = opening_ ? 0s : Clock::now() - last_frame_at_;
      if (picture) deliver(input, std::move(*picture));
      last_frame_at_ = Clock::now();
    }
  }

  void skip_damaged(const std::string& cause) {
    // A stream is usually joined between key frames, so the first frames cannot be decoded. That is
    // not damage.
    if (opening_ && Clock::now() - started_ < first_frame_timeout) return;
    ++stamp_.sequence;
    count_damaged(cause);
  }

  void deliver(const StreamReader& input, StreamReader::Picture picture) {
    if (opening_) is_file_ = input.is_file();
    if (opening_ && input.is_recording()) {
      options_.warn(name_ +
                    " is a recording, but its rig and settings cannot be read from a stream, so "
                    "they are not used. Save it, and name the file.");
    }
    const double rate =
        input.frames_per_s() > 0 ? input.frames_per_s() : options_.camera.frames_per_s.value_or(0);
    describe(mode_text(input.size(), input.codec(), rate), rate);
    note_thread_running();
    const auto [time, taken] =
        clock_.next(Clock::now(), picture.time_s, std::exchange(reader_was_away_, false));
    stamp_ = {stamp_.sequence + 1, std::chrono::round<std::chrono::microseconds>(time),
              unix_time_at(taken), taken};
    if (opening_) {
      started_ = Clock::now();
      std::exchange(opening_, std::nullopt)->set_value();
    }
    // A file should wait for the consumer rather than lose frames. For a real camera, which is
    // slower, the deadline soon falls into the past and stays there.
    post(stamp_, std::move(picture.pixels), picture.repeats && !is_file_,
         is_file_ ? Clock::time_point::max()
                  : started_ + start_allowance + stamp_.sequence * fastest_camera_interval);
  }

  const std::string url_;
  const std::string name_;
  const SourceOptions options_;

  // Only the capture thread uses the following members, once it has started.
  std::optional<std::promise<void>> opening_{std::in_place};  ///< Reset at the first frame.
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_frame_at_;  ///< When the last frame came, or the connection was begun.
  Clock::duration interval_{0};      ///< How long the last frame took to come.
  bool is_file_ = false;
  StreamClock clock_;
  Clock::time_point last_running_ = Clock::now();
  bool reader_was_away_ = false;  ///< The thread has been away since the last frame.
  Stamp stamp_;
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
