#include "core/sweep/work.hpp"

#include <algorithm>
#include <opencv2/core/utility.hpp>

namespace rangeline {

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr double max_tasks = 64;
  cv::parallel_for_(
      cv::Range(0, static_cast<int>(count)),
      [&](const cv::Range& range) {
        for (int index = range.start; index < range.end; ++index) work(index);
      },
      max_tasks);
}

void in_parallel(std::size_t count, const SweepStage& stage,
                 const std::function<void(std::size_t)>& work) {
  constexpr std::size_t batch = 16'384;
  for (std::size_t first = 0; first < count; first += batch) {
    stage.report(static_cast<double>(first) / static_cast<double>(count));
    in_parallel(std::min(batch, count - first), [&](std::size_t index) { work(first + index); });
  }
}

}  // namespace rangeline
