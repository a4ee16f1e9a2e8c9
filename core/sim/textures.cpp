// Procedural textures. Their randomness is a hash of the position, so they need no memory and look
// the same in every frame.

#include "core/sim/textures.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/sim/random.hpp"

namespace rangeline::sim {
namespace {

/// The same as std::floor(), but without a call into the maths library.
int floor_to_int(float x) {
  const auto truncated = static_cast<int>(x);
  return x < static_cast<float>(truncated) ? truncated - 1 : truncated;
}

float fractional_part(float x) { return x - static_cast<float>(floor_to_int(x)); }

/// Value noise: random values on the integer grid, interpolated smoothly. It lies from −1 to 1.
inline float value_noise(float x, float y) {
  const auto smoothstep = [](float t) { return t * t * (3 - 2 * t); };
  const float x_weight = smoothstep(fractional_part(x));
  const auto interpolate_row = [&](int row) {
    const float left = unit_float(hash_pair(floor_to_int(x), row));
    return left + x_weight * (unit_float(hash_pair(floor_to_int(x) + 1, row)) - left);
  };
  const float below = interpolate_row(floor_to_int(y));
  return 2 * (below +
              smoothstep(fractional_part(y)) * (interpolate_row(floor_to_int(y) + 1) - below)) -
         1;
}

}  // namespace

Rgb pure_hue(double hue_deg) {
  const auto channel = [&](double channel_hue_deg) {
    const double away_deg = std::abs(std::remainder(hue_deg - channel_hue_deg, 360));
    return static_cast<float>(std::clamp(2 - away_deg / 60, 0.0, 1.0));
  };
  return {channel(0), channel(120), channel(240)};
}

Texture plain(const Rgb& colour) {
  return [=](float, float) { return colour; };
}

Texture mottled(const Rgb& colour, float grain_m, float variation) {
  return [=](float u, float v) -> Rgb {
    return colour * (1 + variation * value_noise(u / grain_m, v / grain_m));
  };
}

Texture planks(const Rgb& colour, float width_m) {
  return [=](float u, float v) -> Rgb {
    const int row = floor_to_int(v / width_m);
    const float along = u / (9 * width_m) + unit_float(hash_pair(row, 1));
    const float brightness = unit_float(hash_pair(row, floor_to_int(along)));
    const bool joint = fractional_part(v / width_m) < 0.02F || fractional_part(along) < 0.004F;
    const float grain = value_noise(6 * along, 14 * v / width_m + 50 * brightness);
    return colour * (joint ? 0.5F : 0.84F + 0.3F * brightness + 0.11F * grain);
  };
}

Texture checks(const Rgb& first, const Rgb& second, float along_u_m, float along_v_m) {
  return [=](float u, float v) {
    const int band = (along_u_m > 0 ? floor_to_int(u / along_u_m) : 0) +
                     (along_v_m > 0 ? floor_to_int(v / along_v_m) : 0);
    return band % 2 == 0 ? first : second;
  };
}

Texture tiles(const Rgb& colour, float side_m) {
  return [=](float u, float v) -> Rgb {
    if (fractional_part(u / side_m) < 0.02F || fractional_part(v / side_m) < 0.02F)
      return colour * 0.55F;
    const float brightness =
        unit_float(hash_pair(floor_to_int(u / side_m), floor_to_int(v / side_m)));
    return colour *
           (0.9F + 0.15F * brightness + 0.04F * value_noise(9 * u / side_m, 9 * v / side_m));
  };
}

Texture patchwork(float side_m, std::uint64_t seed) {
  return [=](float u, float v) -> Rgb {
    const std::uint64_t bits =
        hash_pair(hash_pair(seed, floor_to_int(u / side_m)), floor_to_int(v / side_m));
    return 0.08F +
           0.7F * Rgb(unit_float(bits), unit_float(bits << 16U), unit_float(bits << 32U)).square();
  };
}

Texture scattered_marks(const Rgb& paper, float spacing_m, std::uint64_t seed) {
  return [=](float u, float v) -> Rgb {
    // Three in four cells of a square grid have a mark, which stays within its cell.
    const Eigen::Vector2f at(u / spacing_m, v / spacing_m);
    Random cell(hash_pair(hash_pair(seed, floor_to_int(at.x())), floor_to_int(at.y())));
    const std::uint64_t kind = cell.bits() % 4;
    if (kind == 0) return paper;
    const double x = fractional_part(at.x()) - cell.uniform(0.35, 0.65);
    const double y = fractional_part(at.y()) - cell.uniform(0.35, 0.65);
    const Eigen::Vector2d turned = Eigen::Rotation2Dd(cell.uniform(0, 3)) * Eigen::Vector2d(x, y);
    const double along = turned.x() / cell.uniform(0.15, 0.3);
    const double across = turned.y() / cell.uniform(0.08, 0.18);
    const bool inked = kind == 1 ? along * along + across * across < 1
                                 : std::max(std::abs(along), std::abs(across)) < 1;
    return inked ? Rgb(0.05F + 0.12F * pure_hue(cell.uniform(90, 270))) : paper;
  };
}

Texture books(float height_m, std::uint64_t seed) {
  const std::array<Rgb, 7> covers{Rgb(0.05F, 0.16F, 0.32F), Rgb(0.72F, 0.66F, 0.52F),
                                  Rgb(0.42F, 0.09F, 0.06F), Rgb(0.08F, 0.26F, 0.2F),
                                  Rgb(0.7F, 0.42F, 0.08F),  Rgb(0.12F, 0.12F, 0.15F),
                                  Rgb(0.3F, 0.42F, 0.52F)};
  return [=](float u, float v) -> Rgb {
    // There are about 24 books to a metre, and the sine varies their thickness.
    const float book_position = 24 * u + 0.35F * std::sin(53 * u);
    const std::uint64_t book = hash_pair(seed, floor_to_int(book_position));
    const float below_top = 0.7F + 0.25F * unit_float(book) - (v / height_m + 0.5F);
    if (below_top < 0 || fractional_part(book_position) < 0.08F) return {0.06F, 0.045F, 0.03F};
    const Rgb& cover = covers[book % covers.size()];
    // A lighter band across the spine stands for the title.
    return below_top > 0.14F && below_top < 0.26F ? 0.6F * cover + 0.25F : cover;
  };
}

Texture landscape(float height_m, const Rgb& sky, const Rgb& hills) {
  return [=](float u, float v) -> Rgb {
    const float x = u / height_m;
    const float y = v / height_m;
    // There are three ridges. Each is higher and hazier than the one in front of it.
    for (const float haze : {0.0F, 0.25F, 0.55F}) {
      const float crest = 0.6F * haze - 0.28F + 0.11F * value_noise(2.5F * x, 40 * haze);
      if (y < crest) return hills + haze * (sky - hills);
    }
    return sky + (0.5F - y) * 0.9F * (Rgb(0.95F, 0.9F, 0.8F) - sky);
  };
}

Texture framed(Texture inner, float width_m, float height_m, const Rgb& frame) {
  return [=, inner = std::move(inner)](float u, float v) {
    return std::abs(u) < width_m / 2 && std::abs(v) < height_m / 2 ? inner(u, v) : frame;
  };
}

}  // namespace rangeline::sim
