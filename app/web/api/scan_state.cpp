// The shown frame's points, and what the page draws from them on the picture and in the plots.

#include "app/model/readouts.hpp"
#include "app/model/top_map.hpp"
#include "app/web/api/state_parts.hpp"
#include "core/rig/geometry.hpp"

namespace rangeline::web {
namespace {

// A phone's screen could not show more than these, and each costs time in every frame.
constexpr std::size_t most_points_per_laser = 640;
constexpr std::size_t most_scan_lines = 64;
constexpr std::size_t most_range_labels = 24;
constexpr std::size_t most_trail_dots = 1500;
constexpr std::size_t most_candidate_dots = 800;

std::size_t stride_for(std::size_t count, std::size_t most) {
  return std::max<std::size_t>(1, (count + most - 1) / most);
}

/// Ranks the points of neighbouring scan lines, so that thinning never hides a thin obstacle or a
/// drop. The lowest rank is kept.
std::pair<int, float> thinning_rank(const Point& point) {
  if (std::isnan(point.u_px)) return {3, 0};
  const bool is_obstacle = point.status == Status::ok || point.status == Status::too_near;
  return {point.status == Status::drop ? 0
          : is_obstacle                ? 1
                                       : 2,
          std::isnan(point.range_m) ? 0 : point.range_m};
}

/// Returns the scan lines that are sent: of each group of neighbours, one that saw the stripe.
std::vector<std::size_t> lines_to_send(const Scan& scan) {
  const std::span points(scan.points);
  const std::size_t stride = stride_for(points.size(), most_points_per_laser);
  std::vector<std::size_t> lines;
  for (std::size_t first = 0; first < points.size(); first += stride) {
    const auto group = points.subspan(first, std::min(stride, points.size() - first));
    const auto kept = std::ranges::min_element(group, {}, thinning_rank);
    if (!std::isnan(kept->u_px)) lines.push_back(first + (kept - group.begin()));
  }
  return lines;
}

/// Returns the points as a list for each of their values.
Json points_state(const Scan& scan, const ui::LaserMap& map) {
  std::vector<MapPoint> places(scan.points.size(), {0, Point::unknown, Point::unknown});
  for (const MapPoint& place : map.points) {
    if (place.line < std::ssize(places)) places[place.line] = place;
  }
  const std::vector<std::size_t> lines = lines_to_send(scan);
  const auto column = [&](auto value_at) {
    Json::array_t values;
    values.reserve(lines.size());
    for (const std::size_t line : lines) values.emplace_back(value_at(line));
    return values;
  };
  Json points{{"line", lines}};
  points["status"] = column([&](auto i) { return name_of(scan.points[i].status); });
  points["u_px"] = column([&](auto i) { return to_hundredths(scan.points[i].u_px); });
  points["v_px"] = column([&](auto i) { return to_hundredths(scan.points[i].v_px); });
  points["range_m"] = column([&](auto i) { return to_millionths(scan.points[i].range_m); });
  points["across_m"] = column([&](auto i) { return to_millionths(places[i].across); });
  points["ahead_m"] = column([&](auto i) { return to_millionths(places[i].ahead); });
  return points;
}

Json range_json(const std::optional<Point>& point) {
  return point && std::isfinite(point->range_m) ? Json(to_millionths(point->range_m)) : Json();
}

Json lasers_state(const ui::Session& session, const ui::TopMap& map) {
  const std::vector<Result>& results = *session.shown()->by_laser;
  const std::vector<ScanPart>& parts = session.shown()->result().scan.parts;
  Json lasers = Json::array();
  for (std::size_t i = 0; i < std::min(results.size(), map.lasers.size()); ++i) {
    const Scan& scan = results[i].scan;
    Json laser{{"name", i < parts.size() ? parts[i].laser : ""},
               {"summary", ui::laser_summary(session, i)},
               {"lines", scan.points.size()},
               {"stride", stride_for(scan.points.size(), most_points_per_laser)},
               {"nearest_m", range_json(scan.nearest())},
               {"guard_m", or_null(results[i].setup->rig.settings.guard_m)}};
    laser["points"] = points_state(scan, map.lasers[i]);
    lasers.push_back(std::move(laser));
  }
  return lasers;
}

Json segment_json(const Segment& line) { return Json::array({line.x0, line.y0, line.x1, line.y1}); }

/// Returns the ranges to write on the picture. The page leaves out those that it has no room for,
/// so the nearest point's comes first, and then the middle one's.
Json labels_state(const Result& result, ui::Unit unit) {
  const std::vector<Point>& points = result.scan.points;
  Json labels = Json::array();
  const auto add = [&](const Point& point, const std::string& prefix) {
    labels.push_back({{"u_px", to_hundredths(point.u_px)},
                      {"v_px", to_hundredths(point.v_px)},
                      {"text", prefix + ui::range_label(result, point, unit)}});
  };
  const auto nearest = result.scan.nearest();
  if (!nearest) return labels;
  add(*nearest, points.size() > 1 ? "nearest: " : "");
  const std::size_t count = points.size() > 1 ? std::min(points.size(), most_range_labels) : 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Point& point = points[(points.size() / 2 + i * points.size() / count) % points.size()];
    if (point.status == Status::ok) add(point, "");
  }
  return labels;
}

/// Describes what is drawn on the picture besides the points. It also lets the colour scale of the
/// ranges follow this frame.
Json overlay_state(ui::Session& session) {
  const Result& result = session.shown()->laser_result();
  const Settings& settings = result.setup->rig.settings;
  Json overlay{{"pointer", settings.shape == Shape::dot},
               {"upright", scans_rows(result.scan)},
               {"drawn_by_user", settings.lines.kind >= ScanLines::Kind::fan},
               {"region", settings.roi ? rectangle_json(*settings.roi) : Json()},
               {"labels", labels_state(result, session.view.unit)},
               {"lines", Json::array()},
               {"selected", nullptr},
               {"scale", nullptr}};
  if (const auto& lines = result.scan.lines; lines && settings.shape == Shape::line) {
    const std::size_t stride = stride_for(lines->size(), most_scan_lines);
    for (std::size_t i = lines->size() / 2 % stride; i < lines->size(); i += stride)
      overlay["lines"].push_back(segment_json(lines->at(i)));
    if (session.selected_line() < std::ssize(*lines))
      overlay["selected"] = segment_json(lines->at(session.selected_line()));
  }
  ui::RangeScale& scale = session.view.range_scale;
  scale.follow(session.shown()->result().scan);
  if (scale.scale_m() && !scale.by_laser() && result.setup->rig.calibrated()) {
    const auto [near, far] = ui::scale_labels(*scale.scale_m(), session.view.unit);
    overlay["scale"] = {{"ends_m", ends_json(scale.scale_m())}, {"near", near}, {"far", far}};
  }
  return overlay;
}

Json top_view_state(const ui::Session& session, const ui::TopMap& map) {
  constexpr std::array<std::string_view, 3> kinds{"floor", "obstacle", "drop"};
  const Rig& rig = session.gauge().rig();
  if (!rig.calibrated()) return nullptr;
  // The floor's dots come first. They are thinned apart from the others, which may be few.
  const auto floor_end = std::ranges::find_if(
      map.trail, [](const ui::Trail::Dot& dot) { return dot.kind != ui::Trail::Kind::floor; });
  Json trail = Json::array();
  for (const auto dots :
       {std::span(map.trail.begin(), floor_end), std::span(floor_end, map.trail.end())}) {
    for (std::size_t i = 0; i < dots.size(); i += stride_for(dots.size(), most_trail_dots / 2)) {
      trail.push_back({to_millionths(dots[i].position_m.x()), to_millionths(dots[i].position_m.y()),
                       to_hundredths(dots[i].age), word_of(dots[i].kind, kinds)});
    }
  }
  // Ranges, and so the guard's length, count from the robot's origin or else from the lens.
  const MapPoint origin = moving_coordinates(rig) == Coordinates::robot ? MapPoint{} : map.camera;
  const ui::ValueFormat format = ui::value_format_of(session);
  Json view{{"title", map.title},
            {"caption", map.caption},
            {"camera_m", Json::array({map.camera.across, map.camera.ahead})},
            {"origin_m", Json::array({origin.across, origin.ahead})},
            {"across_m", ends_json(map.extent.across)},
            {"ahead_m", ends_json(map.extent.ahead)},
            {"x_axis", axis_json(format, map.from_above ? ui::Directions{"left", "right"}
                                                        : ui::Directions{"up", "down"})},
            {"y_axis", axis_json(format, {"behind"})}};
  view["trail"] = std::move(trail);
  return view;
}

/// Returns the hue and the saturation of the candidates, and whether each was chosen.
Json candidates_state(const std::vector<Candidate>& candidates) {
  Json dots = Json::array();
  // An odd stride does not keep to one of two candidates that every line has.
  const std::size_t stride = stride_for(candidates.size(), most_candidate_dots) | 1U;
  for (std::size_t i = 0; i < candidates.size(); i += stride) {
    const Candidate& each = candidates[i];
    if (!each.washed_out)
      dots.push_back({to_hundredths(each.colour.hue_deg), to_hundredths(each.colour.saturation),
                      each.verdict == Verdict::chosen});
  }
  return dots;
}

}  // namespace

void add_scan_state(ui::Session& session, Json& state) {
  const ui::Inspection& shown = *session.shown();
  const Scan& scan = shown.result().scan;
  const Size size = shown.result().shot.lit.size();
  const ui::TopMap map = ui::top_map_of(session);
  state["frame"] = {{"number", scan.stamp.sequence},
                    {"time_s", std::chrono::duration<double>(scan.stamp.time).count()},
                    {"width", size.width},
                    {"height", size.height}};
  state["centre_m"] = range_json(scan.centre());
  state["nearest_m"] = range_json(scan.nearest());
  state["lasers"] = lasers_state(session, map);
  state["overlay"] = overlay_state(session);
  state["top_view"] = top_view_state(session, map);
  if (shown.candidates) state["candidates"] = candidates_state(*shown.candidates);
  if (shown.focus) {
    state["focus"] = {{"sharpness", to_hundredths(shown.focus->sharpness)},
                      {"patch", rectangle_json(shown.focus->patch)}};
  }
}

}  // namespace rangeline::web
