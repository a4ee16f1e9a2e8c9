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

/// What a chain of kernels is enqueued for.
struct StageInput {
  const cl::CommandQueue& queue;
  const cl::Buffer& lit;            ///< The lit frames of a batch.
  const cl::Buffer& dark;           ///< The dark frame, or null.
  std::size_t frames;               ///< How many lit frames there are.
  std::vector<StageEvent>* events;  ///< If this is not null, it gets an event for each kernel.
};

/// Kernels that run one after the other for each batch of shots.
class Stages {
 public:
  /// Which frames a kernel takes after its parameters. These arguments are set again for each
  /// batch.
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

  void enqueue(const StageInput& input) {
    for (auto& [launch, frames] : stages_) {
      if (frames != Frames::none)
        launch.set_argument(1, frames == Frames::dark ? input.dark : input.lit);
      if (frames == Frames::both) launch.set_argument(2, input.dark);
      launch.enqueue(input.queue, input.frames,
                     input.events == nullptr
                         ? nullptr
                         : &input.events->emplace_back(StageEvent{launch.name()}).done);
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
