// What train/engine.py calls: the real kernels with any weights, and the simulator. So the model is
// trained on the very inputs that it gets at work.
#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "core/engine/lane.hpp"
#include "core/media/jpeg/jpeg.hpp"
#include "core/sim/simulator.hpp"

namespace rangeline {
namespace {

Lane& lane() {
  // Never destroyed: at exit, a driver may have gone first.
  // It skips the self-test, which fails until changed kernels have been retrained.
  static Lane& only = *new Lane(Device(devices_for("cpu").front()), Lane::Use::inspecting);
  return only;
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

/// Seeds below this are left to the tests and the measurements.
constexpr std::uint64_t first_training_seed = 1'000'000;

sim::Scene random_scene(std::mt19937& random, Size size, bool dot) {
  static constexpr std::array names{"room",  "room",  "clutter",   "clutter",    "clutter",
                                    "poles", "floor", "laser-off", "full-frame", "board"};
  const auto between = [&](double least, double most) {
    return least + (most - least) * static_cast<double>(random()) / std::mt19937::max();
  };
  sim::Scene scene =
      sim::make_scene(names.at(random() % names.size()), size, first_training_seed + random());
  if (between(0, 1) < 0.45) sim::repaint(scene, static_cast<sim::Surfaces>(random() % 5));
  if (dot) scene.rig.settings.shape = Shape::dot;
  scene.laser.power *= between(0, 1) < 0.15 ? 0 : std::exp(between(-1, 1.5));
  scene.laser.width_px *= between(0.7, 1.6);
  scene.laser.speckle = between(0.05, 0.35);
  scene.lighting.level *= between(0, 1) < 0.7 ? between(0.8, 1.2) : between(0.05, 0.8);
  scene.lighting.warmth = std::clamp(scene.lighting.warmth + between(-0.4, 0.5), -1.0, 1.0);
  scene.sensor.noise = between(0.3, 2.5);
  scene.sensor.blur_px = between(0.4, 0.9);
  scene.sensor.cross_talk = between(0.02, 0.15);
  return scene;
}

}  // namespace

extern "C" {

/// Ranges the columns of a BGR picture, less `background` unless that is null. A NaN hue is mono.
/// If `jpeg_bytes` is above 0, `picture` is a JPEG instead, and is decoded as a camera's would be.
void tap_look(const std::uint8_t* picture, int jpeg_bytes, const std::uint8_t* background,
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
  lane().start(shot, std::make_shared<Plan>(std::move(plan)));
  lane().finish();
}

/// Copies one of the last picture's buffers. False if it is of another size.
bool tap_read(int which, void* to, std::size_t size_bytes) {
  const Search::Buffers& b = lane().searches().front().buffers();
  const cl::Buffer buffer = std::array{b.examples, b.seeds,   b.links, b.tracks,
                                       b.sums,     b.beliefs, b.hits,  lane().shared().readings}
                                .at(which);
  if (buffer.getInfo<CL_MEM_SIZE>() != size_bytes) return false;
  lane().queue().enqueueReadBuffer(buffer, CL_TRUE, 0, size_bytes, to);
  return true;
}

int tap_weight_count() { return kernel::MODEL_WEIGHTS; }

/// Renders a random scene, and writes u, v, `graded` and `joined` of its true points. Gives their
/// number.
int tap_simulate(unsigned seed, int width, int height, double hue_deg, int dot, std::uint8_t* bgr,
                 float* points, int most_points) {
  std::mt19937 random(seed);
  sim::Scene scene = random_scene(random, {width, height}, dot != 0);
  sim::set_laser_hue(scene, hue_or_mono(hue_deg));
  const std::int64_t frame = random() % std::lround(scene.duration_s * scene.frames_per_s);
  sim::Simulator simulator(std::move(scene));
  std::ranges::copy(simulator.render(frame).bytes(), bgr);
  int count = 0;
  for (const sim::TruePoint& point : simulator.truth(frame).points) {
    if (count == most_points) break;
    const std::array<double, 4> row{point.pixel.x(), point.pixel.y(), point.graded ? 1.0 : 0.0,
                                    point.joined ? 1.0 : 0.0};
    std::ranges::copy(row, points + 4 * count++);
  }
  return count;
}
}

}  // namespace rangeline
