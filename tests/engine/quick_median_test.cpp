#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "core/registration/quick_median.hpp"

namespace rangeline {
namespace {

TEST(QuickMedian, AgreesWithSortingForAnyCountAndAnyNumberOfTies) {
  for (const unsigned distinct : {1U, 2U, 5U, 1000U}) {
    std::mt19937 random(distinct);
    for (std::size_t count = 1; count < 600; count += 1 + count / 16) {
      std::vector<float> values(count);
      for (float& value : values) value = static_cast<float>(random() % distinct) - 2;
      std::vector<float> sorted = values;
      std::ranges::sort(sorted);
      EXPECT_EQ(median_in_place(values), sorted[count / 2]) << count << " of " << distinct;
      std::ranges::sort(values);
      EXPECT_EQ(values, sorted);
    }
  }
}

}  // namespace
}  // namespace rangeline
