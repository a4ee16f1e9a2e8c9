#include <fmt/format.h>

#include "app/model/actions.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"
#include "core/settings/lighting.hpp"
#include "core/sim/scenes.hpp"
#include "core/sources/camera/cameras.hpp"

namespace rangeline::ui {
namespace {

template <typename Items, typename Name>
std::vector<std::string> names_of(const Items& items, Name name) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(std::invoke(name, item));
  return names;
}

/// Finds the source among the cameras, whether it was named by a path, a link or a number.
const CameraInfo* camera_in_use(const std::vector<CameraInfo>& cameras, const SourceInfo& source) {
  if (source.kind != SourceKind::camera) return nullptr;
  const auto found = std::ranges::find_if(cameras, [&](const CameraInfo& camera) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(source.name, ignored) == camera.node ||
           "/dev/video" + source.name == camera.node;
  });
  return found == cameras.end() ? nullptr : &*found;
}

/// Draws the widget for a camera control. Returns the new value as text if the user changed it.
std::optional<std::string> control_widget(const Control& control) {
  switch (control.kind) {
    case Control::Kind::boolean: {
      constexpr std::array<std::string_view, 2> states{"off", "on"};
      const auto chosen = segmented("state", states, control.value != 0 ? 1 : 0);
      return chosen ? std::optional<std::string>(states.at(*chosen)) : std::nullopt;
    }
    case Control::Kind::menu: {
      const auto names = names_of(control.choices, &Control::Choice::name);
      const auto chosen = drop_down("menu", control.value_text(), names);
      return chosen ? std::optional(names[*chosen]) : std::nullopt;
    }
    case Control::Kind::button:
      return button("Trigger", "", equal_width(1)) ? std::optional("1") : std::nullopt;
    case Control::Kind::text: return text_field("text", control.text);
    case Control::Kind::integer: break;
  }
  const Interval bounds{static_cast<double>(control.min), static_cast<double>(control.max)};
  if (is_too_wide_for_slider(control)) return text_field("number", control.value_text());
  const auto moved =
      slider("number", static_cast<double>(control.value),
             {bounds, has_logarithmic_slider(control) ? 0.0 : 1.0}, control.value_text());
  if (moved) return fmt::format("{}", std::llround(*moved));
  return typed_value(control.value_text(), fmt::format("{} to {}", control.min, control.max));
}

/// The Source tab. It chooses the source, and sets the camera's mode and controls, the strobe, the
/// exposure, and how files are read.
class SourceTab final : public Tab {
 public:
  explicit SourceTab(Session& session) : Tab(session, "Source") {}

  void draw_column() override {
    if (!cameras_) find_cameras();
    draw_choices();
    draw_mode();
    draw_laser();
    draw_poses(session_);
    Player* player = session_.player();
    if (player == nullptr) return;
    if (CameraControls* controls = player->pipeline().source().controls()) draw_controls(*controls);
    const SourceInfo& source = session_.source();
    heading("Present source");
    paragraph(source.name);
    paragraph(source.mode, colour::muted);
    if (source.frame_count && source.kind != SourceKind::images) {
      paragraph(
          fmt::format("{}{}", *source.frame_count, *source.frame_count == 1 ? " frame" : " frames"),
          colour::muted);
    }
    if (source.kind != SourceKind::simulator && source.kind != SourceKind::recording)
      draw_file_reading();
  }

 private:
  void find_cameras() {
    cameras_.emplace();
    session_.attempt([&] { cameras_ = list_cameras(); });
  }

  void draw_choices() {
    const SourceInfo& source = session_.source();
    const auto describe_camera = [](const CameraInfo& each) {
      return each.name + ", " + each.node;
    };
    const CameraInfo* in_use = camera_in_use(*cameras_, source);
    row("Camera", "The cameras that are plugged in.");
    const std::string idle = cameras_->empty() ? "None found" : "Choose…";
    ImGui::BeginGroup();
    const auto camera = drop_down("camera", in_use != nullptr ? describe_camera(*in_use) : idle,
                                  names_of(*cameras_, describe_camera));
    ImGui::EndGroup();
    if (camera) session_.open({cameras_->at(*camera).path});
    // Look for newly plugged cameras whenever the list is opened.
    if (ImGui::IsItemClicked()) find_cameras();

    row("File",
        "A video, a recording, pictures or a stream. Files can also be dropped on the window.");
    if (button("Open…", "Ctrl+O", equal_width(1))) session_.view.dialog = Dialog::open_source;

    row("Simulator", "Rendered scenes with an exactly known rig, for trying things out.");
    const auto scenes = names_of(sim::scene_names(), &sim::SceneName::name);
    const bool simulated = source.kind == SourceKind::simulator;
    if (const auto scene =
            drop_down("scene", simulated ? scene_of(source.name) : "Choose…", scenes)) {
      session_.open({"sim:" + scenes[*scene]});
    }
  }

  void draw_laser() {
    if (session_.source().kind == SourceKind::recording) return;
    CameraSettings camera = session_.camera();
    heading("Laser");
    // Draws a setting that is either one of `words` or a typed text, which `check` validates.
    const auto choose = [&](const char* label, std::string_view help,
                            std::optional<std::string>& text,
                            std::span<const std::string_view> words, const char* hint, auto check) {
      const std::string now = text.value_or(std::string(words[0]));
      const auto word = static_cast<std::size_t>(std::ranges::find(words, now) - words.begin());
      ImGui::PushID(label);
      row(label, help);
      if (const auto clicked = segmented("word", words, word)) text = words[*clicked];
      row("", help);
      const auto typed = text_field("text", word < words.size() ? "" : now, hint);
      if (typed && !typed->empty())
        session_.attempt([&] { text = check(*typed); }, Severity::warning);
      ImGui::PopID();
    };
    std::vector<std::string_view> strobes{"off", "external"};
    if (session_.has_several_lasers()) strobes.emplace_back("turns");
    // If the camera has no strobe, lasers that have their own switches take turns.
    const bool has_own_switches =
        !camera.strobe && session_.source().strobed && session_.has_several_lasers();
    if (has_own_switches) camera.strobe = "turns";
    const CameraSettings shown = camera;
    choose("Strobe",
           "With a blinking laser, only the light that a lit frame adds to a dark one is ranged. "
           "Choose external if the laser blinks by itself, or if a file's frames alternate. With "
           "turns, several lasers are switched one after the other.\n--strobe",
           camera.strobe, strobes, "or serial:…, gpio:…", checked_by<parse_strobe>);
    choose("Exposure", "Auto keeps the stripe bright but not clipped.\n--exposure", camera.exposure,
           std::array<std::string_view, 2>{"camera", "auto"}, "or milliseconds",
           checked_by<parse_exposure>);
    if (camera == shown) return;
    if (camera.strobe == shown.strobe) camera.strobe = session_.camera().strobe;
    session_.reopen_with(camera);
  }

  /// Draws the options for what a file does not state, or states wrongly, about its pictures.
  void draw_file_reading() {
    CameraSettings camera = session_.rig().camera;
    heading("Read as");
    constexpr std::array<std::string_view, 2> turns{"Tagged", "Stored"};
    row("Rotation",
        "Tagged rotates a picture as its EXIF or video tags say. Stored ignores the "
        "tags.\n--orientation");
    if (const auto turn = segmented("turn", turns, camera.as_stored == true ? 1 : 0))
      camera.as_stored = turn == 1;

    constexpr std::array<std::string_view, 5> depths{"Auto", "10", "12", "14", "16"};
    const auto bits_of = [](std::size_t index) {
      return index == 0 ? std::nullopt : std::optional(8 + 2 * static_cast<int>(index));
    };
    const std::size_t depth_shown = (camera.bit_depth.value_or(8) - 7) / 2;
    row("Bits", "How many bits of 16-bit samples are in use.\n--bit-depth");
    if (const auto depth = segmented("bits", depths, depth_shown))
      camera.bit_depth = bits_of(*depth);

    const std::vector<std::string> mosaics(mosaic_names.begin(), mosaic_names.end());
    const auto named = std::ranges::find(mosaics, camera.pixel_format.value_or("").substr(0, 4));
    row("Mosaic", "The colour pattern, if a grey file holds a raw Bayer mosaic.\n--pixel-format");
    if (const auto mosaic = drop_down("mosaic", named == mosaics.end() ? "none" : *named, mosaics))
      camera.pixel_format = mosaic == 0 ? std::nullopt : std::optional(mosaics[*mosaic]);

    if (camera != session_.rig().camera) session_.reopen_with(camera);
  }

  void draw_mode() {
    const CameraInfo* camera = camera_in_use(*cameras_, session_.source());
    if (camera == nullptr) return;
    heading("Mode");
    ImGui::SetNextItemWidth(equal_width(1));
    const auto modes =
        names_of(camera->modes, [](const CameraMode& mode) { return to_text(mode); });
    if (const auto mode = drop_down("mode", session_.source().mode, modes)) {
      set_camera_mode(session_, camera->modes[*mode]);
    }
    tooltip(
        "The camera's frame size, pixel format and frame rate. A calibration is valid for one "
        "frame size only.");
  }

  void draw_controls(CameraControls& controls) {
    ControlList& known = session_.view.controls;
    session_.attempt([&] { known.refresh_if_due(controls); });
    heading("Controls");
    for (const Control& control : known.list()) {
      std::string help =
          fmt::format("{}\n--control {}={}", control.label, control.name, control.value_text());
      if (control.inactive)
        help += "\n\nOne of the camera's automatic modes is setting this control.";
      ImGui::PushID(control.name.c_str());
      ImGui::BeginDisabled(control.inactive || control.read_only);
      row(control.label, help, 130);
      const auto value = control_widget(control);
      tooltip(help);
      ImGui::EndDisabled();
      ImGui::PopID();
      if (!value) continue;
      set_camera_control(session_, control.name, *value);
      known.expire();
    }
  }

  // Querying a driver takes milliseconds, so the list is kept between frames.
  std::optional<std::vector<CameraInfo>> cameras_;
};

}  // namespace

std::unique_ptr<Tab> make_source_tab(Session& session) {
  return std::make_unique<SourceTab>(session);
}

}  // namespace rangeline::ui
