#include "core/sim/simulator.hpp"

#include <cmath>

#include "core/image/pixel_format.hpp"
#include "core/rig/rig_check.hpp"
#include "core/sim/exposure.hpp"
#include "core/sim/light_field.hpp"
#include "rangeline/error.hpp"

namespace rangeline::sim {
namespace {

Scene checked(Scene scene) {
  if (!scene.rig.image_size || !scene.rig.lens || !scene.rig.laser_plane) {
    throw Error("the simulator needs a rig with an image size, a camera_matrix and a laser_plane");
  }
  check_size(*scene.rig.image_size);
  return scene;
}

}  // namespace

/// One scene as the sensor has it, kept from frame to frame.
class SensorView {
 public:
  SensorView(Scene scene, const CameraRays& rays)
      : scene_(std::move(scene)), light_(scene_, rays) {}

  const Exposure& expose(double time_s, bool mono, float scale) {
    std::vector<Region> changed = light_.update(time_s);
    if (!exposure_ || exposure_->mono() != mono || exposure_->scale() != scale) {
      exposure_.emplace(scene_, mono, scale);
      changed = {{0, 0, scene_.rig.image_size->width, scene_.rig.image_size->height}};
    }
    for (const Region& region : changed) exposure_->develop(light_.pixels(), region);
    return *exposure_;
  }

 private:
  Scene scene_;
  LightField light_;
  std::optional<Exposure> exposure_;
};

struct Simulator::State {
  Scene scene;
  CameraRays rays{*scene.rig.lens, *scene.rig.image_size};
  std::array<std::optional<SensorView>, 2> views;  ///< With the laser off and on.

  SensorView& view(bool laser_on) {
    std::optional<SensorView>& wanted = views.at(laser_on ? 1 : 0);
    if (wanted) return *wanted;
    Scene own = scene;
    if (!laser_on) own.laser.power = 0;
    return wanted.emplace(std::move(own), rays);
  }

  [[nodiscard]] double time_s(std::int64_t frame) const {
    return static_cast<double>(frame) / scene.frames_per_s;
  }
};

Simulator::Simulator(Scene scene) : state_(new State{checked(std::move(scene))}) {}
Simulator::Simulator(Simulator&&) noexcept = default;
Simulator& Simulator::operator=(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

Frame Simulator::render(std::int64_t frame, PixelFormat format, const FramePool& pool) {
  return render(frame, FrameLayout::packed(format, *rig().image_size), pool);
}

Frame Simulator::render(std::int64_t frame, const FrameLayout& layout, const FramePool& pool,
                        const Take& take) {
  check_frame_size(rig(), layout.size, "the scene's rig", "the layout");
  const FramePool::Buffer buffer = pool.acquire(layout.size_bytes());
  Frame result(layout, buffer.bytes, buffer.owner);

  const auto expose = [&](bool laser_on) -> const Exposure& {
    return state_->view(laser_on).expose(state_->time_s(frame),
                                         scene().sensor.mono || is_grey(layout.format),
                                         static_cast<float>(take.exposure));
  };
  const double early_rows =
      take.just_switched ? scene().sensor.rows_before_switch * layout.size.height : 0;
  const Exposure& late = expose(take.laser_on);
  const Exposure& early = early_rows > 0 ? expose(!take.laser_on) : late;
  // A recycled buffer's old bytes would make the padding differ from run to run.
  std::ranges::fill(buffer.bytes, 0);
  read_out([&](int row) -> const Exposure& { return row < early_rows ? early : late; }, frame,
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
