#include <fmt/format.h>

#include <cstddef>

#include "python/binding/binding.hpp"

namespace rangeline::python {
namespace {

struct NumberField {
  const char* name;
  float Point::*value;
};
constexpr std::array<NumberField, 12> number_fields{{{"u_px", &Point::u_px},
                                                     {"v_px", &Point::v_px},
                                                     {"x_m", &Point::x_m},
                                                     {"y_m", &Point::y_m},
                                                     {"z_m", &Point::z_m},
                                                     {"range_m", &Point::range_m},
                                                     {"bearing_rad", &Point::bearing_rad},
                                                     {"sigma_m", &Point::sigma_m},
                                                     {"intensity", &Point::intensity},
                                                     {"width_px", &Point::width_px},
                                                     {"sigma_px", &Point::sigma_px},
                                                     {"probability", &Point::probability}}};

/// A row of the CSV, as NumPy holds it.
struct Row {
  using StatusText = std::array<char32_t, 13>;
  std::int64_t frame;
  double time_s;
  std::int32_t line;
  StatusText status;
  std::array<float, number_fields.size()> numbers;
  bool clipped;
};

py::dtype row_type() {
  py::list names;
  py::list formats;
  py::list offsets;
  const auto add = [&](const char* name, const char* format, std::size_t offset) {
    names.append(name);
    formats.append(format);
    offsets.append(offset);
  };
  add("frame", "i8", offsetof(Row, frame));
  add("time_s", "f8", offsetof(Row, time_s));
  add("line", "i4", offsetof(Row, line));
  add("status", "U13", offsetof(Row, status));
  for (std::size_t i = 0; i < number_fields.size(); ++i)
    add(number_fields[i].name, "f4", offsetof(Row, numbers) + i * sizeof(float));
  add("clipped", "?", offsetof(Row, clipped));
  return {names, formats, offsets, sizeof(Row)};
}

py::array rows_of(const Scan& scan, const py::dtype& type) {
  std::array<Row::StatusText, static_cast<std::size_t>(Status::drop) + 1> words{};
  for (std::size_t i = 0; i < words.size(); ++i)
    std::ranges::copy(name_of(static_cast<Status>(i)), words[i].begin());
  py::array array(type, std::ssize(scan.points));
  Row* const rows = static_cast<Row*>(array.mutable_data());
  const double time_s = std::chrono::duration<double>(scan.stamp.time).count();
  for (std::int32_t line = 0; const Point& point : scan.points) {
    Row& row = rows[line];
    row.frame = scan.stamp.sequence;
    row.time_s = time_s;
    row.line = line++;
    row.status = words.at(static_cast<std::size_t>(point.status));
    for (std::size_t i = 0; i < number_fields.size(); ++i)
      row.numbers[i] = point.*number_fields[i].value;
    row.clipped = point.clipped;
  }
  return array;
}

}  // namespace

void bind_scan(py::module_& module) {
  py::class_<Point> point(module, "Point", "What one scan line saw. NaN is unknown.");
  for (const auto& [name, value] : number_fields) point.def_readonly(name, value);
  point.def_readonly("clipped", &Point::clipped)
      .def_property_readonly("status", [](const Point& self) { return name_of(self.status); })
      .def("__repr__", [](const Point& self) {
        return fmt::format("<Point {} at ({:.1f}, {:.1f}) px, range_m={:.4f}>",
                           name_of(self.status), self.u_px, self.v_px, self.range_m);
      });

  py::class_<Scan> scan(module, "Scan", py::dynamic_attr(), "What one frame saw.");
  add_stamp(scan, [](const Scan& self) { return self.stamp; });
  // This is never freed, since it is needed for as long as the interpreter runs.
  const py::handle type = row_type().release();
  scan.def_readonly("background_fits", &Scan::background_fits)
      .def_property_readonly(
          "guard",
          [](const Scan& self) {
            return self.guard ? std::optional(name_of(*self.guard)) : std::nullopt;
          },
          "'clear', 'stop' or 'blind'; None unless the setting 'guard' is on.")
      .def("nearest", &Scan::nearest, "The 'ok' or 'too_near' point with the least range, or None.")
      .def("centre", &Scan::centre, "The ranged point of the middle scan line, or None.");
  const py::object points =
      py::module_::import("functools")
          .attr("cached_property")(py::cpp_function(
              [type](const Scan& self) {
                return rows_of(self, py::reinterpret_borrow<py::dtype>(type));
              },
              "A structured array with the CSV's names, and a row for each scan line."));
  scan.attr("points") = points;
  points.attr("__set_name__")(scan, "points");
}

}  // namespace rangeline::python
