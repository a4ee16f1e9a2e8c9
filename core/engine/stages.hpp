#pragma once

#include <string_view>
#include <vector>

#include "core/engine/launch.hpp"

namespace rangeline {

/// A kernel's name and its OpenCL event, from which its running time can be read.
struct StageEvent {
  std::string_view name;
  cl::Event done;
};

/// Kernels that run one after the other for each shot.
class Stages {
 public:
  /// Which frames a kernel takes after its parameters. These arguments are set again for each shot.
  enum class Frames : std::uint8_t { none, lit, dark, both };

  /// Appends a kernel. Its arguments are `params`, then the frames, and then `arguments`.
  template <Frames frames, typename... Arguments>
  void add(const Device& device, const char* name, Launch::Grid grid, const cl::Buffer& params,
           const Arguments&... arguments) {
    const auto append = [&](const auto&... unset_frames) {
      stages_.push_back(
          {Launch(device, name, grid, params, unset_frames..., arguments...), frames});
    };
    if constexpr (frames == Frames::none) {
      append();
    } else if constexpr (frames == Frames::both) {
      append(cl::Buffer(), cl::Buffer());
    } else {
      append(cl::Buffer());
    }
  }

  /// Enqueues all the kernels. If `events` is not null, an event for each is appended to it.
  void enqueue(const cl::CommandQueue& queue, const cl::Buffer& lit, const cl::Buffer& dark,
               std::vector<StageEvent>* events) {
    for (auto& [launch, frames] : stages_) {
      if (frames != Frames::none) launch.set_argument(1, frames == Frames::dark ? dark : lit);
      if (frames == Frames::both) launch.set_argument(2, dark);
      launch.enqueue(queue, events == nullptr
                                ? nullptr
                                : &events->emplace_back(StageEvent{launch.name()}).done);
    }
  }

 private:
  struct Stage {
    Launch launch;
    Frames frames;
  };
  std::vector<Stage> stages_;
};

}  // namespace rangeline
