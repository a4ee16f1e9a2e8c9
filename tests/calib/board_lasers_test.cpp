// Board calibration of several lasers, on rendered pictures.
#include "calib/board/pose_groups.hpp"
#include "calib/guide/guide.hpp"
#include "core/base/averages.hpp"
#include "tests/calib/lasers_support.hpp"

namespace rangeline::calib {
namespace {

using Names = std::vector<std::string>;

/// Takes the pictures of one pose. It is given the pose's index, and a function that renders it
/// with the lasers whose bits are set.
using Photographer =
    std::function<std::vector<Shot>(std::size_t, const std::function<Frame(unsigned)>&)>;

std::vector<Shot> all_on(std::size_t /*pose*/, const std::function<Frame(unsigned)>& render) {
  return {render(0b1111)};
}

std::vector<Shot> shots_of(const Rig& truth, const Photographer& take = all_on) {
  // Several tests use the pictures of this rig, so each is rendered only once.
  static std::map<std::pair<std::size_t, unsigned>, Frame> toed_in_pictures;
  decltype(toed_in_pictures) other_pictures;
  auto& pictures = truth == toed_in_rig() ? toed_in_pictures : other_pictures;
  std::vector<Shot> shots;
  const auto poses = sim::good_board_poses({}, truth);
  for (std::size_t i = 0; i < poses.size(); ++i) {
    sim::Simulator simulator(sim::board_scene({}, poses[i], truth));
    const auto render = [&](unsigned on) {
      if (!pictures.contains({i, on})) {
        pictures.emplace(std::pair(i, on),
                         simulator.render(0, FrameLayout::packed(PixelFormat::bgr, small_size), {},
                                          {.lasers_on = on}));
      }
      return pictures.at({i, on});
    };
    std::ranges::move(take(i, render), std::back_inserter(shots));
  }
  return shots;
}

std::vector<BoardView> views_in(const std::vector<Shot>& shots, const CalibrationOptions& options) {
  BoardDetector detector(rendered_board, options);
  std::vector<BoardView> views;
  for (const Shot& shot : shots) detector.append(shot, std::to_string(views.size()), views);
  return views;
}

Report calibrated(const std::vector<Shot>& shots, const CalibrationOptions& options) {
  return calibrate_board(views_in(shots, options), rendered_board, options);
}

/// Expects a Good rig, each of whose lasers ranges a wall as the true laser of its name lights it.
void expect_true_ranges(const Report& report, const Rig& truth) {
  ASSERT_EQ(report.grade, Grade::good) << details_text(report) << report.verdict;
  const Rig& rig = report.rig.value();
  ASSERT_EQ(rig.lasers.size(), truth.lasers.size());
  for (std::size_t i = 0; i < rig.lasers.size(); ++i) {
    Ranger ranger(rig.of_laser(i));
    for (const double distance_m : {0.5, 1.0}) {
      const Scan scan =
          ranger.measure(wall_under(truth, laser_index(truth, rig.lasers[i].name), distance_m));
      std::vector<double> errors_m;
      for (const Point& point : scan.points) {
        if (point.status == Status::ok) errors_m.push_back(point.z_m - distance_m);
      }
      EXPECT_GT(errors_m.size(), 200U) << rig.lasers[i].name;
      EXPECT_LT(rms(errors_m), 0.008 * distance_m) << rig.lasers[i].name << " at " << distance_m;
    }
  }
}

TEST(BoardLasers, SheetsThatCrossAreFittedAndCounted) {
  const Rig truth = toed_in_rig();
  const std::vector<Shot> shots = shots_of(truth);
  const std::vector<BoardView> views = views_in(shots, {.lasers = 2});
  const Report report = calibrate_board(views, rendered_board, {.lasers = 2});
  expect_true_ranges(report, truth);
  EXPECT_EQ(names_in(report.rig.value()), (Names{"left", "right"}));
  EXPECT_TRUE(
      mentions(details_text(report), {"Laser 'right'", "disagree about one surface by 0.",
                                      "cannot always be told apart", "switch them in turn"}));
  EXPECT_GT(report.rig->lasers[1].plane.value().covariance[0], 0);
  EXPECT_TRUE(
      is_refused(calibrate_board(views, rendered_board, {.lasers = 3}), "only 2 of 3 lasers"));

  const Report single = calibrated(shots, {});
  EXPECT_TRUE(mentions(details_text(single), {"a second line", "--lasers 2"}));
  EXPECT_NEAR(single.rig.value().laser_plane.value().distance_m, 0.099, 0.001);
}

TEST(BoardLasers, EachGetsItsOwnColour) {
  const Rig truth = rig_with({sim::laser_at("upper", {0, -0.08}, sim::parallel_sheet, "green"),
                              sim::laser_at("lower", {0, 0.06}, 0.8, "red")});
  const Report report = calibrated(shots_of(truth), {.lasers = 2});
  expect_true_ranges(report, truth);
  EXPECT_EQ(report.rig.value().lasers[0].settings.at("laser"), "green");
  EXPECT_EQ(report.rig->lasers[1].settings.at("laser"), "red");
  EXPECT_FALSE(mentions(details_text(report), {"told apart"}));
}

TEST(BoardLasers, FourParallelStripesOfOneColourAreAllFound) {
  const Rig truth =
      rig_with({sim::laser_at("left", {-0.11, 0}), sim::laser_at("inner_left", {-0.06, 0}),
                sim::laser_at("inner_right", {0.06, 0}), sim::laser_at("right", {0.11, 0})});
  expect_true_ranges(calibrated(shots_of(truth), {.lasers = 4}), truth);
}

TEST(BoardLasers, BothArmsOfACrossAreFitted) {
  const Rig upright =
      rig_with({sim::laser_at("left", {-0.06, 0}), sim::laser_at("upper", {0, -0.06})});
  expect_true_ranges(calibrated(shots_of(upright), {.lasers = 2}), upright);
  const Rig slanted =
      rig_with({sim::laser_at("left", {-0.05, -0.04}), sim::laser_at("right", {0.05, -0.04})});
  expect_true_ranges(calibrated(shots_of(slanted), {.lasers = 2}), slanted);
}

TEST(BoardLasers, AnArmThroughTheLensIsNamedAndNotFitted) {
  const Rig truth =
      rig_with({sim::laser_at("upper", {0, -0.06}), sim::laser_at("arm", {0.0001, 0})});
  const std::vector<Shot> shots = shots_of(truth);
  EXPECT_TRUE(is_refused(calibrated(shots, {.lasers = 2}), "passes through the lens"));
  const Report single = calibrated(shots, {});
  EXPECT_LT(worst_range_error(single, truth.of_laser(0)), 0.008);
  EXPECT_TRUE(mentions(details_text(single), {"a second line", "passes through the lens"}));
}

TEST(BoardLasers, PicturesInTurnGiveTheListItsOrder) {
  const Rig truth = toed_in_rig();
  for (const std::vector<unsigned>& cycle :
       {std::vector{0b10U, 0b01U, 0U}, std::vector{0b10U, 0b01U}}) {
    const auto in_turn = [&](std::size_t, const auto& render) {
      std::vector<Shot> shots;
      for (const unsigned on : cycle) shots.emplace_back(render(on));
      return shots;
    };
    const Report report = calibrated(shots_of(truth, in_turn), {.lasers = 2});
    expect_true_ranges(report, truth);
    EXPECT_EQ(names_in(report.rig.value()), (Names{"right", "left"}));
  }
}

TEST(BoardLasers, PicturesInTurnDoNotMoveTheLasersThatARigHas) {
  const Rig truth = toed_in_rig();
  const auto right_first = [](std::size_t, const auto& render) {
    return std::vector<Shot>{render(0b10), render(0b01)};
  };
  const std::vector<BoardView> views = views_in(shots_of(truth, right_first), {.lasers = 2});
  Rig single = truth.of_laser(0);
  single.measuring.tools = {
      {.name = "flat", .kind = Tool::Kind::flatness, .windows = {{{-0.1, 0.1}}}}};
  for (const Rig& before : {truth, single}) {
    const Report report = calibrate_board(views, rendered_board, {.rig = before, .lasers = 2});
    expect_true_ranges(report, truth);
    const Rig rig = report.rig.value();
    EXPECT_EQ(names_in(rig), (Names{"left", "right"}));
    EXPECT_EQ(rig.of_laser(laser_index(rig, "left")).measuring.tools.size(),
              before.measuring.tools.size());
    EXPECT_TRUE(mentions(details_text(report), {"another order"}));
  }
}

TEST(BoardLasers, OneLaserIsFittedEvenIfItsPicturesRepeatAPose) {
  // The second laser has the better views, and its pictures repeat the poses of the first.
  const auto in_turn = [](std::size_t pose, const auto& render) {
    return pose % 3 == 0 ? std::vector<Shot>{render(0b10)}
                         : std::vector<Shot>{render(0b01), render(0b10)};
  };
  const Report report = calibrated(shots_of(toed_in_rig(), in_turn), {});
  EXPECT_EQ(report.grade, Grade::good) << report.verdict;
  EXPECT_GE(
      std::ranges::count_if(report.views, [](const ViewReport& view) { return !!view.laser_px; }),
      7);
  EXPECT_TRUE(mentions(details_text(report), {"a second line", "--lasers 2"}));
}

TEST(BoardLasers, NoViewNeedsToShowBothLasers) {
  const Rig truth =
      rig_with({sim::laser_at("left", {-0.07, 0}), sim::laser_at("right", {0.07, 0})});
  const auto alternate = [](std::size_t pose, const auto& render) {
    return std::vector<Shot>{render(pose % 2 == 0 ? 0b01 : 0b10)};
  };
  const Report report = calibrated(shots_of(truth, alternate), {.lasers = 2});
  expect_true_ranges(report, truth);
  EXPECT_TRUE(mentions(details_text(report), {"no board shows two"}));
  EXPECT_FALSE(mentions(details_text(report), {"told apart"}));
}

TEST(BoardLasers, TurnsGiveEachPlaneToTheLaserOfTheirName) {
  Rig truth = toed_in_rig();
  truth.lasers[0].name = "b";
  truth.lasers[1].name = "a";
  const auto with_turns = [](std::size_t, const auto& render) {
    Shot shot(render(0b01), render(0));
    shot.turns = {{"b", shot.lit}, {"a", render(0b10)}};
    return std::vector{shot};
  };
  CalibrationOptions options;
  options.rig.lasers = {{.name = "a", .strobe = "gpio:0:17"}, {.name = "b", .strobe = "gpio:0:27"}};
  const Report report = calibrated(shots_of(truth, with_turns), options);
  expect_true_ranges(report, truth);
  EXPECT_EQ(names_in(report.rig.value()), (Names{"a", "b"}));
  EXPECT_EQ(report.rig->lasers[1].strobe, "gpio:0:27");
}

TEST(BoardLasers, ARigKeepsItsLasersNamesAndSettings) {
  Rig truth = toed_in_rig();
  truth.lasers[0].name = "port";
  truth.lasers[1].name = "starboard";
  CalibrationOptions options{.rig = truth};
  std::ranges::reverse(options.rig.lasers);
  options.rig.set("port.sensitivity", "1.5");
  for (Laser& laser : options.rig.lasers) {
    laser.plane.value().distance_m *= 1.1;
    laser.zero = Zero{.level = 0.5};
  }
  const std::vector<BoardView> views = views_in(shots_of(truth), options);
  const Report both = calibrate_board(views, rendered_board, options);
  expect_true_ranges(both, truth);
  EXPECT_EQ(names_in(both.rig.value()), (Names{"starboard", "port"}));
  EXPECT_EQ(both.rig->lasers[1].settings.at("sensitivity"), "1.5");
  EXPECT_FALSE(both.rig->lasers[0].zero || both.rig->lasers[1].zero);
  const Rig in_use = with_calibration(options.rig, *both.rig);
  EXPECT_EQ(in_use.lasers[1].plane, both.rig->lasers[1].plane);
  EXPECT_FALSE(in_use.lasers[1].zero);
  EXPECT_EQ(with_calibration(in_use, *both.rig), in_use);

  options.only = {"port"};
  const Rig one = calibrate_board(views, rendered_board, options).rig.value();
  EXPECT_EQ(one.lens, options.rig.lens);
  EXPECT_EQ(one.lasers[0], options.rig.lasers[0]);
  EXPECT_LT((sheet_of(one.of_laser(1)) - sheet_of(truth.of_laser(0))).norm(), 0.05);
  EXPECT_FALSE(one.lasers[1].zero);

  options.only.clear();
  options.lasers = 1;
  EXPECT_TRUE(mentions(error_of([&] { calibrate_board(views, rendered_board, options); }),
                       {"would lose", "--only"}));
}

/// Makes a view for each character. B is a board, and x is a picture with no board and no stripe.
/// Any other is a stripe alone, and a digit is the number of its board among those that were found.
std::vector<BoardView> views_like(std::string_view order) {
  std::vector<BoardView> views(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (order[i] == 'B') {
      views[i].board.marks.emplace_back().pixel = Pixel(100 * static_cast<double>(i), 0);
    } else if (order[i] != 'x') {
      views[i].laser = {.points = {Pixel::Zero()}, .strength = 1};
    }
  }
  return views;
}

/// Expects each digit's picture to get its board, and no other picture to get one.
void expect_pairing(std::string_view order) {
  std::vector<std::size_t> boards;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (order[i] == 'B') boards.push_back(i);
  }
  const auto owners = boards_by_order(views_like(order));
  for (std::size_t i = 0; i < order.size(); ++i) {
    const bool is_digit = order[i] >= '0' && order[i] <= '9';
    EXPECT_EQ(owners[i], is_digit ? std::optional(boards.at(order[i] - '0')) : std::nullopt)
        << order;
  }
}

TEST(BoardLasers, PicturesOfTheStripeAloneFindTheirBoardInAnyOrder) {
  for (const char* order : {"B00B11B22", "00B11B22B", "0B01B12B2", "BBB012012", "012012BBB"})
    expect_pairing(order);
}

TEST(BoardLasers, AStrayPictureOrAMissedBoardDoesNotShiftThePairing) {
  for (const char* order :
       {"x00B11B22B", "s00B11B22B", "xB00B11B22", "B00B11B22s", "x00B11B22Bxx", "00B11B22Bssx",
        "xssB00B11B22", "BxBB0s120s12", "xBBBs012s012", "012s012sBBBx"})
    expect_pairing(order);
}

TEST(BoardLasers, PicturesStayUnpairedIfTheirOrderIsInDoubt) {
  for (const char* order : {"sssBssBssBs", "BssBssB", "BBBxssssssss", "BBBsssssss"})
    expect_pairing(order);
}

TEST(BoardLasers, TheCoachWaitsUntilEachLaserHasBeenSeen) {
  const Rig truth = toed_in_rig();
  for (const unsigned on : {0b01U, 0b11U}) {
    BoardCoach coach(rendered_board, {.lasers = 2});
    std::chrono::milliseconds time{0};
    for (Shot shot : shots_of(truth, [&](std::size_t, const auto& render) {
           return std::vector<Shot>{render(on)};
         })) {
      for (int repeat = 0; repeat < 2; ++repeat) {
        shot.lit.stamp.time = time += std::chrono::milliseconds(500);
        coach.see(shot);
      }
    }
    EXPECT_EQ(coach.progress().ready, on == 0b11U) << coach.progress().hint;
    EXPECT_EQ(static_cast<bool>(mentions(coach.progress().hint, {"1 of 2 lasers"})), on == 0b01U);
  }
}

}  // namespace
}  // namespace rangeline::calib
