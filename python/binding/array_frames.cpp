#include "python/binding/array_frames.hpp"

#include <fmt/format.h>

namespace rangeline::python {

using namespace py::literals;

Frame frame_in(py::array& image) {
  const py::ssize_t channels = image.ndim() == 3 ? image.shape(2) : 1;
  const bool deep = image.dtype().equal(py::dtype::of<std::uint16_t>());
  const bool fits =
      deep ? channels == 1 : image.dtype().equal(py::dtype::of<std::uint8_t>()) && channels <= 4;
  if (!fits || image.ndim() < 2 || image.ndim() > 3 || image.size() == 0 ||
      std::max(image.shape(0), image.shape(1)) > INT32_MAX) {
    throw Error(
        "an image must be uint8 in BGR, BGRA, YUYV or grey, or uint16 in grey. This one is " +
        std::string(py::str(image.dtype())) + " of shape " +
        std::string(py::str(image.attr("shape"))));
  }
  const py::ssize_t pixel_bytes = std::min<py::ssize_t>(channels, 3) * image.itemsize();
  const py::ssize_t row_bytes = image.shape(1) * pixel_bytes;
  const bool reversed = channels == 3 && image.strides(2) == -1;
  const bool dense =
      image.strides(1) == pixel_bytes && image.strides(0) >= row_bytes && channels < 4 &&
      (channels == 1 || reversed || image.strides(2) == 1) &&
      (reinterpret_cast<std::uintptr_t>(image.data()) | image.strides(0)) % image.itemsize() == 0;
  if (!dense) {
    const py::object colours = channels == 4
                                   ? image[py::make_tuple(py::ellipsis(), py::slice(0, 3, 1))]
                                   : py::object(image);
    image = py::module_::import("numpy").attr("array")(colours, "order"_a = "C");
  }
  const bool rgb = dense && reversed;
  const PixelFormat format = deep            ? PixelFormat::grey16
                             : channels == 1 ? PixelFormat::grey8
                             : channels == 2 ? PixelFormat::yuyv
                             : rgb           ? PixelFormat::rgb
                                             : PixelFormat::bgr;
  const Size size{static_cast<int>(image.shape(1)), static_cast<int>(image.shape(0))};
  const std::size_t stride = dense ? image.strides(0) : row_bytes;
  return {FrameLayout::packed(format, size, stride),
          {static_cast<const std::uint8_t*>(image.data()) - (rgb ? 2 : 0),
           stride * (size.height - 1) + row_bytes}};
}

// These arguments are converted here, since pybind11 2.10 refuses integers for floats in the
// keyword-only arguments of an overloaded function.
Stamp stamp_from(const py::object& pose, const py::object& time_s) {
  try {
    Stamp stamp{.time = std::chrono::microseconds(std::llround(time_s.cast<double>() * 1e6))};
    if (pose.is_none()) return stamp;
    const auto [x, y, z, qx, qy, qz, qw] = pose.cast<PoseValues>();
    stamp.pose = Pose{{x, y, z}, {qx, qy, qz, qw}};
    return stamp;
  } catch (const py::cast_error&) {
    throw Error("time_s must be a number, and pose the seven numbers x, y, z, qx, qy, qz and qw");
  }
}

std::vector<Stamp> stamps_from(std::size_t count, const std::optional<py::iterable>& poses,
                               const std::optional<py::iterable>& times_s) {
  const auto listed = [&](const std::optional<py::iterable>& given, const char* name) {
    const py::list values = given ? py::list(*given) : py::list();
    if (given && values.size() != count)
      throw Error(
          fmt::format("{} has {} entries, but there are {} images", name, values.size(), count));
    return values;
  };
  const py::list each_pose = listed(poses, "poses");
  const py::list each_time_s = listed(times_s, "times_s");
  std::vector<Stamp> stamps;
  for (std::size_t i = 0; i < count; ++i) {
    stamps.push_back(stamp_from(poses ? py::object(each_pose[i]) : py::none(),
                                times_s ? py::object(each_time_s[i]) : py::float_(0.0)));
  }
  return stamps;
}

}  // namespace rangeline::python
