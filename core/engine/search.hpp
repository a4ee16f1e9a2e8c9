#pragma once

#include <vector>

#include "core/engine/condenser.hpp"
#include "core/engine/plan.hpp"
#include "rangeline/scan.hpp"

namespace rangeline {

/// The chain of kernels that turns cells into points, for one laser and one direction, and the
/// buffers between those kernels. docs/detector.md describes the stages.
class Search {
 public:
  /// The buffers that both searches of a frame use.
  struct Shared {
    cl::Buffer segments;  ///< The scan lines.
    cl::Buffer points;    ///< The output: a Point for each scan line, and any runners-up.
    cl::Buffer weights;   ///< The networks' weights.
  };

  /// The buffers of one search, in the order of the stages. kernels/layout.h defines their types.
  struct Buffers {
    cl::Buffer params;
    cl::Buffer step_ranges;  ///< The steps to search in each strip.
    cl::Buffer cells;        ///< This and the next two are a Condenser's, or null for `classic`.
    cl::Buffer lit_cells;
    cl::Buffer dark_cells;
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

  /// Whether a search runs the `stripe` detector's stages, which need cells. An `inspected` search
  /// runs them even for `classic`, so that the inspector can draw their response.
  static bool needs_cells(const kernel::Params& params, bool inspected) {
    return params.classic == 0 || inspected;
  }

  /// An `inspected` search keeps more intermediate results.
  Search(const Device& device, const cl::CommandQueue& queue, const SearchPlan& plan,
         const Shared& shared, const Condenser::Cells& cells, bool inspected);

  /// Enqueues all the stages. If `events` is not null, an event for each is appended to it.
  void enqueue(const cl::CommandQueue& queue, const cl::Buffer& frame, const cl::Buffer& dark,
               std::vector<StageEvent>* events) {
    stages_.enqueue(queue, frame, dark, events);
  }

  /// Fills in the metres and the status of points that have only pixel values. It waits for the
  /// result.
  void triangulate(const Device& device, const cl::CommandQueue& queue,
                   std::span<Point> points) const;

  [[nodiscard]] const Buffers& buffers() const { return buffers_; }

 private:
  /// Appends a stage. Every kernel takes the parameters as its first argument.
  template <typename... Arguments>
  void add(const Device& device, const char* name, Launch::Grid grid,
           const Arguments&... arguments) {
    stages_.add<Stages::Frames::none>(device, name, grid, buffers_.params, arguments...);
  }
  /// Appends a stage whose second and third arguments are the lit frame and the dark frame.
  template <typename... Arguments>
  void add_with_both_frames(const Device& device, const char* name, Launch::Grid grid,
                            const Arguments&... arguments) {
    stages_.add<Stages::Frames::both>(device, name, grid, buffers_.params, arguments...);
  }

  void add_model_stages(const Device& device, const kernel::Params& params, const Shared& shared);
  void add_hit_stages(const Device& device, const kernel::Params& params, const Shared& shared);
  void add_point_stages(const Device& device, const kernel::Params& params, const Shared& shared);

  Buffers buffers_;
  Stages stages_;
};

}  // namespace rangeline
