#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/engine/device.hpp"

/// Some OpenCL drivers compile the kernels without complaint and then compute wrong results. The
/// self-test ranges a synthetic scene in several ways, which together run every stage, and compares
/// the points with stored results.
namespace rangeline::self_test {

/// The ways of ranging the scene. The first is the default path, and the others run further
/// kernels.
enum class Case { columns, rows, mosaic, dark_frame, fan, classic, pointer, classic_pointer };
inline constexpr int case_count = 8;

/// The values of one point that are compared. A value that the point lacks is 0.
struct Sample {
  Case of_case;
  int status;
  float u_px;
  float v_px;
  float width_px;
  float sigma_px;
  float range_m;
};

/// Ranges the scene of one case on the device, and returns every eighth point.
std::vector<Sample> compute(const Device& device, Case chosen);

/// Returns the samples that a correct device computes, for all cases in order.
std::span<const Sample> stored_samples();

/// Whether the samples match the stored samples for their case, apart from rounding.
bool agrees(std::span<const Sample> computed, Case chosen);

/// Returns the row of the drawn stripe's centre in a column, for tests of the stored samples.
double stripe_row_px(Case chosen, int column);

}  // namespace rangeline::self_test
