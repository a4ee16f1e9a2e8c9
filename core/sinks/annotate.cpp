// Draws a scan over its frame for the PNG output. Sizes in this file are in pixels of a 1280x720
// picture, and are scaled to the frame. Colours are blue, green and red, as OpenCV has them.
#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "core/media/convert.hpp"
#include "core/scan/stripe_evidence.hpp"
#include "core/sinks/laser_colours.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline {
namespace {

constexpr int annotation_font = cv::FONT_HERSHEY_SIMPLEX;
/// Only some scan lines are drawn, at least about this far apart, so that the picture stays
/// visible.
constexpr int drawn_line_spacing_px = 40;
constexpr int max_range_labels = 8;

std::string range_label_text(double metres) {
  return metres < 0.5 ? fmt::format("{:.1f} mm", 1000 * metres) : fmt::format("{:.3f} m", metres);
}

cv::Scalar range_colour_bgr(double share) {
  const auto [red, green, blue] = range_colour(share);
  return cv::Scalar(blue, green, red);
}

/// Returns the colour of a point that the range's colour map does not apply to.
cv::Scalar colour_of(Status status) {
  switch (status) {
    case Status::too_near: return {255, 90, 255};        // Magenta.
    case Status::too_far: return {255, 255, 255};        // White.
    case Status::out_of_height: return {175, 175, 175};  // Grey.
    case Status::drop: return {0, 120, 255};             // Orange.
    default: return {255, 255, 0};                       // Cyan.
  }
}

/// Returns the colour of a laser's `ok` points, in a scan of several lasers.
cv::Scalar colour_of_laser(std::size_t index) {
  const auto [red, green, blue] = laser_colours.at(index);
  return {static_cast<double>(blue), static_cast<double>(green), static_cast<double>(red)};
}

/// Returns a BGR copy of the shot's frame. If lasers take turns, each pixel is the brightest of
/// their frames', so that the picture shows every stripe.
cv::Mat picture_of(const Shot& shot) {
  cv::Mat picture = as_mat(to_bgr(shot.lit)).clone();
  for (const Turn& turn : shot.turns) {
    const Frame bgr = to_bgr(turn.frame);
    if (bgr.size() == shot.lit.size()) cv::max(picture, as_mat(bgr), picture);
  }
  return picture;
}

/// Green for clear, red for stop and amber for blind.
cv::Scalar colour_of(Guard verdict) {
  return verdict == Guard::clear  ? cv::Scalar(110, 230, 110)
         : verdict == Guard::stop ? cv::Scalar(90, 90, 255)
                                  : cv::Scalar(60, 200, 255);
}

/// Draws onto one picture, and remembers where it has put text so that labels do not overlap.
class Annotation {
 public:
  Annotation(cv::Mat& picture, const Scan& scan)
      : picture_(picture),
        scan_(scan),
        legend_m_(scan.parts.size() > 1 ? std::nullopt : legend_range(scan.points)),
        scale_(std::max(min_scale, std::max(picture.cols, picture.rows) / 1280.0)) {}

  void draw_scan_lines() {
    cv::Mat with_lines = picture_.clone();
    if (scan_.parts.empty() && scan_.lines) draw_some_of(*scan_.lines, with_lines);
    for (const ScanPart& part : scan_.parts) draw_some_of(*part.lines, with_lines);
    constexpr double line_opacity = 0.14;
    cv::addWeighted(with_lines, line_opacity, picture_, 1 - line_opacity, 0, picture_);
  }

  void draw_points() {
    // Dense points are drawn small, so that the stripe stays visible under them. Each point gets a
    // dark outline first.
    const double radius_px = scale_ * (scan_.points.size() > 200 ? 0.6 : 3);
    for (const Point& point : scan_.points)
      draw_disc(point, radius_px + 0.9 * scale_, cv::Scalar::all(20));
    for (const Point& point : scan_.points) draw_disc(point, radius_px, point_colour(point));
  }

  void draw_caption() {
    const auto count = [&](Status status) {
      return std::ranges::count(scan_.points, status, &Point::status);
    };
    std::string text = fmt::format("frame {}   {} of {} lines", scan_.stamp.sequence,
                                   count(Status::ok), scan_.points.size());
    if (const auto centre = scan_.centre())
      text += "   centre " + range_label_text(centre->range_m);
    cv::Point corner(px(8), px(8));
    corner.y += draw_text_box(text, corner, cv::Scalar::all(255)).height;
    if (scan_.guard) {
      corner.y += draw_text_box(fmt::format("guard: {}", name_of(*scan_.guard)), corner,
                                colour_of(*scan_.guard))
                      .height;
    }
    for (const Status status :
         {Status::too_near, Status::too_far, Status::out_of_height, Status::drop}) {
      if (count(status) == 0) continue;
      corner.y += draw_text_box(fmt::format("{} {}", count(status), name_of(status)), corner,
                                colour_of(status))
                      .height;
    }
  }

  /// With several lasers, lists each in its colour in the top right corner, and writes its name
  /// beside its stripe.
  void draw_laser_names() {
    if (scan_.parts.size() < 2) return;
    int top = px(8);
    for (std::size_t i = 0; i < scan_.parts.size(); ++i) {
      const Scan own = scan_.of_laser(i);
      std::string text =
          fmt::format("{}: seen on {:.0f}%", scan_.parts[i].laser, 100 * share_seen(own));
      if (scan_.parts[i].contested_lines > 0)
        text += fmt::format(", {} lines may be another's", scan_.parts[i].contested_lines);
      if (own.guard) text += fmt::format(", {}", name_of(*own.guard));
      const int left = picture_.cols - px(8) - text_box_size(text).width;
      // On a narrow picture the list goes below the caption.
      for (const cv::Rect& other : occupied_) {
        if (!(other & cv::Rect({left, top}, text_box_size(text))).empty()) top = other.br().y;
      }
      top += draw_text_box(text, {left, top}, colour_of_laser(i)).height;
    }
    for (std::size_t i = 0; i < scan_.parts.size(); ++i) {
      std::vector<Point> seen = scan_.points;
      std::erase_if(seen,
                    [&](const Point& point) { return point.laser != i || std::isnan(point.u_px); });
      // Stripes often cross in their middles, so the name goes a third of the way along.
      if (!seen.empty()) draw_label(seen[seen.size() / 3], scan_.parts[i].laser);
    }
  }

  void draw_legend(bool calibrated) {
    if (!calibrated) {
      const std::string text = "not calibrated: pixel positions only";
      draw_text_box(text, {px(8), picture_.rows - px(8) - text_box_size(text).height},
                    colour_of(Status::ok));
    }
    if (!legend_m_) return;
    const std::string near = fmt::format("{:.5g} m", legend_m_->min);
    const cv::Size size = text_box_size(near);
    const cv::Rect left =
        draw_text_box(near, {px(8), picture_.rows - px(8) - size.height}, cv::Scalar::all(255));
    const cv::Rect bar(left.br().x, left.y, px(200), left.height);
    reserve_and_darken(bar);
    for (int x = 0; x < bar.width; ++x) {
      cv::line(picture_, {bar.x + x, bar.y + px(6)}, {bar.x + x, bar.br().y - px(7)},
               range_colour_bgr(static_cast<double>(x) / bar.width));
    }
    draw_text_box(fmt::format("{:.5g} m", legend_m_->max), {bar.br().x, bar.y},
                  cv::Scalar::all(255));
  }

  /// Labels the nearest point, and a few points that are evenly spaced over the scan lines.
  void draw_labels() {
    if (const auto nearest = scan_.nearest())
      draw_label(*nearest, "nearest " + range_label_text(nearest->range_m));
    for (int slot = 0; slot < max_range_labels && !scan_.points.empty(); ++slot) {
      const Point& point =
          scan_.points[(2 * slot + 1) * scan_.points.size() / (2 * max_range_labels)];
      if (is_ranged(point) && scan_.points.size() > 1)
        draw_label(point, range_label_text(point.range_m));
    }
  }

 private:
  static constexpr double min_scale = 0.72;  ///< Keeps the text legible on small frames.

  /// Scales a size from a 1280x720 picture to this picture.
  [[nodiscard]] int px(double at_720p) const { return std::max(1, cvRound(at_720p * scale_)); }
  [[nodiscard]] cv::Rect picture_area() const { return {{}, picture_.size()}; }

  void draw_some_of(const std::vector<Segment>& lines, cv::Mat& picture) const {
    if (lines.size() < 2) return;
    const std::size_t max_lines =
        std::max(picture.cols, picture.rows) / px(drawn_line_spacing_px) + 1;
    const std::size_t stride = (lines.size() - 1) / max_lines + 1;
    for (std::size_t i = stride / 2; i < lines.size(); i += stride) {
      const Segment& line = lines[i];
      cv::line(picture, {line.x0, line.y0}, {line.x1, line.y1}, cv::Scalar::all(255), px(1),
               cv::LINE_AA);
    }
  }

  static bool is_ranged(const Point& point) {
    return point.status == Status::ok && !std::isnan(point.range_m);
  }

  [[nodiscard]] cv::Scalar point_colour(const Point& point) const {
    if (scan_.parts.size() > 1 && point.status == Status::ok) return colour_of_laser(point.laser);
    if (!legend_m_ || !is_ranged(point)) return colour_of(point.status);
    return range_colour_bgr((point.range_m - legend_m_->min) / (legend_m_->max - legend_m_->min));
  }

  void draw_disc(const Point& point, double radius_px, const cv::Scalar& fill) {
    constexpr int fraction_bits = 4;
    constexpr double subpixels = 1 << fraction_bits;
    if (std::isnan(point.u_px)) return;
    cv::circle(picture_, {cvRound(point.u_px * subpixels), cvRound(point.v_px * subpixels)},
               cvRound(radius_px * subpixels), fill, cv::FILLED, cv::LINE_AA, fraction_bits);
  }

  void reserve_and_darken(const cv::Rect& area) {
    occupied_.push_back(area);
    if ((area & picture_area()).empty()) return;
    cv::Mat part = picture_(area & picture_area());
    part *= 0.25;
  }

  [[nodiscard]] cv::Size text_box_size(const std::string& text) const {
    return cv::getTextSize(text, annotation_font, 0.5 * scale_, px(0.9), nullptr) +
           cv::Size(px(12), px(12));
  }

  /// Draws text on a darkened box whose top left is `corner`, and returns the box.
  cv::Rect draw_text_box(const std::string& text, cv::Point corner, const cv::Scalar& text_colour) {
    const cv::Rect area(corner, text_box_size(text));
    reserve_and_darken(area);
    cv::putText(picture_, text, {area.x + px(6), area.br().y - px(7)}, annotation_font,
                0.5 * scale_, text_colour, px(0.9), cv::LINE_AA);
    return area;
  }

  /// Draws a label with a leader line above, below, right or left of the point: at the first of
  /// those places where it covers no other text and no point. Draws nothing if there is no such
  /// place.
  void draw_label(const Point& point, const std::string& text) {
    const cv::Point at(cvRound(point.u_px), cvRound(point.v_px));
    const cv::Size size = text_box_size(text);
    const int gap = px(20);
    for (const cv::Point& offset :
         {cv::Point(-size.width / 2, -gap - size.height), cv::Point(-size.width / 2, gap),
          cv::Point(gap, -size.height / 2), cv::Point(-gap - size.width, -size.height / 2)}) {
      cv::Rect area(at + offset, size);
      area.x = std::max(0, std::min(area.x, picture_.cols - area.width));
      area.y = std::max(0, std::min(area.y, picture_.rows - area.height));
      const auto overlaps = [&](const cv::Rect& other) { return !(area & other).empty(); };
      const auto is_covered = [&](const Point& other) {
        return cv::Rect2f(area).contains({other.u_px, other.v_px});
      };
      if (std::ranges::any_of(occupied_, overlaps) || std::ranges::any_of(scan_.points, is_covered))
        continue;
      const cv::Point edge(std::clamp(at.x, area.x, area.br().x),
                           std::clamp(at.y, area.y, area.br().y));
      cv::line(picture_, at, edge, cv::Scalar::all(235), px(1), cv::LINE_AA);
      draw_text_box(text, area.tl(),
                    scan_.parts.size() > 1 ? colour_of_laser(point.laser) : cv::Scalar::all(255));
      return;
    }
  }

  cv::Mat& picture_;
  const Scan& scan_;
  /// The ranges at both ends of the colour map. Several lasers are coloured by laser instead.
  std::optional<Interval> legend_m_;
  double scale_;
  std::vector<cv::Rect> occupied_;
};

}  // namespace

Frame annotate(const Result& result) {
  const auto picture = std::make_shared<cv::Mat>(picture_of(result.shot));
  Annotation annotation(*picture, result.scan);
  annotation.draw_scan_lines();
  annotation.draw_caption();
  annotation.draw_legend(result.setup->rig.calibrated());
  annotation.draw_laser_names();
  annotation.draw_labels();
  annotation.draw_points();
  return {FrameLayout::packed(PixelFormat::bgr, result.shot.lit.size()),
          {picture->datastart, picture->dataend},
          picture};
}

}  // namespace rangeline
