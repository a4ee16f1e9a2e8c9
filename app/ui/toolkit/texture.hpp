#pragma once

#include <memory>

#include "app/ui/model/box.hpp"
#include "core/ranging/inspector.hpp"

namespace rangeline::ui {

/// A picture on the graphics card. It must not outlive the Window.
class Texture {
 public:
  Texture();
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture();

  /// Uploads the picture if it is not the one from last time.
  void paint(const std::shared_ptr<const Picture>& picture, const Box& box);

 private:
  unsigned name_ = 0;
  std::shared_ptr<const Picture> uploaded_;
};

}  // namespace rangeline::ui
