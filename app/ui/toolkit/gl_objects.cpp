#include "app/ui/toolkit/gl_objects.hpp"

#include <array>
#include <bit>
#include <string>
#include <vector>

#include "app/ui/toolkit/paint.hpp"
#include "rangeline/error.hpp"

namespace rangeline::ui {
namespace {

/// Compiles a shader and attaches it. Returns the compiler's messages.
std::string attach_shader(GLuint program, GLenum kind, std::string_view source) {
  const std::string text = "#version 130\n" + std::string(source);
  const char* start = text.c_str();
  const GLuint shader = glCreateShader(kind);
  glShaderSource(shader, 1, &start, nullptr);
  glCompileShader(shader);
  std::array<char, 1024> log{};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  glAttachShader(program, shader);
  glDeleteShader(shader);  // It lasts as long as the program.
  return log.data();
}

}  // namespace

GlProgram::GlProgram(std::string_view vertex_source, std::string_view fragment_source,
                     std::initializer_list<const char*> attributes)
    : name_(glCreateProgram()) {
  std::string log = attach_shader(name_, GL_VERTEX_SHADER, vertex_source);
  log += attach_shader(name_, GL_FRAGMENT_SHADER, fragment_source);
  for (GLuint location = 0; const char* attribute : attributes)
    glBindAttribLocation(name_, location++, attribute);
  glLinkProgram(name_);
  GLint linked = GL_FALSE;
  glGetProgramiv(name_, GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) return;
  glDeleteProgram(name_);
  throw Error("the graphics driver cannot compile a shader. " + log);
}

void GlProgram::set(const char* uniform, int value) const {
  glUniform1i(glGetUniformLocation(name_, uniform), value);
}

void GlProgram::set(const char* uniform, float value) const {
  glUniform1f(glGetUniformLocation(name_, uniform), value);
}

void GlProgram::set(const char* uniform, const Eigen::Vector3f& value) const {
  glUniform3fv(glGetUniformLocation(name_, uniform), 1, value.data());
}

void GlProgram::set(const char* uniform, const Eigen::Matrix4f& value) const {
  glUniformMatrix4fv(glGetUniformLocation(name_, uniform), 1, GL_FALSE, value.data());
}

void GlProgram::set_colours(const char* uniform, std::span<const ImU32> colours) const {
  std::vector<float> levels;
  for (const ImU32 packed : colours) {
    const ImVec4 rgba = ImGui::ColorConvertU32ToFloat4(packed);
    levels.insert(levels.end(), {rgba.x, rgba.y, rgba.z});
  }
  glUniform3fv(glGetUniformLocation(name_, uniform), static_cast<GLsizei>(colours.size()),
               levels.data());
}

void RenderTarget::begin(Size size) {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
  if (size != size_) {
    glBindTexture(GL_TEXTURE_2D, colours_.name());
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, size.width, size.height, 0, GL_RGB, GL_UNSIGNED_BYTE,
                 nullptr);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, colours_.name(), 0);
    glBindRenderbuffer(GL_RENDERBUFFER, depths_.name());
    glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH_COMPONENT24, size.width, size.height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depths_.name());
    size_ = size;
  }
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    end();
    throw Error("the graphics driver cannot draw a picture of this size. Make the window smaller.");
  }
  glViewport(0, 0, size.width, size.height);
}

void RenderTarget::paint(const Box& box, float rounding) const {
  // OpenGL's first row is the lowest.
  ImGui::GetWindowDrawList()->AddImageRounded(
      std::bit_cast<ImTextureID>(std::uintptr_t{colours_.name()}), top_left(box), bottom_right(box),
      {0, 1}, {1, 0}, IM_COL32_WHITE, rounding);
}

}  // namespace rangeline::ui
