#include <atomic>
#include <deque>

#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"
#include "core/sim/simulator.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/controls.hpp"

namespace rangeline {
namespace {

constexpr std::string_view sim_prefix = "sim:";

sim::Scene scene_for(std::string_view name, const CameraSettings& camera) {
  const std::string_view scene_name = name.starts_with(sim_prefix)
                                          ? name.substr(sim_prefix.size())
                                          : sim::scene_names().front().name;
  sim::Scene scene = sim::make_scene(scene_name, camera.size.value_or(sim::default_size));
  scene.frames_per_s = camera.frames_per_s.value_or(scene.frames_per_s);
  return scene;
}

/// Returns the format to render. A camera's "mjpeg" decodes to planar 4:2:2, so that stands in for
/// it.
PixelFormat simulated_format(const CameraSettings& camera) {
  if (!camera.pixel_format) return PixelFormat::bgr;
  if (to_lower(*camera.pixel_format) == "mjpeg") return PixelFormat::yuv422;
  return static_cast<PixelFormat>(parse_choice(*camera.pixel_format, pixel_format_names));
}

/// The simulator's only control: a webcam's exposure time, in steps of 0.1 ms. The scenes are
/// correctly exposed at its default.
class SimExposure final : public CameraControls {
 public:
  static constexpr std::int64_t default_steps = 100;

  std::vector<Control> list() const override {
    return {{.name = name,
             .label = "Exposure",
             .min = 1,
             .max = most_steps,
             .default_value = default_steps,
             .value = steps}};
  }
  std::string set(std::string_view control, std::string_view value) override {
    parse_choice(control, std::array<std::string_view, 2>{name, "exposure"});
    return std::to_string(steps = parse_integer(value, 1, most_steps));
  }
  std::map<std::string, std::string> chosen() const override { return {}; }

  std::atomic<std::int64_t> steps = default_steps;

 private:
  static constexpr const char* name = "exposure_time_absolute";
  static constexpr std::int64_t most_steps = 10'000;
};

/// Renders a simulated scene frame by frame. Like a real camera, it shows a change of the exposure
/// or of the laser only some frames later.
class SimSource : public FrameSource {
 public:
  SimSource(std::string_view name, const SourceOptions& options)
      : simulator_(scene_for(name, options.camera)),
        format_(simulated_format(options.camera)),
        pool_(options.pool),
        setup_(std::make_shared<Setup>(Setup{simulator_.rig()})),
        strobe_(strobe_of(options.camera)) {
    const sim::Scene& scene = simulator_.scene();
    info_ = {.kind = SourceKind::simulator,
             .name = std::string(name),
             .mode = mode_text(*scene.rig.image_size, name_of(format_), scene.frames_per_s),
             .frames_per_s = scene.frames_per_s};
    if (!options.endless) {
      info_.frame_count = std::max(1LL, std::llround(scene.duration_s * scene.frames_per_s));
    }
  }

  std::optional<Frame> next() override {
    if (stopped_ || (info_.frame_count && position_ >= *info_.frame_count)) return std::nullopt;
    ++rendered_;
    const sim::FrameConditions take = next_take();
    return simulator_.render(
        position_++, FrameLayout::packed(format_, *simulator_.rig().image_size), pool_, take);
  }

  void switch_simulated_laser(bool on) override { switched_on_ = on; }
  CameraControls* controls() override { return &exposure_; }

  void stop() override { stopped_ = true; }
  void seek(std::int64_t position) override { position_ = std::max<std::int64_t>(0, position); }
  [[nodiscard]] SourceInfo info() const override { return info_; }
  [[nodiscard]] SourceHealth health() const override { return {.captured = rendered_}; }
  [[nodiscard]] SharedSetup setup() const override { return setup_; }

 private:
  /// Returns the exposure and the laser's state for the next frame.
  sim::FrameConditions next_take() {
    const sim::Sensor& sensor = simulator_.scene().sensor;
    const bool switched = !std::holds_alternative<std::monostate>(strobe_.wire);
    const bool on = !switched || switched_on_;
    const sim::FrameConditions requested{
        static_cast<double>(exposure_.steps) / SimExposure::default_steps,
        on ? sim::all_lasers : sim::no_lasers,
        delay_line_.empty() ? std::nullopt : std::optional(delay_line_.back().lasers_on)};
    // Pass the requested state through a delay line as long as the sensor's lag.
    delay_line_.resize(sensor.lag_frames + 1, requested);
    sim::FrameConditions take = delay_line_.front();
    delay_line_.pop_front();
    if (strobe_.blinks && !switched) {
      // The laser blinks by itself. For a rolling shutter, it stays on and off for two frames each.
      const int hold_frames = sensor.rows_before_switch > 0 ? 2 : 1;
      take.lasers_on = position_ / hold_frames % 2 == 0 ? sim::all_lasers : sim::no_lasers;
      take.lasers_on_before = position_ % hold_frames == 0 ? ~take.lasers_on : take.lasers_on;
    }
    return take;
  }

  sim::Simulator simulator_;
  PixelFormat format_;
  FramePool pool_;
  SharedSetup setup_;
  Strobe strobe_;
  SimExposure exposure_;
  bool switched_on_ = false;
  std::deque<sim::FrameConditions> delay_line_;  ///< The states that the next frames will show.
  SourceInfo info_;
  std::int64_t position_ = 0;
  std::atomic<std::int64_t> rendered_ = 0;
  std::atomic<bool> stopped_ = false;
};

}  // namespace

bool is_sim_source(std::string_view name) { return name == "sim" || name.starts_with(sim_prefix); }

std::unique_ptr<FrameSource> open_sim_source(std::string_view name, const SourceOptions& options) {
  return std::make_unique<SimSource>(name, options);
}

}  // namespace rangeline
