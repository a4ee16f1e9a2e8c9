#pragma once

#include <string_view>

/// The GLSL programs of the 3D view.
namespace rangeline::ui::shaders {

/// Colours and lights a DisplayVertex. `colours` is a CloudColours, or 3 for a plain surface.
inline constexpr std::string_view model_vertex = R"(
uniform mat4 eye_from_display, clip_from_eye;
uniform int colours;
uniform bool is_cloud, has_table;
uniform vec3 laser_colours[4], scale_colours[5], plain_colour, backdrop, centre_m;
uniform float least_sigma_m, most_sigma_m, reach_m;
in vec3 position_m, normal, rgb;
in float sigma_m, filled, laser;
out vec3 lit_colour;
out float brightness, filled_share;

vec3 surface_colour() {
  if (colours == 0) return laser_colours[int(laser) % 4];
  if (colours == 2) return rgb;
  if (colours == 3) return plain_colour;
  float place = 4.0 * clamp((sigma_m - least_sigma_m) / (most_sigma_m - least_sigma_m), 0.0, 0.999);
  return mix(scale_colours[int(place)], scale_colours[int(place) + 1], fract(place));
}

void main() {
  vec4 eye = eye_from_display * vec4(position_m, 1.0);
  gl_Position = clip_from_eye * eye;

  // The lights move with the viewer: a main one at the upper left, and a weak one at the right.
  vec3 facing = mat3(eye_from_display) * normal;
  brightness = 0.26 + 0.72 * max(dot(facing, normalize(vec3(-0.45, 0.55, 0.7))), 0.0)
                    + 0.22 * max(dot(facing, normalize(vec3(0.8, -0.1, 0.55))), 0.0);
  // A photo has its own shading, and a colour scale must stay readable.
  if (colours == 1 || colours == 2) brightness = mix(brightness, 1.15, 0.55);
  lit_colour = brightness * surface_colour();
  filled_share = filled;

  // A cloud is transparent, so its far side, its table and its surroundings fade into the backdrop.
  if (is_cloud) {
    float front = smoothstep(-0.35, 0.1, dot(facing, -normalize(eye.xyz)));
    float near = 1.0 - smoothstep(1.1, 2.0, distance(position_m, centre_m) / reach_m);
    float raised = has_table ? smoothstep(0.01, 0.025, abs(position_m.z) / reach_m) : 1.0;
    float nearer = clamp((eye.z - (eye_from_display * vec4(centre_m, 1.0)).z) / reach_m, -1.0, 1.0);
    // The limit keeps a channel from clipping, which would change the hue.
    lit_colour = mix(backdrop, min(brightness * (1.0 + 0.2 * nearer), 1.0) * surface_colour(),
                     mix(0.35, 1.0, front) * mix(0.25, 1.0, near) * mix(0.3, 1.0, raised));
  }
})";

/// Hatches the parts of a mesh that were filled in.
inline constexpr std::string_view model_fragment = R"(
uniform vec3 filled_colour;
uniform float hatch_px;
in vec3 lit_colour;
in float brightness, filled_share;
out vec4 result;

void main() {
  float stripe = step(0.5, fract((gl_FragCoord.x - gl_FragCoord.y) / hatch_px));
  vec3 marked = filled_colour * mix(brightness, 1.0, 0.25) * (1.0 - 0.22 * stripe);
  result = vec4(mix(lit_colour, marked, smoothstep(0.4, 0.6, filled_share)), 1.0);
})";

/// Places a `corner` of a square, whose coordinates are -1 or 1. The square lies flat on the
/// ground, or with `is_axis` it is a thin upright strip that faces the viewer.
inline constexpr std::string_view ground_vertex = R"(
uniform mat4 eye_from_display, clip_from_eye;
uniform bool is_axis;
uniform vec3 centre_m;
uniform float radius_m, axis_height_m, axis_slope;
in vec2 corner;
out vec2 offset_m;

void main() {
  offset_m = radius_m * corner;
  vec3 from_centre_m =
      is_axis ? vec3(0.0, 0.0, axis_height_m * (corner.y + 1.0) / 2.0) : vec3(offset_m, 0.0);
  vec4 eye = eye_from_display * vec4(centre_m + from_centre_m, 1.0);
  if (is_axis) eye.x -= corner.x * axis_slope * eye.z;
  gl_Position = clip_from_eye * eye;
})";

/// Draws a disc with a square grid. A table has a face and a rim, and other ground fades out.
inline constexpr std::string_view ground_fragment = R"(
uniform bool is_axis, is_table;
uniform vec3 centre_m, face_colour, line_colour, axis_colour;
uniform float radius_m, grid_m, line_px, opacity;
in vec2 offset_m;
out vec4 result;

void main() {
  vec2 cells = (centre_m.xy + offset_m) / grid_m;
  vec2 to_line_px = abs(fract(cells + 0.5) - 0.5) / fwidth(cells);
  float line = clamp(line_px / 2.0 + 0.5 - min(to_line_px.x, to_line_px.y), 0.0, 1.0);
  float outwards = length(offset_m) / radius_m;
  float inside_px = (1.0 - outwards) / fwidth(outwards);
  float rim = is_table ? clamp(2.0 * line_px + 0.5 - inside_px, 0.0, 1.0) : 0.0;
  float cover = is_table ? clamp(inside_px, 0.0, 1.0) : 1.0 - smoothstep(0.6, 1.0, outwards);
  result = is_axis ? vec4(axis_colour, 1.0)
                   : vec4(mix(face_colour, line_colour, max(0.5 * line, rim)), opacity * cover);
})";

}  // namespace rangeline::ui::shaders
