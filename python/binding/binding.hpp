#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <variant>

#include "core/interfaces/frame_source.hpp"

namespace rangeline::python {

namespace py = pybind11;

using Pair = std::pair<int, int>;

class PendingWarnings;

/// What Python knows as a Frame.
struct SourceFrame {
  Shot shot;
  SharedSetup own_setup;  ///< What a recording or the simulator holds for the frame, or null.
  std::shared_ptr<PendingWarnings> warnings;  ///< Its source's. Ranging the frame may add to them.
};

/// Returns whether the object is a Source that reads a camera or a stream.
bool is_live_source(py::handle object);

void bind_measuring(py::module_& module);
void bind_rig(py::module_& module);
void bind_scan(py::module_& module);
void bind_source(py::module_& module);
void bind_ranger(py::module_& module);
void bind_pipeline(py::module_& module);
void bind_sweep(py::module_& module);
void bind_belt(py::module_& module);

/// A setting's value as Settings::set() takes it. `value` is a text, a number, or a sequence of
/// those.
std::string setting_text(const std::string& name, py::handle value);

/// Converts keyword arguments to names and values as Rig::set() takes them, with those for all
/// lasers first. A dictionary holds one laser's own settings: left={"laser": "green"} gives
/// "left.laser".
std::vector<std::pair<std::string, std::string>> named_settings(const py::kwargs& settings);

/// A laser is given by its name or by its index.
using LaserChoice = std::variant<std::size_t, std::string>;

/// A pose as Python has it: x, y and z in metres, and then the quaternion's x, y, z and w.
using PoseValues = std::array<double, 7>;
inline std::optional<PoseValues> values_of(const std::optional<Pose>& pose) {
  if (!pose) return std::nullopt;
  const auto [x, y, z] = pose->position_m;
  const auto [qx, qy, qz, qw] = pose->quaternion;
  return PoseValues{x, y, z, qx, qy, qz, qw};
}

/// Frames are chosen by their count, or by the first one and the end, which is excluded.
using FrameChoice = std::variant<std::int64_t, std::pair<std::int64_t, std::int64_t>>;
FrameRange frame_range_of(const std::optional<FrameChoice>& frames);

/// A source's name is a text, a path, or the number of a camera.
std::string source_name(const py::object& name);

template <typename Class, typename StampOf>
void add_stamp(Class& type, StampOf stamp_of) {
  using Self = typename Class::type;
  using Seconds = std::chrono::duration<double>;
  type.def_property_readonly(
          "frame", [=](const Self& self) { return stamp_of(self).sequence; },
          "The capture's number. Dropped frames leave gaps.")
      .def_property_readonly("time_s",
                             [=](const Self& self) { return Seconds(stamp_of(self).time).count(); })
      .def_property_readonly(
          "pose", [=](const Self& self) { return values_of(stamp_of(self).pose); },
          "x, y and z in metres and the quaternion's x, y, z and w, or None.")
      .def_property_readonly("unix_time_s", [=](const Self& self) {
        const double time_s = Seconds(stamp_of(self).unix_time).count();
        return time_s == 0 ? std::nullopt : std::optional(time_s);
      });
}

}  // namespace rangeline::python
