#pragma once

#include <string>
#include <vector>

#include "core/sim/simulator.hpp"
#include "rangeline/pipeline.hpp"
#include "tests/support/fake_camera.hpp"
#include "tests/support/live_support.hpp"

namespace rangeline::testing {

/// Runs the real pipeline and camera code on a fake webcam that shows the simulator's room. A few
/// frames are rendered in advance, and payload() cycles through them.
struct SimulatedCamera {
  SimulatedCamera(const CameraMode& mode, int different_frames)
      : kernel({.modes = {mode}}),
        pipeline({.sources = {"0"}}, [this](const auto& names, const SourceOptions& options) {
          return open_camera(names.front(), options, kernel);
        }) {
    sim::Simulator simulator(sim::make_scene("room", mode.size));
    const bool jpeg = mode.pixel_format == "mjpeg";
    FrameLayout layout = FrameLayout::packed(PixelFormat::yuyv, mode.size);
    layout.yuv_range = jpeg ? YuvRange::full : YuvRange::limited;
    for (int number = 0; number < different_frames; ++number) {
      const Frame frame = simulator.render(number, layout);
      payloads.push_back(jpeg ? jpeg_of(frame) : bytes_of(frame));
    }
    pipeline.replace_setup(std::make_shared<const Setup>(Setup{.rig = simulator.rig()}));
  }

  [[nodiscard]] const Bytes& payload(std::int64_t frame) const {
    return payloads[static_cast<std::size_t>(frame) % payloads.size()];
  }

  FakeCamera kernel;  ///< Stands in for the Linux kernel's V4L2 driver.
  Pipeline pipeline;
  std::vector<Bytes> payloads;  ///< Each frame's bytes, as the camera would send them.
};

}  // namespace rangeline::testing
