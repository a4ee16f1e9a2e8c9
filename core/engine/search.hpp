#pragma once

#include <optional>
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
    cl::Buffer peaks;  ///< The likeliest peaks of each strip. Null on a CPU.
    cl::Buffer seeds;
    cl::Buffer links;
    cl::Buffer tracks;
    cl::Buffer sums;           ///< Each strip's contribution to the statistics of the whole frame.
    cl::Buffer tile_sums;      ///< The sum of those in each tile. A CPU does not use it.
    cl::Buffer decisions;      ///< The final decision on each seed.
    cl::Buffer hits;           ///< The stripe centres on each column or row.
    cl::Buffer smoothed_hits;  ///< Null if the scan lines are simply all columns or all rows.
  };

  /// Whether a search runs the `stripe` detector's stages, which need cells. An `inspected` search
  /// runs them even for `classic`, so that the inspector can draw their response.
  static bool needs_cells(const kernel::Params& params, bool inspected) {
    return params.classic == 0 || inspected;
  }

  /// The buffers have room for a batch of `capacity` frames. An `inspected` search keeps more
  /// intermediate results, and takes one frame at a time.
  Search(const Device& device, const cl::CommandQueue& queue, const SearchPlan& plan,
         const Shared& shared, const Condenser::Cells& cells, std::size_t capacity, bool inspected);

  void enqueue(const StageInput& input);

  /// Fills in the metres and the status of points that have only pixel values. It waits for the
  /// result.
  void triangulate(const Device& device, const cl::CommandQueue& queue,
                   std::span<Point> points) const;

  [[nodiscard]] const Buffers& buffers() const { return buffers_; }

 private:
  Buffers buffers_;
  int strips_;
  Stages for_least_wait_;
  std::optional<Stages> for_most_frames_;  ///< Only a GPU has these, for a large batch.
};

}  // namespace rangeline
