// Tests the choice of a camera's mode, and the list of cameras.

#include "core/sources/camera/modes.hpp"

#include <gtest/gtest.h>

#include "tests/support/errors.hpp"
#include "tests/support/fake_camera.hpp"
#include "tests/support/fake_controls.hpp"
#include "tests/support/live_support.hpp"

namespace rangeline::testing {
namespace {

/// The modes of a typical USB 2 webcam, which reaches full rate at large sizes only with MJPEG.
const std::vector<CameraMode> webcam_modes{
    {"yuyv", {640, 480}, 30},   {"yuyv", {640, 480}, 15},    {"yuyv", {1280, 720}, 10},
    {"yuyv", {1920, 1080}, 5},  {"mjpeg", {640, 480}, 30},   {"mjpeg", {1280, 720}, 60},
    {"mjpeg", {1280, 720}, 30}, {"mjpeg", {1920, 1080}, 30}, {"grey", {1280, 720}, 120}};

std::string mode_for(const CameraSettings& wanted) {
  return to_text(v4l2::choose_mode(webcam_modes, wanted));
}

TEST(Modes, UnspecifiedPartsFavourFullRateAndQuality) {
  EXPECT_EQ(mode_for({}), "1280x720 mjpeg at 60 frames/s");
  EXPECT_EQ(mode_for({.size = Size{640, 480}}), "640x480 yuyv at 30 frames/s");
  EXPECT_EQ(mode_for({.size = Size{1920, 1080}}), "1920x1080 mjpeg at 30 frames/s");
  EXPECT_EQ(mode_for({.pixel_format = "YUYV"}), "640x480 yuyv at 30 frames/s");
  EXPECT_EQ(mode_for({.frames_per_s = 30}), "1280x720 mjpeg at 30 frames/s");
  EXPECT_EQ(mode_for({.frames_per_s = 15}), "640x480 yuyv at 15 frames/s");
  EXPECT_EQ(mode_for({.frames_per_s = 20, .pixel_format = "MJPG"}),
            "1280x720 mjpeg at 30 frames/s");
  EXPECT_EQ(mode_for({.size = Size{1280, 720}, .pixel_format = "yuyv"}),
            "1280x720 yuyv at 10 frames/s");
}

TEST(Modes, TheClosestModeIsUsedWithAWarning) {
  FakeCamera kernel({.modes = webcam_modes});
  WarningLog log;
  const auto source = open_camera(
      "/dev/video0", {.camera = {.size = Size{2000, 1100}}, .warn = log.warn()}, kernel);
  EXPECT_EQ(source->info().mode, "1920x1080 mjpeg at 30 frames/s");
  EXPECT_TRUE(source->info().live);
  EXPECT_TRUE(mentions(log.text(), {"lacks the mode", "1920x1080"}));
}

TEST(CameraList, HasEachCameraOnceEvenWhileItIsInUse) {
  FakeCamera kernel({.modes = webcam_modes});
  const auto in_use = open_camera("0", {}, kernel);
  const std::vector<CameraInfo> cameras = list_cameras(kernel);
  ASSERT_EQ(cameras.size(), 1);
  EXPECT_EQ(cameras[0].path, FakeCamera::link);
  EXPECT_EQ(cameras[0].node, "/dev/video0");
  EXPECT_EQ(cameras[0].name, "Fake Cam");
  EXPECT_EQ(cameras[0].modes, webcam_modes);
  ASSERT_EQ(cameras[0].controls.size(), fake_controls::table.size());
  EXPECT_EQ(cameras[0].controls[3].value_text(), "aperture_priority_mode");
  EXPECT_EQ(cameras[0].controls[4].name, "exposure_time_absolute");
  EXPECT_TRUE(cameras[0].controls[4].inactive);
}

TEST(CameraList, GoesOnPastAControlThatFails) {
  for (const std::uint32_t failing : {V4L2_CID_BRIGHTNESS, V4L2_CID_GAIN, V4L2_CID_ZOOM_ABSOLUTE}) {
    FakeCamera kernel({.failing_control = failing});
    const std::vector<Control> controls = list_cameras(kernel).at(0).controls;
    EXPECT_EQ(controls.size(), fake_controls::table.size() - 1);
    EXPECT_EQ(std::ranges::count(controls, "exposure_time_absolute", &Control::name), 1);
  }
}

TEST(CameraList, TellsAStageOfAnImagePipelineFromACamera) {
  FakeCamera kernel({.more_capabilities = V4L2_CAP_IO_MC});
  const CameraInfo stage = list_cameras(kernel).at(0);
  EXPECT_TRUE(stage.needs_pipeline);
  EXPECT_TRUE(mentions(stage.problem.value_or(""), {"rpicam-vid"}));
}

TEST(CameraList, ExplainsADeniedPermission) {
  FakeCamera kernel;
  kernel.refuse_opening(EACCES);
  const std::vector<CameraInfo> cameras = list_cameras(kernel);
  ASSERT_EQ(cameras.size(), 1);
  EXPECT_TRUE(mentions(cameras[0].problem.value_or(""), {"usermod"}));
}

TEST(CameraList, RecognisesTheNamesOfCameras) {
  for (const char* name : {"0", "12", "/dev/video3", FakeCamera::link})
    EXPECT_TRUE(is_camera_name(name));
  for (const char* name : {"", "0.png", "video0", "/dev/stdin", "20260101"})
    EXPECT_FALSE(is_camera_name(name));
}

}  // namespace
}  // namespace rangeline::testing
