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

/// A camera that streams with the user's controls, and gets its own back at the end.
class Connection {
 public:
  Connection(v4l2::Device device, const CameraSettings& mode, const FramePool& pool,
             v4l2::ControlKeeper& controls)
      : capture_(std::move(device), mode, pool),
        attached_(&controls, [](v4l2::ControlKeeper* keeper) { keeper->detach(); }) {
    // The device is ours by now, so no other program's camera gets our controls.
    controls.attach(capture_.device());
    capture_.start();
  }

  v4l2::Capture& capture() { return capture_; }

 private:
  v4l2::Capture capture_;
  std::unique_ptr<v4l2::ControlKeeper, void (*)(v4l2::ControlKeeper*)> attached_;
};

class CameraSource final : public LiveSource {
 public:
  CameraSource(const std::string& path, const SourceOptions& options, SystemCalls& system)
      : LiveSource(SourceKind::camera, path, options),
        system_(system),
        name_(path),
        // A camera that is plugged in again often gets another number.
        path_(system.resolve(path) == path ? v4l2::stable_path(system, path) : path),
        pool_(options.pool),
        bit_depth_(options.camera.bit_depth),
        controls_(options.camera.controls, options.warn) {
    v4l2::Device device(system, path, name_);
    model_ = device.model();
    // Such a stage does work once the user has linked it.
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
          fmt::format("{} lacks the mode that was asked for; the closest is {}. 'rangeline "
                      "devices' lists its modes.",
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
        pause(200ms);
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
    const auto nominal = std::chrono::duration_cast<Clock::duration>(
        std::chrono::duration<double>(mode_.frames_per_s > 0 ? 1 / mode_.frames_per_s : 0));
    Clock::time_point heard = Clock::now();
    Clock::duration limit = stall_limit(nominal) + 1s;  // Webcams are slow to wake.
    std::optional<std::uint32_t> last_sequence;
    while (!stopped()) {
      if (std::optional<v4l2::Grab> grab = capture.grab(50ms)) {
        // A long exposure slows a camera down without its saying so.
        limit = stall_limit(last_sequence ? std::max(nominal, grab->arrival - heard) : nominal);
        heard = grab->arrival;
        if (!last_sequence) controls_.renew();
        accept(*grab, last_sequence ? frames_skipped(*last_sequence, grab->sequence) : 0);
        last_sequence = grab->sequence;
      } else if (const auto silence = Clock::now() - heard; silence > limit) {
        const std::string cause = name_ + " has stalled: no frames come.";
        if (silence > limit + 1500ms) throw Error(cause);
        report_lost(cause);
      }
    }
  }

  /// The driver's count wraps at 2^32. Some drivers do not count, or start again.
  static std::int64_t frames_skipped(std::uint32_t last, std::uint32_t sequence) {
    return std::max<std::int64_t>(static_cast<std::int32_t>(sequence - last) - std::int64_t{1}, 0);
  }

  void accept(v4l2::Grab& grab, std::int64_t skipped) {
    count_dropped(skipped);
    stamp_.sequence += skipped + 1;
    stamp_.time = std::max(stamp_.time + 1us, std::chrono::duration_cast<std::chrono::microseconds>(
                                                  grab.taken.time_since_epoch()));
    stamp_.unix_time = unix_time_at(grab.taken);
    // A frame may have waited in the driver while this program stood still.
    stamp_.arrival = grab.arrival - grab.taken > 250ms ? grab.taken : grab.arrival;
    if (grab.picture) {
      if (auto* const frame = std::get_if<Frame>(&*grab.picture)) *frame = at_true_depth(*frame);
      const bool repeats = repeats_last_picture(*grab.picture);
      post(stamp_, std::move(*grab.picture), repeats);
    } else {
      count_damaged(grab.damage);
    }
  }

  /// A test pattern is the same in every uncompressed frame by design. So those count as repeats
  /// only from a camera that has shown a changing picture.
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

  /// The formats of 16 bits often hold 10 or 12. The depth only grows, so that a dark frame is on
  /// the scale of a bright one.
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
  Stamp stamp_;  ///< Of the last frame.
  std::optional<RawPicture> last_picture_;
  std::int64_t changed_pictures_ = 0;
  v4l2::ControlKeeper controls_;
  std::optional<Connection> connection_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<FrameSource> open_camera(const std::string& name, const SourceOptions& options,
                                         SystemCalls& system) {
  return std::make_unique<CameraSource>(camera_path(name), options, system);
}

}  // namespace rangeline
