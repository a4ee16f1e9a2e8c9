#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "rangeline/scan.hpp"

namespace rangeline::testing {

/// The size of most test pictures.
inline constexpr Size small{160, 120};

/// Expects an `ok` point near `row(x)` in every column, except for two columns at each end.
inline void expect_stripe(const Scan& scan, const std::function<double(int)>& row,
                          double tolerance_px) {
  for (int x = 2; x + 2 < std::ssize(scan.points); ++x) {
    ASSERT_EQ(scan.points[x].status, Status::ok) << "column " << x;
    ASSERT_EQ(scan.points[x].u_px, x);
    ASSERT_NEAR(scan.points[x].v_px, row(x), tolerance_px) << "column " << x;
  }
}

inline void expect_stripe(const Scan& scan, double row, double tolerance_px) {
  expect_stripe(
      scan, [&](int) { return row; }, tolerance_px);
}

}  // namespace rangeline::testing
