// A C interface that lets train/engine.py tap into the detector: it runs the real kernels with any
// weights, and reads their intermediate buffers. So the networks are trained on exactly the inputs
// that they get in use. It also gives access to the simulator.
#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "core/engine/shot_queue.hpp"
#include "core/media/jpeg/jpeg.hpp"
#include "core/sim/simulator.hpp"
#include "core/startup/pocl_environment.hpp"

namespace rangeline {
namespace {

ShotQueue& shot_queue() {
  // The training code loads this module into processes of its own, so it may set their environment.
  [[maybe_unused]] static const bool environment_is_set = (set_pocl_environment(), true);
  // The queue is never destroyed, because at exit the OpenCL driver may be unloaded first. The
  // device's self-test is skipped, because changed kernels fail it until they have been retrained.
  static ShotQueue& queue =
      *new ShotQueue(Device(devices_for("cpu").front()), ShotQueue::Use::inspecting);
  return queue;
}

Frame bgr_frame(const std::uint8_t* bgr, Size size) {
  const FrameLayout layout = FrameLayout::packed(PixelFormat::bgr, size);
  return {layout, {bgr, layout.size_bytes()}};
}

Frame jpeg_frame(std::vector<std::uint8_t> bytes) {
  const auto jpeg = std::make_shared<const std::vector<std::uint8_t>>(std::move(bytes));
  return JpegDecoder().start(jpeg, Decoding::on_demand).decoded.get().value().frame;
}

std::optional<double> hue_or_mono(double hue_deg) {
  return std::isnan(hue_deg) ? std::nullopt : std::optional(hue_deg);
}

/// The tests and the measurements use the simulator's seeds below this, so training avoids those.
constexpr std::uint64_t first_training_seed = 1'000'000;

/// Returns one of the simulator's scenes with random surfaces, laser, lighting and sensor. The
/// laser is sometimes off.
sim::Scene random_scene(std::mt19937& random, Size size, bool dot) {
  // A name that is listed several times is chosen more often.
  static constexpr std::array names{"room",       "room",  "clutter", "clutter",
                                    "clutter",    "poles", "floor",   "laser-off",
                                    "full-frame", "board", "parts"};
  const auto uniform = [&](double low, double high) {
    return low + (high - low) * static_cast<double>(random()) / std::mt19937::max();
  };
  sim::Scene scene =
      sim::make_scene(names.at(random() % names.size()), size, first_training_seed + random());
  if (uniform(0, 1) < 0.45)
    sim::randomise_textures(scene, static_cast<sim::Surfaces>(random() % 5));
  if (dot) scene.rig.settings.shape = Shape::dot;
  scene.lasers[0].power *= uniform(0, 1) < 0.15 ? 0 : std::exp(uniform(-1, 1.5));
  scene.lasers[0].width_px *= uniform(0.7, 1.6);
  scene.lasers[0].speckle = uniform(0.05, 0.35);
  scene.lighting.level *= uniform(0, 1) < 0.7 ? uniform(0.8, 1.2) : uniform(0.05, 0.8);
  scene.lighting.warmth = std::clamp(scene.lighting.warmth + uniform(-0.4, 0.5), -1.0, 1.0);
  scene.sensor.noise = uniform(0.3, 2.5);
  scene.sensor.blur_px = uniform(0.4, 0.9);
  scene.sensor.cross_talk = uniform(0.02, 0.15);
  return scene;
}

}  // namespace

extern "C" {

/// Runs the detector on the columns of a picture, and keeps its buffers for tap_read(). `picture`
/// is packed BGR or, if `jpeg_bytes` is above 0, a JPEG that is decoded as a camera's would be.
/// `background` is a BGR laser-off frame, or null. A `hue_deg` of NaN means mono. `weights` must
/// hold tap_weight_count() values.
void tap_detect(const std::uint8_t* picture, int jpeg_bytes, const std::uint8_t* background,
                int width, int height, double hue_deg, int dot, const float* weights) {
  const Frame frame = jpeg_bytes > 0 ? jpeg_frame({picture, picture + jpeg_bytes})
                                     : bgr_frame(picture, {width, height});
  Rig rig;
  rig.settings.laser_hue_deg = hue_or_mono(hue_deg);
  rig.settings.shape = dot != 0 ? Shape::dot : Shape::line;
  Shot shot(frame);
  if (background != nullptr) shot.dark = bgr_frame(background, frame.size());
  Plan plan = make_plan(rig, {.kind = ScanLines::Kind::columns}, frame.layout(),
                        shot.dark ? std::optional(shot.dark->layout()) : std::nullopt);
  plan.weights = {weights, kernel::MODEL_WEIGHTS};
  shot_queue().start(shot, std::make_shared<Plan>(std::move(plan)));
  shot_queue().finish();
}

/// Copies one of the buffers from the last tap_detect(). `index` follows the order of KernelBuffers
/// in engine.py. Returns false, and copies nothing, if the buffer's size is not `size_bytes`.
bool tap_read(int index, void* to, std::size_t size_bytes) {
  const Search::Buffers& b = shot_queue().searches().front().buffers();
  const cl::Buffer buffer =
      std::array{
          b.training_inputs,           b.seeds, b.links, b.tracks, b.sums, b.decisions, b.hits,
          shot_queue().shared().points}
          .at(index);
  if (buffer.getInfo<CL_MEM_SIZE>() != size_bytes) return false;
  shot_queue().queue().enqueueReadBuffer(buffer, CL_TRUE, 0, size_bytes, to);
  return true;
}

int tap_weight_count() { return kernel::MODEL_WEIGHTS; }

/// Renders a random scene into `bgr`. Writes four floats to `points` for each of its true points,
/// up to `max_points`: u, v, and the flags `graded` and `joined` of sim::TruePoint. Returns the
/// number of points written.
int tap_simulate(unsigned seed, int width, int height, double hue_deg, int dot, std::uint8_t* bgr,
                 float* points, int max_points) {
  std::mt19937 random(seed);
  sim::Scene scene = random_scene(random, {width, height}, dot != 0);
  sim::set_laser_hue(scene, hue_or_mono(hue_deg));
  const std::int64_t frame = random() % std::lround(scene.duration_s * scene.frames_per_s);
  sim::Simulator simulator(std::move(scene));
  std::ranges::copy(simulator.render(frame).bytes(), bgr);
  int count = 0;
  for (const sim::TruePoint& point : simulator.truth(frame).points) {
    if (count == max_points) break;
    const std::array<double, 4> row{point.pixel.x(), point.pixel.y(), point.graded ? 1.0 : 0.0,
                                    point.joined ? 1.0 : 0.0};
    std::ranges::copy(row, points + 4 * count++);
  }
  return count;
}
}

}  // namespace rangeline
