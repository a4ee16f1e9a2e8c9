#include "app/ui/toolkit/model_renderer.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "app/model/units.hpp"
#include "app/ui/toolkit/model_shaders.hpp"
#include "app/ui/toolkit/theme.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline::ui {
namespace {

/// A picture that takes longer than this makes motion jerky.
constexpr double fluid_picture_s = 0.03;
/// A draft has at least about half this many points, however slow the device is.
constexpr double least_draft_points = 120'000;
/// A draft is replaced once nothing has changed for this long.
constexpr std::chrono::milliseconds settling_time(300);
/// A larger view is not supersampled. Its pixels are usually too small to show jagged edges.
constexpr double most_supersampled_pixels = 2.5e6;
/// Filling this many pixels takes about as long as drawing one point or triangle.
constexpr double pixels_per_primitive = 10;
/// OpenGL guarantees steps of up to 2048 bytes between vertices.
constexpr std::size_t longest_stride = 63;
/// The table's radius, as a multiple of the object's.
constexpr float table_per_object = 1.45F;

double pixel_count(Size size) { return 1.0 * size.width * size.height; }

double primitives_drawn(const DisplayModel& model, std::size_t stride) {
  const bool as_points = model.triangles.empty() || stride > 1;
  const std::size_t count = as_points ? model.vertices.size() / stride : model.triangles.size();
  return static_cast<double>(count);
}

void point_attribute_at(GLuint location, GLint count, GLenum type, bool is_fraction,
                        std::size_t step_bytes, std::size_t offset_bytes) {
  glEnableVertexAttribArray(location);
  glVertexAttribPointer(location, count, type, is_fraction ? GL_TRUE : GL_FALSE,
                        static_cast<GLsizei>(step_bytes),
                        reinterpret_cast<const void*>(offset_bytes));
}

std::array<ImU32, 5> scale_colours() {
  std::array<ImU32, 5> colours{};
  for (std::size_t i = 0; i < colours.size(); ++i) {
    const auto [red, green, blue] = range_colour(static_cast<double>(i) / (colours.size() - 1));
    colours.at(i) = IM_COL32(red, green, blue, 255);
  }
  return colours;
}

}  // namespace

ModelRenderer::ModelRenderer()
    : model_program_(shaders::model_vertex, shaders::model_fragment,
                     {"position_m", "sigma_m", "normal", "filled", "rgb", "laser"}),
      ground_program_(shaders::ground_vertex, shaders::ground_fragment, {"corner"}) {
  constexpr std::array<float, 8> square{-1, -1, 1, -1, -1, 1, 1, 1};
  glBindVertexArray(ground_array_.name());
  glBindBuffer(GL_ARRAY_BUFFER, corners_.name());
  glBufferData(GL_ARRAY_BUFFER, sizeof square, square.data(), GL_STATIC_DRAW);
  point_attribute_at(0, 2, GL_FLOAT, false, 0, 0);
  glBindVertexArray(0);
}

double ModelRenderer::grid_m(const ObjectBounds& bounds) { return round_step(bounds.radius_m / 6); }

void ModelRenderer::paint(const std::shared_ptr<const DisplayModel>& model,
                          const OrbitCamera& camera, CloudColours colours, const Box& box,
                          bool is_moving) {
  const float density = ImGui::GetIO().DisplayFramebufferScale.x;
  const Size size{std::max(1, static_cast<int>(density * box.width())),
                  std::max(1, static_cast<int>(density * box.height()))};
  const Scene scene{camera.eye_from_display().matrix(),
                    camera.clip_from_eye(box.width() / box.height()), size, model->vertices.size(),
                    colours};
  const bool has_changed = scene != scene_ || uploaded_.lock() != model;
  const bool has_settled =
      !is_moving && std::chrono::steady_clock::now() - drawn_at_ > settling_time;
  was_moving_ = is_moving;
  if (has_changed || (is_draft_ && has_settled)) {
    upload(model);
    scene_ = scene;
    const Quality best{.samples = pixel_count(size) <= most_supersampled_pixels ? 2 : 1};
    const Quality quality = has_changed ? fluid_quality(*model, best) : best;
    is_draft_ = quality != best;
    render(*model, camera, quality);
  }
  target_.paint(box, px(4));
}

/// Copies to the graphics card what it does not have yet.
void ModelRenderer::upload(const std::shared_ptr<const DisplayModel>& model) {
  const auto bytes_of = [](const auto& list, std::size_t count) {
    return static_cast<GLsizeiptr>(count * sizeof list[0]);
  };
  const std::vector<DisplayVertex>& vertices = model->vertices;
  glBindVertexArray(model_array_.name());
  glBindBuffer(GL_ARRAY_BUFFER, vertices_.name());
  if (uploaded_.lock() != model || vertices.size() > vertex_capacity_) {
    vertex_capacity_ = vertices.capacity();
    uploaded_vertices_ = 0;
    uploaded_ = model;
    glBufferData(GL_ARRAY_BUFFER, bytes_of(vertices, vertex_capacity_), nullptr, GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, triangles_.name());
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, bytes_of(model->triangles, model->triangles.size()),
                 model->triangles.data(), GL_STATIC_DRAW);
  }
  if (vertices.size() > uploaded_vertices_) {
    glBufferSubData(GL_ARRAY_BUFFER, bytes_of(vertices, uploaded_vertices_),
                    bytes_of(vertices, vertices.size() - uploaded_vertices_),
                    &vertices[uploaded_vertices_]);
  }
  uploaded_vertices_ = vertices.size();
  glBindVertexArray(0);
}

/// Returns the best quality that the device can draw quickly enough.
ModelRenderer::Quality ModelRenderer::fluid_quality(const DisplayModel& model,
                                                    const Quality& best) const {
  const double affordable = work_per_s_ * fluid_picture_s;
  const double fill = pixel_count(scene_->size) / pixels_per_primitive;
  if (primitives_drawn(model, 1) + best.samples * best.samples * fill <= affordable) return best;
  // The strides are far apart, so that a varying speed seldom changes the points that are drawn.
  Quality draft;
  while (draft.stride < longest_stride &&
         primitives_drawn(model, draft.stride) > std::max(least_draft_points, affordable - fill))
    draft.stride = 2 * draft.stride + 1;
  return draft;
}

void ModelRenderer::render(const DisplayModel& model, const OrbitCamera& camera,
                           const Quality& quality) {
  const Size size{quality.samples * scene_->size.width, quality.samples * scene_->size.height};
  const float pixel_px =
      static_cast<float>(quality.samples) * ImGui::GetIO().DisplayFramebufferScale.x * px(1);
  target_.begin(size);
  glFinish();
  const auto start = std::chrono::steady_clock::now();
  const ImVec4 backdrop = ImGui::ColorConvertU32ToFloat4(colour::inset);
  glClearColor(backdrop.x, backdrop.y, backdrop.z, 1);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  draw_ground(model, camera, pixel_px);
  draw_model(model, camera, quality.stride, pixel_px);
  glDisable(GL_DEPTH_TEST);
  glBindVertexArray(0);
  glFinish();
  RenderTarget::end();

  drawn_at_ = std::chrono::steady_clock::now();
  const double work =
      primitives_drawn(model, quality.stride) + pixel_count(size) / pixels_per_primitive;
  work_per_s_ = work / std::max(std::chrono::duration<double>(drawn_at_ - start).count(), 1e-5);
}

/// Draws the table or the floor, which hides nothing, and a turntable's axis. `pixel_px` is the
/// size of a design pixel in the picture.
void ModelRenderer::draw_ground(const DisplayModel& model, const OrbitCamera& camera,
                                float pixel_px) const {
  const ObjectBounds& bounds = camera.bounds();
  const Eigen::Vector3f centre_m = bounds.centre_m - Eigen::Vector3f(0, 0, bounds.height_m / 2);
  const bool is_seen_from_above =
      camera.eye_from_display().inverse().translation().z() > centre_m.z();
  const GlProgram& program = ground_program_;
  program.use();
  program.set("eye_from_display", scene_->eye_from_display);
  program.set("clip_from_eye", scene_->clip_from_eye);
  program.set("centre_m", centre_m);
  program.set("radius_m", table_per_object * bounds.radius_m);
  program.set("grid_m", static_cast<float>(grid_m(bounds)));
  program.set("line_px", pixel_px);
  program.set("opacity", is_seen_from_above ? 1.0F : 0.5F);
  program.set("is_table", model.frame.on_turntable ? 1 : 0);
  program.set("is_axis", 0);
  program.set_colour("face_colour", IM_COL32(28, 32, 40, 255));
  program.set_colour("line_colour", IM_COL32(74, 84, 102, 255));
  glBindVertexArray(ground_array_.name());
  glEnable(GL_BLEND);
  glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  glDisable(GL_BLEND);

  glEnable(GL_DEPTH_TEST);
  if (!model.frame.on_turntable) return;
  program.set("is_axis", 1);
  program.set("axis_height_m", bounds.height_m + 0.35F * bounds.reach_m());
  program.set("axis_slope",
              px(1.5F) / (scene_->clip_from_eye(1, 1) * static_cast<float>(scene_->size.height)));
  program.set_colour("axis_colour", colour::danger);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void ModelRenderer::draw_model(const DisplayModel& model, const OrbitCamera& camera,
                               std::size_t stride, float pixel_px) const {
  constexpr int plain = 3;
  if (model.vertices.empty()) return;
  const bool is_cloud = model.triangles.empty();
  const bool is_plain = !is_cloud && scene_->colours != CloudColours::photo;
  const ObjectBounds& bounds = camera.bounds();
  const GlProgram& program = model_program_;
  program.use();
  program.set("eye_from_display", scene_->eye_from_display);
  program.set("clip_from_eye", scene_->clip_from_eye);
  program.set("colours", is_plain ? plain : static_cast<int>(scene_->colours));
  program.set("is_cloud", is_cloud ? 1 : 0);
  program.set("has_table", model.frame.has_table ? 1 : 0);
  program.set("centre_m", bounds.centre_m);
  program.set("reach_m", bounds.reach_m());
  program.set("least_sigma_m", static_cast<float>(model.sigma_m.min));
  program.set("most_sigma_m", static_cast<float>(model.sigma_m.max));
  program.set("hatch_px", 8 * pixel_px);
  program.set_colours("laser_colours", colour::lasers);
  program.set_colours("scale_colours", scale_colours());
  program.set_colour("plain_colour", colour::surface);
  program.set_colour("filled_colour", colour::warning);
  program.set_colour("backdrop", colour::inset);

  glBindVertexArray(model_array_.name());
  glBindBuffer(GL_ARRAY_BUFFER, vertices_.name());
  const std::size_t step = stride * sizeof(DisplayVertex);
  point_attribute_at(0, 3, GL_FLOAT, false, step, offsetof(DisplayVertex, position_m));
  point_attribute_at(1, 1, GL_FLOAT, false, step, offsetof(DisplayVertex, sigma_m));
  point_attribute_at(2, 3, GL_BYTE, true, step, offsetof(DisplayVertex, normal));
  point_attribute_at(3, 1, GL_UNSIGNED_BYTE, false, step, offsetof(DisplayVertex, filled));
  point_attribute_at(4, 3, GL_UNSIGNED_BYTE, true, step, offsetof(DisplayVertex, rgb));
  point_attribute_at(5, 1, GL_UNSIGNED_BYTE, false, step, offsetof(DisplayVertex, laser));
  if (!is_cloud && stride == 1) {
    glEnable(GL_CULL_FACE);
    glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(3 * model.triangles.size()), GL_UNSIGNED_INT,
                   nullptr);
    glDisable(GL_CULL_FACE);
    return;
  }

  // The points are about as large as their spacing would be on a ball of the object's size. A
  // cloud's are kept small, so that its structure shows.
  const double count = primitives_drawn(model, stride);
  const float reach_px =
      bounds.reach_m() / camera.view_height_m() * static_cast<float>(scene_->size.height) / px(1);
  const auto spacing_px = static_cast<float>(3 * reach_px / std::sqrt(count + 1));
  glPointSize(pixel_px * (is_cloud ? std::clamp(0.6F * spacing_px, 2.0F, 2.5F)
                                   : std::clamp(1.6F * spacing_px, 2.0F, 12.0F)));
  glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(count));
}

}  // namespace rangeline::ui
