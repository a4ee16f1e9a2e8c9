#include "core/sim/simulator.hpp"

#include <cmath>

#include "core/image/pixel_format.hpp"
#include "core/rig/rig_check.hpp"
#include "core/sim/sensor_image.hpp"
#include "core/sim/tiled_renderer.hpp"
#include "rangeline/error.hpp"

namespace rangeline::sim {
namespace {

Scene with_checked_rig(Scene scene) {
  if (!scene.rig.image_size || !scene.rig.lens || !scene.rig.laser_plane) {
    throw Error("the simulator needs a rig with an image size, a camera_matrix and a laser_plane");
  }
  check_size(*scene.rig.image_size);
  return scene;
}

}  // namespace

/// The renderer and the sensor's image of one scene. Both are kept from frame to frame, so that
/// only what has changed is computed again.
class SceneView {
 public:
  SceneView(Scene scene, const CameraRays& rays)
      : scene_(std::move(scene)), renderer_(scene_, rays) {}

  const SensorImage& expose(double time_s, bool mono, float scale) {
    std::vector<Region> changed = renderer_.update(time_s);
    if (!image_ || image_->mono() != mono || image_->scale() != scale) {
      image_.emplace(scene_, mono, scale);
      changed = {{0, 0, scene_.rig.image_size->width, scene_.rig.image_size->height}};
    }
    for (const Region& region : changed) image_->update(renderer_.pixels(), region);
    return *image_;
  }

 private:
  Scene scene_;
  TiledRenderer renderer_;
  std::optional<SensorImage> image_;
};

struct Simulator::State {
  Scene scene;
  CameraRays rays{*scene.rig.lens, *scene.rig.image_size};
  std::array<std::optional<SceneView>, 2> views;  ///< Without the laser, and with it.

  /// Each view is made when it is first needed, since only a strobe needs the one without the
  /// laser.
  SceneView& view(bool laser_on) {
    std::optional<SceneView>& wanted = views.at(laser_on ? 1 : 0);
    if (wanted) return *wanted;
    Scene copy = scene;
    if (!laser_on) copy.laser.power = 0;
    return wanted.emplace(std::move(copy), rays);
  }

  [[nodiscard]] double time_s(std::int64_t frame) const {
    return static_cast<double>(frame) / scene.frames_per_s;
  }
};

Simulator::Simulator(Scene scene) : state_(new State{with_checked_rig(std::move(scene))}) {}
Simulator::Simulator(Simulator&&) noexcept = default;
Simulator& Simulator::operator=(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

Frame Simulator::render(std::int64_t frame, PixelFormat format, const FramePool& pool) {
  return render(frame, FrameLayout::packed(format, *rig().image_size), pool);
}

Frame Simulator::render(std::int64_t frame, const FrameLayout& layout, const FramePool& pool,
                        const FrameConditions& conditions) {
  check_frame_size(rig(), layout.size, "the scene's rig", "the layout");
  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes());
  Frame result(layout, buffer.bytes, buffer.owner);

  const auto expose = [&](bool laser_on) -> const SensorImage& {
    return state_->view(laser_on).expose(state_->time_s(frame),
                                         scene().sensor.mono || is_grey(layout.format),
                                         static_cast<float>(conditions.exposure));
  };
  // With a rolling shutter, the early rows were read before the laser switched.
  const double early_rows =
      conditions.just_switched ? scene().sensor.rows_before_switch * layout.size.height : 0;
  const SensorImage& late = expose(conditions.laser_on);
  const SensorImage& early = early_rows > 0 ? expose(!conditions.laser_on) : late;
  // A recycled buffer's old bytes would make the padding differ from run to run.
  std::ranges::fill(buffer.bytes, 0);
  read_out([&](int row) -> const SensorImage& { return row < early_rows ? early : late; }, frame,
           layout, buffer.bytes);

  result.stamp = {.sequence = frame,
                  .time = std::chrono::microseconds(std::llround(state_->time_s(frame) * 1e6)),
                  .arrival = std::chrono::steady_clock::now()};
  return result;
}

Truth Simulator::truth(std::int64_t frame) const {
  return trace_truth(scene(), state_->rays, state_->time_s(frame));
}

const Scene& Simulator::scene() const { return state_->scene; }

}  // namespace rangeline::sim
