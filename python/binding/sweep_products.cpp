#include "python/binding/sweep_products.hpp"

#include <fmt/format.h>

#include <cstddef>

#include "python/binding/without_gil.hpp"

namespace rangeline::python {
namespace {

/// Where a member of type Value, or an array of `columns` of them, lies in each record of a list.
template <typename Value>
struct Column {
  std::size_t offset_bytes = 0;
  std::size_t columns = 1;
};

/// Returns a read-only array that shows one member of each record. It keeps `owner` alive.
template <typename Value, typename Record>
py::array view_of(const std::vector<Record>& records, Column<Value> member, py::handle owner) {
  std::vector<std::size_t> shape{records.size(), member.columns};
  std::vector<std::size_t> strides{sizeof(Record), sizeof(Value)};
  shape.resize(member.columns > 1 ? 2 : 1);
  strides.resize(shape.size());
  const void* const first =
      records.empty() ? nullptr
                      : reinterpret_cast<const std::byte*>(records.data()) + member.offset_bytes;
  py::array array(py::dtype::of<Value>(), shape, strides, first, owner);
  array.attr("flags").attr("writeable") = false;
  return array;
}

template <typename Value>
auto of_points(Column<Value> member) {
  return [member](const py::object& self) {
    return view_of(self.cast<const SweepCloud&>().cloud->points, member, self);
  };
}

template <typename Value, typename Record>
auto of_mesh(std::vector<Record> Mesh::*records, Column<Value> member) {
  return [=](const py::object& self) {
    return view_of(self.cast<const Mesh&>().*records, member, self);
  };
}

SweepCloud selected_points(const SweepCloud& self, const py::array_t<bool, 0>& mask) {
  const std::vector<CloudPoint>& points = self.cloud->points;
  if (mask.ndim() != 1 || mask.size() != std::ssize(points))
    throw Error(fmt::format("the mask needs one value for each of the {} points", points.size()));
  Cloud cloud{.lasers = self.cloud->lasers, .table = self.cloud->table};
  const auto keeps = mask.unchecked<1>();
  for (py::ssize_t i = 0; i < keeps.size(); ++i) {
    if (keeps(i)) cloud.points.push_back(points[i]);
  }
  return {std::make_shared<const Cloud>(std::move(cloud)), self.report, self.settings};
}

void bind_sweep_report(py::module_& module) {
  py::class_<SweepReport>(module, "SweepReport", "What joining has done.")
      .def_readonly("gap_before_m", &SweepReport::gap_before_m,
                    "The RMS distance between surfaces that were seen twice, or None.")
      .def_readonly("gap_after_m", &SweepReport::gap_after_m)
      .def_property_readonly(
          "turntable", [](const SweepReport& self) { return self.turntable; },
          "As it was used, in the form of Rig.motion.turntable.")
      .def_readonly("start_deg", &SweepReport::start_deg, "Each run's angle from the first's.")
      .def_readonly("table_points", &SweepReport::table_points)
      .def_readonly("background_points", &SweepReport::background_points)
      .def_readonly("stray_points", &SweepReport::stray_points)
      .def_readonly("notes", &SweepReport::notes);
}

void bind_cloud(py::module_& module) {
  py::class_<SweepCloud>(module, "Cloud", "Joined points. Each array has a row for each point.")
      .def_property_readonly("points", of_points<float>({offsetof(CloudPoint, position_m), 3}),
                             "x, y and z in metres.")
      .def_property_readonly("normals", of_points<float>({offsetof(CloudPoint, normal), 3}))
      .def_property_readonly("colours", of_points<std::uint8_t>({offsetof(CloudPoint, rgb), 3}),
                             "Red, green and blue.")
      .def_property_readonly("sigma_m", of_points<float>({offsetof(CloudPoint, sigma_m)}))
      .def_property_readonly("laser", of_points<std::uint8_t>({offsetof(CloudPoint, laser)}),
                             "Indices into lasers.")
      .def_property_readonly("lasers", [](const SweepCloud& self) { return self.cloud->lasers; })
      .def_readonly("report", &SweepCloud::report)
      .def("__len__", [](const SweepCloud& self) { return self.cloud->points.size(); })
      .def("select", &selected_points, py::arg("mask"),
           "Returns the cloud of the points for which a boolean array is true.")
      .def(
          "save",
          [](const SweepCloud& self, const std::filesystem::path& path) {
            const WithoutGil others_may_run;
            save_cloud(*self.cloud, path);
          },
          py::arg("path"), "Writes a PLY in metres.");
}

void bind_mesh(py::module_& module) {
  py::class_<Mesh>(module, "Mesh", "A closed, manifold surface.")
      .def_property_readonly("vertices",
                             of_mesh<float>(&Mesh::vertices, {offsetof(MeshVertex, position_m), 3}),
                             "x, y and z in metres.")
      .def_property_readonly("colours",
                             of_mesh<std::uint8_t>(&Mesh::vertices, {offsetof(MeshVertex, rgb), 3}))
      .def_property_readonly("seen", of_mesh<bool>(&Mesh::vertices, {offsetof(MeshVertex, seen)}),
                             "False for a vertex where the surface was filled in.")
      .def_property_readonly("triangles", of_mesh<std::uint32_t>(&Mesh::triangles, {0, 3}),
                             "Indices of vertices, counter-clockwise as seen from outside.")
      .def_readonly("resolution_m", &Mesh::resolution_m)
      .def_readonly("volume_m3", &Mesh::volume_m3)
      .def_readonly("area_m2", &Mesh::area_m2)
      .def_readonly("filled_share", &Mesh::filled_share)
      .def_readonly("underside_share", &Mesh::underside_share)
      .def(
          "save",
          [](const Mesh& self, const std::filesystem::path& path) {
            const WithoutGil others_may_run;
            save_mesh(self, path);
          },
          py::arg("path"),
          "Writes an STL in millimetres or a PLY in metres, by the name's ending.");
}

}  // namespace

void bind_sweep_products(py::module_& module) {
  bind_sweep_report(module);
  bind_cloud(module);
  bind_mesh(module);
}

}  // namespace rangeline::python
