#include <fmt/core.h>

#include "core/settings/setting_table.hpp"
#include "tests/web/api_session.hpp"

namespace rangeline::web {
namespace {

class ApiAction : public ApiSession {
 protected:
  void SetUp() override {
    start();
    next_state();
  }

  void drag_to(double sensitivity, const std::string& drag) {
    perform_action(
        *session,
        {{"action", "set"}, {"name", "sensitivity"}, {"value", sensitivity}, {"drag", drag}});
  }
  double sensitivity_after(const std::string& action) {
    perform_action(*session, {{"action", action}});
    return pipeline->setup()->rig.settings.sensitivity;
  }
};

TEST_F(ApiAction, OneDragIsOneUndoStep) {
  for (const double value : {1.1, 1.2, 1.3}) drag_to(value, "first");
  for (const double value : {2.1, 2.2}) drag_to(value, "second");
  act(R"({"action": "set", "name": "sensitivity", "value": 3})");
  drag_to(2.3, "second");
  for (const double value : {3.0, 2.2, 1.3, 1.0}) EXPECT_EQ(sensitivity_after("undo"), value);
  EXPECT_EQ(setup_state(*session)["can_undo"], false);
  EXPECT_EQ(sensitivity_after("redo"), 1.3);
}

TEST_F(ApiAction, NoneCanNameAFileASourceOrASerialText) {
  const Rig before = session->rig();
  const std::string file = folder / "other.yaml";
  for (const char* action : {"open", "load", "save_as", "source", "strobe", "pause", "quit"})
    EXPECT_TRUE(refuses(fmt::format(R"({{"action": "{}"}})", action), "There is no action"));
  for (const char* action : {"save", "snapshot", "record", "set", "control", "view", "auto"}) {
    for (const char* field : {"file", "path", "folder", "source"})
      EXPECT_TRUE(
          refuses(nlohmann::json{{"action", action}, {field, file}}.dump(), "there is no field"));
  }
  // These are options or keys of a rig, but not detection settings.
  for (const char* name :
       {"strobe", "rig", "out", "record", "background", "poses", "camera.strobe", "exposure"})
    EXPECT_TRUE(refuses(nlohmann::json{{"action", "set"}, {"name", name}, {"value", "off"}}.dump(),
                        "there is no setting"));
  for (const SettingSpec& spec : setting_specs()) {
    for (const std::string& value : {file, std::string("serial:ttyFake:M3"), std::string("M3\nM5")})
      EXPECT_TRUE(
          refuses(nlohmann::json{{"action", "set"}, {"name", spec.name}, {"value", value}}.dump(),
                  "set: "));
  }
  EXPECT_TRUE(refuses(R"({"action": "control", "name": "firmware", "value": "a.bin"})",
                      "not allowed as 'name'"));
  EXPECT_TRUE(
      refuses(R"({"action": "control", "name": "gain", "value": "a.bin"})", "from 0 to 255"));
  EXPECT_TRUE(refuses(R"({"action": "save"})", "--rig"));

  EXPECT_EQ(session->rig(), before);
  EXPECT_TRUE(camera->values.empty());
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_EQ(setup_state(*session)["controls"].size(), 2U);
}

TEST_F(ApiAction, BadValuesAreRefusedWithTheirReason) {
  const nlohmann::json before = setup_state(*session);
  for (const auto& [request, reason] : std::initializer_list<std::pair<const char*, const char*>>{
           {"[]", "must be a JSON object"},
           {R"({"action": 7})", "must be a JSON object"},
           {R"({"action": "undoo"})", "Did you mean 'undo'"},
           {R"({"action": "set", "name": "width"})", "'value' is missing"},
           {R"({"action": "set", "name": 1, "value": 1})", "'name' must be a text"},
           {R"({"action": "set", "name": "width", "value": [1, 2]})", "a finite number or a text"},
           {R"({"action": "set", "name": "sensitivity", "value": "nan"})", "'nan'"},
           {R"({"action": "set", "name": "sensitivity", "value": 1e300})", "outside 0.25 to 4"},
           {R"({"action": "set", "name": "roi", "value": "900,900,5,5"})", "160x90"},
           {R"({"action": "set", "name": "peak", "value": "best", "laser": "x"})", "as 'laser'"},
           {R"({"action": "control", "name": "gain", "value": 18446744073709551615})", "0 to 255"},
           {R"({"action": "control", "name": "gain", "value": 1.5})", "a whole number"},
           {R"({"action": "control", "name": "gain", "value": 13})", "the driver is busy"},
           {R"({"action": "control", "name": "temperature", "value": 1})", "does not let"},
           {R"({"action": "take_colour", "x": 160, "y": 0})", "'x' must be a number from 0 to 159"},
           {R"({"action": "select", "line": -1e99})", "'line' must be a number"},
           {R"({"action": "record", "on": "yes"})", "true or false"},
           {R"({"action": "view", "unit": "mm", "mode": "xray"})", "colour, grey, mask"}})
    EXPECT_TRUE(refuses(request, reason));
  EXPECT_TRUE(testing::fails_with([&] { drag_to(std::nan(""), "a"); }, {"a finite number"}));
  EXPECT_EQ(setup_state(*session), before);
  EXPECT_TRUE(state()["notices"].empty());
}

TEST_F(ApiAction, TakesTheColourSetsAControlAndSavesTheNamedRig) {
  start("sim:wall:75cm", {320, 180}, folder / "rig.yaml");
  const nlohmann::json points = next_state()["lasers"][0]["points"];
  act(R"({"action": "set", "name": "laser", "value": "green"})");
  EXPECT_TRUE(next_state()["centre_m"].is_null());
  perform_action(
      *session,
      {{"action", "take_colour"}, {"x", points["u_px"][150]}, {"y", points["v_px"][150]}});
  ASSERT_TRUE(
      testing::eventually([&] { return session->update() && session->tasks.labels().empty(); }));
  EXPECT_NEAR(next_state()["centre_m"], 0.75, 0.02);

  act(R"({"action": "control", "name": "gain", "value": 40})");
  EXPECT_EQ(camera->values.at("gain"), "40");
  act(R"({"action": "save"})");
  EXPECT_EQ(load_rig(folder / "rig.yaml").settings, session->rig().settings);
  EXPECT_EQ(setup_state(*session)["unsaved"], false);

  // What was not done must not be reported as done, even if there is no edit to lose.
  std::filesystem::remove(folder / "rig.yaml");
  std::filesystem::create_directory(folder / "rig.yaml");
  EXPECT_TRUE(refuses(R"({"action": "save"})", "rig.yaml"));
  // A task counts as running until the session's next update.
  act(R"({"action": "snapshot"})");
  EXPECT_TRUE(refuses(R"({"action": "snapshot"})", "still under way"));
}

}  // namespace
}  // namespace rangeline::web
