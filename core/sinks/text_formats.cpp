#include "core/sinks/text_formats.hpp"

#include <numbers>

#include "core/rig/lasers.hpp"

namespace rangeline {
namespace {

/// A member of Point that is written as a CSV column and as a JSON array.
struct NumberColumn {
  std::string_view name;
  float Point::*value;
  int decimals;
};

/// Lengths are written to the micrometre, which close-range rigs need.
constexpr int metre_decimals = 6;
constexpr int microsecond_decimals = 6;
constexpr int probability_decimals = 3;
constexpr int sigma_px_decimals = 3;
constexpr std::array<NumberColumn, 10> number_columns{{{"u_px", &Point::u_px, 3},
                                                       {"v_px", &Point::v_px, 3},
                                                       {"x_m", &Point::x_m, metre_decimals},
                                                       {"y_m", &Point::y_m, metre_decimals},
                                                       {"z_m", &Point::z_m, metre_decimals},
                                                       {"range_m", &Point::range_m, metre_decimals},
                                                       {"bearing_rad", &Point::bearing_rad, 6},
                                                       {"sigma_m", &Point::sigma_m, 7},
                                                       {"intensity", &Point::intensity, 3},
                                                       {"width_px", &Point::width_px, 2}}};

std::string_view clipped_text(const Point& point, std::string_view unknown) {
  if (std::isnan(point.u_px)) return unknown;
  return point.clipped ? "1" : "0";
}

/// Appends the rows of one laser, whose frame was taken at `time`.
void add_csv_rows_of_laser(TextBuffer& text, const Scan& scan, std::span<const Point> points,
                           std::chrono::microseconds time, std::string_view row_end) {
  TextBuffer row_prefix;
  row_prefix.add_scaled(scan.stamp.sequence);
  row_prefix.add(',');
  row_prefix.add_scaled(time.count(), microsecond_decimals);
  row_prefix.add(',');
  for (std::int64_t line = 0; const Point& point : points) {
    text.add(row_prefix.text());
    text.add_scaled(line++);
    text.add(',');
    text.add(name_of(point.status));
    text.add(',');
    for (const NumberColumn& column : number_columns) {
      text.add_rounded(point.*column.value, column.decimals, "");
      text.add(',');
    }
    text.add(clipped_text(point, ""));
    text.add(',');
    text.add_rounded(point.probability, probability_decimals, "");
    text.add(',');
    text.add_rounded(point.sigma_px, sigma_px_decimals, "");
    text.add(row_end);
  }
}

/// Appends the key of a JSON object's member, which must not be the first.
void add_json_key(TextBuffer& text, std::string_view name) {
  text.add(",\"");
  text.add(name);
  text.add("\":");
}

/// Appends a JSON string. Neither rangeline's own words nor a laser's name need escaping.
void add_json_word(TextBuffer& text, std::string_view word) {
  text.add('"');
  text.add(word);
  text.add('"');
}

/// Appends a pose as an object whose keys are the columns of a file of poses.
void add_json_pose(TextBuffer& text, const Pose& pose) {
  constexpr int quaternion_decimals = 9;
  constexpr std::array position_keys{"{\"x_m\":", ",\"y_m\":", ",\"z_m\":"};
  constexpr std::array quaternion_keys{"qx", "qy", "qz", "qw"};
  for (std::size_t i = 0; i < position_keys.size(); ++i) {
    text.add(position_keys.at(i));
    text.add_rounded(pose.position_m.at(i), metre_decimals, "null");
  }
  for (std::size_t i = 0; i < quaternion_keys.size(); ++i) {
    add_json_key(text, quaternion_keys.at(i));
    text.add_rounded(pose.quaternion.at(i), quaternion_decimals, "null");
  }
  text.add('}');
}

/// Appends the members that a whole scan and each of its lasers both have.
void add_json_overview(TextBuffer& text, const Scan& scan) {
  const auto number = [&](std::string_view name, float value) {
    add_json_key(text, name);
    text.add_rounded(value, metre_decimals, "null");
  };
  add_json_key(text, "time_s");
  text.add_scaled(scan.stamp.time.count(), microsecond_decimals);
  add_json_key(text, "unix_time_s");
  if (scan.stamp.unix_time.count() == 0) {
    text.add("null");
  } else {
    text.add_scaled(scan.stamp.unix_time.count(), microsecond_decimals);
  }
  const Point nearest = scan.nearest().value_or(Point{});
  number("centre_range_m", scan.centre().value_or(Point{}).range_m);
  number("nearest_range_m", nearest.range_m);
  number("nearest_bearing_rad", nearest.bearing_rad);
  if (scan.guard) {
    add_json_key(text, "guard");
    add_json_word(text, name_of(*scan.guard));
  }
  if (scan.stamp.age) {
    add_json_key(text, "age_s");
    text.add_scaled(scan.stamp.age->count(), microsecond_decimals);
  }
  if (scan.stamp.pose) {
    add_json_key(text, "pose");
    add_json_pose(text, *scan.stamp.pose);
  }
}

void add_json_lasers(TextBuffer& text, const Scan& scan) {
  add_json_key(text, "lasers");
  for (std::size_t i = 0; i < scan.parts.size(); ++i) {
    text.add(i == 0 ? "[{\"name\":" : ",{\"name\":");
    add_json_word(text, scan.parts[i].laser);
    add_json_overview(text, scan.of_laser(i));
    text.add('}');
  }
  text.add(']');
}

/// Returns the `ok` point whose scan line is nearest to the middle line, however far away that is.
std::optional<Point> middlemost_point(const Scan& scan) {
  const std::size_t middle = scan.points.size() / 2;
  for (std::size_t away = 0; away <= middle; ++away) {
    for (const std::size_t line : {middle - away, middle + away}) {
      if (line < scan.points.size() && scan.points[line].status == Status::ok)
        return scan.points[line];
    }
  }
  return std::nullopt;
}

bool has_drop_setting(const Rig& rig) {
  if (rig.lasers.empty()) return rig.settings.drop_m.has_value();
  return std::ranges::any_of(rig.lasers, [&](const Laser& laser) {
    return settings_of_laser(rig, laser).drop_m.has_value();
  });
}

/// Appends the summary's fields on a whole scan, or on one laser's. A laser's keys have the form
/// "guard_left_laser". Whatever the laser's name, such a key never ends in one of the whole scan's,
/// so a search for "guard=clear" finds only the whole scan's verdict.
class SummaryFields {
 public:
  SummaryFields(TextBuffer& text, const Scan& scan, std::string_view laser = {})
      : text_(text), scan_(scan), laser_(laser) {}

  void add_number(std::string_view key, double value, int decimals) {
    add_key(key);
    text_.add_rounded(value, decimals, "nan");
  }

  void add_nearest() {
    const Point nearest = scan_.nearest().value_or(Point{});
    add_number("nearest_m", nearest.range_m, 4);
    add_number("bearing_deg", nearest.bearing_rad * 180 / std::numbers::pi, 1);
  }

  void add_counts_and_verdict(bool with_drops) {
    for (const Status status : {Status::ok, Status::too_near, Status::drop}) {
      if (status == Status::drop && !with_drops) continue;
      add_key(name_of(status));
      text_.add_scaled(std::ranges::count(scan_.points, status, &Point::status));
    }
    if (!scan_.guard) return;
    add_key("guard");
    text_.add(name_of(*scan_.guard));
  }

  void add_pixel(const std::optional<Point>& point) {
    add_number("u_px", point.value_or(Point{}).u_px, 2);
    add_number("v_px", point.value_or(Point{}).v_px, 2);
  }

 private:
  void add_key(std::string_view key) {
    text_.add(' ');
    text_.add(key);
    if (!laser_.empty()) {
      text_.add('_');
      text_.add(laser_);
      text_.add("_laser");
    }
    text_.add('=');
  }

  TextBuffer& text_;
  const Scan& scan_;
  std::string_view laser_;
};

}  // namespace

std::string csv_header(bool with_guard) {
  std::string header = "frame,time_s,line,status,";
  for (const NumberColumn& column : number_columns) header.append(column.name).push_back(',');
  return header + "clipped,probability,sigma_px,laser" + (with_guard ? ",guard\n" : "\n");
}

void add_csv_rows(TextBuffer& text, const Scan& scan, bool with_guard) {
  std::string after_laser = with_guard ? "," : "";
  if (with_guard && scan.guard) after_laser += name_of(*scan.guard);
  after_laser += '\n';
  if (scan.parts.empty())
    add_csv_rows_of_laser(text, scan, scan.points, scan.stamp.time, ',' + after_laser);
  for (const ScanPart& part : scan.parts) {
    add_csv_rows_of_laser(text, scan,
                          std::span(scan.points).subspan(part.first, part.lines->size()),
                          part.stamp.time, ',' + part.laser + after_laser);
  }
}

void add_json_line(TextBuffer& text, const Result& result) {
  const Scan& scan = result.scan;
  const auto list = [&](std::string_view name, const auto& add_value) {
    add_json_key(text, name);
    text.add('[');
    for (const Point& point : scan.points) {
      if (&point != scan.points.data()) text.add(',');
      add_value(point);
    }
    text.add(']');
  };

  text.add("{\"frame\":");
  text.add_scaled(scan.stamp.sequence);
  add_json_overview(text, scan);
  if (!scan.parts.empty()) {
    add_json_lasers(text, scan);
    list("laser", [&](const Point& point) { add_json_word(text, scan.parts[point.laser].laser); });
    list("line", [&](const Point& point) {
      text.add_scaled(&point - &scan.points[scan.parts[point.laser].first]);
    });
  }
  list("status", [&](const Point& point) { add_json_word(text, name_of(point.status)); });
  for (const NumberColumn& column : number_columns) {
    list(column.name, [&](const Point& point) {
      text.add_rounded(point.*column.value, column.decimals, "null");
    });
  }
  list("clipped", [&](const Point& point) { text.add(clipped_text(point, "null")); });
  list("probability", [&](const Point& point) {
    text.add_rounded(point.probability, probability_decimals, "null");
  });
  list("sigma_px",
       [&](const Point& point) { text.add_rounded(point.sigma_px, sigma_px_decimals, "null"); });
  text.add("}\n");
}

void add_summary_line(TextBuffer& text, const Result& result) {
  using Seconds = std::chrono::duration<double>;
  const Scan& scan = result.scan;
  const Rig& rig = result.setup->rig;
  const bool with_drops = has_drop_setting(rig);
  text.add("frame=");
  text.add_scaled(scan.stamp.sequence);
  SummaryFields whole(text, scan);
  whole.add_number("time_s", Seconds(scan.stamp.time).count(), 3);
  whole.add_number("centre_m", scan.centre().value_or(Point{}).range_m, 4);
  whole.add_nearest();
  whole.add_counts_and_verdict(with_drops);
  if (!rig.calibrated()) whole.add_pixel(middlemost_point(scan.of_laser(0)));
  if (scan.stamp.age) {
    whole.add_number("age_s", Seconds(*scan.stamp.age).count(), 3);
    whole.add_number("unix_time_s", Seconds(scan.stamp.unix_time).count(), 3);
  }
  for (std::size_t i = 0; i < scan.parts.size(); ++i) {
    const Scan own = scan.of_laser(i);
    SummaryFields fields(text, own, scan.parts[i].laser);
    fields.add_nearest();
    fields.add_counts_and_verdict(with_drops);
    if (!rig.calibrated()) fields.add_pixel(middlemost_point(own));
  }
  text.add('\n');
}

}  // namespace rangeline
