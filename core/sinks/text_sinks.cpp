// The three text outputs: CSV, JSON Lines and the summary. docs/outputs.md lists their fields.
#include <numbers>

#include "core/files/atomic_file.hpp"
#include "core/sinks/sinks.hpp"
#include "core/sinks/text_buffer.hpp"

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

std::string csv_header(bool with_guard) {
  std::string header = "frame,time_s,line,status,";
  for (const NumberColumn& column : number_columns) header.append(column.name).push_back(',');
  return header +
         (with_guard ? "clipped,probability,sigma_px,guard\n" : "clipped,probability,sigma_px\n");
}

void add_csv(TextBuffer& text, const Scan& scan, bool with_guard) {
  TextBuffer row_prefix;
  row_prefix.add_scaled(scan.stamp.sequence);
  row_prefix.add(',');
  row_prefix.add_scaled(scan.stamp.time.count(), microsecond_decimals);
  row_prefix.add(',');
  for (std::int64_t line = 0; const Point& point : scan.points) {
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
    if (with_guard) text.add(',');
    if (with_guard && scan.guard) text.add(name_of(*scan.guard));
    text.add('\n');
  }
}

void add_json(TextBuffer& text, const Result& result) {
  const Scan& scan = result.scan;
  const auto key = [&](std::string_view name) {
    text.add(",\"");
    text.add(name);
    text.add("\":");
  };
  const auto number = [&](std::string_view name, float value) {
    key(name);
    text.add_rounded(value, metre_decimals, "null");
  };
  const auto list = [&](std::string_view name, const auto& add_value) {
    key(name);
    text.add('[');
    for (const Point& point : scan.points) {
      if (&point != scan.points.data()) text.add(',');
      add_value(point);
    }
    text.add(']');
  };

  text.add("{\"frame\":");
  text.add_scaled(scan.stamp.sequence);
  key("time_s");
  text.add_scaled(scan.stamp.time.count(), microsecond_decimals);
  key("unix_time_s");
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
    key("guard");
    text.add('"');
    text.add(name_of(*scan.guard));
    text.add('"');
  }
  if (scan.stamp.age) {
    key("age_s");
    text.add_scaled(scan.stamp.age->count(), microsecond_decimals);
  }
  list("status", [&](const Point& point) {
    text.add('"');
    text.add(name_of(point.status));
    text.add('"');
  });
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

void add_summary(TextBuffer& text, const Result& result) {
  const Scan& scan = result.scan;
  const auto number = [&](std::string_view label, double value, int decimals) {
    text.add(label);
    text.add_rounded(value, decimals, "nan");
  };
  const auto count = [&](std::string_view label, Status status) {
    text.add(label);
    text.add_scaled(std::ranges::count(scan.points, status, &Point::status));
  };
  const Point nearest = scan.nearest().value_or(Point{});
  text.add("frame=");
  text.add_scaled(scan.stamp.sequence);
  number(" time_s=", std::chrono::duration<double>(scan.stamp.time).count(), 3);
  number(" centre_m=", scan.centre().value_or(Point{}).range_m, 4);
  number(" nearest_m=", nearest.range_m, 4);
  number(" bearing_deg=", nearest.bearing_rad * 180 / std::numbers::pi, 1);
  count(" ok=", Status::ok);
  count(" too_near=", Status::too_near);
  if (result.setup->rig.settings.drop_m) count(" drop=", Status::drop);
  if (scan.guard) {
    text.add(" guard=");
    text.add(name_of(*scan.guard));
  }
  if (!result.setup->rig.calibrated()) {
    const Point middle = middlemost_point(scan).value_or(Point{});
    number(" u_px=", middle.u_px, 2);
    number(" v_px=", middle.v_px, 2);
  }
  if (scan.stamp.age) {
    number(" age_s=", std::chrono::duration<double>(*scan.stamp.age).count(), 3);
    number(" unix_time_s=", std::chrono::duration<double>(scan.stamp.unix_time).count(), 3);
  }
  text.add('\n');
}

/// Writes one line of text for each scan, to a file that grows in place.
class LinePerScanSink : public Sink {
 public:
  using AddScan = void (*)(TextBuffer&, const Result&);

  LinePerScanSink(const std::filesystem::path& path, AddScan add_scan)
      : file_(path), add_scan_(add_scan) {}

  void write(const Result& result) override {
    add_scan_(text_, result);
    file_.append_records(text_.text());
    text_.clear();
    file_.publish();
  }

  void finish() override { file_.commit(); }

  [[nodiscard]] bool reader_is_behind() const override { return file_.has_unread_bytes(); }

 private:
  AtomicFile file_;
  AddScan add_scan_;
  TextBuffer text_;
};

/// Writes the header with the first scan, because that scan shows whether a guard column is needed.
class CsvSink : public Sink {
 public:
  CsvSink(const std::filesystem::path& path, bool grows_in_place)
      : file_(path), grows_in_place_(grows_in_place) {}

  void write(const Result& result) override {
    text_.clear();
    if (!with_guard_) text_.add(csv_header(with_guard_.emplace(result.scan.guard.has_value())));
    add_csv(text_, result.scan, *with_guard_);
    file_.append_records(text_.text());
    if (grows_in_place_) file_.publish();
  }

  void finish() override {
    if (!with_guard_) file_.append_records(csv_header(false));
    file_.commit();
  }

  [[nodiscard]] bool reader_is_behind() const override { return file_.has_unread_bytes(); }

 private:
  AtomicFile file_;
  bool grows_in_place_;
  std::optional<bool> with_guard_;  ///< Empty until the header is written.
  TextBuffer text_;
};

}  // namespace

std::unique_ptr<Sink> open_csv_sink(const std::filesystem::path& path, bool grows_in_place) {
  return std::make_unique<CsvSink>(path, grows_in_place);
}

std::unique_ptr<Sink> open_jsonl_sink(const std::filesystem::path& path) {
  return std::make_unique<LinePerScanSink>(path, add_json);
}

std::unique_ptr<Sink> open_summary_sink(const std::filesystem::path& path) {
  return std::make_unique<LinePerScanSink>(path, add_summary);
}

}  // namespace rangeline
