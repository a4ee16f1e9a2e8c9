#include "app/ui/panels/profile_plot.hpp"
#include "core/gauge/scan_queries.hpp"

namespace rangeline::ui {
namespace {

std::string profile_help(const Rig& rig) {
  if (level_reference_of(rig) == LevelReference::bed)
    return "The height above the bed, against the position along the stripe.";
  if (level_reference_of(rig) == LevelReference::pixels)
    return "The stripe's position along the scan lines, against the position along the stripe.";
  return std::string(why_levels_are_not_heights(rig));
}

}  // namespace

void ProfilePlot::draw(const Session& session, const Profile& profile,
                       const RangeColours& range_colours, const std::string& figures,
                       bool true_scale, const Layer& layer) {
  const ValueFormat base_format = value_format_of(session);
  const Rig rig = session.laser_rig();
  const Box box = plot_title(
      profile_title(session), figures,
      profile_help(rig) +
          " The wheel zooms, the right button pans, and a double click shows the whole profile.");
  std::optional<Interval> across;
  for (const SectionPoint& point : profile.points) include(across, point.at.x());
  const Interval whole = across_.follow(across, 100 * base_format.resolution());
  // Drop a zoom that lies outside the data, as one left over from another scene may.
  if (zoomed_ && !lies_in(whole, middle_of(*zoomed_))) zoomed_.reset();
  if (!zoomed_) middle_level_.reset();
  Interval x = zoomed_.value_or(whole);

  std::optional<Interval> levels;
  for (const SectionPoint& point : profile.points) {
    if (lies_in(x, point.at.x())) include(levels, point.at.y());
  }
  const double least_height = rig.calibrated() ? 0.002 : 2;  // Metres, or pixels.
  Interval y = levels_.follow(levels, least_height);
  y = {y.min - 0.15 * length_of(y), y.max + 0.15 * length_of(y)};  // Room for the tools' labels.
  if (true_scale) {
    const Box area = Plot::area_within(box, worded_gutter);
    const double per_px =
        std::max(length_of(x) / area.width(), zoomed_ ? 0 : length_of(y) / area.height());
    const auto around = [&](double middle, float pixels) {
      return Interval{middle - per_px * pixels / 2, middle + per_px * pixels / 2};
    };
    x = around(middle_of(x), area.width());
    y = around(middle_level_.value_or(middle_of(y)), area.height());
  }
  shown_across_ = x;
  largest_ = std::max(largest_of(whole), largest_of(y));

  const Scan scan = session.reading();
  const bool rows = scans_rows(scan);
  const ValueFormat format = base_format.for_size(largest_);
  const Plot plot("profile", box, axis_of(format, x, across_directions(rig, rows)),
                  axis_of(format, y, level_directions(rig, rows)), worded_gutter);
  // Use larger dots if the points are more than 4 screen pixels apart.
  const float radius =
      px(plot.area().width() > 4 * px(1) * static_cast<float>(profile.points.size()) *
                                   length_of(x) / length_of(whole)
             ? 2
             : 1);
  for (const SectionPoint& point : profile.points)
    paint_dot(plot.at(point.at.x(), point.at.y()), radius,
              range_colours.of(scan.points.at(point.line), session.laser()));
  if (profile.points.empty()) plot.show_empty_message("No points");
  layer(plot);
  follow_mouse(plot, whole, y);
}

void ProfilePlot::follow_mouse(const Plot& plot, const Interval& whole, const Interval& levels) {
  if (!ImGui::IsItemHovered()) return;
  const ImGuiIO& io = ImGui::GetIO();
  const Interval& shown = shown_across_;
  if (io.MouseWheel != 0) {
    const double factor =
        std::max(std::pow(0.8, io.MouseWheel), length_of(whole) / 200 / length_of(shown));
    const double at = plot.x_at(io.MousePos.x);
    zoomed_ = {at + factor * (shown.min - at), at + factor * (shown.max - at)};
    middle_level_ = std::lerp(plot.y_at(io.MousePos.y), middle_of(levels), factor);
    if (factor > 1 && length_of(*zoomed_) >= length_of(whole)) zoomed_.reset();
  } else if (zoomed_ && io.MouseDown[ImGuiMouseButton_Right] &&
             !ImGui::IsMouseClicked(ImGuiMouseButton_Right)) {
    const double shift = -io.MouseDelta.x * length_of(shown) / plot.area().width();
    zoomed_ = {shown.min + shift, shown.max + shift};
    middle_level_ = middle_of(levels) + io.MouseDelta.y * length_of(levels) / plot.area().height();
  }
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) zoomed_.reset();
}

}  // namespace rangeline::ui
