#include "core/engine/self_test.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <fstream>

#include <algorithm>
#include "rangeline/scan.hpp"

namespace rangeline::testing {
namespace {

using self_test::Case;
using self_test::Sample;

std::vector<Case> all_cases() {
  std::vector<Case> cases(self_test::case_count);
  for (std::size_t i = 0; i < cases.size(); ++i) cases[i] = static_cast<Case>(i);
  return cases;
}

TEST(SelfTest, ThisDeviceComputesTheStoredSamples) {
  const Device device(devices_for("auto").front());
  const std::string fresh_path = RANGELINE_BINARY_DIR "/self_test_samples.inc";
  std::ofstream fresh(fresh_path);
  fresh << "// Written by the test SelfTest.ThisDeviceComputesTheStoredSamples.\n";
  for (const Case chosen : all_cases()) {
    const std::vector<Sample> samples = self_test::compute(device, chosen);
    for (const Sample& s : samples) {
      fresh << std::fixed << "{Case{" << static_cast<int>(chosen) << "}, " << s.status;
      for (const float value : {s.u_px, s.v_px, s.width_px, s.sigma_px, s.range_m})
        fresh << ", " << value << "F";
      fresh << "},\n";
    }
    EXPECT_TRUE(self_test::agrees(samples, chosen))
        << "Case " << static_cast<int>(chosen) << " differs. If the detector was meant to change, "
        << "copy " << fresh_path << " into core/engine.";
  }
}

TEST(SelfTest, TheStoredSamplesLieOnTheDrawnLaser) {
  int on_stripe = 0;
  int without_laser = 0;
  for (Sample sample : self_test::stored_samples()) {
    SCOPED_TRACE(static_cast<int>(sample.of_case));
    if (sample.of_case == Case::rows) std::swap(sample.u_px, sample.v_px);
    if (sample.of_case == Case::pointer || sample.of_case == Case::classic_pointer) {
      EXPECT_LT(std::hypot(sample.u_px - 70.3, sample.v_px - 50.6), 0.3);
    } else if (sample.status == static_cast<int>(Status::ok)) {
      const auto column = static_cast<int>(std::lround(sample.u_px));
      EXPECT_NEAR(sample.v_px, self_test::stripe_row_px(sample.of_case, column), 0.6);
      EXPECT_GT(sample.range_m, 0.2);
      ++on_stripe;
    } else {
      ++without_laser;
    }
  }
  // The stripe's gap takes up an eighth of it.
  EXPECT_GT(on_stripe, 5 * without_laser);
  EXPECT_GT(without_laser, 0);
}

TEST(SelfTest, NoticesOneWrongValue) {
  const std::span<const Sample> stored =
      std::ranges::equal_range(self_test::stored_samples(), Case::columns, {}, &Sample::of_case);
  EXPECT_TRUE(self_test::agrees(stored, Case::columns));
  for (float Sample::*value :
       {&Sample::v_px, &Sample::width_px, &Sample::sigma_px, &Sample::range_m}) {
    std::vector<Sample> wrong(stored.begin(), stored.end());
    wrong.back().*value *= 1.15F;
    EXPECT_FALSE(self_test::agrees(wrong, Case::columns));
  }
}

}  // namespace
}  // namespace rangeline::testing
