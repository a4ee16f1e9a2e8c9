#include "core/image/frame_internals.hpp"
#include "core/interfaces/frame_origin.hpp"
#include "core/media/convert.hpp"
#include "python/binding/reader.hpp"

namespace rangeline::python {
namespace {

std::optional<SourceFrame> read_frame(Source& source) {
  std::optional<Shot> shot = source.next_shot();
  if (!shot) return std::nullopt;
  return SourceFrame{*shot, FrameInternals::origin(shot->lit)->own_setup};
}

/// What Python knows as a Source.
class FrameIterator : public SourceReader {
 public:
  FrameIterator(const std::string& name, const Rig& rig)
      : SourceReader([=](const Warn& warn) { return open_source(name, rig, {}, warn); },
                     read_frame),
        own_rig_(opened().own_rig()) {}

  SourceFrame next_frame() {
    SourceFrame frame = next();
    frame.warnings = warnings();
    if (frame.own_setup) own_rig_ = frame.own_setup->rig;
    return frame;
  }

  [[nodiscard]] std::optional<Rig> own_rig() const { return own_rig_; }

 private:
  std::optional<Rig> own_rig_;
};

}  // namespace

bool is_live_source(py::handle object) {
  return py::isinstance<FrameIterator>(object) &&
         object.cast<FrameIterator&>().opened().info().live;
}

std::string source_name(const py::object& name) {
  return py::isinstance<py::int_>(name) ? std::string(py::str(name))
                                        : name.cast<std::filesystem::path>().string();
}

void bind_source(py::module_& module) {
  module.attr("SourceWarning") = py::reinterpret_steal<py::object>(
      PyErr_NewException("rangeline.SourceWarning", PyExc_UserWarning, nullptr));

  py::class_<SourceFrame> frame(module, "Frame",
                                "Pixels as they came, with a strobe's dark frame.");
  add_stamp(frame, [](const SourceFrame& self) { return self.shot.lit.stamp; });
  frame
      .def_property_readonly("size",
                             [](const SourceFrame& self) {
                               return Pair(self.shot.lit.size().width, self.shot.lit.size().height);
                             })
      .def_property_readonly(
          "image",
          [](const SourceFrame& self) {
            const Frame bgr = to_bgr(self.shot.lit);
            const auto [offset, stride] = bgr.layout().planes[0];
            return py::array_t<std::uint8_t>({bgr.size().height, bgr.size().width, 3},
                                             {static_cast<int>(stride), 3, 1},
                                             &bgr.bytes()[offset]);
          },
          "A copy in BGR, as OpenCV has it.");

  py::class_<SourceHealth>(module, "SourceHealth")
      .def_readonly("captured", &SourceHealth::captured)
      .def_readonly("dropped", &SourceHealth::dropped)
      .def_readonly("damaged", &SourceHealth::damaged)
      .def_readonly("lost", &SourceHealth::lost)
      .def_readonly("not_blinking", &SourceHealth::not_blinking);

  py::class_<FrameIterator> source(
      module, "Source",
      "An iterator of frames. A live source gives its newest, and a file gives each in turn.");
  add_reader_methods(source);
  source.def("__next__", &FrameIterator::next_frame)
      .def_property_readonly("rig", &FrameIterator::own_rig,
                             "The rig that a recording or the simulator holds, or None.");

  module.def(
      "open_source",
      [](const py::object& name, const std::optional<Rig>& rig) {
        return std::make_unique<FrameIterator>(source_name(name), rig.value_or(Rig{}));
      },
      py::arg("name"), py::arg("rig") = py::none(),
      "Opens what the command line takes as SOURCE. A camera is set to the rig's mode.");
}

}  // namespace rangeline::python
