#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"
#include "core/media/convert.hpp"
#include "core/sources/camera/cameras.hpp"
#include "core/sources/camera/capture.hpp"
#include "core/sources/camera/controls.hpp"
#include "core/sources/live_source.hpp"

namespace rangeline {
namespace {

using namespace std::chrono_literals;

/// How often a lost camera is looked for.
constexpr auto reopen_interval = 200ms;
/// The longest wait for a buffer before the capture thread checks for a stall or a stop.
constexpr auto camera_poll_interval = 50ms;
/// Webcams are slow to start, so the first frame gets this much more time than later ones.
constexpr auto first_frame_allowance = 1s;
/// A camera is closed and opened again if it is still silent this long after a reported stall.
constexpr auto reopen_after_stall = 1500ms;
/// A frame that arrives later than this after its timestamp has waited in the driver.
constexpr auto longest_usual_delivery = 250ms;

/// A streaming camera with the user's controls applied. Destroying it restores the controls and
/// closes the device.
class CameraConnection {
 public:
  CameraConnection(v4l2::Device device, const CameraSettings& mode, const FramePool& pool,
                   v4l2::ControlKeeper& controls)
      : capture_(std::move(device), mode, pool),
        attached_(&controls, [](v4l2::ControlKeeper* keeper) { keeper->detach(); }) {
    // Capture has claimed the device by now, so this cannot disturb a camera that another program
    // uses.
    controls.attach(capture_.device());
    capture_.start();
  }

  v4l2::Capture& capture() { return capture_; }

 private:
  v4l2::Capture capture_;
  std::unique_ptr<v4l2::ControlKeeper, void (*)(v4l2::ControlKeeper*)> attached_;
};

/// Captures from a V4L2 camera on its own thread. If the camera is unplugged, fails or stalls, the
/// thread keeps trying to open it again in the same mode.
class CameraSource final : public LiveSource {
 public:
  CameraSource(const std::string& path, const SourceOptions& options, SystemCalls& system)
      : LiveSource(SourceKind::camera, path, options),
        system_(system),
        name_(path),
        // Reconnect by the stable path, since a camera that is plugged in again often gets another
        // number.
        path_(system.resolve(path) == path ? v4l2::stable_path(system, path) : path),
        pool_(options.pool),
        bit_depth_(options.camera.bit_depth),
        controls_(options.camera.controls, options.warn) {
    v4l2::Device device(system, path, name_);
    model_ = device.model();
    // A stage of an image pipeline does work once the user has linked the stages, so try it anyway.
    const bool needs_pipeline = device.needs_pipeline();
    try {
      connection_.emplace(std::move(device), options.camera, pool_, controls_);
    } catch (const Error& error) {
      if (!needs_pipeline) throw;
      throw Error(fmt::format("{}\n{} {}", error.what(), name_, v4l2::pipeline_advice));
    }
    if (needs_pipeline)
      options.warn(fmt::format("if no frames come: {} {}", name_, v4l2::pipeline_advice));
    mode_ = connection_->capture().mode();
    describe(to_text(mode_), mode_.frames_per_s);
    if (!v4l2::satisfies(mode_, options.camera)) {
      options.warn(
          fmt::format("{} lacks the mode that was asked for; the closest is {}. "
                      "'rangeline devices' lists its modes.",
                      name_, to_text(mode_)));
    }
    thread_ = std::jthread([this] { run(); });
  }

  ~CameraSource() override { stop(); }

  CameraControls* controls() override { return &controls_; }

 private:
  void run() {
    while (!stopped()) {
      try {
        if (!connection_) reconnect();
        stream(connection_->capture());
      } catch (const Error& error) {
        report_lost(error.what());
        connection_.reset();
        pause(reopen_interval);
      } catch (const std::exception& error) {
        end(fmt::format("{}: {}", name_, error.what()));
        return;
      }
    }
  }

  void reconnect() {
    v4l2::Device device(system_, path_, name_);
    if (device.model() != model_) {
      throw Error(fmt::format("{} is now a '{}', not the '{}'.", name_, device.model(), model_));
    }
    CameraSettings same{.size = mode_.size, .pixel_format = mode_.pixel_format};
    if (mode_.frames_per_s > 0) same.frames_per_s = mode_.frames_per_s;
    connection_.emplace(std::move(device), same, pool_, controls_);
    const CameraMode& mode = connection_->capture().mode();
    if (mode.size != mode_.size || mode.pixel_format != mode_.pixel_format) {
      throw Error(fmt::format("{} no longer offers {}.", name_, to_text(mode_)));
    }
  }

  /// Posts frames until stop(). Throws Error when the camera needs to be opened again.
  void stream(v4l2::Capture& capture) {
    const auto nominal_interval = std::chrono::duration_cast<Clock::duration>(
        std::chrono::duration<double>(mode_.frames_per_s > 0 ? 1 / mode_.frames_per_s : 0));
    Clock::time_point last_arrival = Clock::now();
    Clock::duration limit = stall_limit(nominal_interval) + first_frame_allowance;
    std::optional<std::uint32_t> last_sequence;
    while (!stopped()) {
      if (std::optional<v4l2::CapturedBuffer> grab = capture.grab(camera_poll_interval)) {
        // A long exposure lowers the frame rate without the driver saying so. Allow for the
        // interval that was just measured.
        limit = stall_limit(last_sequence ? std::max(nominal_interval, grab->arrival - last_arrival)
                                          : nominal_interval);
        last_arrival = grab->arrival;
        if (!last_sequence) controls_.reapply();
        post_buffer(*grab, last_sequence ? frames_skipped(*last_sequence, grab->sequence) : 0);
        last_sequence = grab->sequence;
      } else if (const auto silence = Clock::now() - last_arrival; silence > limit) {
        const std::string cause = name_ + " has stalled: no frames come.";
        if (silence > limit + reopen_after_stall) throw Error(cause);
        report_lost(cause);
      }
    }
  }

  /// Returns how many frames the driver lost between two buffers. Its sequence number wraps at
  /// 2^32, and some drivers do not count at all or restart their count.
  static std::int64_t frames_skipped(std::uint32_t last, std::uint32_t sequence) {
    return std::max<std::int64_t>(static_cast<std::int32_t>(sequence - last) - std::int64_t{1}, 0);
  }

  /// Stamps a captured buffer and posts it, or counts it as damaged.
  void post_buffer(v4l2::CapturedBuffer& grab, std::int64_t skipped) {
    count_dropped(skipped);
    stamp_.sequence += skipped + 1;
    stamp_.time = std::max(stamp_.time + 1us, std::chrono::duration_cast<std::chrono::microseconds>(
                                                  grab.taken.time_since_epoch()));
    stamp_.unix_time = unix_time_at(grab.taken);
    // If the frame waited in the driver while this program was suspended, its age must include
    // that.
    stamp_.arrival = grab.arrival - grab.taken > longest_usual_delivery ? grab.taken : grab.arrival;
    if (grab.picture) {
      if (auto* const frame = std::get_if<Frame>(&*grab.picture)) *frame = at_true_depth(*frame);
      const bool repeats = repeats_last_picture(*grab.picture);
      post(stamp_, std::move(*grab.picture), repeats);
    } else {
      count_damaged(grab.damage);
    }
  }

  /// Returns whether a picture is identical to the previous one, which suggests a frozen camera. A
  /// test pattern is identical by design, so uncompressed frames count only once the camera has
  /// shown a changing picture.
  bool repeats_last_picture(const RawPicture& picture) {
    constexpr int changes_of_a_real_camera = 10;
    const auto bytes_of = [](const RawPicture& raw) {
      const Jpeg* const jpeg = std::get_if<Jpeg>(&raw);
      return jpeg != nullptr ? std::span(**jpeg) : std::get<Frame>(raw).bytes();
    };
    const bool same =
        last_picture_ && std::ranges::equal(bytes_of(picture), bytes_of(*last_picture_));
    last_picture_ = picture;
    if (!same) ++changed_pictures_;
    return same &&
           (std::holds_alternative<Jpeg>(picture) || changed_pictures_ > changes_of_a_real_camera);
  }

  /// Labels 16-bit grey with the depth that is really in use, which is often 10 or 12 bits. The
  /// estimate never falls, so that a dark frame has the same scale as a bright one.
  Frame at_true_depth(const Frame& frame) {
    FrameLayout layout = frame.layout();
    if (layout.format != PixelFormat::grey16 || layout.grey16_bits != 16) return frame;
    if (!bit_depth_ && bits_seen_ < 16)
      bits_seen_ = std::max(bits_seen_, bits_in_use(as_mat(frame)));
    layout.grey16_bits = bit_depth_.value_or(bits_seen_);
    return reinterpreted(frame, layout);
  }

  SystemCalls& system_;
  const std::string name_;
  const std::string path_;
  const FramePool pool_;
  const std::optional<int> bit_depth_;
  int bits_seen_ = 0;
  std::string model_;
  CameraMode mode_;
  Stamp stamp_;  ///< The stamp of the last frame.
  std::optional<RawPicture> last_picture_;
  std::int64_t changed_pictures_ = 0;
  v4l2::ControlKeeper controls_;
  std::optional<CameraConnection> connection_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<FrameSource> open_camera(const std::string& name, const SourceOptions& options,
                                         SystemCalls& system) {
  return std::make_unique<CameraSource>(camera_path(name), options, system);
}

}  // namespace rangeline
