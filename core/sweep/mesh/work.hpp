#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "rangeline/sweep.hpp"

namespace rangeline::meshing {

/// Reports the progress of one part of the whole job.
struct Stage {
  const Progress* progress = nullptr;
  std::string_view name;
  double from = 0;
  double to = 1;

  /// `share` is how much of this stage is done.
  void report(double share) const {
    if (progress != nullptr && *progress) (*progress)(name, from + share * (to - from));
  }
  [[nodiscard]] Stage part(double first, double last) const {
    return {progress, name, from + first * (to - from), from + last * (to - from)};
  }
};

/// Calls `work` with each index below `count`, on all cores.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);
/// Does the same in batches, and reports between them on the caller's thread.
void in_parallel(std::size_t count, const Stage& stage,
                 const std::function<void(std::size_t)>& work);

}  // namespace rangeline::meshing
