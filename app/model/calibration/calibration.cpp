#include "app/model/calibration/calibration.hpp"

#include <fmt/format.h>

#include "app/model/calibration/guidance.hpp"
#include "core/base/text.hpp"
#include "core/sim/scenes.hpp"
#include "core/sources/camera/focus_lock.hpp"

namespace rangeline::ui {
namespace {

/// The lasers that --only leaves out are saved with the result, and their planes hold only for the
/// present lens and mounting. This returns the job as `rangeline calibrate --only` would have it,
/// so that the same checks protect them.
calib::CalibrationOptions with_unused_lasers(calib::CalibrationOptions job,
                                             CalibrationMethod method, const UnusedLasers& unused) {
  if (unused.names().empty()) return job;
  if (!keeps_geometry(method) && !job.rig.lasers.empty()) {
    if (job.only.empty()) job.only = laser_names_of(job.rig);
    job.rig = unused.restored_to(job.rig);
  }
  return calib::with_known_lens(job);
}

}  // namespace

Calibration::Calibration(Session& session)
    : session_(session), guide_([this, wake = session.waker()] {
        guide_changed_ = true;
        wake();
      }) {}

bool Calibration::update(const std::shared_ptr<const Result>& newest) {
  const std::string& source = session_.source().name;
  form_.follow_source(source);
  // Captures from two sources must not mix, and a fit holds only for the source that it came from.
  if (run_ && run_->source && run_->source != source) discard();
  check_rig_edits();
  if (!pauses_in_other_tabs_ || session_.view.page == Page::calibrate) {
    const bool is_new = std::exchange(newest_, newest).lock() != newest;
    if (newest && is_new) {
      if (run_ && !conflict_ && !session_.ranging_problem()) guide_.see(newest->shot);
      if (practice_ && source == practice_->practice_source()) start_pending_practice();
    }
    if (const Inspection* const shown = session_.shown()) comparison_.observe(*shown);
  }
  const bool changed = guide_changed_.exchange(false);
  if (run_ && (changed || run_->method == CalibrationMethod::travel)) take_progress();
  return changed;
}

/// The travel is calibrated from every scan, and so by the session instead of the guide.
void Calibration::take_progress() {
  if (method() != CalibrationMethod::travel) {
    progress_ = guide_.state();
    return;
  }
  const TravelCapture& travel = session_.travel;
  progress_ = {.frames = travel.scans(),
               .fitting = travel.fitting(),
               .report = travel.report(),
               .problem = travel.problem()};
}

void Calibration::check_rig_edits() {
  const Rig& rig = session_.rig();
  if (!run_ || run_->checked_rig == rig) return;
  ignores_new_settings_ = run_->basis.has_other_settings(rig);
  conflict_ = run_->basis.conflict_with(rig);
  // A lost camera cannot be asked for its focus, so that check waits until it is back.
  if (session_.ranging_problem() && !run_->focus.empty()) return;
  run_->checked_rig = rig;
  session_.attempt([&] {
    if (!run_->focus.empty() && present_focus() != run_->focus)
      conflict_ =
          "The focus has changed since this calibration began. Set it back, or start again.";
  });
}

std::map<std::string, std::string> Calibration::present_focus() const {
  CameraSettings camera;
  const Player* const player = session_.player();
  if (player != nullptr && player->pipeline().source().controls() != nullptr)
    keep_focus(*player->pipeline().source().controls(), camera);
  return camera.controls;
}

CalibrationStage Calibration::stage() const {
  if (progress_.report) return CalibrationStage::result;
  if (progress_.fitting) return CalibrationStage::fitting;
  return run_ && run_->method != CalibrationMethod::table ? CalibrationStage::capturing
                                                          : CalibrationStage::form;
}

bool Calibration::is_in_use() const {
  return run_ && progress_.report && progress_.report->rig &&
         run_->basis.merge(session_.rig(), *progress_.report->rig) == session_.rig();
}

/// Returns the true distance of the simulator's practice wall, or the height of its block, if that
/// scene is the source.
std::optional<double> Calibration::simulated_length_m(bool of_block) const {
  const auto newest = newest_.lock();
  if (!newest) return std::nullopt;
  const double time_s = std::chrono::duration<double>(newest->shot.lit.stamp.time).count();
  const std::string& source = session_.source().name;
  if (of_block && source == "sim:blocks") return sim::practice_height_m(time_s);
  if (source == "sim:wall" || source == "sim:pointer") return sim::practice_distance_m(time_s);
  return std::nullopt;
}

Unit Calibration::capture_unit() const {
  const Unit unit = session_.view.unit;
  return method() == CalibrationMethod::blocks && unit == Unit::m ? Unit::mm : unit;
}

std::optional<CalibrationField> Calibration::length_field() const {
  const bool blocks = method() == CalibrationMethod::blocks;
  if (stage() != CalibrationStage::capturing || (!blocks && method() != CalibrationMethod::wall))
    return std::nullopt;
  CalibrationField field =
      blocks ? CalibrationField{"length", "Height", "The block's height. Type 0 for the bare bed.",
                                "such as 5mm"}
             : CalibrationField{"length", "Distance",
                                "The distance from the tape's zero to the wall.", "such as 40cm"};
  if (const auto simulated_m = simulated_length_m(blocks))
    field.placeholder = "simulated: " + length_text(*simulated_m, capture_unit());
  field.value = typed_length_;
  return field;
}

std::optional<CalibrationField> Calibration::check_field() const {
  const bool is_offered =
      stage() == CalibrationStage::form
          ? session_.rig().calibrated() && form_.method() != CalibrationMethod::hand_eye
          : method() <= CalibrationMethod::table && is_in_use();
  if (!is_offered) return std::nullopt;
  return comparison_.field(session_.view.unit, simulated_length_m(false));
}

std::vector<CalibrationMessage> Calibration::check_outcomes() const {
  return comparison_.outcomes(session_, simulated_length_m(false));
}

void Calibration::require_form_stage() const {
  if (stage() != CalibrationStage::form)
    throw Error("A calibration is under way. Cancel it or start over before you change the form.");
}

void Calibration::set_form(CalibrationForm form) {
  require_form_stage();
  // The only run that shows the form is a table's, whose fit has failed or has been put aside.
  if (form.method() != method()) discard();
  form_ = std::move(form);
}

void Calibration::set_field(std::string_view key, const std::string& value) {
  if (const auto length = length_field(); length && length->key == key) {
    typed_length_ = value;
  } else if (const auto known = check_field(); known && known->key == key) {
    comparison_.set_known(value);
  } else {
    require_form_stage();
    form_.set(key, value, session_.rig());
  }
}

void Calibration::perform(CalibrationAction action) {
  check_rig_edits();
  const std::vector<CalibrationButton> buttons = calibration_buttons(*this);
  const auto button = std::ranges::find(buttons, action, &CalibrationButton::action);
  if (button == buttons.end() || !button->is_enabled)
    throw Error(conflict_.value_or("That is not possible at this step of the calibration."));
  const bool of_travel = method() == CalibrationMethod::travel;
  switch (action) {
    case CalibrationAction::start: start(form_, session_.rig()); break;
    case CalibrationAction::practise:
      practice_ = form_.for_practice(session_.rig());
      session_.open({practice_->practice_source()});
      break;
    case CalibrationAction::capture: capture(); break;
    case CalibrationAction::fit: of_travel ? session_.travel.fit() : guide_.fit(); break;
    case CalibrationAction::drop_last: guide_.drop_last(); break;
    case CalibrationAction::use: use_result(); break;
    case CalibrationAction::save: session_.save(); break;
    case CalibrationAction::resume: of_travel ? session_.travel.resume() : guide_.resume(); break;
    case CalibrationAction::discard: discard(); break;
  }
  if (run_) take_progress();
}

void Calibration::remove_view(const std::string& name) {
  if (stage() != CalibrationStage::capturing ||
      std::ranges::count(progress_.views, name, &calib::CapturedView::name) == 0)
    throw Error(fmt::format("There is no captured view {} to remove.", in_quotes(name)));
  guide_.drop(name);
}

/// A practice uses the default settings, because the user's own, such as a region, are not meant
/// for the simulator.
void Calibration::start_pending_practice() {
  const CalibrationForm form = *std::exchange(practice_, std::nullopt);
  session_.attempt([&] { start(form, keeps_geometry(form.method()) ? session_.rig() : Rig{}); });
}

void Calibration::require_frames() const {
  if (const auto& problem = session_.ranging_problem())
    throw Error("There is no picture to calibrate with: " + *problem);
}

void Calibration::start(const CalibrationForm& form, const Rig& rig) {
  const CalibrationMethod method = form.method();
  if (method == CalibrationMethod::hand_eye && !session_.has_poses())
    throw Error("The source has no poses of the arm. Choose a file or a pipe of them below.");
  if (method == CalibrationMethod::floor && !rig.calibrated())
    throw Error("The floor is found with a rig that gives distances. Use Board or Wall first.");
  const Warn tell = [&](const std::string& message) { session_.notify(message); };
  const UnusedLasers& unused = session_.document().unused_lasers();
  calib::CalibrationOptions job =
      with_unused_lasers(form.job(rig, session_.device(), tell), method, unused);
  Run run{method, RigBasis(method, session_.rig(), unused.names())};
  if (method == CalibrationMethod::table) {
    job.rig.practice = false;
  } else if (const Player* const player = session_.player()) {
    require_frames();
    calib::prepare_source_for_calibration(player->pipeline().source(), job.rig, tell);
    // A practice rig remains one if its geometry is kept.
    job.rig.practice |= keeps_geometry(method) && rig.practice;
    run.source = session_.source().name;
    run.focus = present_focus();
    // A still picture gives no further result.
    if (const auto newest = newest_.lock()) guide_.see(newest->shot);
  }
  try {
    begin_guide(form, job);
  } catch (const Error&) {
    discard();
    throw;
  }
  run_ = std::move(run);
  take_progress();
}

void Calibration::begin_guide(const CalibrationForm& form, const calib::CalibrationOptions& job) {
  switch (form.method()) {
    case CalibrationMethod::board: guide_.begin_board(form.board(), job); break;
    case CalibrationMethod::wall: guide_.begin_wall(job); break;
    case CalibrationMethod::blocks: guide_.begin_blocks(job); break;
    case CalibrationMethod::floor: guide_.begin_floor(form.floor_reference(), job); break;
    case CalibrationMethod::turntable: guide_.begin_turntable(form.turntable(), job); break;
    case CalibrationMethod::hand_eye:
      guide_.begin_hand_eye(form.board(), job, session_.source().kind == SourceKind::images);
      break;
    case CalibrationMethod::travel: session_.travel.begin(job.rig, form.travel_object()); break;
    case CalibrationMethod::table: {
      const auto newest = newest_.lock();
      const auto size = newest ? std::optional(newest->shot.lit.size()) : std::nullopt;
      guide_.fit_table(form.table(), form.table_layout(size), job);
      break;
    }
  }
}

void Calibration::capture() {
  require_frames();
  const bool blocks = method() == CalibrationMethod::blocks;
  std::optional<double> length_m = simulated_length_m(blocks);
  if (!trim(typed_length_).empty()) {
    const std::string typed = with_unit(typed_length_, capture_unit());
    length_m = blocks ? calib::parse_block_height_m(typed) : calib::parse_distance_m(typed);
  }
  if (!length_m) {
    throw Error(blocks ? "Give the block's height."
                       : "Hold the rig still in front of the wall, and give the wall's distance.");
  }
  guide_.capture(*length_m);
  typed_length_.clear();
}

/// The session refuses an invalid rig with a notice, and then keeps its own.
void Calibration::use_result() {
  RigBasis& basis = run_.value().basis;
  const Rig before = session_.rig();
  session_.apply(basis.merge(before, progress_.report.value().rig.value()));
  if (session_.rig() == before) throw Error("This calibration does not suit the present rig.");
  basis.note_use(session_.rig());
}

void Calibration::discard() {
  guide_.reset();
  session_.travel.reset();
  run_.reset();
  progress_ = {};
  conflict_.reset();
  ignores_new_settings_ = false;
}

}  // namespace rangeline::ui
