#include "app/ui/screen.hpp"

#include "app/model/sweep_actions.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {

Screen::Screen(Session& session) : session_(session) {
  tabs_.push_back(make_ranges_tab(session, range_colours_));
  tabs_.push_back(make_tune_tab(session));
  tabs_.push_back(make_source_tab(session));
  tabs_.push_back(make_rig_tab(session));
  tabs_.push_back(make_calibration_tab(session));
  tabs_.push_back(make_measure_tab(session, range_colours_));
  tabs_.push_back(make_scan_tab(session));
  tabs_.push_back(make_belt_tab(session));
}

Tab& Screen::open_tab() { return *tabs_.at(static_cast<std::size_t>(session_.view.page)); }

/// Gives the result on the screen to the colour scale, unless it has had that result.
void Screen::pass_on_result() {
  if (session_.shown() == nullptr) return;
  const auto& result = session_.shown()->request.result;
  if (result == passed_on_.lock()) return;
  passed_on_ = result;
  range_colours_.follow(result->scan);
}

void Screen::draw() {
  pass_on_result();
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(size);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  ImGui::Begin("screen", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollWithMouse |
                   ImGuiWindowFlags_NoBringToFrontOnFocus);
  ImGui::PopStyleVar();

  const float gap = px(8);
  const Box body{gap, px(40), size.x - gap, size.y - px(26)};
  const float split = body.right - px(336);
  draw_source_header(session_, {body.left, 0, split - gap, body.top});
  draw_command_header(session_, {split, 0, body.right, body.top});
  draw_picture_side({body.left, body.top, split - gap, body.bottom});
  draw_column_side({split, body.top, body.right, body.bottom});
  status_bar_.draw(session_, {body.left, body.bottom, body.right, size.y});
  dialogs_.draw(session_);

  ImGui::End();
  if (!ImGui::IsAnyItemActive()) session_.end_edit();
}

/// Draws the left side: the picture, the playback controls and the open tab's lower panel.
void Screen::draw_picture_side(Box box) {
  const bool measuring = session_.view.page == Page::measure;
  const bool without_picture = measuring && session_.view.large_profile;
  if (Tab& tab = open_tab(); tab.has_lower_panel) {
    const float height = without_picture ? box.height() - ImGui::GetFrameHeight() - px(20)
                         : session_.view.page == Page::belt
                             ? std::clamp(std::round(0.3F * box.height()), px(130), px(260))
                         : measuring
                             ? std::round(0.45F * box.height())
                             : std::clamp(std::round(0.26F * box.height()), px(130), px(240));
    ImGui::SetCursorScreenPos({box.left, box.bottom - height});
    ImGui::BeginChild("lower panel", {box.width(), height}, false, ImGuiWindowFlags_NoScrollbar);
    tab.draw_lower_panel();
    ImGui::EndChild();
    box.bottom -= height + px(8);
  }
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(6), px(6)});
  card("picture", box, [&] {
    ImGui::PopStyleVar();
    Box area = free_box();
    area.bottom -= ImGui::GetFrameHeight() + px(6);
    if (session_.view.page == Page::scan) {
      scan_view_.draw(session_, area);
    } else if (session_.view.page == Page::belt) {
      belt_view_.draw(session_, area);
    } else if (!without_picture) {
      picture_.draw(session_, area, range_colours_, open_tab());
    }
    ImGui::SetCursorScreenPos({area.left, area.bottom + px(6)});
    draw_transport(session_);
  });
}

/// Draws the right side: the readouts, the tab bar and the open tab's column.
void Screen::draw_column_side(const Box& box) {
  const float selector_height = laser_selector_height(session_);
  const float readout_bottom = box.top + selector_height + px(94);
  card("readout", {box.left, box.top, box.right, readout_bottom}, [&] {
    const Box inner = free_box();
    draw_laser_selector(session_, inner);
    const Box readout{inner.left, inner.top + selector_height, inner.right, inner.bottom};
    if (session_.view.page == Page::belt) {
      draw_present_verdict(session_, readout);
    } else {
      draw_readouts(session_, readout);
    }
  });
  const Box tabs{box.left, readout_bottom + px(8), box.right, box.bottom};
  const float bar_bottom = tabs.top + px(34);
  paint_box(tabs, colour::card, px(7));
  draw_tab_bar({tabs.left, tabs.top, tabs.right, bar_bottom});
  Tab& tab = open_tab();
  card(
      std::string(tab.title).c_str(), {tabs.left, bar_bottom, tabs.right, tabs.bottom},
      [&] { tab.draw_column(); }, ImGuiWindowFlags_None);
}

void Screen::draw_tab_bar(const Box& box) {
  paint_box({box.left, box.bottom - px(1), box.right, box.bottom}, colour::control);
  std::vector<std::size_t> offered;
  for (std::size_t i = 0; i < tabs_.size(); ++i) {
    const auto page = static_cast<Page>(i);
    if (page == Page::scan ? has_scan_page(session_)
                           : page != Page::belt || has_belt_page(session_))
      offered.push_back(i);
  }
  // With the 3D or the Belt tab, the titles need the smaller font.
  const std::size_t count = offered.size();
  const Font face = count > static_cast<std::size_t>(Page::scan) ? Font::small : Font::body;
  float spare = box.width() - px(8);
  for (const std::size_t i : offered) spare -= text_size(tabs_[i]->title, face).x;
  float left = box.left + px(4);
  for (const std::size_t i : offered) {
    const std::string title(tabs_[i]->title);
    const float width = text_size(title, face).x + spare / static_cast<float>(count);
    ImGui::SetCursorScreenPos({left, box.top});
    if (ImGui::InvisibleButton(title.c_str(), {width, box.height()})) {
      session_.view.page = static_cast<Page>(i);
    }
    const bool open = tabs_[i].get() == &open_tab();
    paint_text({left + width / 2, box.centre_y()}, {0.5F, 0.5F}, title,
               open || ImGui::IsItemHovered() ? colour::text : colour::muted, face);
    if (open) {
      const float margin = std::min(px(8), spare / static_cast<float>(2 * count));
      paint_box({left + margin, box.bottom - px(2), left + width - margin, box.bottom},
                colour::accent);
    }
    left += width;
  }
}

}  // namespace rangeline::ui
