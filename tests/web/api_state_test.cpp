#include "app/web/api/state_parts.hpp"
#include "tests/web/api_session.hpp"

namespace rangeline::web {
namespace {

using ApiState = ApiSession;

void expect_no_results(const Json& state) {
  EXPECT_EQ(state["fresh"], false);
  EXPECT_TRUE(state["lasers"].empty());
  for (const char* key :
       {"frame", "centre_m", "nearest_m", "overlay", "top_view", "profile", "line"})
    EXPECT_TRUE(state.at(key).is_null()) << key;
  for (const Json& readout : state["readouts"]) EXPECT_EQ(readout["digits"], "—");
  EXPECT_TRUE(state.at("calibration").at("check").at("outcomes").empty());
  for (const Json& tool : state["tools"]) {
    EXPECT_TRUE(tool["value"].is_null());
    EXPECT_TRUE(tool["passed"].is_null());
  }
}

TEST_F(ApiState, GivesTheDistanceOfAWallInEveryForm) {
  start("sim:wall:75cm");
  expect_no_results(state());
  const Json now = next_state();
  EXPECT_NEAR(now["centre_m"], 0.75, 0.02);
  EXPECT_NEAR(std::stod(now["readouts"][0]["digits"].get<std::string>()), 0.75, 0.02);
  const Json& points = now["lasers"][0]["points"];
  ASSERT_GT(points["line"].size(), 140U);
  for (const Json& ahead_m : points["ahead_m"]) EXPECT_NEAR(ahead_m, 0.75, 0.03);
  EXPECT_TRUE(now["guard"].is_null());
  EXPECT_EQ(now["calibration"]["check"]["outcomes"].size(), 1U);
  EXPECT_EQ(now["banners"][0]["help"], "These pictures are rendered, and not from a camera.");

  act(R"({"action": "set", "name": "guard", "value": "1m"})");
  EXPECT_EQ(next_state()["guard"], "stop");
  EXPECT_EQ(state()["lasers"][0]["guard_m"], 1);
}

TEST_F(ApiState, ThinningKeepsTheNearestPoint) {
  start("sim:poles", {800, 96});
  const Json now = next_state();
  const std::vector<double> ranges_m = now["lasers"][0]["points"]["range_m"];
  EXPECT_EQ(now["lasers"][0]["stride"], 2);
  EXPECT_LE(ranges_m.size(), 400U);
  EXPECT_EQ(std::ranges::min(ranges_m), now["nearest_m"]);
}

TEST_F(ApiState, ALostOrLateCameraLeavesNoResult) {
  start("sim:parts", {320, 180});
  next_state();
  act(R"({"action": "set", "name": "guard", "value": "1cm"})");
  const Json before = next_state();
  EXPECT_EQ(before["guard"], "clear");
  EXPECT_NEAR(before["tools"].at(0)["value"], 0.010, 0.001);

  camera->lost = "It was unplugged.";
  session->update();
  expect_no_results(state());
  EXPECT_EQ(state()["guard"], "blind");
  EXPECT_EQ(state()["problem"]["text"], "It was unplugged.");
  EXPECT_EQ(state()["tools"].size(), before["tools"].size());
  EXPECT_TRUE(refuses(R"({"action": "snapshot"})", "It was unplugged."));

  camera->lost.reset();
  session->update();
  expect_no_results(state());
  EXPECT_EQ(next_state()["fresh"], true);

  camera->delay = std::chrono::minutes(10);
  constexpr int frames_read_ahead = 4;
  for (int frame = 0; frame < frames_read_ahead; ++frame) pipeline->next();
  expect_no_results(next_state());
  EXPECT_EQ(state()["problem"]["title"], "No recent frame");
}

TEST_F(ApiState, ABeltKeepsItsCountsButNotItsVerdictWhenTheCameraIsLost) {
  start("sim:belt");
  next_state();
  const std::string tool = session->rig().measuring.tools.at(0).name;
  session->belt.collector.add_inspected(
      pipeline->setup(), 0,
      {Part{.number = 1, .values = {{.name = tool, .unit = "m", .passed = false}}},
       Part{.number = 2, .values = {{tool, 0.005, 1e-5, "m", true}}, .passed = true}},
      true);
  const Json belt = next_state()["belt"];
  EXPECT_EQ(belt["counts"], Json::parse(R"({"parts": 2, "passed": 1, "failed": 1, "cut_off": 0})"));
  EXPECT_EQ(belt["title"], "Part 2: pass");
  EXPECT_EQ(belt["latest"]["tools"].at(0)["value"], 0.005);
  EXPECT_EQ(belt["last_reject"]["number"], 1);

  camera->lost = "It was unplugged.";
  session->update();
  EXPECT_EQ(state()["belt"]["title"], "No verdict");
  EXPECT_TRUE(state()["belt"]["latest"].is_null());
  EXPECT_EQ(state()["belt"]["counts"], belt["counts"]);
}

TEST_F(ApiState, ACommandThatInspectsNoPartsShowsNoCounts) {
  inspects_parts = false;
  start("sim:belt");
  ASSERT_TRUE(session->rig().measuring.parts.enabled);
  EXPECT_TRUE(state().at("belt").is_null());
}

TEST_F(ApiState, EverySettingOfTheTableIsOfferedAndCanBeSet) {
  start();
  next_state();
  const Json settings = setup_state(*session)["settings"];
  ASSERT_EQ(settings.size(), setting_specs().size());
  for (std::size_t i = 0; const SettingSpec& spec : setting_specs()) {
    const Json& setting = settings[i++];
    EXPECT_EQ(setting["name"], std::string(spec.name));
    perform_action(*session, {{"action", "set"}, {"name", spec.name}, {"value", setting["value"]}});
  }
  EXPECT_EQ(setup_state(*session)["settings"], settings);
}

TEST_F(ApiState, ANewSettingGetsItsWidgetFromItsSyntax) {
  start();
  const auto described = [&](std::string_view syntax, std::string_view unit) {
    return setting_state(*session,
                         {"speckle", syntax, unit, "Help.", {2, 9}, false, nullptr, nullptr}, "3");
  };
  const Json number = described("N", "px");
  EXPECT_EQ(number["widget"], "number");
  EXPECT_EQ(number["label"], "Speckle");
  EXPECT_EQ(Json::array({number["min"], number["max"], number["step"]}), Json::array({2, 9, 1}));
  EXPECT_EQ(described("MIN:MAX", "px")["widget"], "interval");
  EXPECT_EQ(described("LENGTH", "m")["widget"], "length");
  EXPECT_EQ(described("fine|coarse", "")["choices"].at(1)["value"], "coarse");
  EXPECT_EQ(described("A,B,C", "")["widget"], "text");
}

}  // namespace
}  // namespace rangeline::web
