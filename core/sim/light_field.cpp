#include "core/sim/light_field.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "core/sim/random.hpp"

namespace rangeline::sim {
namespace {

constexpr int tile_px = 16;
/// A pixel on an edge is sampled on a Fibonacci lattice, which is even in every direction.
constexpr int edge_samples = 13;
constexpr int edge_sample_stride = 8;
/// Stage::look() seeks shade this far from the surface.
constexpr float shade_offset_m = 0.06F;

/// Whether the light may be taken to change evenly between two samples.
bool alike(const Sample& a, const Sample& b) {
  return a.hit.solid == b.hit.solid && (a.laser > 0) == (b.laser > 0) &&
         ((a.room - b.room).abs() <= 0.09F * (a.room + b.room) + 0.004F).all();
}

void accumulate(Sample& mean, const Sample& sample, float weight) {
  mean.room += weight * sample.room;
  mean.laser += weight * sample.laser;
}

}  // namespace

LightField::LightField(const Scene& scene, const CameraRays& rays) : scene_(scene), rays_(rays) {
  const auto [width, height] = *scene.rig.image_size;
  pixels_.resize(std::size_t{3} * width * height);
  for (int y = 0; y < height; y += tile_px) {
    for (int x = 0; x < width; x += tile_px) {
      Tile tile{{x, y, std::min(tile_px, width - x), std::min(tile_px, height - y)}};
      for (const int v : {y - 1, y + tile.region.height / 2, y + tile.region.height}) {
        for (const int u : {x - 1, x + tile.region.width / 2, x + tile.region.width}) {
          const Vec ray = rays.at(static_cast<float>(u), static_cast<float>(v));
          if (!std::isnan(ray.x())) tile.rays.extend(ray.head<2>());
        }
      }
      if (!tile.rays.isEmpty()) tiles_.push_back(tile);
    }
  }
}

std::vector<Region> LightField::update(double time_s) {
  const std::optional<Stage> before = std::exchange(stage_, Stage(scene_, time_s));
  std::vector<Solid> moved;
  for (std::size_t i = 0; before && i < scene_.bodies.size(); ++i) {
    if (before->solids()[i] == stage_->solids()[i]) continue;
    moved.insert(moved.end(), {before->solids()[i], stage_->solids()[i]});
  }
  std::vector<Region> drawn;
  for (Tile& tile : tiles_) {
    const auto changes_it = [&](const Solid& solid) { return may_change(tile, solid); };
    if (before && std::ranges::none_of(moved, changes_it)) continue;
    trace(tile);
    drawn.push_back(tile.region);
  }
  return drawn;
}

bool LightField::may_show(const Tile& tile, const Solid& solid, float margin_m) {
  const Eigen::Vector2f& low = tile.rays.min();
  const Eigen::Vector2f& high = tile.rays.max();
  const std::array<Vec, 5> inward{Vec(1, 0, -low.x()), Vec(-1, 0, high.x()), Vec(0, 1, -low.y()),
                                  Vec(0, -1, high.y()), Vec::UnitZ()};
  if (solid.body().form == Form::ball) {
    const Vec middle = tile.rays.center().homogeneous().normalized();
    const float spread_m = tile.rays.diagonal().norm() * solid.centre().norm();
    if (solid.centre().cross(middle).norm() > solid.radius_m() + margin_m + spread_m) return false;
  }
  return std::ranges::all_of(
      inward, [&](const Vec& side) { return solid.extent_m(side.normalized()) >= -margin_m; });
}

bool LightField::may_change(const Tile& tile, const Solid& moved) const {
  if (may_show(tile, moved, moved.shade_m() + shade_offset_m)) return true;
  const Beam& beam = stage_->beam();
  if (tile.beam_rad.isEmpty() || !beam.may_touch(moved)) return false;
  const Vec to_centre = moved.centre() - beam.origin();
  const float distance_m = (to_centre - beam.normal() * beam.normal().dot(to_centre)).norm();
  if (distance_m <= moved.radius_m()) return true;
  const Eigen::Matrix<float, 1, 1> angle_rad(beam.angle_rad(moved.centre()));
  return tile.beam_rad.exteriorDistance(angle_rad) <= std::asin(moved.radius_m() / distance_m);
}

/// Traces the corners of the pixels, and the inside of those whose corners differ.
void LightField::trace(Tile& tile) {
  std::vector<int> visible;
  std::vector<int> nearby;
  for (int i = 0; const Solid& solid : stage_->solids()) {
    if (may_show(tile, solid, solid.shade_m() + shade_offset_m)) {
      if (solid.shade_m() > 0) nearby.push_back(i);
      if (may_show(tile, solid, 0)) visible.push_back(i);
    }
    ++i;
  }
  tile.beam_rad.setEmpty();
  const Region& region = tile.region;
  const auto look = [&](float x, float y) {
    const Vec ray =
        rays_.at(static_cast<float>(region.x) + x - 0.5F, static_cast<float>(region.y) + y - 0.5F);
    Sample sample = stage_->look(ray, visible, nearby);
    if (sample.in_beam) {
      tile.beam_rad.extend(
          Eigen::Matrix<float, 1, 1>(stage_->beam().angle_rad(ray * sample.hit.t)));
    }
    return sample;
  };

  std::array<std::array<Sample, tile_px + 1>, tile_px + 1> corners;
  for (int y = 0; y <= region.height; ++y) {
    for (int x = 0; x <= region.width; ++x) {
      corners[y][x] = look(static_cast<float>(x), static_cast<float>(y));
    }
  }
  for (int y = 0; y < region.height; ++y) {
    for (int x = 0; x < region.width; ++x) {
      const std::array around{&corners[y][x], &corners[y][x + 1], &corners[y + 1][x],
                              &corners[y + 1][x + 1]};
      Sample mean{.hit = around[0]->hit};
      if (alike(*around[0], *around[3]) && alike(*around[1], *around[2]) &&
          alike(*around[0], *around[1])) {
        for (const Sample* corner : around) accumulate(mean, *corner, 0.25F);
      } else {
        for (int i = 0; i < edge_samples; ++i) {
          const int j = (i * edge_sample_stride + 10) % edge_samples;
          const Sample inside =
              look(static_cast<float>(x) + (static_cast<float>(i) + 0.5F) / edge_samples,
                   static_cast<float>(y) + (static_cast<float>(j) + 0.5F) / edge_samples);
          accumulate(mean, inside, 1.0F / edge_samples);
        }
      }
      store(region.x + x, region.y + y, mean);
    }
  }
}

void LightField::store(int x, int y, const Sample& mean) {
  const std::size_t index = static_cast<std::size_t>(y) * scene_.rig.image_size->width + x;
  Rgb light = mean.room;
  if (mean.laser > 0) {
    // As in life, the grain stands still until the surface moves.
    const std::uint64_t bits =
        mix(mix(scene_.seed, index), std::bit_cast<std::uint32_t>(mean.hit.t));
    const float grain = (share_of(bits) - share_of(bits << 24U)) * std::sqrt(6.0F);
    const float gain = std::max(0.0F, 1 + static_cast<float>(scene_.laser.speckle) * grain);
    light += mean.laser * gain * stage_->laser_response();
  }
  std::copy_n(light.data(), 3, &pixels_[3 * index]);
}

}  // namespace rangeline::sim
