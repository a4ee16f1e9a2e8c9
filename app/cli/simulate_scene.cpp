#include "app/cli/simulate_scene.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline {
namespace {

using SharedChoice = std::shared_ptr<SceneChoice>;

/// An option that takes a number within `allowed`, which `apply` later puts into the scene.
Option scene_number_option(const SharedChoice& into, std::string name, std::string help,
                           Interval allowed, void (*apply)(sim::Scene&, double)) {
  const auto handler = [=](const std::string& text) {
    const double value = parse_number(text);
    if (value < allowed.min || value > allowed.max) {
      throw Error(fmt::format("'{}' is not from {:g} to {:g}", text, allowed.min, allowed.max));
    }
    into->changes.emplace_back([=](sim::Scene& scene) { apply(scene, value); });
  };
  return {std::move(name), "N", std::move(help), handler};
}

void add_laser_change(SceneChoice& choice, const std::string& text) {
  Settings settings;
  settings.set("laser", text);
  choice.changes.emplace_back([hue_deg = settings.laser_hue_deg](sim::Scene& scene) {
    sim::set_laser_hue(scene, hue_deg);
  });
}

void add_surfaces_change(SceneChoice& choice, const std::string& text) {
  constexpr std::array<std::string_view, 5> names{"plain", "colourful", "patterned", "dark", "red"};
  const auto surfaces = static_cast<sim::Surfaces>(parse_choice(text, names));
  choice.changes.emplace_back([=](sim::Scene& scene) { sim::randomise_textures(scene, surfaces); });
}

std::string scene_help() {
  std::string help = "The scene to render. The first of these is the default.";
  for (const auto& [name, summary] : sim::scene_names())
    help += fmt::format("\n{}: {}", name, summary);
  return help;
}

}  // namespace

std::vector<Option> scene_options(const SharedChoice& into) {
  using sim::Scene;
  std::vector<Option> options{
      {"--size", "WxH", "The frame size. Default: 1280x720.", store(into->size, parse_size)},
      {"--rig", "FILE", "Renders with the frame size, lens and laser plane of this rig.",
       store(into->rig_file)},
      {"--seed", "N", "Varies the noise, the surfaces and where things stand. Default: 1.",
       [into](const std::string& text) { into->seed = parse_integer(text, 0, INT64_MAX); }},
      {"--surfaces", "KIND",
       "Gives all objects random surfaces of one kind: plain, colourful, patterned, dark or red.",
       [into](const std::string& text) { add_surfaces_change(*into, text); }},
      {"--laser", "COLOUR",
       "The laser's colour: red, green, blue, a hue in degrees, or mono for a camera without "
       "colour.",
       [into](const std::string& text) { add_laser_change(*into, text); }},
      scene_number_option(into, "--power", "Multiplies the laser's power. 0 switches it off.",
                          {0, 100},
                          [](Scene& scene, double value) { sim::scale_power(scene, value); }),
      scene_number_option(into, "--width",
                          "The stripe's width in pixels on a distant surface. Default: 2.4.",
                          {0.5, 100},
                          [](Scene& scene, double value) {
                            for (sim::LaserLight& light : scene.lasers) light.width_px = value;
                          }),
      scene_number_option(into, "--light",
                          "The room's light: 0 is dark, 1 well exposed, 2 glaring.", {0, 10},
                          [](Scene& scene, double value) { scene.lighting.level = value; }),
      scene_number_option(
          into, "--warmth",
          "The colour of the room's light: -1 is blue shade, 0 white, 1 a filament lamp.", {-2, 2},
          [](Scene& scene, double value) { scene.lighting.warmth = value; }),
      scene_number_option(
          into, "--noise",
          "The sensor's noise: 0 is none, 1 a fair webcam's, 3 a poor one's. Default: 1.", {0, 20},
          [](Scene& scene, double value) { scene.sensor.noise = value; }),
      scene_number_option(
          into, "--blur", "The lens's blur, as a standard deviation in pixels. Default: 0.6.",
          {0, 8}, [](Scene& scene, double value) { scene.sensor.blur_px = value; })};
  options = grouped("Scene", options);
  options.push_back({"SCENE", "", scene_help(), [into](const std::string& text) {
                       // This throws for an unknown name, which is then reported as a usage error.
                       sim::make_scene(text);
                       into->name = text;
                     }});
  return options;
}

sim::Scene chosen_scene(const SceneChoice& choice) {
  sim::Scene scene =
      sim::make_scene(choice.name, choice.size.value_or(sim::default_size), choice.seed);
  if (choice.rig_file) {
    const std::string name = choice.rig_file->string();
    const Rig rig = load_rig(*choice.rig_file);
    if (!rig.laser_plane || !rig.image_size) {
      throw Error(name + " cannot be simulated: the rig must have an image size and a laser_plane");
    }
    if (choice.size) check_frame_size(rig, *choice.size, name, "--size");
    scene.rig.image_size = rig.image_size;
    scene.rig.lens = rig.lens;
    scene.rig.laser_plane = rig.laser_plane;
  }
  for (const auto& change : choice.changes) change(scene);
  return scene;
}

}  // namespace rangeline
