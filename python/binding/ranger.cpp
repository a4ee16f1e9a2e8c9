#include <fmt/format.h>

#include <mutex>

#include "core/base/owning_process.hpp"
#include "core/base/text.hpp"
#include "core/media/convert.hpp"
#include "core/rig/rig_check.hpp"
#include "core/rig/rig_layers.hpp"
#include "python/binding/array_frames.hpp"
#include "python/binding/binding.hpp"
#include "python/binding/channel_order.hpp"
#include "python/binding/warnings.hpp"
#include "python/binding/without_gil.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline::python {
namespace {

using namespace py::literals;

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
      follow(frame.own_setup, ranger);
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
    const bool is_rgb = says_rgb(order);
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
    if (looks_like_rgb) {
      erase_as_swapped(scan);
      warn_of_rgb();
    }
    return scan;
  }

  /// `images` holds either arrays or a source's frames.
  std::vector<Scan> measure_stack(const py::iterable& images,
                                  const std::optional<std::string>& order,
                                  const std::optional<py::iterable>& poses,
                                  const std::optional<py::iterable>& times_s) {
    if (is_live_source(images))
      throw Error(
          "a live source never ends, so it is no stack. Give a list of some of its frames.");
    const py::list items(images);
    const auto are_all = [&](auto is_of_type) {
      return std::all_of(items.begin(), items.end(), is_of_type);
    };
    if (are_all([](py::handle item) { return py::isinstance<py::array>(item); }))
      return measure_stack_of_arrays(items, order, stamps_from(items.size(), poses, times_s));
    if (!are_all([](py::handle item) { return py::isinstance<SourceFrame>(item); }))
      throw Error("a stack must hold only arrays, or only frames of a source");
    if (order || poses || times_s)
      throw Error("a source's frames bring their own order, poses and times");
    return measure_stack_of_frames(items.cast<std::vector<SourceFrame>>());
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
  std::vector<Scan> measure_stack_of_frames(const std::vector<SourceFrame>& frames) {
    std::vector<Scan> scans;
    use([&](Ranger& ranger) {
      for (auto frame = frames.begin(); frame != frames.end();) {
        follow(frame->own_setup, ranger);
        std::vector<Shot> shots;
        for (; frame != frames.end() && frame->own_setup == followed_; ++frame)
          shots.push_back(frame->shot);
        std::ranges::move(checked_measure(shots, ranger), std::back_inserter(scans));
      }
    });
    for (const SourceFrame& frame : frames) {
      if (frame.warnings) frame.warnings->issue();
    }
    return scans;
  }

  std::vector<Scan> measure_stack_of_arrays(const py::list& items,
                                            const std::optional<std::string>& order,
                                            const std::vector<Stamp>& stamps) {
    const bool is_rgb = says_rgb(order);
    auto images = items.cast<std::vector<py::array>>();
    std::vector<Shot> shots;
    for (py::array& image : images) {
      // A single picture would be taken for a stack of its rows, each only as wide as a pixel has
      // channels.
      if (image.ndim() == 1 || (image.ndim() == 2 && image.shape(1) <= 4))
        throw Error("this looks like one image and not a stack of them: use measure()");
      shots.emplace_back(
          in_context(fmt::format("images[{}]", shots.size()), [&] { return frame_in(image); }));
    }
    bool any_looks_like_rgb = false;
    std::vector<Scan> scans = use([&](Ranger& ranger) {
      if (awaits_source_) check_rig(given_);
      for (std::size_t i = 0; i < shots.size(); ++i) {
        shots[i].lit = as_from_file(shots[i].lit);
        shots[i].lit.stamp = stamps[i];
        if (is_rgb) shots[i] = with_red_and_blue_swapped(shots[i]);
      }
      std::vector<Scan> as_given = checked_measure(shots, ranger);
      for (std::size_t i = 0; i < shots.size() && !order; ++i) {
        if (!order_check_.looks_swapped(shots[i], as_given[i], ranger)) continue;
        erase_as_swapped(as_given[i]);
        any_looks_like_rgb = true;
      }
      return as_given;
    });
    if (any_looks_like_rgb) warn_of_rgb();
    return scans;
  }

  /// Lays the user's rig over the one that a frame's source holds, which may be null.
  void follow(const SharedSetup& sources_setup, Ranger& ranger) {
    if (sources_setup == followed_ && !awaits_source_) return;
    ranger.configure(combined(given_, sources_setup));
    followed_ = sources_setup;
    awaits_source_ = false;
  }

  static std::vector<Scan> checked_measure(std::span<const Shot> shots, Ranger& ranger) {
    for (const Shot& shot : shots)
      check_frame_size(ranger.rig(), shot.lit.size(), "the rig", "the image");
    return ranger.measure(shots);
  }

  static Scan checked_measure(const Shot& shot, Ranger& ranger) {
    return std::move(checked_measure(std::span(&shot, 1), ranger).front());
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
  /// Some of the settings cannot be applied until a source brings a rig.
  bool awaits_source_ = false;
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
      .def("measure_stack", &SharedRanger::measure_stack, "images"_a, py::kw_only(),
           "order"_a = py::none(), "poses"_a = py::none(), "times_s"_a = py::none(),
           "Ranges many frames at once, and returns a list of the scans that measure() would give. "
           "`images` is an array whose first axis counts the frames, or a list of arrays or of a "
           "source's frames. `poses` and `times_s` have an entry for each array.")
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
