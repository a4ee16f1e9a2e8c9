#pragma once

#include <memory>
#include <optional>
#include <string>

#include "app/model/session.hpp"
#include "app/ui/toolkit/paint.hpp"

namespace rangeline::ui {

class ModelRenderer;

/// The 3D view, which takes the picture's place in the 3D tab. It shows the scan with a legend, a
/// scale and the camera's picture, and handles the mouse there.
class ScanView {
 public:
  ScanView();
  ~ScanView();

  void draw(Session& session, const Box& area);
  /// Whether draw() needs to be called again soon, to replace a quick draft.
  [[nodiscard]] bool awaits_full_picture() const { return awaits_full_picture_; }

 private:
  void draw_model(Session& session, const std::shared_ptr<const DisplayModel>& model,
                  const Box& area);
  Box draw_camera_picture(Session& session, const Box& inner);
  void follow_mouse(OrbitCamera& camera, const Box& area);

  std::unique_ptr<ModelRenderer> renderer_;  ///< It is made when it is first needed.
  std::optional<std::string> failure_;       ///< Why the renderer could not be made.
  Texture picture_;
  bool is_dragged_ = false;
  bool awaits_full_picture_ = false;
};

}  // namespace rangeline::ui
