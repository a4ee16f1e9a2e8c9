// Tests the camera source on a fake kernel: formats, stamps, dropped and damaged frames, and
// recovery from a lost camera.

#include <gtest/gtest.h>

#include <future>
#include <opencv2/imgproc.hpp>

#include "core/media/decoder.hpp"
#include "core/sources/camera/modes.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fake_camera.hpp"
#include "tests/support/live_support.hpp"

namespace rangeline::testing {
namespace {

using namespace std::chrono_literals;

/// A camera source that is open on a FakeCamera.
struct Webcam {
  explicit Webcam(const FakeHardware& hardware = {}, const CameraSettings& settings = {})
      : kernel(hardware),
        source(open_camera("0", {.camera = settings, .warn = log.warn()}, kernel)) {}

  /// Sends a frame, and waits until the source has counted it.
  void send(const FakeFrame& frame) {
    const std::int64_t expected = source->health().captured + frame.skipped + 1;
    kernel.send(frame);
    ASSERT_TRUE(eventually([&] { return source->health().captured == expected; }));
  }

  /// Sends a frame, and returns it as the source delivers it.
  Frame send_and_read(const FakeFrame& frame) {
    send(frame);
    return source->next().value();
  }

  WarningLog log;
  FakeCamera kernel;
  std::unique_ptr<FrameSource> source;
};

Bytes yuyv_bytes(unsigned seed) {
  return bytes_of(random_frame(FrameLayout::packed(PixelFormat::yuyv, {32, 8}), seed));
}

Bytes webcam_jpeg(unsigned seed) {
  return jpeg_of(random_frame(FrameLayout::packed(PixelFormat::yuyv, {64, 32}), seed));
}

const FakeHardware mjpeg_hardware{.modes = {{"mjpeg", {64, 32}, never_stalling_frames_per_s}}};

TEST(Capture, GivesEachRawFormatWithTheDriversStride) {
  for (const v4l2::Format& format : v4l2::formats()) {
    if (!format.pixels) continue;
    SCOPED_TRACE(format.name);
    Webcam webcam({.modes = {{std::string(format.name), {30, 6}, never_stalling_frames_per_s}},
                   .padding_bytes = 12});
    const std::size_t stride =
        FrameLayout::packed(*format.pixels, {30, 6}).planes[0].stride_bytes + 12;
    FrameLayout layout = FrameLayout::packed(*format.pixels, {30, 6}, stride);
    layout.grey16_bits = format.grey16_bits;
    layout.mosaic = format.mosaic;
    const Bytes sent = bytes_of(random_frame(layout, 1));
    const Frame frame = webcam.send_and_read({sent});
    EXPECT_EQ(frame.layout(), layout);
    EXPECT_EQ(bytes_of(frame), sent);
  }
}

TEST(Capture, FindsHowManyOfSixteenBitsAreInUse) {
  const FakeHardware hardware{.modes = {{"grey16", {32, 8}, never_stalling_frames_per_s}}};
  const auto bits_of = [](Webcam& webcam, std::uint8_t high_byte) {
    Bytes bytes(512, 0x5a);
    for (std::size_t i = 1; i < bytes.size(); i += 2) bytes[i] = high_byte;
    return webcam.send_and_read({bytes}).layout().grey16_bits;
  };
  Webcam webcam(hardware);
  EXPECT_EQ(bits_of(webcam, 0x03), 10);
  EXPECT_EQ(bits_of(webcam, 0x0f), 12);
  EXPECT_EQ(bits_of(webcam, 0x01), 12);
  Webcam with_declared_depth(hardware, {.bit_depth = 14});
  EXPECT_EQ(bits_of(with_declared_depth, 0x01), 14);
}

TEST(Capture, ReappliesControlsThatTheCameraForgetsWhenStreamingStarts) {
  Webcam webcam({.forgets_controls = true}, {.controls = {{"exposure", "40"}, {"gain", "35"}}});
  webcam.send_and_read({yuyv_bytes(1)});
  EXPECT_EQ(webcam.kernel.control(V4L2_CID_EXPOSURE_ABSOLUTE), 40);
  EXPECT_EQ(webcam.kernel.control(V4L2_CID_GAIN), 35);
}

TEST(Capture, TakesMatrixAndRangeFromTheDriver) {
  const auto colours = [](const FakeHardware& hardware) {
    const FrameLayout layout = Webcam(hardware).send_and_read({yuyv_bytes(0)}).layout();
    return std::pair(layout.yuv_matrix, layout.yuv_range);
  };
  EXPECT_EQ(colours({}), std::pair(YuvMatrix::bt601, YuvRange::limited));
  EXPECT_EQ(colours({.colorspace = V4L2_COLORSPACE_JPEG}),
            std::pair(YuvMatrix::bt601, YuvRange::full));
  EXPECT_EQ(
      colours({.colorspace = V4L2_COLORSPACE_REC709, .quantization = V4L2_QUANTIZATION_FULL_RANGE}),
      std::pair(YuvMatrix::bt709, YuvRange::full));
}

TEST(Capture, UsesTheDriversTimestampAndSequenceNumberAcrossItsWrap) {
  Webcam webcam({.first_sequence = 0xffff'fffe});
  const Bytes bytes = yuyv_bytes(0);
  const auto start = std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now());
  const Stamp first = webcam.send_and_read({.bytes = bytes, .taken = start}).stamp;
  const Stamp second =
      webcam.send_and_read({.bytes = bytes, .skipped = 3, .taken = start + 133'333us}).stamp;
  EXPECT_EQ(first.sequence, 0);
  EXPECT_EQ(first.time, 0us);
  EXPECT_EQ(second.sequence, 4);
  EXPECT_EQ(second.time, 133'333us);
  EXPECT_LT(std::chrono::abs(std::chrono::system_clock::now().time_since_epoch() - first.unix_time),
            10min);
  EXPECT_EQ(webcam.source->health().dropped, 3);
}

TEST(Capture, KeepsOnlyTheNewestFrameForASlowConsumer) {
  Webcam webcam;
  const Frame held = webcam.send_and_read({yuyv_bytes(0)});
  for (unsigned seed = 1; seed <= 50; ++seed) webcam.send({yuyv_bytes(seed)});
  const Frame newest = webcam.source->next().value();
  EXPECT_EQ(newest.stamp.sequence, 50);
  EXPECT_EQ(bytes_of(newest), yuyv_bytes(50));
  EXPECT_EQ(bytes_of(held), yuyv_bytes(0));
  EXPECT_EQ(webcam.source->health().captured, 51);
  EXPECT_EQ(webcam.source->health().dropped, 49);
}

TEST(Capture, CountsFromTheFirstFrameThatIsAskedFor) {
  Webcam webcam;
  for (unsigned seed = 0; seed < 5; ++seed) webcam.send({yuyv_bytes(seed)});
  EXPECT_EQ(webcam.source->next()->stamp.sequence, 0);
  EXPECT_EQ(webcam.source->health().captured, 1);
  EXPECT_EQ(webcam.source->health().dropped, 0);
}

TEST(Capture, SkipsFlaggedAndShortFrames) {
  Webcam webcam;
  const Bytes bytes = yuyv_bytes(0);
  webcam.send_and_read({bytes});
  webcam.send({.bytes = bytes, .corrupt = true});
  webcam.send({std::span(bytes).first(bytes.size() - 1)});
  EXPECT_EQ(webcam.send_and_read({bytes}).stamp.sequence, 3);
  EXPECT_EQ(webcam.source->health().damaged, 2);
  EXPECT_TRUE(mentions(webcam.log.text(), {"/dev/video0", "damaged", "corrupt"}));
}

TEST(Capture, DecodesMjpegAndKeepsTheOriginalBytes) {
  Webcam webcam(mjpeg_hardware);
  Bytes jpeg = webcam_jpeg(1);
  const Bytes expected = samples_of(Decoder({}).decode(jpeg));

  // Some webcams leave out the Huffman tables, and pad the JPEG after its end marker.
  const Bytes marker{0xff, 0xc4};
  const auto tables = std::search(jpeg.begin(), jpeg.end(), marker.begin(), marker.end());
  jpeg.erase(tables, tables + 2 + 256 * tables[2] + tables[3]);
  jpeg.resize(jpeg.size() + 100);
  const Frame frame = webcam.send_and_read({jpeg});
  EXPECT_EQ(frame.layout().format, PixelFormat::yuv422);
  EXPECT_EQ(frame.layout().yuv_range, YuvRange::full);
  EXPECT_EQ(samples_of(frame), expected);
  EXPECT_EQ(*frame.jpeg, jpeg);
}

TEST(Capture, GivesJpegsInOrderAndEndsWithTheNewestWhileWorkersDecode) {
  const Size size{1280, 720};
  Webcam webcam({.modes = {{"mjpeg", size, never_stalling_frames_per_s}}});
  std::vector<Bytes> jpegs;
  for (int i = 0; i < 3; ++i) {
    const Frame tile = random_frame(FrameLayout::packed(PixelFormat::yuyv, {80, 45}), i);
    Frame frame = pooled_frame(FrameLayout::packed(PixelFormat::yuyv, size), {});
    cv::resize(as_mat(tile), as_mat(frame), {size.width, size.height});
    jpegs.push_back(jpeg_of(frame));
  }
  constexpr int count = 60;
  std::int64_t given = 1;
  std::int64_t last = webcam.send_and_read({jpegs[0]}).stamp.sequence;
  const std::jthread hardware([&] {
    for (int i = 1; i < count; ++i) webcam.send({jpegs[i % 3]});
  });
  for (; last < count - 1; ++given) {
    const Frame frame = webcam.source->next().value();
    EXPECT_GT(frame.stamp.sequence, last);
    last = frame.stamp.sequence;
    EXPECT_TRUE(samples_of(frame) == samples_of(Decoder({}).decode(jpegs[last % 3])));
  }
  EXPECT_EQ(given + webcam.source->health().dropped, count);
}

TEST(Capture, NeverGivesAnOldPictureForACorruptJpeg) {
  Webcam webcam(mjpeg_hardware);
  const Bytes good = webcam_jpeg(1);
  webcam.send_and_read({good});
  auto frame = std::async(std::launch::async, [&] { return webcam.source->next(); });
  std::int64_t damaged = 0;
  for (const Bytes& bad :
       {Bytes(good.begin(), good.begin() + std::ssize(good) / 2), Bytes(500, 0x55), Bytes()}) {
    webcam.send({bad});
    ++damaged;
    EXPECT_TRUE(eventually([&] { return webcam.source->health().damaged == damaged; }));
  }
  EXPECT_TRUE(eventually([&] { return webcam.source->health().lost.has_value(); }));
  webcam.send({webcam_jpeg(2)});
  EXPECT_EQ(*frame.get()->jpeg, webcam_jpeg(2));
  EXPECT_FALSE(webcam.source->health().lost);
}

TEST(Capture, ReconnectsUnderAnotherNumberAndReappliesControls) {
  Webcam webcam({}, {.controls = {{"gain", "50"}}});
  webcam.source->controls()->set("brightness", "-7");
  webcam.send_and_read({yuyv_bytes(0)});
  webcam.send({yuyv_bytes(1)});
  webcam.kernel.unplug();
  ASSERT_TRUE(webcam.log.awaits("/dev/video0 is unplugged"));
  EXPECT_TRUE(webcam.source->health().lost);
  EXPECT_EQ(webcam.source->health().dropped, 1);  // The frame that was waiting is stale.

  webcam.kernel.plug_in(4);
  const Frame frame = webcam.send_and_read({yuyv_bytes(2)});
  EXPECT_EQ(bytes_of(frame), yuyv_bytes(2));
  EXPECT_EQ(frame.stamp.sequence, 2);
  EXPECT_FALSE(webcam.source->health().lost);
  EXPECT_TRUE(webcam.log.awaits("is back"));
  EXPECT_EQ(webcam.kernel.control(V4L2_CID_GAIN), 50);
  EXPECT_EQ(webcam.kernel.control(V4L2_CID_BRIGHTNESS), -7);
  EXPECT_EQ(webcam.kernel.open_files(), 1);
}

TEST(Capture, DoesNotTakeAnotherCameraForTheLostOne) {
  Webcam webcam;
  webcam.kernel.unplug();
  webcam.kernel.plug_in(0, "Other Cam");
  EXPECT_TRUE(eventually(
      [&] { return mentions(webcam.source->health().lost.value_or(""), {"Other Cam"}); }));
  EXPECT_EQ(webcam.kernel.streams_started(), 1);
}

TEST(Capture, ReportsAStallAndRestartsStreaming) {
  Webcam webcam({.modes = {{"yuyv", {32, 8}, 30}}});
  webcam.kernel.send({yuyv_bytes(0)});
  EXPECT_TRUE(webcam.log.awaits("has stalled"));
  EXPECT_TRUE(eventually([&] { return webcam.kernel.streams_started() >= 2; }));
  webcam.kernel.send({yuyv_bytes(1)});
  EXPECT_TRUE(webcam.log.awaits("is back"));
}

TEST(Capture, StopWakesAConsumerThatWaitsForALostCamera) {
  Webcam webcam;
  webcam.kernel.unplug();
  auto frame = std::async(std::launch::async, [&] { return webcam.source->next(); });
  webcam.source->stop();
  EXPECT_FALSE(frame.get());
  webcam.source.reset();
  EXPECT_EQ(webcam.kernel.open_files(), 0);
}

TEST(Capture, SaysWhatToDoWhenItCannotOpen) {
  Webcam webcam;
  const auto failure = [&](const std::string& name, const CameraSettings& settings = {}) {
    return error_of([&] { open_camera(name, {.camera = settings}, webcam.kernel); });
  };
  EXPECT_TRUE(
      mentions(failure("0", {.controls = {{"gain", "5"}}}), {"/dev/video0 is busy", "fuser"}));
  EXPECT_EQ(webcam.kernel.control(V4L2_CID_GAIN), 20);
  EXPECT_TRUE(mentions(failure("1"), {"/dev/video1", "metadata", "rangeline devices"}));
  EXPECT_TRUE(mentions(failure("7"), {"/dev/video7", "no such camera", "rangeline devices"}));
  EXPECT_TRUE(mentions(failure("0", {.pixel_format = "mjpge"}), {"Did you mean 'mjpeg'"}));
  webcam.kernel.refuse_opening(EACCES);
  EXPECT_TRUE(mentions(failure("0"), {"/dev/video0", "permission", "usermod -aG video"}));
}

}  // namespace
}  // namespace rangeline::testing
