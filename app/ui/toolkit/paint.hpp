#pragma once

#include <imgui.h>

#include <memory>
#include <string>
#include <string_view>

#include "app/model/box.hpp"
#include "app/ui/toolkit/theme.hpp"
#include "core/engine/inspector.hpp"

/// Draws text and shapes at absolute screen positions, outside Dear ImGui's layout. Throughout the
/// window, `ink` is the colour of text or lines, and `fill` or `plate` the colour behind them.
namespace rangeline::ui {

inline ImVec2 top_left(const Box& box) { return {box.left, box.top}; }
inline ImVec2 bottom_right(const Box& box) { return {box.right, box.bottom}; }

/// Returns the rectangle of the widget that was added last.
Box item_box();
/// Returns the space left in the current window or card, from the layout cursor on.
Box free_box();

ImVec2 text_size(std::string_view text, Font face = Font::body);
/// Returns `text`, with its middle replaced by an ellipsis if it is wider than `width`.
std::string shortened(std::string_view text, float width, Font face = Font::body);

/// Draws text and returns its rectangle. `pivot` says which point of the text lies at `at`: (0, 0)
/// is its top left corner and (1, 1) its bottom right corner.
Box paint_text(ImVec2 at, ImVec2 pivot, std::string_view text, ImU32 ink, Font face = Font::small);

/// Breaks `text` into lines no wider than `width`, at spaces where possible. Dear ImGui's own
/// wrapping is not used because it also breaks after a full stop, and so inside a number.
std::string wrapped(std::string_view text, float width, Font face = Font::body);

/// A chip is text on a rounded background, which keeps it legible over any picture.
ImVec2 chip_size(std::string_view text, Font face = Font::small);
Box paint_chip(ImVec2 at, ImVec2 pivot, std::string_view text, ImU32 ink = colour::text,
               ImU32 plate = colour::shade, Font face = Font::small);

void paint_box(const Box& box, ImU32 fill, float rounding = 0);
/// Draws a square dot. Unlike circles, thousands of these are cheap to draw.
void paint_dot(ImVec2 at, float radius, ImU32 fill);

ImU32 hls_colour(float hue_deg, float lightness, float saturation);

/// An OpenGL texture that holds a picture. It must not outlive the Window.
class Texture {
 public:
  Texture();
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture();

  /// Draws the picture stretched over `box`, and uploads it first if it differs from the last one.
  void paint(const std::shared_ptr<const Picture>& picture, const Box& box);

 private:
  unsigned name_ = 0;  ///< OpenGL's identifier of the texture.
  std::shared_ptr<const Picture> uploaded_;
};

}  // namespace rangeline::ui
