#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "app/model/display_model.hpp"
#include "app/model/view_state.hpp"
#include "app/ui/toolkit/gl_objects.hpp"

namespace rangeline::ui {

/// Draws a cloud or a mesh on its table, and keeps the picture until something changes.
///
/// It measures how fast the graphics device is. If a full picture would take too long for fluid
/// motion, it draws drafts with fewer points and no antialiasing until the motion has ended.
class ModelRenderer {
 public:
  /// Throws Error if the graphics driver cannot do it.
  ModelRenderer();

  /// `is_moving` says that more changes are about to come. Throws Error.
  void paint(const std::shared_ptr<const DisplayModel>& model, const OrbitCamera& camera,
             CloudColours colours, const Box& box, bool is_moving);
  /// Whether a draft is shown, and paint() needs to be called again soon to replace it.
  [[nodiscard]] bool awaits_full_picture() const { return is_draft_ && !was_moving_; }

  /// The side of a square of the grid on the ground.
  static double grid_m(const ObjectBounds& bounds);

 private:
  /// Everything that the picture depends on, besides which model is shown.
  struct Scene {
    Eigen::Matrix4f eye_from_display;
    Eigen::Matrix4f clip_from_eye;
    Size size;
    std::size_t vertices = 0;
    CloudColours colours = CloudColours::laser;
    friend bool operator==(const Scene&, const Scene&) = default;
  };
  struct Quality {
    int samples = 1;         ///< Along each side of a screen pixel.
    std::size_t stride = 1;  ///< If this is more than 1, only some vertices are drawn, as points.
    friend bool operator==(const Quality&, const Quality&) = default;
  };

  void upload(const std::shared_ptr<const DisplayModel>& model);
  [[nodiscard]] Quality fluid_quality(const DisplayModel& model, const Quality& best) const;
  void render(const DisplayModel& model, const OrbitCamera& camera, const Quality& quality);
  void draw_ground(const DisplayModel& model, const OrbitCamera& camera, float pixel_px) const;
  void draw_model(const DisplayModel& model, const OrbitCamera& camera, std::size_t stride,
                  float pixel_px) const;

  GlProgram model_program_;
  GlProgram ground_program_;
  GlVertexArray model_array_;
  GlVertexArray ground_array_;
  GlBuffer vertices_;
  GlBuffer triangles_;
  GlBuffer corners_;
  RenderTarget target_;

  std::weak_ptr<const DisplayModel> uploaded_;
  std::size_t uploaded_vertices_ = 0;
  std::size_t vertex_capacity_ = 0;
  std::optional<Scene> scene_;  ///< What the picture shows.
  std::chrono::steady_clock::time_point drawn_at_;
  bool is_draft_ = false;
  bool was_moving_ = false;
  double work_per_s_ = 0;  ///< The device's measured speed, in points or triangles.
};

}  // namespace rangeline::ui
