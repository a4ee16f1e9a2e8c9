// The Calibrate tab's practice, without its drawing: the form's values and the guide's work.
#include <gtest/gtest.h>

#include "app/model/calibration/form.hpp"
#include "calib/guide/guide.hpp"
#include "core/rig/geometry.hpp"
#include "core/sources/sources.hpp"

namespace rangeline::ui {
namespace {

/// Opens the scene on which a method is practised, and feeds its frames to a guide.
struct Practice {
  Practice(CalibrationMethod method, const CameraSettings& camera)
      : form(CalibrationForm(method).for_practice({})),
        source(open_frame_source({form.practice_source()}, {.camera = camera})),
        truth(source->setup()->rig) {}

  void show(const Shot& shot) {
    guide.see(shot);
    guide.wait();
  }
  void show(std::int64_t position) {
    source->seek(position);
    show(source->next_shot().value());
  }

  CalibrationForm form;
  std::unique_ptr<FrameSource> source;
  Rig truth;
  calib::Guide guide;
};

TEST(CalibrationPractice, TheSimulatorsSquareIsNeitherKeptNorPutOverTheUsers) {
  CalibrationForm form;
  form.follow_source("sim:board");
  EXPECT_DOUBLE_EQ(form.board().square_m, 0.03);
  form.follow_source("/dev/video0");
  EXPECT_DOUBLE_EQ(form.board().square_m, 0.025);
  form.set("square", "20mm", {});
  form.follow_source("sim:board");
  EXPECT_DOUBLE_EQ(form.board().square_m, 0.02);
  EXPECT_DOUBLE_EQ(form.for_practice({}).board().square_m, 0.03);
}

TEST(CalibrationPractice, HandEyeCapturesTheArmsStopsAndFindsTheMounting) {
  constexpr int frames_per_pose = 60;
  Practice practice(CalibrationMethod::hand_eye, {.size = Size{400, 300}});
  Rig rig = practice.truth;
  rig.mounting.reset();
  practice.guide.begin_hand_eye(practice.form.board(), practice.form.job(rig, "auto", {}), false);
  for (std::size_t pose = 0; pose < 6; ++pose) {
    const auto first = static_cast<std::int64_t>(pose * frames_per_pose);
    practice.show(first + 1);
    EXPECT_EQ(practice.guide.state().board.value().captured, pose);
    practice.show(first + 20);
  }
  EXPECT_FALSE(practice.guide.state().board.value().ready);
  practice.guide.fit();
  practice.guide.wait();
  const calib::Report report = practice.guide.state().report.value();
  ASSERT_EQ(report.grade, calib::Grade::good) << report.verdict;
  EXPECT_TRUE(posed_from_optical(calib::with_calibration(rig, report.rig.value()))
                  .isApprox(posed_from_optical(practice.truth), 0.001));
}

TEST(CalibrationPractice, TheTurntableIsFoundAlthoughFramesAreDroppedAndRepeated) {
  Practice practice(CalibrationMethod::turntable, {.size = Size{320, 240}, .frames_per_s = 15});
  Rig rig = practice.truth;
  rig.motion = {.step_m = {{0.001, 0, 0}}};
  practice.guide.begin_turntable(practice.form.turntable(), practice.form.job(rig, "auto", {}));
  for (int step = 0; step < 16; ++step) {
    const Shot shot = practice.source->next_shot().value();
    if (step != 11) practice.show(shot);
    if (step == 6) practice.show(shot);
  }
  practice.guide.fit();
  practice.guide.wait();
  const calib::Report report = practice.guide.state().report.value();
  ASSERT_TRUE(report.rig) << report.verdict;
  const RigMotion found = calib::with_calibration(rig, report.rig.value()).motion;
  EXPECT_FALSE(found.step_m);
  EXPECT_NEAR(found.turntable.value().step_deg, practice.truth.motion.turntable.value().step_deg,
              0.01);
}

}  // namespace
}  // namespace rangeline::ui
