#include <poll.h>
#include <sys/stat.h>

#include "core/base/text.hpp"
#include "core/files/descriptor.hpp"
#include "rangeline/rig.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/pictures.hpp"

namespace rangeline::testing {
namespace {

const std::string two_fit_rig = R"(image_width: 640
image_height: 480
angular:
  baseline_m: 0.03
  offset_m: -0.019
  zero_px: 240
  nearer_is: up
  fits:
    - {rad_per_px: 0.00132331, offset_rad: -0.03630043}
    - {rad_per_px: 0.00089212, offset_rad: -0.01771631}
)";

/// Returns a cell of a scan's CSV. Row 0 is the first row below the header.
std::string scan_cell(const std::string& csv, std::size_t row, std::string_view column) {
  const auto rows = split(csv, '\n');
  const auto names = split(rows.at(0), ',');
  return std::string(
      split(rows.at(row + 1), ',').at(std::ranges::find(names, column) - names.begin()));
}

class ScanCommand : public ::testing::Test {
 protected:
  std::string stripe_at(const std::string& name, double row) {
    return folder.write(name, ppm_of({640, 480}, red_stripe(row)));
  }

  TempFolder folder;
  std::string rig = folder.write("rig.yaml", two_fit_rig);
};

TEST_F(ScanCommand, GivesTheAngularModelsExpectedDistances) {
  const Outcome outcome =
      run_rangeline({"scan", stripe_at("near.ppm", 140), stripe_at("far.ppm", 210), "--rig", rig});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_NEAR(parse_number(scan_cell(outcome.out, 320, "z_m")), 0.29244, 0.00002);
  EXPECT_NEAR(parse_number(scan_cell(outcome.out, 640 + 320, "z_m")), 3.2968, 0.0005);
  EXPECT_EQ(scan_cell(outcome.out, 640, "time_s"), "0.033333");
}

TEST_F(ScanCommand, WithoutARigGivesPixelsAndSaysSo) {
  const Outcome outcome = run_rangeline({"scan", "--lines", "columns:5", stripe_at("a.ppm", 99)});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_NEAR(parse_number(scan_cell(outcome.out, 2, "v_px")), 99, 0.05);
  EXPECT_EQ(scan_cell(outcome.out, 2, "range_m"), "");
  EXPECT_TRUE(mentions(outcome.err, {"pixel positions only", "1 frame in"}));
}

TEST_F(ScanCommand, BadInputExitsWith1NamesTheFileAndKeepsEarlierOutput) {
  const std::string good = stripe_at("good.ppm", 140);
  const std::string small = folder.write("small.ppm", ppm_of({64, 48}, red_stripe(9)));
  const std::string kept = folder.write("kept.csv", "earlier results");
  const std::vector<std::string> cases[] = {
      {folder / "missing.png"},
      {folder.write("void.png", "")},
      {folder.write("half.ppm", content_of(good).substr(0, 9999))},
      {rig},
      {good, "--rig", folder / "missing.yaml"},
      {good, "--rig", folder.write("flat.yaml", "angular: {baseline_m: 0}")},
      {good, "--rig", small},
      {"--rig", rig, small},
      {good, "--background", small},
      {good, "--out", folder / "no/such.csv"}};
  for (std::vector<std::string> words : cases) {
    const std::string culprit = words.back();
    words.insert(words.begin(), {"scan", "--out", kept});
    const Outcome outcome = run_rangeline(words);
    EXPECT_EQ(outcome.status, 1) << culprit;
    EXPECT_TRUE(mentions(outcome.err, {culprit}));
    EXPECT_EQ(content_of(kept), "earlier results") << culprit;
  }
}

TEST_F(ScanCommand, RangesTheRestOfAFolderWithABadFrameAndExitsWith1) {
  stripe_at("1.ppm", 100);
  folder.write("2.ppm", "P6 640 480 255\n");
  stripe_at("10.ppm", 120);
  const Outcome outcome =
      run_rangeline({"scan", folder.path(), "--lines", "columns:3", "--out", folder / "all.csv"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"2.ppm", "skipped"}));
  EXPECT_EQ(scan_cell(content_of(folder / "all.csv"), 4, "frame"), "2");
  EXPECT_NEAR(parse_number(scan_cell(content_of(folder / "all.csv"), 4, "v_px")), 120, 0.05);
}

TEST_F(ScanCommand, NeverWritesOverItsInput) {
  const std::string photo = stripe_at("photo.png", 140);
  const std::string before = content_of(photo);
  EXPECT_EQ(run_rangeline({"scan", photo, "--out", folder / "./photo.png"}).status, 2);
  EXPECT_EQ(run_rangeline({"scan", folder.path(), "--out", photo}).status, 2);
  EXPECT_TRUE(content_of(photo) == before);
}

TEST_F(ScanCommand, RangesWithoutAWritableCacheAndLeavesNothingBehind) {
  const TempFolder temporary;
  // HOME is set to a file, because not even root can make a cache folder inside a file.
  const Outcome outcome =
      Process({"env", "-u", "POCL_CACHE_DIR", "-u", "XDG_CACHE_HOME", "HOME=" + rig,
               unoptimised_kernels, "TMPDIR=" + temporary.path().string(), rangeline_program,
               "scan", stripe_at("a.ppm", 140), "--rig", rig})
          .wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(scan_cell(outcome.out, 320, "status"), "ok");
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
}

TEST_F(ScanCommand, PartsOfASourceAddUpToTheWhole) {
  const auto rows = [](const std::string& frames) {
    const std::string csv =
        run_rangeline({"scan", "sim", "--size", "160x120", "--frames", frames}).out;
    return csv.substr(csv.find('\n') + 1);
  };
  const std::string whole = rows("7");
  EXPECT_EQ(std::ranges::count(whole, '\n'), 7 * 160);
  EXPECT_TRUE(rows("0:3") + rows("3:7") == whole);
}

TEST_F(ScanCommand, FinishesItsFilesAndExitsWith0OnASignal) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const std::string path = folder / fmt::format("{}.csv", signal);
    Process scan({rangeline_program, "scan", "sim", "--size", "160x120", "--frames", "999999999",
                  "--lines", "columns:4", "--format", "csv", "--out", path});
    ASSERT_TRUE(scan.await_output("\n2,"));
    scan.signal(signal);
    const Outcome outcome = scan.wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(content_of(path) == outcome.out);
  }
}

TEST_F(ScanCommand, AStalledReaderCannotKeepItFromFinishing) {
  const std::string fifo = folder / "stalled.jsonl";
  ASSERT_EQ(::mkfifo(fifo.c_str(), 0600), 0);
  const Descriptor never_read(::open(fifo.c_str(), O_RDONLY | O_NONBLOCK));
  ::fcntl(never_read.get(), F_SETPIPE_SZ, 4096);
  Process scan({rangeline_program, "scan", "sim", "--size", "640x120", "--out", "-", "--out", fifo,
                "--out", folder / "last.png"});
  pollfd first_bytes{.fd = never_read.get(), .events = POLLIN};
  ASSERT_EQ(::poll(&first_bytes, 1, 120'000), 1);
  scan.signal(SIGTERM);
  EXPECT_EQ(scan.wait().status, 0);
  EXPECT_TRUE(content_of(folder / "last.png").starts_with("\x89PNG"));
}

TEST_F(ScanCommand, EndsQuietlyWhenItsReaderLeaves) {
  const Outcome outcome =
      Process({"bash", "-c",
               "set -o pipefail; \"$0\" scan sim --size 160x120 --frames 999999999 | head -1",
               rangeline_program})
          .wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(outcome.out.starts_with("frame,time_s,line,status"));
}

TEST_F(ScanCommand, TuneFindsTheLaserAndKeepsTheRestOfTheRig) {
  const std::string green = folder.write("green.ppm", ppm_of({640, 480}, [](int x, int y) {
                                           const Rgb red = red_stripe(140)(x, y);
                                           return Rgb{red[1], red[0], red[2]};
                                         }));
  folder.write("rig.yaml", "owner: me  # mine\n" + two_fit_rig);
  const Rig before = load_rig(rig);
  const Outcome outcome = run_rangeline({"tune", green, "--out", rig});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_NEAR(load_rig(rig).settings.laser_hue_deg.value_or(0), 120, 15);
  EXPECT_EQ(load_rig(rig).angular, before.angular);
  EXPECT_TRUE(content_of(rig).starts_with("owner: me  # mine\n" + two_fit_rig));
  EXPECT_EQ(scan_cell(run_rangeline({"scan", green, "--rig", rig}).out, 320, "status"), "ok");

  const std::string tuned = content_of(rig);
  EXPECT_EQ(run_rangeline({"tune", stripe_at("off.ppm", -99), "--out", rig}).status, 1);
  EXPECT_EQ(content_of(rig), tuned);
}

}  // namespace
}  // namespace rangeline::testing
