#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "rangeline/sweep.hpp"

/// Progress reports and parallel loops, for joining and meshing.
namespace rangeline {

/// Reports the progress of one stage, which covers the whole job's shares `from` to `to`.
struct SweepStage {
  const Progress* progress = nullptr;
  std::string_view name;
  double from = 0;
  double to = 1;

  /// `share` goes from 0 to 1 within this stage.
  void report(double share) const {
    if (progress != nullptr && *progress) (*progress)(name, from + share * (to - from));
  }
  [[nodiscard]] SweepStage part(double first, double last) const {
    return {progress, name, from + first * (to - from), from + last * (to - from)};
  }
  /// Returns the part for one of `count` equal steps.
  [[nodiscard]] SweepStage step(std::size_t index, std::size_t count) const {
    const auto steps = static_cast<double>(count);
    return part(static_cast<double>(index) / steps, static_cast<double>(index + 1) / steps);
  }
};

/// Calls `work` with each index below `count`, on all cores. Each call must write only results of
/// its own, so that they do not depend on the number of threads.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);
/// Does the same in batches, and reports between them on the caller's thread.
void in_parallel(std::size_t count, const SweepStage& stage,
                 const std::function<void(std::size_t)>& work);

}  // namespace rangeline
