// Tests of --serve as a script sees it: what the page's actions do to the command's own run.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <httplib.h>

#include <nlohmann/json.hpp>

#include "app/cli/measure_request.hpp"
#include "core/base/text.hpp"
#include "core/settings/tool_text.hpp"
#include "core/sinks/modbus/modbus_server.hpp"
#include "core/sinks/outputs.hpp"
#include "tests/cli/on_belt.hpp"
#include "tests/sinks/modbus_client.hpp"

namespace rangeline::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;

class Serve : public OnBelt {
 protected:
  /// Starts the command with --serve, and waits for the page's address in the file `log`.
  void start(const std::string& arguments, const std::string& output = "out") {
    program.emplace(shell("exec rangeline " + arguments + " --serve 0 >" + output + " 2>log"));
    client.emplace("127.0.0.1", std::stoi(await_rest_of_line("http://127.0.0.1:")));
    client->set_bearer_token_auth(await_rest_of_line("token="));
    client->set_read_timeout(std::chrono::minutes(1));
  }

  [[nodiscard]] std::string await_rest_of_line(const std::string& before) const {
    std::string text;
    if (!eventually([&] {
          text = content_of(folder / "log");
          return text.find('\n', text.find(before)) != std::string::npos;
        }))
      throw std::runtime_error("the program did not print '" + before + "': " + text);
    const std::size_t first = text.find(before) + before.size();
    return text.substr(first, text.find('\n', first) - first);
  }

  [[nodiscard]] bool file_gets(const std::string& name, const std::string& part) const {
    return eventually([&] { return content_of(folder / name).find(part) != std::string::npos; });
  }

  /// Returns the first state that meets the condition.
  json await_state(const std::function<bool(const json&)>& condition) {
    json state;
    EXPECT_TRUE(eventually([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
      const httplib::Result reply = client->Get("/api/state");
      if (!reply || reply->status != 200) return false;
      return condition(state = json::parse(reply->body));
    })) << state["problem"];
    return state;
  }
  json await_fresh() {
    return await_state([](const json& state) { return state["fresh"] == true; });
  }

  /// Returns why the action was refused, or an empty text.
  std::string act(const json& action) {
    const httplib::Result reply = client->Post("/api/action", action.dump(), "application/json");
    return reply ? json::parse(reply->body).value("error", "") : "there was no reply";
  }
  std::string set(const std::string& name, const std::string& value) {
    return act({{"action", "set"}, {"name", name}, {"value", value}});
  }

  int interrupt(int signal = SIGINT) {
    program->signal(signal);
    return program->wait().status;
  }

  [[nodiscard]] int count_made_by_page(const std::string& ending) const {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder / "run")) {
      const std::string name = entry.path().filename();
      count += name.starts_with("rangeline-") && name.ends_with(ending) ? 1 : 0;
    }
    return count;
  }

  std::optional<Process> program;
  std::optional<httplib::Client> client;
};

TEST_F(Serve, ABadOrTakenAddressIsReportedBeforeAnyFileIsTouched) {
  const ModbusServer other(ListenAddress{});
  const std::string address = to_text(other.address());
  for (const std::string command : {"scan", "measure --tool f=flatness:1px:99px --save new.yaml"}) {
    const std::string start = "rangeline " + command + " stripe.ppm --out rows.csv --serve ";
    const Outcome taken = run(start + address);
    EXPECT_EQ(taken.status, 1);
    EXPECT_TRUE(mentions(taken.err, {address, "in use"}));
    EXPECT_EQ(run(start + "70000").status, 2);
  }
  EXPECT_EQ(
      run("rangeline scan stripe.ppm --rig new.yaml --format csv --out new.yaml --serve 0").status,
      2);
  // The page saves to --save, so a missing --rig is a mistake, and not a file that is to be made.
  const Outcome mistyped =
      run("rangeline measure stripe.ppm --tool f=flatness:1px:99px --rig rg.yaml --save new.yaml "
          "--out rows.csv --serve 0");
  EXPECT_EQ(mistyped.status, 1);
  EXPECT_THAT(mistyped.err, HasSubstr("rg.yaml"));
  EXPECT_FALSE(std::filesystem::exists(folder / "rows.csv"));
  EXPECT_FALSE(std::filesystem::exists(folder / "new.yaml"));
}

TEST_F(Serve, ARunWithAnOutputEndsWithItsFileAndWritesTheSameBytes) {
  const std::string command = "rangeline measure" + two_blocks + options + "--limit h=7mm: --out -";
  const Outcome plain = run(command);
  const Outcome served = run(command + " --serve 0");
  EXPECT_EQ(served.status, 3);
  EXPECT_THAT(served.out, HasSubstr("pass"));
  EXPECT_EQ(served.out, plain.out);
}

TEST_F(Serve, EditsReachALiveRunButNeverEndItOrItsOutputs) {
  std::filesystem::create_directory(folder / "run");
  const Descriptor pipe = make_pipe("camera");
  std::jthread camera = start_camera(pipe);
  start("scan camera --rig rig.yaml --summary --record run/all.mkv --out run/cloud.ply");
  await_fresh();
  EXPECT_THAT(set("roi", "500,500,10,10"), HasSubstr("outside the frame"));
  EXPECT_EQ(set("guard", "2m"), "");
  EXPECT_TRUE(file_gets("out", "guard=stop"));
  EXPECT_EQ(act({{"action", "save"}}), "");
  EXPECT_EQ(load_rig(rig).settings.guard_m, 2);
  EXPECT_THAT(content_of(folder / "log"), Not(HasSubstr("switched off")));
  EXPECT_EQ(act({{"action", "undo"}}), "");
  EXPECT_TRUE(file_gets("log", "The guard has been switched off"));
  EXPECT_EQ(act({{"action", "redo"}}), "");
  EXPECT_EQ(set("sensitivity", "1.5"), "");

  EXPECT_EQ(act({{"action", "record"}, {"on", false}}), "");
  EXPECT_EQ(act({{"action", "record"}, {"on", true}}), "");
  const json first = await_fresh()["frame"]["number"];
  await_state([&](const json& state) {
    return state["fresh"] == true && state["frame"]["number"] > first.get<int>() + 5;
  });
  EXPECT_EQ(act({{"action", "snapshot"}}), "");
  EXPECT_EQ(act({{"action", "record"}, {"on", false}}), "");
  EXPECT_THAT(content_of(folder / "log"), Not(HasSubstr("recorded run/all.mkv")));

  camera = {};
  const json lost = await_state([](const json& state) { return state["fresh"] == false; });
  EXPECT_EQ(lost["guard"], "blind");
  EXPECT_TRUE(lost["nearest_m"].is_null());
  camera = start_camera(pipe);
  await_state([](const json& state) { return state["guard"] == "stop"; });

  EXPECT_EQ(interrupt(SIGTERM), 0);
  const std::string log = content_of(folder / "log");
  EXPECT_TRUE(mentions(log, {"recorded run/all.mkv", "not saved: --sensitivity 1.5."}));
  EXPECT_EQ(log.find("token="), log.rfind("token="));
  EXPECT_EQ(count_made_by_page(".mkv"), 1);
  EXPECT_EQ(count_made_by_page(".png"), 2);
}

TEST_F(Serve, AGuardIsRefusedOnlyIfACsvWouldLackItsVerdicts) {
  const Descriptor pipe = make_pipe("camera");
  const std::jthread camera = start_camera(pipe);
  const auto switch_guard_on = [&](const std::string& guard, const std::string& output) {
    std::filesystem::remove(folder / "log");
    start("scan camera --rig rig.yaml --lines columns:8" + guard, output);
    EXPECT_TRUE(eventually([&] { return set("sensitivity", "1.5").empty(); }));
    EXPECT_EQ(set("guard", "off"), "");
    std::string refusal = set("guard", "2m");
    EXPECT_EQ(interrupt(), 0);
    return refusal;
  };
  EXPECT_THAT(switch_guard_on("", "out"), HasSubstr("CSV in standard output has begun"));
  EXPECT_EQ(switch_guard_on("", "/dev/null"), "");
  EXPECT_EQ(switch_guard_on(" --guard 10cm", "out"), "");
}

TEST_F(Serve, APictureStaysForTuningAndSavingCreatesTheRig) {
  start("scan stripe.ppm --rig new.yaml");
  ASSERT_TRUE(file_gets("log", "until Ctrl-C"));
  EXPECT_THAT(content_of(folder / "log"), HasSubstr("new.yaml does not exist yet"));
  const std::string rows = content_of(folder / "out");
  EXPECT_THAT(rows, HasSubstr(",ok,"));
  await_fresh();
  EXPECT_EQ(set("lines", "columns:9"), "");
  await_state(
      [](const json& state) { return state["line"].is_object() && state["line"]["index"] == 4; });
  EXPECT_FALSE(std::filesystem::exists(folder / "new.yaml"));
  EXPECT_EQ(act({{"action", "save"}}), "");
  EXPECT_EQ(load_rig(folder / "new.yaml").settings.lines.count, 9);
  EXPECT_EQ(interrupt(), 0);
  EXPECT_EQ(content_of(folder / "out"), rows);
  EXPECT_THAT(content_of(folder / "log"), Not(HasSubstr("not saved")));
}

TEST_F(Serve, TheSimulatorsGeometryIsSavedOnlyForPractice) {
  start("scan sim:wall --size 160x120 --rig new.yaml --summary");
  await_fresh();
  EXPECT_EQ(act({{"action", "auto_exposure"}, {"on", true}}), "");
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(act({{"action", "save"}}), "");
    EXPECT_TRUE(load_rig(folder / "new.yaml").practice);
  }
  EXPECT_EQ(interrupt(), 0);
}

TEST_F(Serve, MeasureShowsItsOwnReadingsAndEditsReachItsRowsAndThePlc) {
  Rig with_tool = load_rig(rig);
  with_tool.measuring.tools = {
      {.name = "own", .kind = Tool::Kind::flatness, .windows = {{{1, 99}, true}}}};
  with_tool.measuring.parts.enabled = true;
  save_rig(with_tool, rig);
  const Descriptor pipe = make_pipe("camera");
  const std::jthread camera = start_camera(pipe);
  start(
      "measure camera --rig rig.yaml --tool f=flatness:20px:140px --limit f=:50mm --average 5 "
      "--no-parts --modbus 0");
  const ModbusClient plc(
      static_cast<std::uint16_t>(std::stoi(await_rest_of_line("TCP on 127.0.0.1:"))));
  const auto plc_gets = [&](int verdict) {
    return eventually([&] { return std::cmp_equal(plc.read(966, 1).at(0), verdict); });
  };
  EXPECT_TRUE(plc_gets(1));
  await_state([&](const json& state) {
    const json& tool = state["tools"].at(0);
    return tool["verdict"] == "pass" &&
           content_of(folder / "out")
                   .find(fmt::format(",f,{:.7f},", tool["value"].get<double>())) !=
               std::string::npos;
  });

  EXPECT_THAT(set("guard", "2m"), HasSubstr("writes no verdict"));
  EXPECT_EQ(set("roi", "0,0,10,120"), "");
  EXPECT_TRUE(plc_gets(2));
  EXPECT_TRUE(file_gets("out", ",f,,,m,fail"));
  EXPECT_EQ(act({{"action", "save"}}), "");
  EXPECT_EQ(load_rig(rig).measuring.tools, with_tool.measuring.tools);
  EXPECT_TRUE(load_rig(rig).measuring.parts.enabled);
  EXPECT_EQ(interrupt(), 3);
}

TEST_F(Serve, ThePageCountsTheCommandsPartsAndMayNotShiftTheBelt) {
  // A PLC makes the pictures play in real time, so the empty belt keeps the run going.
  start("measure" + two_blocks + frames_of("bed", 3000) + options +
        "--limit h=7mm: --modbus 0 --fps 60");
  const json belt = await_state([](const json& state) {
    return state["fresh"] == true && state["belt"]["counts"]["parts"] == 2;
  })["belt"];
  EXPECT_EQ(belt["counts"]["passed"], 1);
  EXPECT_NEAR(belt["last_reject"]["tools"][0]["value"].get<double>(), 0.005, 1e-4);
  EXPECT_THAT(set("lines", "columns:8"), HasSubstr("scan lines cannot change"));
  EXPECT_EQ(set("sensitivity", "1.5"), "");
  EXPECT_EQ(interrupt(), 3);
  EXPECT_THAT(content_of(folder / "log"), HasSubstr("2 parts: 1 passed, 1 failed, 0 cut off."));
}

TEST_F(Serve, ThePlcsRegistersKeepTheirToolsAndUnits) {
  const FrameLayout frames = FrameLayout::packed(PixelFormat::bgr, size);
  const Tool first = parse_tool("a", "flatness:1px:99px");
  const Tool second = parse_tool("b", "height:1px:99px");
  const auto with_tools = [](Rig base, const std::vector<Tool>& tools) {
    base.measuring.tools = tools;
    return base;
  };
  const Rig before = with_tools({}, {first, second});
  const MeasureRequest with_plc{.modbus = ListenAddress{}};
  for (const Rig& after : {with_tools({}, {second, first}), with_tools({}, {first}),
                           with_tools({}, {first, parse_tool("c", "height:1px:99px")}),
                           with_tools({}, {first, parse_tool("b", "flatness:1px:99px")}),
                           with_tools(load_rig(rig), {first, second})}) {
    EXPECT_TRUE(
        fails_with([&] { check_edit_during_measure(with_plc, before, after, frames); }, {"PLC"}));
    EXPECT_NO_THROW(check_edit_during_measure({}, before, after, frames));
  }
  const Rig other_window = with_tools({}, {first, parse_tool("b", "height:9px:50px")});
  EXPECT_NO_THROW(check_edit_during_measure(with_plc, before, other_window, frames));
}

TEST_F(Serve, ASlowRecordingCanBeStoppedWhileTheRunGoesOn) {
  struct SlowSink : Sink {
    void write(const Result& /*result*/) override {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    void finish() override {}
  };
  const Warn ignore = [](const std::string&) {};
  Outputs outputs(ignore, ignore, ignore);
  outputs.add("slow", std::make_unique<SlowSink>(), SourceInfo{});
  constexpr int frame_count = 100;
  std::atomic<int> sent = 0;
  const std::jthread command([&] {
    const FrameLayout layout = FrameLayout::packed(PixelFormat::bgr, size);
    const std::vector<std::uint8_t> pixels(layout.size_bytes());
    Result result{Shot(Frame(layout, pixels))};
    for (; sent < frame_count && outputs.any_open(); ++sent) {
      result.scan.stamp.sequence = sent;
      outputs.write(result);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  });
  ASSERT_TRUE(eventually([&] { return sent > 2; }));
  outputs.finish();
  EXPECT_LT(sent, frame_count);
}

}  // namespace
}  // namespace rangeline::testing
