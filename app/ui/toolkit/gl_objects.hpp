#pragma once

#include <GLFW/glfw3.h>
#include <imgui.h>

#include <Eigen/Core>
#include <initializer_list>
#include <span>
#include <string_view>

#include "app/model/box.hpp"
#include "rangeline/frame.hpp"

/// Owners of OpenGL objects. None of them may outlive the Window.
namespace rangeline::ui {

template <auto generate, auto destroy>
class GlObject {
 public:
  GlObject() { generate(1, &name_); }
  GlObject(const GlObject&) = delete;
  GlObject& operator=(const GlObject&) = delete;
  ~GlObject() { destroy(1, &name_); }

  [[nodiscard]] GLuint name() const { return name_; }

 private:
  GLuint name_ = 0;
};

using GlBuffer = GlObject<glGenBuffers, glDeleteBuffers>;
using GlVertexArray = GlObject<glGenVertexArrays, glDeleteVertexArrays>;

/// A vertex shader and a fragment shader in GLSL 1.30.
class GlProgram {
 public:
  /// `attributes` get the locations from 0 on. Throws Error if the shaders do not compile.
  GlProgram(std::string_view vertex_source, std::string_view fragment_source,
            std::initializer_list<const char*> attributes);
  GlProgram(const GlProgram&) = delete;
  GlProgram& operator=(const GlProgram&) = delete;
  ~GlProgram() { glDeleteProgram(name_); }

  void use() const { glUseProgram(name_); }
  /// These set a uniform. The program must be in use.
  void set(const char* uniform, int value) const;
  void set(const char* uniform, float value) const;
  void set(const char* uniform, const Eigen::Vector3f& value) const;
  void set(const char* uniform, const Eigen::Matrix4f& value) const;
  void set_colours(const char* uniform, std::span<const ImU32> colours) const;
  void set_colour(const char* uniform, ImU32 colour) const { set_colours(uniform, {&colour, 1}); }

 private:
  GLuint name_;
};

/// A picture that OpenGL draws into, with a depth buffer.
class RenderTarget {
 public:
  /// Directs drawing into the picture, at this size. Throws Error if that is not possible.
  void begin(Size size);
  /// Directs drawing to the window again.
  static void end() { glBindFramebuffer(GL_FRAMEBUFFER, 0); }
  /// Shows the picture, stretched over `box`.
  void paint(const Box& box, float rounding) const;

 private:
  GlObject<glGenFramebuffers, glDeleteFramebuffers> framebuffer_;
  GlObject<glGenTextures, glDeleteTextures> colours_;
  GlObject<glGenRenderbuffers, glDeleteRenderbuffers> depths_;
  Size size_;
};

}  // namespace rangeline::ui
