#pragma once

#include <span>

#include "core/engine/kernel_types.hpp"
#include "core/engine/stages.hpp"

namespace rangeline {

/// Sends the host's registration of the dark frame into a device buffer that holds kernel::Params.
/// `correction` must stay valid and unchanged until the queue has finished.
void write_dark_correction(const cl::CommandQueue& queue, const cl::Buffer& params,
                           const kernel::DarkCorrection& correction);

/// The stages that read the whole frame. They average each strip of adjacent rows or columns into
/// one line of values, called cells, and subtract any dark frame. Cells do not depend on the laser,
/// so all the lasers that are sought in one direction share them. kernels/layout.h defines strips,
/// tiles and steps.
class Condenser {
 public:
  struct Cells {
    cl::Buffer searched;  ///< After any dark frame has been subtracted.
    cl::Buffer lit;       ///< The lit frame's. Without a dark frame, this is `searched`.
    cl::Buffer dark;      ///< The dark frame's, or null.
    /// Whether the search's `describe` kernel must make the cells, since no stage here does.
    bool are_left_to_search = false;
  };

  /// Covers every tile and step of the `searches`, which must all have the same direction. The
  /// cells have room for a batch of `capacity` frames.
  Condenser(const Device& device, const cl::CommandQueue& queue,
            std::span<const kernel::Params* const> searches, std::size_t capacity);

  /// Enqueues the stage that can run while the host registers the dark frame to the lit frame.
  void enqueue_lit(const StageInput& input) { lit_stages_.enqueue(input); }
  /// Enqueues the stages that need that registration. `correction` is as for
  /// write_dark_correction().
  void enqueue_dark(const StageInput& input, const kernel::DarkCorrection& correction);

  [[nodiscard]] const Cells& cells() const { return cells_; }

 private:
  cl::Buffer params_;
  cl::Buffer dark_params_;  ///< `params_` with the dark frame's layout, or null.
  Cells cells_;
  Stages lit_stages_;
  Stages dark_stages_;
};

}  // namespace rangeline
