#pragma once

#include <string_view>
#include <vector>

#include "core/engine/launch.hpp"
#include "core/engine/plan.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// A kernel's name and its OpenCL event, from which its running time can be read.
struct StageEvent {
  std::string_view name;
  cl::Event done;
};

/// The chain of kernels that turns a frame into points, for one direction, and the buffers between
/// those kernels. docs/detector.md describes the stages.
class Search {
 public:
  /// The buffers that both searches of a frame use.
  struct Shared {
    cl::Buffer segments;  ///< The scan lines.
    cl::Buffer points;    ///< The output: a Point for each scan line.
    cl::Buffer weights;   ///< The networks' weights.
  };

  /// The buffers of one search, in the order of the stages. kernels/layout.h defines their types.
  struct Buffers {
    cl::Buffer params;
    cl::Buffer step_ranges;  ///< The steps to search in each strip.
    cl::Buffer cells;        ///< The cells to search, after any dark frame has been subtracted.
    cl::Buffer lit_cells;    ///< The lit frame's cells. Without a dark frame, this is `cells`.
    cl::Buffer dark_params;  ///< `params` with the dark frame's layout. Null without a dark frame.
    cl::Buffer dark_cells;   ///< The dark frame's cells, or null.
    cl::Buffer unexplained_shares;  ///< How much of each seed the dark frame lacks, or null.

    cl::Buffer bands;      ///< The best peaks and the statistics of each band of steps.
    cl::Buffer responses;  ///< The ridge filter's response at each step. Null unless `inspected`.
    cl::Buffer training_inputs;  ///< The networks' inputs, for training. Null unless `inspected`.

    cl::Buffer strip_statistics;
    cl::Buffer seeds;
    cl::Buffer links;
    cl::Buffer tracks;
    cl::Buffer sums;           ///< Each strip's contribution to the statistics of the whole frame.
    cl::Buffer decisions;      ///< The final decision on each seed.
    cl::Buffer hits;           ///< The stripe centres on each column or row.
    cl::Buffer smoothed_hits;  ///< Null if the scan lines are simply all columns or all rows.
  };

  /// An `inspected` search keeps more intermediate results, and runs the `stripe` detector's first
  /// stages even for `classic`, so that the inspector can draw their response.
  Search(const Device& device, const cl::CommandQueue& queue, const SearchPlan& plan,
         const Shared& shared, bool inspected);

  /// Enqueues the stages that can run while the host registers the dark frame to the lit frame. If
  /// `events` is not null, an event for each kernel is appended to it.
  void enqueue_first_stages(const cl::CommandQueue& queue, const cl::Buffer& frame,
                            std::vector<StageEvent>* events);
  /// Sends the result of that registration to the device. `correction` must stay valid and
  /// unchanged until the queue has finished.
  void set_dark_correction(const cl::CommandQueue& queue,
                           const kernel::DarkCorrection& correction) const;
  /// Enqueues all the other stages. Without a dark frame, that is every stage.
  void enqueue_remaining_stages(const cl::CommandQueue& queue, const cl::Buffer& frame,
                                const cl::Buffer& dark, std::vector<StageEvent>* events);

  /// Fills in the metres and the status of points that have only pixel values. It waits for the
  /// result.
  void triangulate(const Device& device, const cl::CommandQueue& queue,
                   std::span<Point> points) const;

  [[nodiscard]] const Buffers& buffers() const { return buffers_; }

 private:
  /// Which frames a kernel takes after its parameters. These arguments are set again for each shot.
  enum class FrameArguments : std::uint8_t { none, lit, dark, both };
  struct Stage {
    Launch launch;
    FrameArguments frames = FrameArguments::none;

    void enqueue(const cl::CommandQueue& queue, const cl::Buffer& lit, const cl::Buffer& dark,
                 std::vector<StageEvent>* events);
  };

  /// Appends a stage. Every kernel takes the parameters as its first argument.
  template <typename... Arguments>
  void add(const Device& device, const char* name, Launch::Grid grid,
           const Arguments&... arguments) {
    stages_.push_back({Launch(device, name, grid, buffers_.params, arguments...)});
  }
  /// Appends a stage whose second argument is the lit frame.
  template <typename... Arguments>
  void add_with_frame(const Device& device, const char* name, Launch::Grid grid,
                      const Arguments&... arguments) {
    add(device, name, grid, cl::Buffer(), arguments...);
    stages_.back().frames = FrameArguments::lit;
  }
  /// Appends a stage whose second and third arguments are the lit frame and the dark frame.
  template <typename... Arguments>
  void add_with_both_frames(const Device& device, const char* name, Launch::Grid grid,
                            const Arguments&... arguments) {
    add_with_frame(device, name, grid, cl::Buffer(), arguments...);
    stages_.back().frames = FrameArguments::both;
  }

  void add_cell_stages(const Device& device, const kernel::Params& params);
  void add_model_stages(const Device& device, const kernel::Params& params, const Shared& shared);
  void add_hit_stages(const Device& device, const kernel::Params& params, const Shared& shared);
  void add_point_stages(const Device& device, const kernel::Params& params, const Shared& shared);

  Buffers buffers_;
  std::vector<Stage> stages_;
  std::size_t stages_before_fit_ = 0;  ///< How many stages enqueue_first_stages() covers.
};

}  // namespace rangeline
