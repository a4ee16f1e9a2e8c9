#include "app/ui/panels/scan_view.hpp"

#include <fmt/format.h>

#include "app/model/banners.hpp"
#include "app/model/sweep_text.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/model_renderer.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {
namespace {

void paint_in_middle(const Box& area, const std::string& text) {
  paint_text({area.centre_x(), area.centre_y()}, {0.5F, 0.5F},
             wrapped(text, std::min(px(420), area.width())), colour::muted, Font::body);
}

/// Draws a bar of a round length in the bottom left corner, and says how large the grid is. The
/// length holds at the depth of the point that the view turns about.
void draw_scale_bar(const Session& session, const Box& area, const Box& inner) {
  const OrbitCamera& camera = session.view.orbit;
  const double m_per_px = camera.view_height_m() / area.height();
  const double grid_m = ModelRenderer::grid_m(camera.bounds());
  const Unit unit = unit_for_object(session.view.unit, 2 * camera.bounds().reach_m());
  const double bar_m = round_step(in_unit(px(50) * m_per_px, unit)) / in_unit(1, unit);
  const auto bar_width = std::round(static_cast<float>(bar_m / m_per_px));
  const std::string label = length_text(bar_m, unit, bar_m);
  const std::string grid =
      "grid " + length_text(grid_m, unit, unit == Unit::in ? grid_m / 10 : grid_m);

  const Box box{inner.left, inner.bottom - px(22),
                inner.left + bar_width + text_size(label + grid, Font::small).x + px(38),
                inner.bottom};
  paint_box(box, colour::shade, px(4));
  const float left = box.left + px(8);
  const float y = std::round(box.centre_y());
  paint_box({left, y + px(2), left + bar_width, y + px(4)}, colour::text);
  for (const float x : {left, left + bar_width - px(1)})
    paint_box({x, y - px(4), x + px(1), y + px(4)}, colour::text);
  paint_text({left + bar_width + px(8), y}, {0, 0.5F}, label, colour::text);
  paint_text({box.right - px(8), y}, {1, 0.5F}, grid, colour::muted);
}

void draw_model_legend(const Session& session, const DisplayModel& model, const Box& inner) {
  const CloudColours colours = session.view.cloud_colours;
  if (!model.triangles.empty()) {
    const Box box = paint_chip(bottom_right(inner), {1, 1}, "     filled in, not seen");
    ImGui::GetWindowDrawList()->AddCircleFilled({box.left + px(11), box.centre_y()}, px(4),
                                                colour::warning);
  } else if (colours == CloudColours::laser && !model.lasers.empty()) {
    draw_laser_legend(model.lasers, inner);
  } else if (const Interval sigma_m = model.sigma_m;
             colours == CloudColours::sigma && sigma_m.max > 0) {
    const Unit unit = unit_for_object(session.view.unit, sigma_m.max);
    const double resolution_m = sigma_m.max / 10;
    draw_colour_scale("σ " + length_text(sigma_m.min, unit, resolution_m),
                      length_text(sigma_m.max, unit, resolution_m), inner);
  }
}

}  // namespace

ScanView::ScanView() = default;
ScanView::~ScanView() = default;

void ScanView::draw(Session& session, const Box& area) {
  ImGui::GetWindowDrawList()->PushClipRect(top_left(area), bottom_right(area), true);
  const Box inner = area.grown(-px(8));
  const std::shared_ptr<const DisplayModel> model = session.sweep.display();
  awaits_full_picture_ = false;
  if (model->vertices.empty()) {
    paint_box(area, colour::inset, px(4));
    if (!session.ranging_problem())
      paint_in_middle(area, session.why_no_run().value_or("The scan has no points yet."));
    draw_ranging_problem(session, area);
  } else {
    draw_model(session, model, area);
    draw_scale_bar(session, area, inner);
    draw_model_legend(session, *model, inner);
  }
  const Box picture = draw_camera_picture(session, inner);
  LabelPlacer placer(area, px(4));
  draw_banners(session, {inner.left, inner.top, picture.left - px(6), inner.bottom}, placer);
  draw_notices(session, {inner.left, inner.top, inner.right, inner.bottom - px(30)}, placer);
  follow_mouse(session.view.orbit, area);  // Last, so that the others get their clicks first.
  ImGui::GetWindowDrawList()->PopClipRect();
}

void ScanView::draw_model(Session& session, const std::shared_ptr<const DisplayModel>& model,
                          const Box& area) {
  session.view.orbit.follow(*model);
  const bool is_growing = session.sweep.stage() == SweepStage::scans &&
                          session.sweep.status().state == RunState::collecting &&
                          session.playback().playing;
  try {
    if (failure_) throw Error(*failure_);
    if (!renderer_) renderer_ = std::make_unique<ModelRenderer>();
    renderer_->paint(model, session.view.orbit, session.view.cloud_colours, area,
                     is_dragged_ || is_growing);
    awaits_full_picture_ = renderer_->awaits_full_picture();
  } catch (const Error& error) {
    if (!renderer_) failure_ = error.what();
    paint_in_middle(area, fmt::format("The scan cannot be shown: {}", error.what()));
  }
}

/// Draws the camera's picture in the top right corner, and returns its rectangle.
Box ScanView::draw_camera_picture(Session& session, const Box& inner) {
  const Inspection* shown = session.shown();
  const Size frame = shown != nullptr ? shown->result().shot.lit.size() : Size{4, 3};
  const float scale = std::min(px(200) / static_cast<float>(frame.width),
                               px(170) / static_cast<float>(frame.height));
  const Box box{inner.right - std::round(scale * static_cast<float>(frame.width)), inner.top,
                inner.right, inner.top + std::round(scale * static_cast<float>(frame.height))};
  Viewport& viewport = session.view.viewport;
  session.view.hovered.reset();
  viewport.set_area(box);
  viewport.set_frame(frame);
  viewport.fit();
  if (shown != nullptr)
    picture_.paint(shown->picture, viewport.to_screen(shown->request.framing.region));
  const auto& problem = session.ranging_problem();
  const bool has_problem = problem && session.player() != nullptr;
  if (has_problem) {
    paint_box(box, faded(colour::backdrop, 0.7F));
    paint_text({box.centre_x(), box.centre_y()}, {0.5F, 0.5F}, problem_title(session),
               colour::danger, Font::strong);
  }
  ImGui::GetWindowDrawList()->AddRect(top_left(box), bottom_right(box), colour::control_hovered);
  ImGui::SetCursorScreenPos(top_left(box));
  if (ImGui::InvisibleButton("camera", {std::max(1.0F, box.width()), std::max(1.0F, box.height())}))
    session.view.page = Page::ranges;
  tooltip(has_problem ? *problem : "The camera's picture. Click to see it large.");
  return box;
}

/// A drag orbits. With Shift, or with another button, it pans. The wheel zooms.
void ScanView::follow_mouse(OrbitCamera& camera, const Box& area) {
  ImGui::SetCursorScreenPos(top_left(area));
  ImGui::InvisibleButton("scan", {std::max(1.0F, area.width()), std::max(1.0F, area.height())},
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                             ImGuiButtonFlags_MouseButtonMiddle);
  const ImGuiIO& io = ImGui::GetIO();
  is_dragged_ = ImGui::IsItemActive();
  if (!ImGui::IsMousePosValid()) return;
  if (ImGui::IsItemHovered()) {
    const Eigen::Vector2f from_centre(io.MousePos.x - area.centre_x(),
                                      io.MousePos.y - area.centre_y());
    if (io.MouseWheel != 0)
      camera.zoom_by(std::pow(1.25F, io.MouseWheel), from_centre / area.height());
    if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) camera.reset();
  }
  if (!is_dragged_ || ImGui::IsItemActivated()) return;
  const Eigen::Vector2f drag = Eigen::Vector2f(io.MouseDelta.x, io.MouseDelta.y) / area.height();
  if (ImGui::IsMouseDown(ImGuiMouseButton_Left) && !io.KeyShift) {
    camera.orbit_by(drag);
  } else {
    camera.pan_by(drag);
  }
}

}  // namespace rangeline::ui
