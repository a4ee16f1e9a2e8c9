// Tests that a camera's controls are set, read back, and restored when the camera is closed.

#include <gtest/gtest.h>

#include "core/sources/camera/focus_lock.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fake_camera.hpp"
#include "tests/support/fake_controls.hpp"
#include "tests/support/live_support.hpp"

namespace rangeline::testing {
namespace {

class Controls : public ::testing::Test {
 protected:
  using Values = std::map<std::string, std::string>;

  CameraControls& open(const Values& values = {}) {
    source = open_camera("0", {.camera = {.controls = values}, .warn = log.warn()}, kernel);
    return *source->controls();
  }

  void expect_all_restored_on_closing() {
    source.reset();
    for (const auto& [id, value] : fake_controls::defaults()) EXPECT_EQ(kernel.control(id), value);
  }

  WarningLog log;
  FakeCamera kernel;
  std::unique_ptr<FrameSource> source;
};

TEST_F(Controls, AreSetReadBackAndRestored) {
  const Values rig{{"auto_exposure", "manual_mode"},
                   {"exposure_time_absolute", "40"},
                   {"white_balance_automatic", "0"}};
  EXPECT_EQ(open(rig).chosen(), rig);
  EXPECT_EQ(kernel.control(V4L2_CID_EXPOSURE_ABSOLUTE), 40);
  EXPECT_EQ(kernel.control(V4L2_CID_AUTO_WHITE_BALANCE), 0);
  EXPECT_EQ(log.text(), "");
  expect_all_restored_on_closing();
}

TEST_F(Controls, TheFocusIsHeldForACalibrationAndSetAgainFromItsRig) {
  CameraControls& controls = open({{"focus_absolute", "80"}});
  CameraSettings saved;
  keep_focus(controls, saved);
  expect_all_restored_on_closing();
  open(saved.controls);
  EXPECT_EQ(kernel.control(V4L2_CID_FOCUS_AUTO), 0);
  EXPECT_EQ(kernel.control(V4L2_CID_FOCUS_ABSOLUTE), 80);
  expect_all_restored_on_closing();

  hold_focus(open(), log.warn());
  EXPECT_EQ(kernel.control(V4L2_CID_FOCUS_AUTO), 0);
  EXPECT_TRUE(mentions(log.text(), {"autofocus is switched off", "stays at 35"}));
  expect_all_restored_on_closing();
}

TEST_F(Controls, SettingAnExposureSwitchesAutoExposureOff) {
  EXPECT_EQ(open({{"exposure", "40"}}).chosen(),
            (Values{{"auto_exposure", "manual_mode"}, {"exposure_time_absolute", "40"}}));
  EXPECT_EQ(kernel.control(V4L2_CID_EXPOSURE_AUTO), V4L2_EXPOSURE_MANUAL);
  expect_all_restored_on_closing();
}

TEST_F(Controls, AnExposureIsForgottenWhenAutoExposureIsSwitchedOn) {
  CameraControls& controls = open({{"exposure", "40"}});
  controls.set("auto_exposure", "3");
  EXPECT_EQ(controls.chosen(), (Values{{"auto_exposure", "aperture_priority_mode"}}));
  expect_all_restored_on_closing();
}

TEST_F(Controls, AcceptWordsAndReturnTheValueThatTheDriverSet) {
  CameraControls& controls = open();
  EXPECT_EQ(controls.set("exposure_auto", "Manual"), "manual_mode");
  EXPECT_EQ(controls.set("white_balance_automatic", "off"), "0");
  EXPECT_EQ(controls.set("gain", "33"), "30");
  EXPECT_TRUE(mentions(error_of([&] { controls.set("auto_exposure", "2"); }),
                       {"auto_exposure=2", "manual_mode, aperture_priority_mode"}));
}

TEST_F(Controls, ThoseThatFailAreNamedAndTheRestAreSet) {
  open({{"brightness", "65"}, {"gian", "1"}, {"gain", "33"}, {"zoom_absolute", "2"}});
  EXPECT_TRUE(mentions(log.text(), {"brightness=65", "-64 to 64", "gian=1", "Did you mean 'gain'",
                                    "took gain=33 as 30", "zoom_absolute=2", "refuses"}));
  EXPECT_EQ(kernel.control(V4L2_CID_GAIN), 30);
  kernel.send({Bytes(512)});
  EXPECT_TRUE(source->next());
}

TEST_F(Controls, CannotBeSetOnALostCamera) {
  CameraControls& controls = open();
  kernel.unplug();
  ASSERT_TRUE(log.awaits("unplugged"));
  EXPECT_TRUE(controls.list().empty());
  EXPECT_TRUE(mentions(error_of([&] { controls.set("gain", "5"); }), {"gain", "not connected"}));
}

}  // namespace
}  // namespace rangeline::testing
