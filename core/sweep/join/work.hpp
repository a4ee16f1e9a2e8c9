#pragma once

#include <opencv2/core/utility.hpp>
#include <string_view>

#include "rangeline/sweep.hpp"

namespace rangeline::joining {

/// Reports the progress of one stage, which covers a part of the whole job.
struct Stage {
  const Progress* progress = nullptr;
  std::string_view name;
  double from = 0;
  double to = 0;

  /// `share` goes from 0 to 1 within this stage.
  void report(double share) const {
    if (progress != nullptr && *progress) (*progress)(name, from + share * (to - from));
  }
  [[nodiscard]] Stage part(double first, double last) const {
    return {progress, name, from + first * (to - from), from + last * (to - from)};
  }
  /// Returns the part for one of `count` equal steps.
  [[nodiscard]] Stage step(std::size_t index, std::size_t count) const {
    const auto steps = static_cast<double>(count);
    return part(static_cast<double>(index) / steps, static_cast<double>(index + 1) / steps);
  }
};

/// Calls `work` with each index below `count`, on all cores. Each call must write only results of
/// its own, so that they do not depend on the number of threads.
template <typename Work>
void for_each_index(std::size_t count, const Work& work) {
  constexpr double batches = 64;
  cv::parallel_for_(
      cv::Range(0, static_cast<int>(count)),
      [&](const cv::Range& range) {
        for (int index = range.start; index < range.end; ++index)
          work(static_cast<std::size_t>(index));
      },
      batches);
}

/// Returns the stride at which at most `limit` of `count` items are visited.
inline std::size_t stride_for(std::size_t count, std::size_t limit) { return count / limit + 1; }

inline double share_of(std::size_t part, std::size_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace rangeline::joining
