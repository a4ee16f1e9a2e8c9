#include "app/ui/panels/panels.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "core/gauge/scan_queries.hpp"

namespace rangeline::ui {

void HistoryPlot::draw(Session& session) {
  const ValueFormat base_format = value_format_of(session);
  const LineHistory history = session.gauge().history(session.selected_line());
  const RunningStatistics& spread = history.spread;
  std::optional<Interval> extent;
  for (const auto& sample : history.samples) include(extent, sample.value);
  const Interval shown = values_.follow(extent, 20 * base_format.resolution());
  const ValueFormat format = base_format.for_size(largest_of(shown));
  const Directions directions =
      range_directions(session.gauge().rig(), scans_rows(session.reading()));
  const Box box = plot_title(
      line_title(session), spread_text(spread, format, directions, &session.view.roundings.line),
      "The reading on one scan line, frame by frame. The band is one standard deviation to each "
      "side of the mean. Click on the picture to choose the line.");
  const double span_s = history.samples.empty() ? 0 : -history.samples.front().time_s;
  const Axis time{
      .shown = {-std::max(2.0, std::ceil(span_s)), 0}, .unit = " s", .directions = {"ago"}};
  const Plot plot("history", box, time, axis_of(format, shown, directions),
                  session.laser_rig().measuring.zero ? worded_gutter : 58);
  if (spread.count == 0) {
    plot.show_empty_message("No reading on this line");
    return;
  }
  if (spread.count > 1) {
    paint_box({plot.area().left, plot.at(0, spread.mean + spread.deviation()).y, plot.area().right,
               plot.at(0, spread.mean - spread.deviation()).y},
              faded(colour::accent, 0.09F));
  }
  plot.horizontal(spread.mean, faded(colour::text, 0.35F));
  std::vector<ImVec2> points;
  points.reserve(history.samples.size());
  for (const auto& sample : history.samples) points.push_back(plot.at(sample.time_s, sample.value));
  Plot::curve(points, laser_ink_or(session, colour::accent));
}

}  // namespace rangeline::ui
