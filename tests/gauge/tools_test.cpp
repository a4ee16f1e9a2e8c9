#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <numbers>

#include "core/gauge/running_statistics.hpp"
#include "core/gauge/tools.hpp"
#include "core/rig_file/rig_file.hpp"
#include "core/settings/tool_text.hpp"
#include "core/sim/scenes.hpp"
#include "core/sim/simulator.hpp"
#include "rangeline/ranger.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::testing {
namespace {

/// Applies a tool, given in the syntax of --tool, and returns only its value.
std::optional<double> measured_value(std::string_view tool, const Profile& profile) {
  const auto measurement = measure(parse_tool("a", tool), profile);
  return measurement ? std::optional(measurement->value) : std::nullopt;
}

/// Returns an uncalibrated profile of 400 columns. `level` gives each column's level in pixels, or
/// NaN for a column without a point.
Profile synthetic_profile(const std::function<double(double)>& level) {
  Scan scan;
  for (int column = 0; column < 400; ++column) {
    const auto row = static_cast<float>(-level(column));
    scan.points.push_back(std::isnan(row) ? Point{}
                                          : Point{.status = Status::ok,
                                                  .u_px = static_cast<float>(column),
                                                  .v_px = row,
                                                  .intensity = 0.5F,
                                                  .width_px = 3,
                                                  .sigma_px = 0.05F});
  }
  return profile_of(scan, {});
}

// The table of the tools' errors in docs/measurements.md is what this test prints.
TEST(Tools, MeasureKnownPartsWithinTheirSigmas) {
  struct KnownPart {
    double value;
    double max_error;
  };
  const std::map<std::string, KnownPart> parts{
      {"block", {0.01, 5e-5}}, {"top", {0.01, 5e-5}},
      {"wide", {0.03, 3e-4}},  {"slot", {0.012, 2e-4}},
      {"vee", {120, 0.4}},     {"deep", {0.024 / std::numbers::sqrt3, 1.5e-4}},
      {"rod", {0.015, 3e-4}},  {"bed", {0, 2e-4}}};
  std::map<std::string, RunningStatistics> errors;
  RunningStatistics within_two_sigmas;
  Ranger ranger;
  for (std::uint64_t seed = 501; seed <= 530; ++seed) {
    sim::Simulator simulator(sim::make_scene("parts", sim::default_size, seed));
    ranger.configure(simulator.rig());
    const Profile profile = profile_of(ranger.measure(simulator.render(0)), simulator.rig());
    for (const Tool& tool : simulator.rig().measuring.tools) {
      const Measurement measurement = measure(tool, profile).value();
      const double error = std::abs(measurement.value - parts.at(tool.name).value);
      EXPECT_LT(error, parts.at(tool.name).max_error) << tool.name << " of seed " << seed;
      errors[tool.name].add(error * (tool.kind == Tool::Kind::angle ? 1 : 1000));
      within_two_sigmas.add(error <= 2 * measurement.sigma ? 1 : 0);
    }
  }
  for (const auto& [name, error] : errors)
    fmt::print("{}: off by a mean of {:.3f} and at most {:.3f}\n", name, error.mean,
               error.extremes.max);
  fmt::print("within two sigmas: {:.1f}%\n", 100 * within_two_sigmas.mean);
  EXPECT_NEAR(within_two_sigmas.mean, 0.945, 0.045);
}

TEST(Tools, StepsAreSquareToTheBedInAnyCoordinatesAndAlongTheLightWithoutOne) {
  sim::Simulator simulator(sim::make_scene("steps"));
  const Frame frame = simulator.render(0);
  Rig rig = simulator.rig();
  const auto step_m = [&] {
    return measured_value("step:98mm:120mm:63mm:88mm:44mm:56mm",
                          profile_of(Ranger(rig).measure(frame), rig))
        .value();
  };
  EXPECT_NEAR(step_m(), 0.02, 1e-4);
  rig.settings.coordinates = Coordinates::robot;
  rig.mounting->yaw_deg = 40;
  EXPECT_NEAR(step_m(), 0.02, 1e-4);
  rig.settings.coordinates = Coordinates::camera;
  rig.mounting.reset();
  EXPECT_EQ(level_reference_of(rig), LevelReference::light);
  EXPECT_NEAR(step_m(), 0.02 * std::hypot(1, 1.0 / 3), 1e-4);
}

TEST(Tools, FollowATiltedBedAndIgnoreStrayPoints) {
  const double cosine = std::cos(std::atan(0.1));
  const Profile profile = synthetic_profile([](double x) {
    return 0.1 * x + (x > 200 && x < 300 ? 20 : 0) + (std::fmod(x, 17) == 0 ? 50 : 0);
  });
  EXPECT_NEAR(measured_value("step:20px:180px:210px:290px", profile).value(), 20 * cosine, 1e-3);
  EXPECT_NEAR(measured_value("angle:20px:180px", profile).value(), 5.7106, 1e-3);
  EXPECT_NEAR(measured_value("flatness:20px:180px", profile).value(), 0, 0.15);
  EXPECT_NEAR(measured_value("width:150px:350px", profile).value(), 99 / cosine, 0.3);
}

TEST(Tools, FindTheDepthOfEachKindOfGroove) {
  // A V, a trapezium, a rectangle and an arc, each 30 px deep.
  for (const auto& groove : std::initializer_list<double (*)(double)>{
           [](double x) { return std::min(0.5 * std::abs(x) - 30, 0.0); },
           [](double x) { return std::clamp(std::abs(x) - 60, -30.0, 0.0); },
           [](double x) { return std::abs(x) < 40 ? -30.0 : 0; },
           [](double x) {
             return std::abs(x) < 60 ? std::min(45 - std::sqrt(75 * 75 - x * x), 0.0) : 0;
           }}) {
    const Profile profile = synthetic_profile([&](double x) { return groove(x - 200.5); });
    EXPECT_NEAR(measured_value("groove:100px:300px", profile).value(), 30, 0.05);
  }
}

TEST(Tools, GiveNoValueRatherThanAGuess) {
  const Profile flat = synthetic_profile([](double x) { return x > 300 ? NAN : 0; });
  for (const char* tool :
       {"step:0px:100px:280px:399px", "step:0px:100px:500px:600px", "radius:0px:200px",
        "groove:0px:200px", "width:0px:200px", "width:200px:399px"})
    EXPECT_FALSE(measured_value(tool, flat)) << tool;
  EXPECT_FALSE(measured_value("step:0px:100px:150px:250px",
                              synthetic_profile([](double x) { return x > 200 ? 9 : 0; })))
      << "two levels in one window";
  EXPECT_FALSE(measured_value("groove:50px:350px", synthetic_profile([](double x) {
                                return std::abs(x - 200) < 20
                                           ? NAN
                                           : std::min(std::abs(x - 200) - 90, 0.0);
                              })))
      << "a bottom that is not seen";
  EXPECT_FALSE(measured_value("width:50px:350px", synthetic_profile([](double x) {
                                return x > 150 && x < 200 ? NAN : x >= 200 && x < 250 ? 10 : 0;
                              })))
      << "an edge that is not seen";
  EXPECT_NEAR(measured_value("width:50px:350px", synthetic_profile([](double x) {
                               return x >= 150 && x < 200 ? NAN : 0;
                             }))
                  .value(),
              50, 1);
  Tool limited = parse_tool("a", "height:0:1");
  EXPECT_EQ(passes(limited, std::nullopt, {}), std::nullopt);
  set_limit(limited, ":2px");
  EXPECT_EQ(passes(limited, std::nullopt, {}), false);
}

TEST(Tools, AWidthNeedsBothEdgesInItsWindow) {
  sim::Simulator simulator(sim::make_scene("parts"));
  const Profile profile =
      profile_of(Ranger(simulator.rig()).measure(simulator.render(0)), simulator.rig());
  // The block reaches from -150 mm to -120 mm, and hides 5 mm of the bed to its left.
  for (int inner_mm = -146; inner_mm <= -124; inner_mm += 2) {
    for (const int margin_mm : {5, 8, 12}) {
      for (const std::string& tool : {fmt::format("width:{}mm:{}mm", -150 - margin_mm, inner_mm),
                                      fmt::format("width:{}mm:{}mm", inner_mm, -120 + margin_mm)})
        EXPECT_EQ(measured_value(tool, profile), std::nullopt) << tool;
    }
  }
  for (const char* tool : {"width:-158mm:-116mm", "width:-170mm:-115mm", "width:-158mm:-108mm"})
    EXPECT_NEAR(measured_value(tool, profile).value(), 0.03, 3e-4) << tool;
}

TEST(Tools, ALimitInTheOtherUnitIsRefusedAndNeverPasses) {
  for (Rig rig : {Rig{}, sim::demo_rig()}) {
    Tool& tool = rig.measuring.tools.emplace_back(parse_tool("a", "height:0px:9px"));
    set_limit(tool, rig.calibrated() ? "0px:5px" : "0m:5m");
    EXPECT_TRUE(fails_with([&] { check_limit_units(rig); }, {"the limit of 'a'"}));
    EXPECT_EQ(passes(tool, Measurement{.value = 1}, rig), false);
    set_limit(tool, rig.calibrated() ? "0m:5m" : "0px:5px");
    EXPECT_EQ(passes(tool, Measurement{.value = 1}, rig), true);
    EXPECT_EQ(parse_rig(rig_to_text(rig), "it"), rig);
  }
}

TEST(Tools, AreKeptInTheRigWithTheirNamesAsText) {
  Rig rig;
  for (const char* name : {"007", "no", "Höhe: 1, #2"})
    rig.measuring.tools.push_back(parse_tool(name, "step: 300 px:500PX:1in:2.5cm"));
  set_limit(rig.measuring.tools[1], "0.01mm:");
  rig.measuring.zero = Zero{1e-7, -0.5, {0, 1.25F, 1e-6F}};
  EXPECT_EQ(parse_rig(rig_to_text(rig), "it"), rig);
  const std::string with_extra_key = update_rig_text(
      "measuring:\n  tools:\n    - {name: 'no', tool: 'height:0:1', drawing: A17}\n", "it", rig);
  EXPECT_EQ(parse_rig(with_extra_key, "it"), rig);
  EXPECT_TRUE(mentions(with_extra_key, {"drawing: A17"}));
  EXPECT_TRUE(fails_with([] { parse_tool("a", "step:300:500:650:700"); }, {"Give its unit"}));
  EXPECT_TRUE(fails_with([] { parse_tool("a", "stepp:1px:2px"); }, {"step"}));
  EXPECT_TRUE(fails_with([] { parse_tool("a", "width:1px"); }, {"2 positions"}));
}

TEST(Tools, IncludeTheErrorThatTheirPointsShareInTheSigma) {
  Profile profile = synthetic_profile([](double x) { return x > 150 && x < 250 ? 10 : 0; });
  const Tool step = parse_tool("a", "step:20px:120px:160px:240px:280px:380px");
  EXPECT_LT(measure(step, profile).value().sigma, 0.1);
  // A printed line under the stripe shifts all of the top's points alike. That shows in their own
  // sigmas, but not in their scatter.
  for (SectionPoint& point : profile.points)
    point.sigma_px = point.at.y() > 5 ? 0.5 : point.sigma_px;
  EXPECT_NEAR(measure(step, profile).value().sigma, 0.5, 0.05);
}

TEST(Tools, FindTheEdgeOfADarkPartByTheBrightStripeBesideIt) {
  // The part covers columns 150 to 249. The bed's stripe outshines it on three lines at each edge.
  const auto is_lost = [](double x) { return (x >= 150 && x < 153) || (x >= 247 && x < 250); };
  Profile profile = synthetic_profile([&](double x) {
    return is_lost(x) ? NAN : x >= 150 && x < 250 ? 10 : 0;
  });
  for (SectionPoint& point : profile.points)
    std::tie(point.intensity, point.width_px) = std::pair(point.at.y() > 5 ? 0.1 : 0.7, 5);
  const Measurement width = measure(parse_tool("a", "width:50px:350px"), profile).value();
  EXPECT_NEAR(width.value, 100, 0.5);
  EXPECT_GT(width.sigma, 1) << "the lost lines could also be a shadow";
}

}  // namespace
}  // namespace rangeline::testing
