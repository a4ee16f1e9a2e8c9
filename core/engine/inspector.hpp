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

/// A colour as hue, lightness and saturation. The last two run from 0 to 1.
struct Hls {
  float hue_deg = 0;
  float lightness = 0;
  float saturation = 0;
};

/// Why the detector chose or rejected a candidate. Up to `reflection`, the order matches VERDICT_*
/// in kernels/layout.h. The host gives the verdicts after that.
enum class Verdict : std::uint8_t {
  chosen,
  unlikely,   ///< The model's probability is below the threshold.
  too_faint,  ///< The stripe does not show on this particular line.
  wrong_width,
  wrong_hue,
  wrong_saturation,
  wrong_lightness,
  unsupported,  ///< The neighbouring lines do not continue the candidate.
  outranked,    ///< Another candidate on the line was chosen.
  tied,         ///< Another candidate is as good, so the line is `ambiguous`.
  in_dark,      ///< The dark frame or the background shows the candidate too.
  reflection,   ///< It is a second reflection of another candidate, as in a shiny groove.
  other_laser,  ///< It lies on the stripe of another of the rig's lasers.
  contested,    ///< It may be this laser's or another's, so the line is `ambiguous`.
};

/// Returns a short phrase that explains the verdict to the user.
std::string_view describe(Verdict verdict);

/// A position on a scan line that the detector considered as the laser.
struct Candidate {
  int line = 0;  ///< The index of the scan line.
  float u_px = 0;
  float v_px = 0;
  float step = 0;  ///< Its position as an index into Inspector::cross_section().
  float width_px = 0;
  float intensity = 0;
  float probability = 0;  ///< The model's probability that it is the laser. NaN for `classic`.
  /// The colour that the gate tested: the added light's for `stripe`, and the pixel's own for
  /// `classic`.
  Hls colour;
  bool washed_out = false;  ///< Too bright to show a hue or a saturation, so neither was tested.
  Verdict verdict = Verdict::too_faint;
};

/// A pixel's position and colour, as the kernels decode it.
struct PixelReading {
  int x = 0;
  int y = 0;
  std::array<float, 3> rgb{};  ///< 0 to 1.
  Hls hls;
};

/// The pictures that Inspector::render() can draw.
enum class View : std::uint8_t {
  colour,
  grey,
  mask,      ///< White where the detector's colour gate passes, black elsewhere.
  response,  ///< How much each pixel stands out as a stripe, as a grey level.
};

/// An RGBA picture with 8 bits for each channel, and no padding between rows.
struct Picture {
  Size size;
  std::vector<std::uint8_t> rgba;
};

struct StageTime {
  std::string_view stage;
  double ms = 0;
};

/// Shows what the kernels see in a frame, and why they decide as they do. It runs the same kernels
/// as a Ranger, but on its own command queue, so that ranging need not wait for it. Use an
/// Inspector from one thread at a time.
class Inspector {
 public:
  explicit Inspector(std::string_view device = "auto");
  ~Inspector();

  /// Selects the shot and the laser that the other functions describe. This is cheap, because the
  /// shot is ranged only when a result is first asked for. Lasers that are on together are all
  /// ranged, so that their stripes are told apart as a Ranger tells them apart.
  void look_at(const Shot& shot, const Rig& rig, const std::optional<Frame>& background = {},
               std::size_t laser = 0);

  /// Returns the selected laser's scan. Its points are never moved into the fixed frame.
  [[nodiscard]] Scan scan();

  /// Draws `region` of the frame, scaled to `size` on the device.
  [[nodiscard]] Picture render(View view, const Region& region, Size size);
  /// Returns the candidates of every scan line, ordered by line.
  [[nodiscard]] std::vector<Candidate> candidates();
  /// Returns the pixels along a scan line, in order, without those outside the frame.
  [[nodiscard]] std::vector<PixelReading> cross_section(int line);
  /// Returns one pixel. Outside the frame it is black.
  [[nodiscard]] PixelReading pixel(int x, int y);
  /// Returns the time that the device spent on each kernel for this shot.
  [[nodiscard]] std::vector<StageTime> stage_times();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rangeline
