#include "calib/methods/turntable_calibration.hpp"

#include <fmt/format.h>

#include "calib/turntable/board_turn.hpp"
#include "calib/turntable/mark_motion.hpp"
#include "calib/turntable/mark_turn.hpp"
#include "calib/turntable/still_camera.hpp"
#include "calib/turntable/stripe_finder.hpp"
#include "calib/turntable/turn_report.hpp"
#include "core/base/angles.hpp"
#include "core/base/text.hpp"
#include "core/rig/lasers.hpp"
#include "core/rig/rig_check.hpp"

namespace rangeline::calib {
namespace {

/// These bound the memory, at about 0.4 MB for a picture of 640x480.
constexpr std::size_t most_turn_pictures = 400;
constexpr std::size_t most_turn_stripes = 1600;

/// The options' rig, with the camera file's lens if there is one.
Rig rig_with_lens(const CalibrationOptions& options) {
  const std::optional<CameraFile> camera = with_known_lens(options).camera;
  if (!camera) {
    throw Error(
        "a turntable is calibrated with a rig that has a lens. Make one with 'rangeline calibrate "
        "board' and give it as --rig, or give a camera file as --camera.");
  }
  Rig rig = options.rig;
  rig.lens = camera->lens;
  if (camera->size) rig.image_size = camera->size;
  return rig;
}

}  // namespace

struct TurntableCalibration::State {
  Rig rig;
  TurntableOptions given;
  TurnStripeFinder stripe_finder;
  std::optional<double> laser_hue_deg;

  std::size_t shots = 0;
  std::size_t dark_shots = 0;
  std::int64_t last_number = -1;
  std::int64_t number_offset = 0;  ///< It keeps the numbers rising if a source starts again.
  std::optional<Size> lens_size = rig.image_size;  ///< The frame size for which the lens holds.
  TurnPictures pictures;
  std::vector<TurnStripe> stripes;
  std::vector<TurningBoard> boards;
  double step_deg = 0;                ///< A rough estimate without a sign, or 0.
  std::size_t next_estimate_at = 32;  ///< The number of pictures at which the marks are tried.
  std::int64_t next_board_number = 0;
  int missed_boards = 0;

  [[nodiscard]] double turned_deg() const;
  void require_lens_size(Size size);
  void look_for_board(const Frame& frame, std::span<const LaserObservation> lit, std::string name);
  void estimate_step_from_marks();
  void fit(Report& report) const;
};

double TurntableCalibration::State::turned_deg() const {
  // A longer gap between two pictures is more likely a pause than a turn.
  const double longest_gap_deg = std::max(20.0, 2 * step_deg);
  double sum_deg = 0;
  for (std::size_t i = 1; i < pictures.list.size(); ++i) {
    const auto frames = static_cast<double>(pictures.list[i].number - pictures.list[i - 1].number);
    sum_deg += std::min(frames * step_deg, longest_gap_deg);
  }
  return sum_deg;
}

/// A lens that states no size takes that of the first frame, provided that it is centred in it.
void TurntableCalibration::State::require_lens_size(Size size) {
  // This has the better advice, but it passes any rig whose lasers are not calibrated.
  check_frame_size(rig, size, "the rig", "the source");
  if (!lens_size && is_centred_in(rig.lens.value(), size)) lens_size = size;
  if (lens_size == size) return;
  throw Error(
      fmt::format("the lens is for frames of {}, but the source delivers {}. Use frames of the "
                  "calibrated size, or calibrate the lens at this one.",
                  lens_size ? to_text(*lens_size) : "another size", to_text(size)));
}

/// The search for a board is slow, and slowest if it fails, so it is made only every few degrees.
void TurntableCalibration::State::look_for_board(const Frame& frame,
                                                 std::span<const LaserObservation> lit,
                                                 std::string name) {
  constexpr double least_spacing_deg = 1;
  constexpr double most_spacing_deg = 7;
  constexpr double least_views = 12;
  constexpr int misses_per_skipped_frame = 3;
  const std::int64_t number = pictures.list.back().number;
  if (number < next_board_number) return;
  const Lens& lens = rig.lens.value();
  auto view = turning_board(find_board(frame, *given.board, lit), *given.board, lens, frame.size());
  missed_boards = view ? 0 : missed_boards + 1;
  if (view) {
    view->number = number;
    view->name = name.empty() ? fmt::format("frame {}", number) : std::move(name);
    boards.push_back(std::move(*view));
  }
  if (boards.size() >= 3) step_deg = rough_board_step_deg(boards);
  const double spacing_deg =
      std::clamp(static_cast<double>(boards.size()) * most_spacing_deg / least_views,
                 least_spacing_deg, most_spacing_deg);
  constexpr double most_skipped = 100;
  next_board_number =
      number + (step_deg > 0
                    ? static_cast<std::int64_t>(std::min(spacing_deg / step_deg, most_skipped))
                    : missed_boards / misses_per_skipped_frame);
}

void TurntableCalibration::State::estimate_step_from_marks() {
  if (step_deg > 0 || pictures.list.size() < next_estimate_at) return;
  next_estimate_at *= 3;
  constexpr double least_arc_rad = 10 * rad_per_deg;
  const std::optional<MarkMotion> motion = find_mark_motion(pictures);
  if (motion && motion->tracker.bundle().span_rad() > least_arc_rad)
    step_deg = std::abs(motion->tracker.step_rad()) * deg_per_rad;
}

void TurntableCalibration::State::fit(Report& report) const {
  constexpr std::size_t least_pictures = 4;
  if (pictures.list.empty() && dark_shots > 0) {
    throw Refusal(
        "the frames are dark but for the laser, so they show no marks and no board. Switch on a "
        "light, or expose for longer.");
  }
  if (pictures.list.size() == 1 && shots > 1) {
    throw Refusal(
        "nothing turns in these frames. Start the table, and if it is plain, lay a printed sheet "
        "on it.");
  }
  if (pictures.list.size() < least_pictures) {
    throw Refusal(
        fmt::format("the frames show the table at too few angles ({}). Take a dozen or more, over "
                    "a turn of 90° or "
                    "more.",
                    pictures.list.size()));
  }
  require_still_camera(pictures);
  MeasuredTurn turn = given.board
                          ? measure_board_turn(boards, *given.board, rig.lens.value(), report)
                          : measure_mark_turn(pictures, stripes, rig, given, report);
  point_axis_up(turn, stripes, rig);
  std::optional<TableTop> top = measured_table_top(turn, stripes, given);
  if (!top && given.board) {
    // The grain of the table may show its height beside a standing board.
    MeasuredTurn with_marks = turn;
    std::ranges::copy(marks_around(pictures, turn), std::back_inserter(with_marks.points));
    top = measured_table_top(with_marks, {}, {});
  } else if (top && top->is_board_face) {
    // A thick board's face is higher than the table, and would cut off the foot of a part.
    top = top_beside_board(turn, top->height_m, marks_around(pictures, turn)).value_or(*top);
  }
  report_turntable(turn, top ? *top : assumed_table_top(turn, rig), rig, given.commanded_step_deg,
                   report);
}

TurntableCalibration::TurntableCalibration(const CalibrationOptions& options,
                                           const TurntableOptions& given) {
  if (given.board_height_m && !given.board)
    throw Error("--board-height is for a board. Give --board and --square too.");
  if (given.distance_m && given.board)
    throw Error("a board gives the distance by its squares. Leave out --distance.");
  const Rig rig = rig_with_lens(options);
  const Rig lit = with_only_lasers(rig, options.only);
  state_ = std::make_unique<State>(
      State{rig, given, {lit, options.device}, lit.of_laser(0).settings.laser_hue_deg});
}

TurntableCalibration::TurntableCalibration(TurntableCalibration&&) noexcept = default;
TurntableCalibration& TurntableCalibration::operator=(TurntableCalibration&&) noexcept = default;
TurntableCalibration::~TurntableCalibration() = default;

void TurntableCalibration::see(const Shot& shot, std::string name) {
  constexpr double picture_spacing_deg = 1.4;
  State& state = *state_;
  state.require_lens_size(shot.lit.size());
  if (state.shots++ == 0)
    state.pictures.lens = turn_picture_lens(state.rig.lens.value(), shot.lit.size());
  if (shot.lit.stamp.fault != FrameFault::none) return;
  state.number_offset =
      std::max(state.number_offset, state.last_number + 1 - shot.lit.stamp.sequence);
  state.last_number = shot.lit.stamp.sequence + state.number_offset;
  std::vector<TurnPicture>& list = state.pictures.list;
  if (list.size() == most_turn_pictures) return;

  // The frames just after a picture may show the lasers at the same angle, so they are not skipped.
  const std::int64_t since = list.empty() ? 0 : state.last_number - list.back().number;
  const bool is_due = list.empty() || state.step_deg == 0 ||
                      static_cast<double>(since) * state.step_deg >= picture_spacing_deg;
  const bool may_be_of_cycle = std::cmp_less_equal(since, Laser::most);
  if (!is_due && (shot.dark || !may_be_of_cycle)) return;

  const Frame& frame = shot.dark ? *shot.dark : shot.lit;
  ShotStripes stripes = state.stripe_finder.find(shot);
  for (TurnStripe& stripe : stripes.in_space) stripe.number += state.number_offset;
  if (shot.dark) stripes.in_lit_frame.clear();
  TurnPicture picture = turn_picture(frame, state.laser_hue_deg, stripes.in_lit_frame);
  picture.number = frame.stamp.sequence + state.number_offset;
  const bool is_dark = picture.is_dark(list.empty() ? nullptr : &list.back());
  state.dark_shots += is_dark ? 1 : 0;
  const bool is_new =
      !is_dark &&
      (list.empty() || (picture.number > list.back().number && !is_still(list.back(), picture)));
  if ((is_new ? is_due : may_be_of_cycle) && state.stripes.size() < most_turn_stripes)
    std::ranges::move(stripes.in_space, std::back_inserter(state.stripes));
  if (!is_new || !is_due) return;
  list.push_back(std::move(picture));
  if (state.given.board) {
    state.look_for_board(frame, stripes.in_lit_frame, std::move(name));
  } else {
    state.estimate_step_from_marks();
  }
}

std::size_t TurntableCalibration::frames() const { return state_->shots; }

double TurntableCalibration::turned_deg() const { return state_->turned_deg(); }

bool TurntableCalibration::has_enough() const {
  // The estimate is rough, and the turn must surely close.
  constexpr double enough_deg = 390;
  return turned_deg() >= enough_deg || state_->pictures.list.size() == most_turn_pictures;
}

Report TurntableCalibration::fit() const {
  // run_and_grade() would clear the rig's zeros, which this calibration leaves valid.
  Report report;
  try {
    state_->fit(report);
  } catch (const Refusal& refusal) {
    report.advice.clear();
    report.refuse(refusal.what());
  }
  return report;
}

}  // namespace rangeline::calib
