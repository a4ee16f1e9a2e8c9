#include "app/ui/toolkit/texture.hpp"

#include <GLFW/glfw3.h>

#include <bit>
#include <cstdint>

#include "app/ui/toolkit/paint.hpp"

namespace rangeline::ui {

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
  // Far in, pixels show as the squares that they are; a slight enlargement looks better smooth.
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
