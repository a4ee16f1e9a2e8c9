// Tests of the program when something goes wrong. Results that were already ranged must be kept,
// and an old or frozen frame must never be reported as a fresh one.

#include "core/base/text.hpp"
#include "tests/cli/in_shell.hpp"

namespace rangeline::testing {
namespace {

namespace fs = std::filesystem;

class Faults : public InShell {
 protected:
  /// Expects that a.csv, a.ply and a.mcap each hold some frames, and are not cut off within one.
  void expect_whole_files() const {
    const std::string csv = content_of(folder / "a.csv");
    EXPECT_GT(std::ranges::count(csv, '\n'), size.width);
    EXPECT_EQ(std::ranges::count(csv, '\n') % size.width, 1);
    const std::string ply = content_of(folder / "a.ply");
    const std::size_t vertices = std::stoul(ply.substr(ply.find("vertex ") + 7));
    EXPECT_GT(vertices, 100);
    EXPECT_GE(ply.size() - ply.find("end_header\n") - 11, 15 * vertices);
    const std::string mcap = content_of(folder / "a.mcap");
    EXPECT_TRUE(mcap.ends_with("\x89MCAP0\r\n"));
    EXPECT_TRUE(mentions(mcap, {"camera_optical_frame"}));
  }
};

TEST_F(Faults, AFileAtItsSizeLimitStaysValidAndOtherOutputsContinue) {
  const std::string scan =
      "rangeline scan sim:wall:1m --size 160x120 --step 1mm,0,0 --out a.csv --out a.ply --out "
      "a.mcap";
  // A first run without the size limit compiles the kernels and caches them.
  ASSERT_EQ(run(scan + " --frames 1").status, 0);
  const Outcome outcome = run("ulimit -f 3000; " + scan + " --frames 1400 --summary");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"a.csv: File too large", "a.ply: File", "a.mcap: File"}));
  EXPECT_TRUE(mentions(outcome.out, {"frame=1399 "}));
  EXPECT_GT(fs::file_size(folder / "a.csv"), 3'000'000);
  expect_whole_files();
}

TEST_F(Faults, ALiveRunThatIsKilledLeavesItsFilesUnderTheirNames) {
  const Descriptor input = make_pipe("in");
  std::jthread sending = start_camera(input);
  Process scan(shell(
      "exec rangeline scan in --rig rig.yaml --step 1mm,0,0 --out a.csv --out a.ply --out a.mcap"));
  ASSERT_TRUE(eventually([&] { return content_of(folder / "a.mcap").size() > 60'000; }));
  sending = {};
  ASSERT_TRUE(scan.await_output("has stalled", "err"));
  scan.signal(SIGKILL);
  scan.wait();
  expect_whole_files();
}

TEST_F(Faults, ASlowReaderGetsTheNewestResultWithItsAge) {
  const Descriptor input = make_pipe("in");
  const Descriptor output = make_pipe("out");
  const std::jthread sending = start_camera(input);
  const Process scan(shell("exec rangeline scan in --summary --out all.jsonl > out"));
  const auto read_line = [&] {
    std::array<char, 4096> bytes{};
    return std::string(bytes.data(), ::read(output.get(), bytes.data(), bytes.size()));
  };
  ASSERT_TRUE(
      eventually([&] { return std::ranges::count(content_of(folder / "all.jsonl"), '\n') > 100; }));
  EXPECT_EQ(std::ranges::count(read_line(), '\n'), 1);
  const std::string next = read_line();
  EXPECT_GT(std::stoi(next.substr(next.find('=') + 1)), 60);
  EXPECT_TRUE(mentions(next, {" age_s=", " v_px=40."}) || mentions(next, {" age_s=", " v_px=39.9"}))
      << next;
}

TEST_F(Faults, AFrozenStreamIsReportedAndGivesNoRanges) {
  const Descriptor input = make_pipe("in");
  const std::jthread sending = start_camera(input, true);
  const Process scan(shell("exec rangeline scan in --rig rig.yaml --summary"));
  EXPECT_TRUE(scan.await_output("is frozen", "err"));
  EXPECT_TRUE(scan.await_output("nearest_m=nan bearing_deg=nan ok=0"));
}

TEST_F(Faults, OneFrameOfAnotherSizeDoesNotEndALiveRun) {
  ffmpeg(folder, "-i stripe.ppm a.jpg -s 80x60 small.jpg");
  const Outcome outcome = run(
      "cat a.jpg a.jpg small.jpg a.jpg a.jpg > in; rangeline scan - --rig rig.yaml --summary < in");
  EXPECT_TRUE(mentions(outcome.err, {"80x60", "skipped"}));
  EXPECT_TRUE(mentions(outcome.out, {"frame=4 time_s"}));
}

TEST_F(Faults, ARecordingIsNeverWrittenOverWhileItIsInUse) {
  const Outcome live = run("rangeline scan sim --size 160x120 --frames 3 --record s.mkv");
  const std::string before = content_of(folder / "s.mkv");
  for (const char* script : {"rangeline scan - --record s.mkv --force < s.mkv",
                             "rangeline scan file://$PWD/s.mkv --record s.mkv --force",
                             "rangeline scan sim --format csv --out s.mkv --record s.mkv --force",
                             "flock s.mkv rangeline scan sim --record s.mkv --force"}) {
    EXPECT_NE(run(script).status, 0) << script;
    EXPECT_TRUE(content_of(folder / "s.mkv") == before) << script;
  }
  EXPECT_TRUE(run("rangeline scan - < s.mkv").out == live.out);
  EXPECT_TRUE(mentions(run("cat s.mkv | rangeline scan -").err, {"is a recording"}));
}

TEST_F(Faults, ADamagedKernelCacheIsRebuiltAndDoesNotGrow) {
  const std::string scan =
      "env '" + unoptimised_kernels +
      "' POCL_CACHE_DIR=$PWD/cache rangeline scan stripe.ppm --detector classic --lines columns:3";
  const auto cached = [&] {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder / "cache")) {
      if (entry.is_regular_file()) files.push_back(entry.path());
    }
    return files;
  };
  const Outcome first = run(scan);
  const std::size_t count = cached().size();
  for (const fs::path& file : cached()) {
    if (file.extension() != ".sum") fs::resize_file(file, fs::file_size(file) / 2);
  }
  const Outcome healed = run(scan);
  EXPECT_EQ(healed.status, 0) << healed.err;
  EXPECT_EQ(healed.out, first.out);
  const Outcome warm = run(scan);
  EXPECT_EQ(warm.status, 0);
  EXPECT_EQ(cached().size(), count);
  if (count == 0) return;  // The device is not PoCL's.
  for (const Outcome& cold : {first, healed})
    EXPECT_TRUE(mentions(cold.err, {"compiling the kernels", "only once"}));
  EXPECT_EQ(warm.err.find("compiling"), std::string::npos) << warm.err;
}

TEST_F(Faults, NoMessageShowsAPassword) {
  // Each command fails before it opens a connection.
  for (const char* script :
       {"rangeline rtsp://me:secret@127.0.0.1/a",
        "rangeline scan http://me:secret@127.0.0.1/a stripe.ppm",
        "rangeline scan 'http://127.0.0.1/a?user=me&password=secret' stripe.ppm"}) {
    const Outcome outcome = run(script);
    EXPECT_TRUE(mentions(outcome.err, {"127.0.0.1/a"}));
    EXPECT_FALSE(mentions(outcome.err, {"secret"})) << outcome.err;
  }
}

TEST_F(Faults, AFrameRangeUsesTheSameLineDirectionAsAWholeRun) {
  folder.write("1.ppm", ppm_of(size, red_stripe(30, true)));
  const std::string whole = run("rangeline scan 1.ppm stripe.ppm").out;
  const std::string part = run("rangeline scan 1.ppm stripe.ppm --frames 1:").out;
  EXPECT_EQ(part.substr(part.find('\n')), whole.substr(whole.find("\n1,")));
}

TEST_F(Faults, AStripeOfAnotherColourIsPointedOut) {
  EXPECT_TRUE(mentions(run("rangeline scan stripe.ppm --laser green").err,
                       {"a red stripe", "--laser red"}));
}

TEST_F(Faults, APaleInfraredStripeIsMonoAndNotBlue) {
  folder.write("pale.ppm", ppm_of(size, [](int, int y) {
                 const double glow = std::exp(-std::pow(y - 40, 2) / 6);
                 return Rgb{static_cast<int>(86 + 155 * glow), static_cast<int>(75 + 156 * glow),
                            static_cast<int>(83 + 168 * glow)};
               }));
  EXPECT_TRUE(mentions(run("rangeline scan pale.ppm").err, {"without colour", "--laser mono"}));
  EXPECT_TRUE(mentions(run("rangeline tune pale.ppm --out new.yaml").err, {"Laser mono", "100%"}));
}

TEST_F(Faults, ALensThatDoesNotFitTheFrameSizeIsRefused) {
  folder.write("rig.yaml",
               "camera_matrix: [300, 0, 160, 0, 300, 120, 0, 0, 1]\nlaser_plane: {normal: [0, -1, "
               "0], distance_m: 0.1}");
  const Outcome outcome = run("rangeline scan stripe.ppm --rig rig.yaml");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(mentions(outcome.err, {"centre at (160, 120)", "160x120"}));
}

TEST_F(Faults, WallDistancesAreReadFromTheFileNamesInAFolder) {
  for (const auto& [name, row] :
       {std::pair{"25cm.ppm", 20}, {"wall_0.5m.ppm", 40}, {"1000mm.ppm", 50}}) {
    fs::create_directory(folder / "walls");
    folder.write(fmt::format("walls/{}", name), ppm_of(size, red_stripe(row)));
  }
  EXPECT_TRUE(mentions(run("rangeline calibrate wall walls --out new.yaml").out,
                       {"250 mm", "500 mm", "1.00 m"}));
}

TEST_F(Faults, ARigWithoutASizeRangesOnlyTheSizeThatItsLensFits) {
  folder.write("rig.yaml",
               "camera_matrix: [300, 0, 160, 0, 300, 120, 0, 0, 1]\nlaser_plane: {normal: [0, -1, "
               "0], distance_m: 0.1}");
  ffmpeg(folder, "-i stripe.ppm -s 320x240 right.jpg -s 320x180 low.jpg -s 352x288 cif.jpg");
  const Outcome outcome =
      run("cat low.jpg right.jpg cif.jpg right.jpg > mix.mjpeg; rangeline scan mix.mjpeg --rig "
          "rig.yaml --summary");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(std::ranges::count(outcome.out, '\n'), 2) << outcome.out << outcome.err;
  EXPECT_TRUE(mentions(outcome.out, {"frame=1 ", "frame=3 ", "centre_m=0.76"}));
}

TEST_F(Faults, TheProgramStartsWhereItsCacheIsMountedNoexec) {
  const std::string isolated = ::geteuid() == 0 ? "unshare --mount " : "unshare -r --mount ";
  const std::string mount = "mkdir -p cache && mount -t tmpfs -o noexec none cache";
  if (run(isolated + "sh -c '" + mount + "'").status != 0)
    GTEST_SKIP() << "this system allows no mounts";
  const Outcome outcome = run("env '" + unoptimised_kernels + "' " + isolated + "sh -c '" + mount +
                              " && POCL_CACHE_DIR=$PWD/cache TMPDIR=$PWD/cache rangeline scan "
                              "stripe.ppm --rig rig.yaml --summary'");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(mentions(outcome.out, {"ok=160"}));
}

TEST_F(Faults, ACalibrationOnTheSimulatorIsRefusedForAStream) {
  ASSERT_EQ(run("rangeline calibrate floor sim:floor --size 640x360 --lens-height 40cm --out "
                "practice.yaml")
                .status,
            0);
  EXPECT_EQ(run("rangeline scan sim:floor --size 640x360 --frames 1 --rig practice.yaml").status,
            0);
  ffmpeg(folder, "-i stripe.ppm -s 640x360 a.jpg");
  const Outcome outcome = run("cat a.jpg a.jpg | rangeline scan - --rig practice.yaml");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(mentions(outcome.err, {"calibrated on the simulator"}));
}

}  // namespace
}  // namespace rangeline::testing
