#pragma once

#include <string_view>
#include <vector>

#include "core/engine/launch.hpp"
#include "core/engine/plan.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// A kernel that was enqueued on a profiling queue.
struct StageEvent {
  std::string_view name;
  cl::Event done;
};

/// The kernels that take a frame to its points in one direction, and the memory between them.
class Search {
 public:
  /// What the searches of one frame have in common.
  struct Shared {
    cl::Buffer segments;
    cl::Buffer readings;
    cl::Buffer weights;
  };

  struct Buffers {
    cl::Buffer params;
    cl::Buffer stretches;
    cl::Buffer cells;
    cl::Buffer lit_cells;    ///< The same as `cells` without a dark frame.
    cl::Buffer dark_params;  ///< These three are null then.
    cl::Buffer dark_cells;
    cl::Buffer novelties;

    cl::Buffer bands;
    cl::Buffer responses;  ///< Null unless `inspected`.
    cl::Buffer examples;   ///< The same.

    cl::Buffer ambiences;
    cl::Buffer seeds;
    cl::Buffer links;
    cl::Buffer tracks;
    cl::Buffer sums;
    cl::Buffer beliefs;
    cl::Buffer hits;
    cl::Buffer settled_hits;  ///< Null if every line is a scan line.
  };

  /// An `inspected` search also keeps the coarse responses, whichever detector is in use.
  Search(const Device& device, const cl::CommandQueue& queue, const SearchPlan& plan,
         const Shared& shared, bool inspected);

  /// Enqueues the stages that can run while the host fits the dark frame to the lit one.
  void begin(const cl::CommandQueue& queue, const cl::Buffer& frame,
             std::vector<StageEvent>* events);
  /// `use` must stay as it is until the queue has run.
  void take_fit(const cl::CommandQueue& queue, const kernel::DarkUse& use) const;
  /// Enqueues the other stages.
  void go_on(const cl::CommandQueue& queue, const cl::Buffer& frame, const cl::Buffer& dark,
             std::vector<StageEvent>* events);

  /// Gives metres and a status to points that have only their pixel values, and waits for that.
  void triangulate(const Device& device, const cl::CommandQueue& queue,
                   std::span<Point> points) const;

  [[nodiscard]] const Buffers& buffers() const { return buffers_; }

 private:
  /// Which frames follow the parameters.
  enum class Input : std::uint8_t { none, lit, dark, both };
  struct Stage {
    Launch launch;
    Input input = Input::none;

    void enqueue(const cl::CommandQueue& queue, const cl::Buffer& lit, const cl::Buffer& dark,
                 std::vector<StageEvent>* events);
  };

  /// Every kernel takes the parameters first.
  template <typename... Arguments>
  void add(const Device& device, const char* name, Launch::Grid grid,
           const Arguments&... arguments) {
    stages_.push_back({Launch(device, name, grid, buffers_.params, arguments...)});
  }
  /// For one that takes the frame next, which is set anew on each enqueue.
  template <typename... Arguments>
  void add_on_frame(const Device& device, const char* name, Launch::Grid grid,
                    const Arguments&... arguments) {
    add(device, name, grid, cl::Buffer(), arguments...);
    stages_.back().input = Input::lit;
  }
  /// For one that takes the dark frame after that.
  template <typename... Arguments>
  void add_on_shot(const Device& device, const char* name, Launch::Grid grid,
                   const Arguments&... arguments) {
    add_on_frame(device, name, grid, cl::Buffer(), arguments...);
    stages_.back().input = Input::both;
  }

  void add_cell_stages(const Device& device, const kernel::Params& params);
  void add_model_stages(const Device& device, const kernel::Params& params, const Shared& shared);
  void add_hit_stages(const Device& device, const kernel::Params& params, const Shared& shared);
  void add_reading_stage(const Device& device, const kernel::Params& params, const Shared& shared);

  Buffers buffers_;
  std::vector<Stage> stages_;
  std::size_t stages_before_fit_ = 0;
};

}  // namespace rangeline
