#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "rangeline/frame.hpp"
#include "rangeline/rig.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

struct Hls {
  float hue_deg = 0;
  float lightness = 0;
  float saturation = 0;
};

/// What became of a place on a scan line that might have been the laser.
enum class Verdict : std::uint8_t {
  chosen,
  unlikely,  ///< The model gives it too low a probability.
  too_faint,
  wrong_width,
  wrong_hue,
  wrong_saturation,
  wrong_lightness,
  unsupported,  ///< The neighbouring lines do not continue it.
  outranked,
  tied,
  in_dark,
  reflection,  ///< It is the second reflection of another candidate, as in a shiny groove.
};

/// A few words for the user.
std::string_view describe(Verdict verdict);

struct Candidate {
  int line = 0;
  float u_px = 0;
  float v_px = 0;
  float step = 0;  ///< Where it lies among the line's samples in Inspector::cross_section().
  float width_px = 0;
  float intensity = 0;
  float probability = 0;    ///< That it is the laser, by the model. NaN from `classic`.
  Hls colour;               ///< What the colour gate judged.
  bool washed_out = false;  ///< Too bright to show a hue or a saturation, so neither was judged.
  Verdict verdict = Verdict::too_faint;
};

struct PixelReading {
  int x = 0;
  int y = 0;
  std::array<float, 3> rgb{};  ///< 0 to 1.
  Hls hls;
};

enum class View : std::uint8_t {
  colour,
  grey,
  mask,      ///< White where the detector's colour gate passes, black elsewhere.
  response,  ///< How much each pixel stands out as a stripe, as a grey level.
};

/// RGBA, 8 bits each, without padding.
struct Picture {
  Size size;
  std::vector<std::uint8_t> rgba;
};

struct StageTime {
  std::string_view stage;
  double ms = 0;
};

/// Shows what the kernels see in a frame, and why they decide as they do. It runs the same kernels
/// as a Ranger on a queue of its own, so looking never holds up ranging. One thread at a time.
class Inspector {
 public:
  explicit Inspector(std::string_view device = "auto");
  ~Inspector();

  /// The frame that the other calls speak of. Cheap: the work is done when it is asked for.
  void look_at(const Shot& shot, const Rig& rig, const std::optional<Frame>& background = {});

  [[nodiscard]] Scan scan();

  /// `region` of the frame, scaled on the device to `size`.
  [[nodiscard]] Picture render(View view, const Region& region, Size size);
  /// The candidates of every scan line, ordered by line.
  [[nodiscard]] std::vector<Candidate> candidates();
  /// The pixels that a scan line visits, in order.
  [[nodiscard]] std::vector<PixelReading> cross_section(int line);
  [[nodiscard]] PixelReading pixel(int x, int y);
  /// The device's time for each stage on this frame.
  [[nodiscard]] std::vector<StageTime> stage_times();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rangeline
