#include "app/ui/toolkit/theme.hpp"

#include <array>
#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

namespace rangeline::ui {
namespace {

constexpr float body_height = 16;

/// A font's height in design pixels. `digits_only` leaves letters out of the font atlas.
struct Face {
  float height;
  bool bold;
  bool digits_only;
};
/// One entry for each value of Font, in the same order.
constexpr std::array<Face, 5> faces{{{body_height, false, false},
                                     {14, false, false},
                                     {body_height, true, false},
                                     {22, true, false},
                                     {44, true, true}}};

/// Looks for Inter where Debian, Fedora and Arch install it, and then for other common fonts.
std::optional<std::string> find_font_file(bool bold) {
  constexpr std::array<std::pair<const char*, const char*>, 8> files{{
      {"opentype/inter/Inter-Regular.otf", "opentype/inter/Inter-SemiBold.otf"},
      {"rsms-inter-fonts/Inter-Regular.ttf", "rsms-inter-fonts/Inter-SemiBold.ttf"},
      {"inter/Inter.ttc", "inter/Inter.ttc"},
      {"truetype/noto/NotoSans-Regular.ttf", "truetype/noto/NotoSans-Bold.ttf"},
      {"truetype/liberation/LiberationSans-Regular.ttf",
       "truetype/liberation/LiberationSans-Bold.ttf"},
      {"truetype/dejavu/DejaVuSans.ttf", "truetype/dejavu/DejaVuSans-Bold.ttf"},
      {"dejavu-sans-fonts/DejaVuSans.ttf", "dejavu-sans-fonts/DejaVuSans-Bold.ttf"},
      {"TTF/DejaVuSans.ttf", "TTF/DejaVuSans-Bold.ttf"},
  }};
  for (const auto& [regular, heavy] : files) {
    const auto path = std::filesystem::path("/usr/share/fonts") / (bold ? heavy : regular);
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) return path.string();
  }
  return std::nullopt;
}

void add_font(ImFontAtlas& atlas, const Face& face, float scale) {
  static constexpr ImWchar digits[] = {'0', '9', 0};
  static constexpr ImWchar signs[] = {' ', '/', 0x2014, 0x2014, 0x2212, 0x2212, 0};
  // Latin, Greek and Cyrillic letters for file names, then punctuation, arrows and signs.
  static constexpr ImWchar letters[] = {' ',    '/',    ':',    0x17F,  0x391,  0x3C9,
                                        0x400,  0x45F,  0x2013, 0x2026, 0x2190, 0x2193,
                                        0x2212, 0x2212, 0x2264, 0x2265, 0};
  ImFontConfig config;
  config.SizePixels = std::round(face.height * scale);
  config.OversampleH = scale < 2 ? 2 : 1;
  config.RasterizerMultiply = 1.15F;
  const auto file = find_font_file(face.bold);
  if (!file) {
    atlas.AddFontDefault(&config);
    return;
  }
  ImFontConfig without_digits = config;
#if IMGUI_VERSION_NUM >= 19200
  without_digits.GlyphExcludeRanges = digits;
#endif
  atlas.AddFontFromFileTTF(file->c_str(), config.SizePixels, &without_digits,
                           face.digits_only ? signs : letters);
  // The digits are added separately with a fixed width, so that a changing number does not jitter.
  config.MergeMode = true;
  config.GlyphMinAdvanceX = config.GlyphMaxAdvanceX = 0.51F * config.SizePixels;
  atlas.AddFontFromFileTTF(file->c_str(), config.SizePixels, &config, digits);
}

void set_colours(ImGuiStyle& style) {
  const auto paint = [&](ImU32 value, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(value);
  };
  paint(colour::backdrop, {ImGuiCol_WindowBg});
  paint(IM_COL32(31, 35, 44, 255), {ImGuiCol_PopupBg});
  paint(colour::text, {ImGuiCol_Text});
  paint(colour::muted, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabActive});
  paint(colour::control, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Separator});
  paint(colour::control_hovered, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive,
                                  ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_Border,
                                  ImGuiCol_ScrollbarGrab, ImGuiCol_ScrollbarGrabHovered});
  paint(colour::selected, {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive,
                           ImGuiCol_TextSelectedBg, ImGuiCol_SliderGrab});
  paint(colour::accent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrabActive, ImGuiCol_PlotHistogram});
  paint(0, {ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_TableHeaderBg});
  paint(IM_COL32(0, 0, 0, 150), {ImGuiCol_ModalWindowDimBg});
}

}  // namespace

ImU32 faded(ImU32 solid, float opacity) {
  return (solid & ~IM_COL32_A_MASK) | static_cast<ImU32>(opacity * 255) << IM_COL32_A_SHIFT;
}

ImFont* font(Font which) { return ImGui::GetIO().Fonts->Fonts[static_cast<int>(which)]; }

// From Dear ImGui 1.92 on, a font has no fixed size, and its glyphs are rasterised on first use.
#if IMGUI_VERSION_NUM >= 19200
float font_height(Font which) { return font(which)->LegacySize; }
float font_ascent(Font which) { return font(which)->GetFontBaked(font_height(which))->Ascent; }
#else
float font_height(Font which) { return font(which)->FontSize; }
float font_ascent(Font which) { return font(which)->Ascent; }
#endif

float px(float length) { return std::round(length * font_height(Font::body) / body_height); }

void apply_theme(float scale) {
  ImGuiStyle style;
  style.WindowPadding = {12, 10};
  style.FramePadding = {9, 4};
  style.ItemSpacing = {6, 6};
  style.ItemInnerSpacing = {6, 4};
  style.CellPadding = {4, 2};
  style.ScrollbarSize = 10;
  style.WindowBorderSize = 0;
  style.ChildRounding = style.PopupRounding = style.WindowRounding = 7;
  style.FrameRounding = style.GrabRounding = 5;
  style.DisabledAlpha = 0.4F;
  style.ScaleAllSizes(scale);
  set_colours(style);
  ImGui::GetStyle() = style;

  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.Clear();
  for (const Face& face : faces) add_font(atlas, face, scale);
}

}  // namespace rangeline::ui
