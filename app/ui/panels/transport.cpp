// The playback controls below the picture.

#include <fmt/core.h>

#include "app/model/actions.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {
namespace {

enum class Icon : std::uint8_t { back, play, pause, forward };

bool icon_button(const char* id, Icon icon, std::string_view help) {
  const bool clicked = button(id, help, px(32));
  const Box box = item_box();
  const ImU32 ink = ImGui::GetColorU32(colour::text);
  const auto at = [&](float x, float y) {
    return ImVec2{std::round(box.centre_x()) + px(x), std::round(box.centre_y()) + px(y)};
  };
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const auto bar = [&](float from, float to) { draw.AddRectFilled(at(from, -5), at(to, 5), ink); };
  switch (icon) {
    case Icon::play: draw.AddTriangleFilled(at(-4, -6), at(6, 0), at(-4, 6), ink); break;
    case Icon::pause:
      bar(-4, -1);
      bar(1, 4);
      break;
    case Icon::back:
      bar(-5, -3);
      draw.AddTriangleFilled(at(5, -5), at(5, 5), at(-3, 0), ink);
      break;
    case Icon::forward:
      bar(3, 5);
      draw.AddTriangleFilled(at(-5, -5), at(3, 0), at(-5, 5), ink);
      break;
  }
  ImGui::SameLine();
  return clicked;
}

/// Draws the position in the source. Clicking or dragging on it pauses and seeks.
void draw_timeline(Player& player, const Playback& playback, float width) {
  ImGui::InvisibleButton("timeline", {std::max(width, 1.0F), ImGui::GetFrameHeight()});
  const Box box = item_box();
  const auto frames = static_cast<float>(playback.last.value_or(0) - playback.first);
  if (frames <= 0) return;
  const Box rail{box.left + px(10), box.centre_y() - px(2), box.right - px(10),
                 box.centre_y() + px(2)};
  const float fraction = static_cast<float>(playback.position - playback.first) / frames;
  const float x = rail.left + rail.width() * std::clamp(fraction, 0.0F, 1.0F);
  paint_box(rail, colour::control_hovered, px(2));
  paint_box({rail.left, rail.top, x, rail.bottom}, colour::accent, px(2));
  ImGui::GetWindowDrawList()->AddCircleFilled({x, rail.centre_y()}, px(6), colour::text);

  const bool held = ImGui::IsItemActive() || ImGui::IsItemDeactivated();
  if (ImGui::IsItemActivated() || (held && ImGui::GetIO().MouseDelta.x != 0)) {
    const float aim = std::clamp((ImGui::GetMousePos().x - rail.left) / rail.width(), 0.0F, 1.0F);
    player.set_playing(false);
    player.seek(playback.first + std::lround(aim * frames));
  }
}

void draw_speed(Player& player, const Playback& playback) {
  constexpr std::array speeds{0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0};
  const auto name = [](double speed) { return fmt::format("{:g}×", speed); };
  std::array<std::string, speeds.size()> names;
  std::ranges::transform(speeds, names.begin(), name);
  ImGui::SetNextItemWidth(px(72));
  if (const auto chosen = drop_down("speed", name(playback.speed), names)) {
    player.set_speed(speeds.at(*chosen));
  }
  tooltip("The speed of the replay. Every frame is ranged at any speed.");
}

std::string clock_text(const Session& session) {
  if (session.shown() == nullptr) return "";
  const Stamp& stamp = session.shown()->result().scan.stamp;
  return fmt::format("frame {}   {:.2f} s", stamp.sequence,
                     std::chrono::duration<double>(stamp.time).count());
}

}  // namespace

void draw_transport(Session& session) {
  Player* player = session.player();
  if (player == nullptr) return;
  const Playback& playback = session.playback();
  const bool live = session.source().live;
  const bool still = session.source().frame_count == 1;

  ImGui::BeginDisabled(still);
  ImGui::BeginDisabled(live);
  if (icon_button("##back", Icon::back, "One frame back (Left).")) step_frames(session, -1);
  ImGui::EndDisabled();
  if (icon_button("##play", playback.playing ? Icon::pause : Icon::play,
                  "Pause or play (Space).")) {
    toggle_pause(session);
  }
  if (icon_button("##forward", Icon::forward, "One frame forward (Right)."))
    step_frames(session, 1);
  ImGui::EndDisabled();

  ImGui::Dummy({px(156), ImGui::GetFrameHeight()});
  paint_text({item_box().left + px(6), item_box().centre_y()}, {0, 0.5F}, clock_text(session),
             colour::muted, Font::body);
  if (live || still) return;
  ImGui::SameLine();
  const float spacing = ImGui::GetStyle().ItemSpacing.x;
  const float loop_width = playback.last ? px(52) + spacing : 0;
  draw_timeline(*player, playback,
                ImGui::GetContentRegionAvail().x - px(72) - spacing - loop_width);
  ImGui::SameLine();
  draw_speed(*player, playback);
  if (!playback.last) return;
  ImGui::SameLine();
  if (button("Loop", "Start over at the end.", px(52),
             playback.looping ? Look::active : Look::plain)) {
    player->set_looping(!playback.looping);
  }
}

}  // namespace rangeline::ui
