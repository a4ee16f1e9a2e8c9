#include <mutex>

#include "core/base/owning_process.hpp"
#include "core/base/text.hpp"
#include "core/media/convert.hpp"
#include "core/rig/rig_check.hpp"
#include "core/rig/rig_layers.hpp"
#include "python/binding/binding.hpp"
#include "python/binding/channel_order.hpp"
#include "python/binding/warnings.hpp"
#include "python/binding/without_gil.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline::python {
namespace {

using namespace py::literals;

/// Wraps an array as a frame. If the kernels cannot read its layout in place, `image` is replaced
/// with a contiguous copy. Either way `image` must outlive the frame.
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

/// These arguments are converted here, since pybind11 2.10 refuses integers for floats in the
/// keyword-only arguments of an overloaded function.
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

/// What Python knows as a Ranger. A mutex lets any of Python's threads use it.
class SharedRanger {
 public:
  SharedRanger(const std::optional<Rig>& rig, const std::string& device)
      : given_(rig.value_or(Rig{})) {
    const WithoutGil others_may_run;
    ranger_.emplace(given_, device);
  }

  /// Runs `work` on the ranger, under the mutex and without the GIL.
  template <typename Work>
  auto use(Work work) {
    owner_.require("this Ranger");
    const WithoutGil others_may_run;
    const std::scoped_lock lock(mutex_);
    if (!ranger_) throw Error("this Ranger is closed");
    return work(*ranger_);
  }

  Scan measure_frame(const SourceFrame& frame) {
    Scan scan = use([&](Ranger& ranger) {
      if (frame.own_setup != followed_ || awaits_source_) {
        ranger.configure(combined(given_, frame.own_setup));
        followed_ = frame.own_setup;
        awaits_source_ = false;
      }
      return checked_measure(frame.shot, ranger);
    });
    if (frame.warnings) frame.warnings->issue();
    return scan;
  }

  Scan measure_array(const py::array& image, const std::optional<py::array>& dark,
                     const std::optional<std::string>& order, const py::object& pose,
                     const py::object& time_s) {
    return measure_arrays({{"", image}}, dark, order, pose, time_s);
  }

  /// `images` has an array for each laser by its name, or a single one under an empty name.
  Scan measure_arrays(std::map<std::string, py::array> images, std::optional<py::array> dark,
                      const std::optional<std::string>& order, const py::object& pose,
                      const py::object& time_s) {
    constexpr std::array<std::string_view, 2> orders{"bgr", "rgb"};
    const bool is_rgb =
        order && in_context("order", [&] { return parse_choice(*order, orders); }) == 1;
    if (images.empty()) throw Error("there is no image to range");
    const Stamp stamp = stamp_from(pose, time_s);
    std::vector<Turn> turns;
    for (auto& [laser, image] : images) turns.push_back({laser, frame_in(image)});
    const auto unlit = dark ? std::optional(frame_in(*dark)) : std::nullopt;
    bool looks_like_rgb = false;
    Scan scan = use([&](Ranger& ranger) {
      if (awaits_source_) check_rig(given_);
      for (Turn& turn : turns) {
        turn.frame = as_from_file(turn.frame);
        turn.frame.stamp = stamp;
      }
      Shot shot(turns.front().frame, unlit ? std::optional(as_from_file(*unlit)) : std::nullopt);
      if (!turns.front().laser.empty()) shot.turns = turns;
      if (is_rgb) shot = with_red_and_blue_swapped(shot);
      Scan as_given = checked_measure(shot, ranger);
      looks_like_rgb = !order && order_check_.looks_swapped(shot, as_given, ranger);
      return as_given;
    });
    if (!looks_like_rgb) return scan;
    // With red and blue swapped, any points are on things of the wrong colour, such as a blue
    // cable.
    for (Point& point : scan.points) point = {.laser = point.laser};
    if (scan.guard) scan.guard = Guard::blind;
    for (ScanPart& part : scan.parts) part.guard = scan.guard;
    issue_warning(
        "this array looks like RGB, not BGR: the laser shows only with red and blue swapped, so "
        "the scan has no points. Give order='rgb', or order='bgr' if it is BGR.");
    return scan;
  }

  void set_background(const py::object& image) {
    std::optional<Frame> frame;
    py::array array;
    const bool is_array = py::isinstance<py::array>(image);
    if (is_array) {
      array = image;
      frame = frame_in(array);
    } else if (!image.is_none()) {
      frame = image.cast<SourceFrame>().shot.lit;
    }
    use([&](Ranger& ranger) { ranger.set_background(is_array ? as_from_file(*frame) : frame); });
  }

  void configure(const Rig& rig) {
    use([&](Ranger& ranger) {
      ranger.configure(combined(rig, followed_));
      given_ = rig;
      awaits_source_ = false;
    });
  }

  void set(const py::kwargs& settings) {
    Rig rig = use([&](Ranger&) { return given_; });
    for (const auto& [name, text] : named_settings(settings)) rig.set(name, text);
    use([&](Ranger& ranger) {
      // Some settings need a calibration or a mounting, which a source may be about to bring.
      const bool awaits_source =
          !followed_ && !rig.calibrated() && without_metric_settings(rig.settings) != rig.settings;
      Rig usable = combined(rig, followed_);
      if (awaits_source) usable.settings = without_metric_settings(rig.settings);
      ranger.configure(usable);
      given_ = rig;
      awaits_source_ = awaits_source;
    });
  }

  void close() {
    if (!owner_.is_current_process()) return;
    const WithoutGil others_may_run;
    const std::scoped_lock lock(mutex_);
    ranger_.reset();
  }

 private:
  static Scan checked_measure(const Shot& shot, Ranger& ranger) {
    check_frame_size(ranger.rig(), shot.lit.size(), "the rig", "the image");
    return ranger.measure(shot);
  }

  /// Detects a frame without colour, and the bit depth of a 16-bit one, as for a picture file.
  [[nodiscard]] Frame as_from_file(const Frame& frame) const {
    return as_declared(grey_if_colourless(frame), {}, ranger_->rig().camera, {});
  }

  static Rig combined(const Rig& given, const SharedSetup& sources_setup) {
    return sources_setup ? laid_over(given, sources_setup->rig) : given;
  }

  OwningProcess owner_;
  std::mutex mutex_;
  ChannelOrderCheck order_check_;
  std::optional<Ranger> ranger_;
  Rig given_;             ///< The user's rig, with the settings from set().
  SharedSetup followed_;  ///< What the latest frame's source holds. It goes on serving arrays.
  bool awaits_source_ =
      false;  ///< Some of the settings cannot be applied until a source brings a rig.
};

}  // namespace

void bind_ranger(py::module_& module) {
  py::class_<SharedRanger>(module, "Ranger",
                           "Turns frames into scans. Its rig overrides the one that a recording or "
                           "the simulator brings.")
      .def(py::init<const std::optional<Rig>&, const std::string&>(), "rig"_a = py::none(),
           "device"_a = "auto")
      .def("measure", &SharedRanger::measure_frame, "image"_a)
      .def(
          "measure", &SharedRanger::measure_array, "image"_a.noconvert(),
          "dark"_a.noconvert() = py::none(), py::kw_only(), "order"_a = py::none(),
          "pose"_a = py::none(), "time_s"_a = 0.0,
          "Ranges an array. `dark` is the same scene with the laser off. `order` is 'bgr' or "
          "'rgb'; without it the array is taken for BGR, as OpenCV has it. `pose` and `time_s` say "
          "where and when it was taken.")
      .def("measure", &SharedRanger::measure_arrays, "image"_a.noconvert(),
           "dark"_a.noconvert() = py::none(), py::kw_only(), "order"_a = py::none(),
           "pose"_a = py::none(), "time_s"_a = 0.0,
           "Ranges lasers that were on in turn, from a dictionary with an array for each name.")
      .def("set", &SharedRanger::set, "Changes settings, as in set(laser='green', range=(0.2, 3)).")
      .def("set_background", &SharedRanger::set_background, "image"_a)
      .def_property(
          "rig",
          [](SharedRanger& self) { return self.use([](Ranger& ranger) { return ranger.rig(); }); },
          &SharedRanger::configure, "A copy: assign it again after a change.")
      .def_property_readonly("device_name",
                             [](SharedRanger& self) {
                               return self.use([](Ranger& ranger) { return ranger.device_name(); });
                             })
      .def("__enter__", [](const py::object& self) { return self; })
      .def("__exit__", [](SharedRanger& self, const py::args&) { self.close(); })
      .def("close", &SharedRanger::close);
}

}  // namespace rangeline::python
