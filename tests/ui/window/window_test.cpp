#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <optional>

#include "core/base/text.hpp"
#include "rangeline/rig.hpp"
#include "tests/support/errors.hpp"
#include "tests/ui/waiting.hpp"
#include "tests/ui/window/desktop.hpp"

namespace rangeline::testing {
namespace {

/// Where the selected, undimmed part of the hue slider is on the screen: its centre and its width.
struct HueWindow {
  int x = 0;
  int y = 0;
  int width = 0;
};

/// Drives the built program with keys and mouse, and checks its screen, its title and its files.
class RealWindow : public ::testing::Test {
 protected:
  /// Starts `rangeline view`, waits for its window and gives that the keyboard focus.
  void view(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {rangeline_program, "view"});
    program.emplace(desktop.command(folder.path(), arguments));
    ASSERT_TRUE(eventually([&] {
      window = trim(desktop.xdotool("search --onlyvisible --class rangeline"));
      return !window.empty();
    }));
    desktop.xdotool("mousemove 5 5 windowfocus --sync " + window);
  }

  /// Waits until the window's title starts with this text.
  [[nodiscard]] bool has_title(const std::string& start) const {
    return eventually(
        [&] { return desktop.xdotool("getwindowname " + window).starts_with(start); });
  }

  /// Finds the hue window as the longest run of saturated, varying colour in the right-hand column.
  [[nodiscard]] HueWindow hue_window() const {
    HueWindow best;
    EXPECT_TRUE(eventually([&] {
      const auto rows = desktop.screenshot();
      for (int y = 150; y < 690; ++y) {
        for (int x = 940, run = 0; x < 1270; ++x) {
          const auto [least, most] = std::ranges::minmax(rows[y][x]);
          run = most - least > 180 ? run + 1 : 0;
          const bool changes = run > 0 && rows[y][x] != rows[y][x - run / 2];
          if (changes && run > best.width) best = {x - run / 2, y + 4, run};
        }
      }
      return best.width > 30;
    }));
    return best;
  }

  /// Opens the Tune tab and waits for its layout to settle. A tab's first frame has no scroll bar
  /// yet, so its controls are too wide. Stepping back and forward, which shows in the title, proves
  /// that later frames have been drawn.
  void open_tune_tab(int frame) const {
    desktop.xdotool("key F2 Left");
    ASSERT_TRUE(has_title(fmt::format("clip.mkv (frame {})", frame - 1)));
    desktop.xdotool("key Right");
    ASSERT_TRUE(has_title(fmt::format("clip.mkv (frame {})", frame)));
  }

  void drag_hue_window(int by_px) const {
    const HueWindow from = hue_window();
    desktop.xdotool(
        fmt::format("mousemove {} {} mousedown 1 mousemove {} {} mouseup 1 mousemove 5 5", from.x,
                    from.y, from.x + by_px, from.y));
    EXPECT_TRUE(eventually([&] { return std::abs(hue_window().x - from.x - by_px) < 4; }));
  }

  /// Takes a snapshot and returns its CSV, which is the last of the three files to be written.
  [[nodiscard]] std::string snapshot() const {
    std::string rows;
    EXPECT_TRUE(eventually([&] {
      desktop.xdotool("key c");
      for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
        if (entry.path().extension() != ".csv") continue;
        rows = content_of(entry.path());
        std::filesystem::remove(entry.path());
      }
      return !rows.empty();
    }));
    return rows;
  }

  [[nodiscard]] bool snapshots_until(const std::function<bool(const std::string&)>& wanted) const {
    return eventually([&] { return wanted(snapshot()); });
  }

  Desktop desktop;
  TempFolder folder;
  std::optional<Process> program;
  std::string window;
};

bool has_no_points(const std::string& csv) { return csv.find(",ok,") == std::string::npos; }

TEST_F(RealWindow, StepsTunesTakesSnapshotsSavesAndReopens) {
  const std::string clip = folder / "clip.mkv";
  ASSERT_EQ(
      run_rangeline({"scan", "sim", "--size", "320x180", "--frames", "5", "--record", clip}).status,
      0);
  const std::string frame_1 = run_rangeline({"scan", clip, "--frames", "1:2"}).out;
  ASSERT_FALSE(has_no_points(frame_1));
  const auto is_frame_1 = [&](const std::string& csv) { return csv == frame_1; };

  view({clip});
  ASSERT_TRUE(has_title("clip.mkv (frame 4)"));
  desktop.xdotool("key Home Right Right");
  ASSERT_TRUE(has_title("clip.mkv (frame 2)"));
  desktop.xdotool("key Left");
  ASSERT_TRUE(has_title("clip.mkv (frame 1)"));
  EXPECT_EQ(snapshot(), frame_1);

  open_tune_tab(1);
  drag_hue_window(120);
  ASSERT_TRUE(snapshots_until(has_no_points));
  drag_hue_window(-120);
  ASSERT_TRUE(snapshots_until(is_frame_1));

  desktop.xdotool("key ctrl+z");
  ASSERT_TRUE(snapshots_until(has_no_points));
  ASSERT_TRUE(has_title("*clip.mkv"));
  const int saved_x = hue_window().x;
  desktop.xdotool("key ctrl+s");
  ASSERT_TRUE(eventually([&] {
    desktop.xdotool("key Return");
    return std::filesystem::exists(folder / "rig.yaml");
  }));
  ASSERT_TRUE(has_title("clip.mkv"));
  desktop.xdotool("key q");
  EXPECT_EQ(program->wait().status, 0);
  EXPECT_TRUE(load_rig(folder / "rig.yaml").settings.stripe_gate.hue_deg);

  view({clip, "--rig", "rig.yaml"});
  ASSERT_TRUE(has_title("clip.mkv (frame 4)"));
  open_tune_tab(4);
  EXPECT_EQ(hue_window().x, saved_x);
  EXPECT_TRUE(has_no_points(snapshot()));
  desktop.xdotool("key Escape");
  EXPECT_EQ(program->wait().status, 0);
}

TEST_F(RealWindow, DrawsEveryTabAndViewAndFinishesItsFilesOnSigterm) {
  view({"sim", "--size", "320x180", "--frames", "9", "--out", "ranges.jsonl"});
  ASSERT_TRUE(has_title("sim (frame 8)"));
  for (int i = 1; i <= 5; ++i) {
    desktop.xdotool(fmt::format("key F{} {} Left", i, i));
    ASSERT_TRUE(has_title(fmt::format("sim (frame {})", 8 - i)));
  }
  program->signal(SIGTERM);
  EXPECT_EQ(program->wait().status, 0);
  EXPECT_EQ(std::ranges::count(content_of(folder / "ranges.jsonl"), '\n'), 9);
}

TEST_F(RealWindow, DrawsEveryTabWithTwoLasersAndPosesAndSelectsALaserByAClick) {
  view({"sim:floor-and-level", "--size", "320x180", "--frames", "9", "--poses", "sim",
        "--coordinates", "fixed", "--guard", "0.5"});
  ASSERT_TRUE(has_title("sim:floor-and-level (frame 8)"));
  for (int i = 1; i <= 6; ++i) {
    desktop.xdotool(fmt::format("key F{} Left", i));
    ASSERT_TRUE(has_title(fmt::format("sim:floor-and-level (frame {})", 8 - i)));
  }
  // The large readouts have the selected laser's colour. The second laser's is this yellow.
  const auto readouts_are_yellow = [&] {
    const auto rows = desktop.screenshot();
    return std::ranges::count(std::span(rows[115]).subspan(940), Desktop::Rgb{255, 214, 40}) > 0;
  };
  EXPECT_FALSE(readouts_are_yellow());
  desktop.xdotool("mousemove 1180 62 click 1");
  EXPECT_TRUE(eventually(readouts_are_yellow));
  desktop.xdotool("key z ctrl+s");
  ASSERT_TRUE(eventually([&] {
    desktop.xdotool("key Return");
    return std::filesystem::exists(folder / "rig.yaml");
  }));
  const Rig saved = load_rig(folder / "rig.yaml");
  EXPECT_FALSE(saved.lasers.at(0).zero);
  EXPECT_TRUE(saved.lasers.at(1).zero);
}

TEST_F(RealWindow, ShowsTheCloudIn3DPansItAndAsksBeforeLosingIt) {
  view({"sim:turntable", "--size", "160x120", "--frames", "9"});
  ASSERT_TRUE(has_title("sim:turntable (frame 8)"));
  // Returns the mean column of the laser's sky blue in the 3D view, or 0 if there is none.
  const auto cloud_x = [&] {
    const auto rows = desktop.screenshot();
    int sum = 0;
    int count = 0;
    for (int y = 220; y < 600; y += 2) {
      for (int x = 20; x < 920; ++x) {
        if (rows[y][x][2] - rows[y][x][0] < 60) continue;
        sum += x;
        ++count;
      }
    }
    return count > 0 ? sum / count : 0;
  };
  ASSERT_TRUE(eventually([&] { return cloud_x() > 200; }));
  const int before = cloud_x();
  desktop.xdotool("mousemove 400 400 mousedown 3 mousemove 200 400 mouseup 3");
  EXPECT_TRUE(eventually([&] { return std::abs(before - cloud_x() - 200) < 60; }));
  desktop.xdotool("key q d");
  EXPECT_EQ(program->wait().status, 0);
}

TEST_F(RealWindow, ABadSourceIsAnErrorNotAnEmptyWindow) {
  const Outcome outcome =
      Process(desktop.command(folder.path(), {rangeline_program, "view", "missing.mp4"})).wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"missing.mp4"}));
}

TEST(NoDisplay, PointsToScan) {
  const Outcome outcome =
      Process({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", rangeline_program, "view", "sim"})
          .wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"no display", "rangeline scan"}));
}

}  // namespace
}  // namespace rangeline::testing
