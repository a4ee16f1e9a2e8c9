// Tests the collecting of a 3D scan and its display, on results that are made up.

#include <gtest/gtest.h>

#include <atomic>

#include "app/model/orbit_camera.hpp"
#include "app/model/sweep_document.hpp"
#include "app/model/sweep_text.hpp"
#include "core/poses/rig_motion.hpp"
#include "tests/ui/waiting.hpp"

namespace rangeline::ui {
namespace {

constexpr std::size_t post_points = 30;

SharedSetup turntable_setup(double step_deg) {
  Rig rig{.lens = Lens{.fx_px = 100, .fy_px = 100},
          .laser_plane = LaserPlane{.normal = {0.8, 0, 0.6}, .distance_m = 0.18}};
  rig.motion.turntable = {.point_m = {0, 0.02, 0.3}, .axis = {0, -1, 0}, .step_deg = step_deg};
  return std::make_shared<const Setup>(Setup{rig, {}});
}

/// A scan of a post on the turntable's axis, 20 mm in radius and 29 mm high.
Result post_scan(const SharedSetup& setup, std::int64_t frame) {
  static const std::vector<std::uint8_t> pixels(16);
  Scan scan{.stamp = {.sequence = frame,
                      .pose = pose_after_steps(setup->rig, static_cast<double>(frame))}};
  for (std::size_t i = 0; i < post_points; ++i) {
    scan.points.push_back({.status = Status::ok,
                           .u_px = 1,
                           .v_px = 1,
                           .x_m = 0.012F,
                           .y_m = 0.02F - 0.001F * static_cast<float>(i),
                           .z_m = 0.284F,
                           .sigma_m = 0.0001F});
  }
  scan.lines = std::make_shared<const std::vector<Segment>>(post_points, Segment{0, 0, 3, 0});
  return {Shot(Frame(FrameLayout::packed(PixelFormat::grey8, {4, 4}), pixels)), scan, setup};
}

class Collecting : public ::testing::Test {
 protected:
  void play(std::int64_t first, std::int64_t end) {
    for (std::int64_t frame = first; frame < end; ++frame) collector.add(post_scan(setup, frame));
  }
  [[nodiscard]] std::size_t scans() const { return collector.status().revision.scans; }

  SharedSetup setup = turntable_setup(30);
  Notices notices{[](const std::string&) {}, [] {}};
  SweepDocument document{notices, [] {}};
  SweepCollector& collector = document.collector;
};

TEST_F(Collecting, EachFrameCountsOnceInARunAndARepeatingSceneOnlyForOnePeriod) {
  collector.start_run({.frames = 12});
  play(5, 9);
  play(0, 7);
  EXPECT_EQ(scans(), 9U);
  EXPECT_EQ(collector.status().state, RunState::collecting);
  play(0, 40);
  EXPECT_EQ(scans(), 12U);
  EXPECT_EQ(collector.status().state, RunState::complete);

  collector.start_run({});
  play(0, 3);
  EXPECT_EQ(size_text(collector.status()), "450 points from 15 frames in 2 runs");
}

TEST_F(Collecting, ALiveTurntableIsScannedForOneRevolutionFromAnyFrame) {
  collector.start_run({.live = true});
  play(100, 107);
  EXPECT_NEAR(collector.status().run_share.value(), 0.5, 1e-9);
  play(107, 140);
  EXPECT_EQ(scans(), 12U);
  EXPECT_EQ(collector.status().state, RunState::complete);
}

TEST_F(Collecting, AnEndlessRunStopsAtEitherLimit) {
  for (const SweepCollector::Limits& limits :
       {SweepCollector::Limits{.points = 5 * post_points + 1},
        SweepCollector::Limits{.scans = 5}}) {
    SweepCollector bounded(limits);
    bounded.start_run({});
    for (int frame = 0; frame < 9; ++frame) bounded.add(post_scan(setup, frame));
    EXPECT_EQ(bounded.status().points, 5 * post_points);
    EXPECT_EQ(bounded.status().state, RunState::full);
  }
}

TEST_F(Collecting, ANewGeometryRestartsAPreviewButOnlyEndsTheUsersRun) {
  collector.start_run({});
  play(0, 4);
  auto tuned = *setup;
  tuned.rig.set("smoothing", "2");
  setup = std::make_shared<const rangeline::Setup>(tuned);
  play(4, 6);
  EXPECT_EQ(scans(), 6U);

  setup = turntable_setup(20);
  collector.follow_rig(setup);
  play(0, 3);
  EXPECT_EQ(scans(), 3U);

  collector.keep();
  setup = turntable_setup(10);
  play(3, 9);
  EXPECT_EQ(scans(), 3U);
  EXPECT_EQ(collector.status().state, RunState::rig_changed);
}

TEST_F(Collecting, TheDisplayGrowsInTheTablesCoordinatesAndStartsAgainAfterClearing) {
  collector.start_run({});
  play(0, 5);
  const auto first = document.display();
  play(5, 12);
  ASSERT_EQ(document.display(), first);
  ASSERT_EQ(first->vertices.size(), 12 * post_points);
  for (std::size_t i = 0; i < first->vertices.size(); ++i) {
    const auto [x, y, z] = first->vertices[i].position_m;
    EXPECT_NEAR(std::hypot(x, y), 0.02, 1e-6);
    EXPECT_NEAR(z, 0.001 * static_cast<double>(i % post_points), 1e-6);
  }
  EXPECT_NEAR(first->bounds.radius_m, 0.02, 1e-6);
  EXPECT_NEAR(first->bounds.height_m, 0.029, 1e-6);

  collector.clear();
  collector.start_run({});
  play(0, 1);
  EXPECT_EQ(document.display()->vertices.size(), post_points);
}

TEST_F(Collecting, CancellingAJobKeepsTheScanAndSkipsWhatWasToFollow) {
  std::atomic<bool> may_go_on = false;
  // The job's thread waits in its first report of progress, until the job has been cancelled.
  SweepDocument held(notices, [&] { testing::eventually([&] { return may_go_on.load(); }); });
  held.collector.start_run({});
  for (int frame = 0; frame < 12; ++frame) held.collector.add(post_scan(setup, frame));
  held.start_job({}, [] { ADD_FAILURE() << "the job was cancelled"; });
  held.update();
  EXPECT_TRUE(held.progress());
  held.cancel_job();
  may_go_on = true;
  EXPECT_TRUE(testing::eventually([&] { return held.update() && !held.progress(); }));
  EXPECT_FALSE(held.outcome().joined);
  EXPECT_TRUE(notices.current().empty());
  EXPECT_TRUE(held.unsaved());
}

/// Returns a point's place in a square view, in the units of OrbitCamera's drags.
Eigen::Vector2f place_in_view(const OrbitCamera& camera, const Eigen::Vector3f& point_m) {
  const Eigen::Vector4f clip =
      camera.clip_from_eye(1) * (camera.eye_from_display() * point_m).homogeneous();
  return Eigen::Vector2f(clip.x(), -clip.y()) / clip.w() / 2;
}

TEST(OrbitCamera, FramesTheObjectFollowsTheMouseAndThenStaysWhereTheUserPutIt) {
  DisplayModel model{.bounds = {.centre_m = {1, 2, 0.5F}, .radius_m = 0.3F, .height_m = 1}};
  const Eigen::Vector3f centre_m = model.bounds.centre_m;
  OrbitCamera camera;
  camera.follow(model);
  EXPECT_LT(place_in_view(camera, centre_m).norm(), 1e-5);
  const float top = place_in_view(camera, {1, 2, 1}).y();
  EXPECT_TRUE(top < -0.25 && top > -0.5) << top;

  const Eigen::Vector3f nearest_m =
      camera.eye_from_display().inverse() * (0.9F * (camera.eye_from_display() * centre_m));
  camera.orbit_by({0.05F, 0.05F});
  EXPECT_GT(place_in_view(camera, nearest_m).minCoeff(), 0.01);

  const Eigen::Vector2f drag(0.2F, -0.1F);
  camera.pan_by(drag);
  const float height_m = camera.view_height_m();
  camera.zoom_by(2, drag);
  model.bounds.radius_m = 3;
  camera.follow(model);
  EXPECT_LT((place_in_view(camera, centre_m) - drag).norm(), 1e-4);
  EXPECT_FLOAT_EQ(camera.view_height_m(), height_m / 2);

  camera.reset();
  camera.follow(model);
  EXPECT_GT(camera.view_height_m(), 6);
}

}  // namespace
}  // namespace rangeline::ui
