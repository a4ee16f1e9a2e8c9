#include "app/ui/toolkit/widgets.hpp"

#include "app/ui/toolkit/paint.hpp"

namespace rangeline::ui {
namespace {

void plain_text(std::string_view text, ImU32 ink, Font face) {
  if (text.empty()) text = " ";
  ImGui::PushFont(font(face));
  ImGui::PushStyleColor(ImGuiCol_Text, ink);
  ImGui::TextUnformatted(text.data(), text.data() + text.size());
  ImGui::PopStyleColor();
  ImGui::PopFont();
}

/// Dear ImGui calls this to resize the std::string that is being edited.
int resize_text(ImGuiInputTextCallbackData* data) {
  auto& text = *static_cast<std::string*>(data->UserData);
  text.resize(static_cast<std::size_t>(data->BufTextLen));
  data->Buf = text.data();
  return 0;
}

bool edit_text(const char* id, std::string& text, const char* hint, ImGuiInputTextFlags flags) {
  ImGui::PushID(id);
  const bool done =
      ImGui::InputTextWithHint("##text", hint, text.data(), text.capacity() + 1,
                               flags | ImGuiInputTextFlags_CallbackResize, resize_text, &text);
  ImGui::PopID();
  return done;
}

}  // namespace

void card(const char* id, const Box& box, const std::function<void()>& content,
          ImGuiWindowFlags flags) {
  ImGui::SetCursorScreenPos(top_left(box));
  ImGui::PushStyleColor(ImGuiCol_ChildBg, colour::card);
  ImGui::BeginChild(id, {box.width(), box.height()}, false,
                    flags | ImGuiWindowFlags_AlwaysUseWindowPadding);
  ImGui::PopStyleColor();
  content();
  ImGui::EndChild();
}

void heading(std::string_view text) {
  if (ImGui::GetCursorPosY() > ImGui::GetCursorStartPos().y + ImGui::GetScrollY()) {
    ImGui::Dummy({0, px(2)});
  }
  plain_text(text, colour::text, Font::strong);
}

void paragraph(std::string_view text, ImU32 ink, Font face) {
  plain_text(wrapped(text, ImGui::GetContentRegionAvail().x, face), ink, face);
}

void callout(std::string_view text, ImU32 tint) {
  if (text.empty()) return;
  const float margin = px(8);
  const float width = ImGui::GetContentRegionAvail().x;
  const std::string lines = wrapped(text, width - 2 * margin, Font::small);
  ImGui::Dummy({width, text_size(lines, Font::small).y + px(12)});
  const Box box = item_box();
  paint_box(box, faded(tint, 0.14F), px(5));
  paint_text({box.left + margin, box.top + px(6)}, {0, 0}, lines, tint);
}

void tooltip(std::string_view text) {
  if (text.empty() || ImGui::IsAnyItemActive() ||
      !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled)) {
    return;
  }
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  if (const ImVec2 panel = ImGui::GetWindowPos(); screen.x - panel.x < px(350)) {
    // In the right-hand column, put the tooltip to the column's left so that it hides no controls.
    const float y = item_box().centre_y();
    ImGui::SetNextWindowPos({panel.x - px(4), y}, ImGuiCond_Always, {1, y / screen.y});
  }
  ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 1);
  ImGui::BeginTooltip();
  plain_text(wrapped(text, px(288), Font::small), colour::text, Font::small);
  ImGui::EndTooltip();
  ImGui::PopStyleVar();
}

void row(std::string_view label, std::string_view help, float label_width) {
  const float start = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  plain_text(label, colour::muted, Font::body);
  tooltip(help);
  // A label that is too long for its column gets a line of its own.
  if (text_size(label).x < px(label_width - 2)) ImGui::SameLine();
  ImGui::SetCursorPosX(start + px(label_width));
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
}

void value_row(std::string_view label, std::string_view value, std::string_view help) {
  ImGui::Dummy({ImGui::GetContentRegionAvail().x, ImGui::GetTextLineHeight()});
  const Box box = item_box();
  const Box name = paint_text(top_left(box), {0, 0}, label, colour::muted, Font::body);
  paint_text({box.right, box.top}, {1, 0}, shortened(value, box.right - name.right - px(10)),
             colour::text, Font::body);
  tooltip(help);
}

float equal_width(int count) {
  const float gaps = ImGui::GetStyle().ItemSpacing.x * static_cast<float>(count - 1);
  return (ImGui::GetContentRegionAvail().x - gaps) / static_cast<float>(count);
}

void progress_bar(double share, std::string_view caption, float width) {
  ImGui::Dummy({width, ImGui::GetFrameHeight()});
  const Box box = item_box();
  paint_box(box, colour::inset, px(5));
  const float filled = width * static_cast<float>(std::clamp(share, 0.0, 1.0));
  if (filled >= 1)
    paint_box({box.left, box.top, box.left + filled, box.bottom}, colour::selected, px(5));
  paint_text({box.left + px(8), box.centre_y()}, {0, 0.5F},
             shortened(caption, width - px(16), Font::small), colour::text);
}

bool button(const std::string& label, std::string_view help, float width, Look look) {
  const bool bright = look == Look::primary || look == Look::alarm;
  const ImU32 tint = look == Look::alarm ? colour::danger : colour::accent;
  const ImU32 quiet = look == Look::active ? colour::selected : colour::control;
  ImGui::PushStyleColor(ImGuiCol_Button, bright ? tint : quiet);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, look == Look::plain
                                                    ? colour::control_hovered
                                                    : faded(tint, bright ? 0.85F : 0.5F));
  ImGui::PushStyleColor(ImGuiCol_Text, bright ? colour::backdrop : colour::text);
  const bool clicked = ImGui::Button(label.c_str(), {width, 0});
  ImGui::PopStyleColor(3);
  tooltip(help);
  return clicked;
}

std::optional<std::size_t> segmented(const char* id, std::span<const std::string_view> choices,
                                     std::optional<std::size_t> current, float width) {
  if (width == 0) width = ImGui::GetContentRegionAvail().x;
  const bool pressed = ImGui::InvisibleButton(id, {std::max(width, 1.0F), ImGui::GetFrameHeight()});
  const Box whole = item_box();
  paint_box(whole, ImGui::GetColorU32(colour::control), px(5));

  float spare = width;
  for (const std::string_view choice : choices) spare -= text_size(choice).x;
  std::optional<std::size_t> clicked;
  Box part{whole.left, whole.top, whole.left, whole.bottom};
  for (std::size_t i = 0; i < choices.size(); ++i) {
    part.left = part.right;
    part.right += text_size(choices[i]).x + spare / static_cast<float>(choices.size());
    const bool hovered =
        ImGui::IsItemHovered() && part.contains(ImGui::GetMousePos().x, part.centre_y());
    if (hovered && pressed) clicked = i;
    if (i == current || hovered) {
      const ImU32 fill = i == current ? colour::selected : colour::control_hovered;
      paint_box(part, ImGui::GetColorU32(fill), px(5));
    }
    paint_text({part.centre_x(), part.centre_y()}, {0.5F, 0.5F}, choices[i],
               ImGui::GetColorU32(i == current ? colour::text : colour::muted), Font::body);
  }
  return clicked;
}

std::optional<std::size_t> drop_down(const char* id, const std::string& current,
                                     std::span<const std::string> choices) {
  std::optional<std::size_t> clicked;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float width = ImGui::CalcItemWidth();
  const ImVec2 tip{corner.x + width - px(13), corner.y + ImGui::GetFrameHeight() / 2 + px(3)};
  ImGui::PushID(id);
  if (ImGui::BeginCombo("##choices", shortened(current, width - px(32)).c_str(),
                        ImGuiComboFlags_NoArrowButton | ImGuiComboFlags_HeightLarge)) {
    for (std::size_t i = 0; i < choices.size(); ++i) {
      ImGui::PushID(static_cast<int>(i));
      if (ImGui::Selectable(choices[i].c_str(), choices[i] == current)) clicked = i;
      ImGui::PopID();
    }
    ImGui::EndCombo();
  }
  ImGui::PopID();
  draw.AddTriangleFilled(tip, {tip.x - px(4), tip.y - px(5)}, {tip.x + px(4), tip.y - px(5)},
                         ImGui::GetColorU32(colour::muted));
  return clicked;
}

std::optional<std::string> text_field(const char* id, const std::string& value, const char* hint) {
  // Only one field has the keyboard focus at a time, so all fields can share one draft.
  static std::string draft;
  std::string text = value;
  if (edit_text(id, text, hint, ImGuiInputTextFlags_AutoSelectAll)) draft = text;
  if (ImGui::IsItemDeactivatedAfterEdit() && draft != value) return draft;
  return std::nullopt;
}

bool text_input(const char* id, std::string& text, const char* hint) {
  return edit_text(id, text, hint, ImGuiInputTextFlags_EnterReturnsTrue);
}

}  // namespace rangeline::ui
