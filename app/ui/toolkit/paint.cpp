#include "app/ui/toolkit/paint.hpp"

#include <GLFW/glfw3.h>

#include <bit>
#include <cmath>

namespace rangeline::ui {
namespace {

Box box_at(ImVec2 at, ImVec2 pivot, ImVec2 size) {
  const float left = std::round(at.x - pivot.x * size.x);
  const float top = std::round(at.y - pivot.y * size.y);
  return {left, top, left + size.x, top + size.y};
}

/// Returns true for a UTF-8 continuation byte, before which text must not be cut.
bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

}  // namespace

Box item_box() {
  const ImVec2 min = ImGui::GetItemRectMin();
  const ImVec2 max = ImGui::GetItemRectMax();
  return {min.x, min.y, max.x, max.y};
}

Box free_box() {
  return box_at(ImGui::GetCursorScreenPos(), {0, 0}, ImGui::GetContentRegionAvail());
}

ImVec2 text_size(std::string_view text, Font face) {
  if (text.empty()) return {0, font_height(face)};
  return font(face)->CalcTextSizeA(font_height(face), std::numeric_limits<float>::max(), 0,
                                   text.data(), text.data() + text.size());
}

std::string shortened(std::string_view text, float width, Font face) {
  std::string fitting(text);
  for (std::size_t keep = std::min<std::size_t>(text.size() / 2, 128);
       keep > 0 && text_size(fitting, face).x > width; --keep) {
    std::size_t head = keep - 1;
    std::size_t tail = text.size() - keep;
    while (head > 0 && continues_character(text[head])) --head;
    while (tail < text.size() && continues_character(text[tail])) ++tail;
    fitting.assign(text.substr(0, head)).append("…").append(text.substr(tail));
  }
  return fitting;
}

std::string wrapped(std::string_view text, float width, Font face) {
  std::string lines;
  std::size_t line_start = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t character = lines.size();
    do {
      lines += text[at++];
    } while (at < text.size() && continues_character(text[at]));
    const std::string_view line = std::string_view(lines).substr(line_start);
    if (line.back() == '\n') {
      line_start = lines.size();
    } else if (text_size(line, face).x > width) {
      const std::size_t space = line.rfind(' ');
      if (space == std::string_view::npos) lines.insert(character, " ");
      line_start = space == std::string_view::npos ? character : line_start + space;
      lines[line_start++] = '\n';
    }
  }
  return lines;
}

Box paint_text(ImVec2 at, ImVec2 pivot, std::string_view text, ImU32 ink, Font face) {
  const Box box = box_at(at, pivot, text_size(text, face));
  if (!text.empty()) {
    ImGui::GetWindowDrawList()->AddText(font(face), font_height(face), top_left(box), ink,
                                        text.data(), text.data() + text.size());
  }
  return box;
}

ImVec2 chip_size(std::string_view text, Font face) {
  const ImVec2 size = text_size(text, face);
  const float height = font_height(face);
  return {std::round(size.x + 0.8F * height), std::round(size.y + 0.35F * height)};
}

Box paint_chip(ImVec2 at, ImVec2 pivot, std::string_view text, ImU32 ink, ImU32 plate, Font face) {
  const Box box = box_at(at, pivot, chip_size(text, face));
  paint_box(box, plate, px(4));
  paint_text({box.centre_x(), box.centre_y()}, {0.5F, 0.5F}, text, ink, face);
  return box;
}

void paint_box(const Box& box, ImU32 fill, float rounding) {
  ImGui::GetWindowDrawList()->AddRectFilled(top_left(box), bottom_right(box), fill, rounding);
}

void paint_dot(ImVec2 at, float radius, ImU32 fill) {
  paint_box(Box{at.x, at.y, at.x, at.y}.grown(radius), fill);
}

ImU32 hls_colour(float hue_deg, float lightness, float saturation) {
  const float value = lightness + saturation * std::min(lightness, 1 - lightness);
  const float hsv_saturation = value > 0 ? 2 * (1 - lightness / value) : 0;
  const float turns = hue_deg / 360;
  return ImColor::HSV(turns - std::floor(turns), hsv_saturation, value);
}

Texture::Texture() { glGenTextures(1, &name_); }

Texture::~Texture() { glDeleteTextures(1, &name_); }

void Texture::paint(const std::shared_ptr<const Picture>& picture, const Box& box) {
  const auto [width, height] = picture->size;
  glBindTexture(GL_TEXTURE_2D, name_);
  if (picture != uploaded_) {
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 picture->rgba.data());
    uploaded_ = picture;
  }
  // At a high zoom, show each pixel as a square. A slight enlargement looks better interpolated.
  const bool squares = box.width() > 4 * static_cast<float>(width);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, squares ? GL_NEAREST : GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  // ImTextureID is a pointer or an integer, depending on Dear ImGui's release.
  ImGui::GetWindowDrawList()->AddImage(std::bit_cast<ImTextureID>(std::uintptr_t{name_}),
                                       top_left(box), bottom_right(box));
}

}  // namespace rangeline::ui
