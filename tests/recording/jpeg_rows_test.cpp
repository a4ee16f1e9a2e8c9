// JPEGs that are decoded side by side, and only where the rig looks.
#include <gtest/gtest.h>

#include <fstream>
#include <opencv2/core.hpp>

#include "core/image/frame_internals.hpp"
#include "core/media/decoder.hpp"
#include "core/media/jpeg/row_demand.hpp"
#include "core/sim/simulator.hpp"
#include "core/sinks/outputs.hpp"
#include "rangeline/pipeline.hpp"
#include "rangeline/ranger.hpp"
#include "tests/support/fake_camera.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::testing {
namespace {

constexpr Size webcam_size{480, 640};

/// Decodes `jpeg` with a decoder that has learnt from `earlier` that only `rows` are read.
Frame decode_expecting(RowRange rows, const Bytes& earlier, const Bytes& jpeg,
                       Decoding how = Decoding::on_two_cores) {
  Decoder decoder({});
  valid_in_rows(decoder.decode(earlier), rows);
  return decoder.decode(decoder.start(std::make_shared<const Bytes>(jpeg), how));
}

/// The frame's buffer as it is, without the decoding of deferred rows.
Frame as_stored(const Frame& frame) {
  return {frame.layout(), FrameInternals::stored_bytes(frame)};
}

void expect_same_points(const Scan& a, const Scan& b) {
  EXPECT_GT(std::ranges::count(a.points, Status::ok, &Point::status), 100);
  EXPECT_TRUE(
      std::ranges::equal(std::as_bytes(std::span(a.points)), std::as_bytes(std::span(b.points))))
      << "frame " << a.stamp.sequence;
}

class JpegRows : public ::testing::Test {
 protected:
  JpegRows() {
    FrameLayout layout = FrameLayout::packed(PixelFormat::yuyv, webcam_size);
    layout.yuv_range = YuvRange::full;
    for (int i = 0; i < 24; ++i) jpegs.push_back(jpeg_of(simulator.render(3 * i, layout)));
  }

  /// Without a calibration all rows are searched, so frames from before the change fall short.
  [[nodiscard]] SharedSetup setup_at(std::size_t frame) const {
    rangeline::Setup setup{simulator.rig()};
    if (frame >= 14) setup.rig.laser_plane.reset();
    if (frame >= 20) setup.rig = simulator.rig();
    return std::make_shared<const rangeline::Setup>(setup);
  }

  sim::Simulator simulator{sim::make_scene("room", webcam_size)};
  std::vector<Bytes> jpegs;
  TempFolder folder;
};

TEST_F(JpegRows, TheExpectedRowsAreDecodedAtOnceAndTheRestWhenTheyAreRead) {
  const Frame all = Decoder({}).decode(jpegs[0]);
  std::vector<Frame> kept;  // So that no buffer is used again, with the right pixels in it.
  for (const Decoding how : {Decoding::on_two_cores, Decoding::on_worker}) {
    for (const RowRange rows : {RowRange{0, 90}, {0, 640}, {101, 403}, {333, 640}, {630, 640}}) {
      SCOPED_TRACE(rows.first);
      const Frame& some = kept.emplace_back(decode_expecting(rows, jpegs[20], jpegs[0], how));
      const cv::Range range(rows.first, rows.end);
      for (std::size_t plane = 0; plane < 3; ++plane)
        EXPECT_EQ(cv::norm(as_mat(as_stored(some), plane).rowRange(range),
                           as_mat(all, plane).rowRange(range)),
                  0);
      EXPECT_EQ(samples_of(as_stored(some)) == samples_of(all),
                rows.covers({0, webcam_size.height}));
      EXPECT_TRUE(samples_of(some) == samples_of(all));
    }
  }
}

TEST_F(JpegRows, RangingReadsDeferredRowsIfItsRigNeedsThem) {
  const Frame frame = decode_expecting({0, 16}, jpegs[20], jpegs[0]);
  expect_same_points(Ranger().measure(frame), Ranger().measure(Decoder({}).decode(jpegs[0])));
}

TEST(RowDemand, AsksForWholeFramesOnlyWhileMostAreReadWhole) {
  RowDemand demand;
  const auto decodes_whole_after = [&](int frames, int whole_every) {
    bool whole = false;
    for (int i = 0; i < frames; ++i) {
      whole = demand.rows_to_decode(webcam_size).first == 0;
      demand.note_first_read();
      demand.note_partial_read(webcam_size, {100, 200});
      if (i % whole_every == 0) demand.note_whole_read();
    }
    return whole;
  };
  EXPECT_TRUE(decodes_whole_after(1, 1));
  EXPECT_FALSE(decodes_whole_after(60, 6));
  EXPECT_TRUE(decodes_whole_after(60, 1));
  EXPECT_FALSE(decodes_whole_after(60, 6));
  EXPECT_EQ(demand.rows_to_decode({640, 480}).first, 0);
}

TEST_F(JpegRows, DamageIsCaughtAsWellInRowsThatAreNotWanted) {
  const auto is_refused = [&](const Bytes& jpeg, RowRange rows) {
    try {
      decode_expecting(rows, jpegs[0], jpeg);
      return false;
    } catch (const DamagedFrame&) {
      return true;
    }
  };
  int refused = 0;
  for (std::size_t at = 700; at + 20 < jpegs[0].size(); at += 97) {
    Bytes bad = jpegs[0];
    bad.erase(bad.begin() + static_cast<int>(at), bad.begin() + static_cast<int>(at) + 9);
    refused += is_refused(bad, {}) ? 1 : 0;
    EXPECT_EQ(is_refused(bad, {200, 240}), is_refused(bad, {})) << "byte " << at;
  }
  EXPECT_GT(refused, 20);
}

TEST_F(JpegRows, LiveAndReplayGiveTheScansOfWholeFrames) {
  FakeCamera camera({.modes = {{"mjpeg", webcam_size, never_stalling_frames_per_s}}});
  Pipeline live({.sources = {"0"}}, [&](const auto& names, const SourceOptions& options) {
    return open_camera(names[0], options, camera);
  });
  const Warn quiet = [](const std::string&) {};
  Outputs outputs(quiet, quiet, quiet);
  outputs.open({.recording = folder / "take.mkv"}, {.frames_per_s = 30}, {});
  std::vector<Scan> scans;
  Ranger ranger;
  for (std::size_t i = 0; i < jpegs.size(); ++i) {
    if (i == 0 || i == 14 || i == 20) live.replace_setup(setup_at(i));
    camera.send({jpegs[i]});
    Result result = live.next().value();
    // Ranging alone must leave the rows that the rig cannot use undecoded.
    if (i == 1) {
      EXPECT_FALSE(samples_of(as_stored(result.shot.lit)) ==
                   samples_of(Decoder({}).decode(jpegs[i])));
    }
    ranger.configure(result.setup->rig);
    scans.push_back(ranger.measure(Decoder({}).decode(jpegs[i])));
    expect_same_points(result.scan, scans.back());
    result.deadline = Clock::time_point::max();  // The recorder is to lose no frame.
    outputs.write(result);
  }
  outputs.finish();

  Pipeline replay({.sources = {folder / "take.mkv"}});
  for (const Scan& scan : scans) expect_same_points(replay.next().value().scan, scan);
  EXPECT_FALSE(replay.next());
}

TEST_F(JpegRows, AVideoKeepsItsOrderAndItsNumbersAroundDamage) {
  constexpr int cut = 9;
  jpegs[cut].erase(jpegs[cut].begin() + 1000, jpegs[cut].end() - 2);
  std::ofstream file(folder / "clip.mjpeg", std::ios::binary);
  for (const Bytes& jpeg : jpegs) file << std::string(jpeg.begin(), jpeg.end());
  file.close();
  WarningLog log;
  Pipeline video({.sources = {folder / "clip.mjpeg"}, .warn = log.warn()});
  video.replace_setup(setup_at(0));
  Ranger ranger(simulator.rig());
  for (int i = 0; i < std::ssize(jpegs); ++i) {
    if (i == cut) continue;
    const Result result = video.next().value();
    EXPECT_EQ(result.scan.stamp.sequence, i);
    expect_same_points(result.scan, ranger.measure(Decoder({}).decode(jpegs[i])));
  }
  EXPECT_FALSE(video.next());
  EXPECT_TRUE(samples_of(video.again().value().shot.lit) ==
              samples_of(Decoder({}).decode(jpegs.back())));
  EXPECT_TRUE(log.awaits("frame 9: it is damaged"));
}

}  // namespace
}  // namespace rangeline::testing
