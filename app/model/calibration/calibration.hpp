#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/model/calibration/distance_comparison.hpp"
#include "app/model/calibration/form.hpp"
#include "app/model/calibration/rig_basis.hpp"
#include "app/model/session.hpp"
#include "calib/guide/guide.hpp"

namespace rangeline::ui {

enum class CalibrationStage : std::uint8_t { form, capturing, fitting, result };

/// What a button of the Calibrate tab does.
enum class CalibrationAction : std::uint8_t {
  start,
  practise,
  capture,
  fit,
  drop_last,
  use,
  save,
  resume,
  discard
};

/// The state and the actions of the Calibrate tab, which the window and the web page both draw. It
/// leads from the form through capturing to the result. A calib::Guide does the capturing and
/// fitting on its own thread. The tab's wording is in guidance.hpp and report_text.hpp.
class Calibration {
 public:
  explicit Calibration(Session& session);

  /// Takes in the source's newest result, which may be null, and the guide's progress. Returns true
  /// if the progress has changed.
  bool update(const std::shared_ptr<const Result>& newest);
  /// Captures only while the session's view is on the Calibrate tab. This suits a single screen,
  /// but not several browsers that are each on a tab of their own.
  void pause_in_other_tabs() { pauses_in_other_tabs_ = true; }

  [[nodiscard]] const Session& session() const { return session_; }
  [[nodiscard]] CalibrationStage stage() const;
  /// The method that is under way, or else the form's.
  [[nodiscard]] CalibrationMethod method() const { return run_ ? run_->method : form_.method(); }
  [[nodiscard]] const CalibrationForm& form() const { return form_; }
  [[nodiscard]] const calib::GuideState& progress() const { return progress_; }
  /// Says why the frames or the result do not suit the rig any more, if that is so.
  [[nodiscard]] const std::optional<std::string>& conflict() const { return conflict_; }
  /// Whether the rig's settings have been edited since the calibration began.
  [[nodiscard]] bool ignores_new_settings() const { return ignores_new_settings_; }
  /// Whether there is a result, and the rig has it.
  [[nodiscard]] bool is_in_use() const;
  /// Whether the rig is as using the result left it, so that an undo takes back just that.
  [[nodiscard]] bool can_undo_use() const {
    return is_in_use() && run_.value().basis.came_from_use(session_.rig());
  }
  /// The unit in which the lengths of walls or blocks are typed and shown.
  [[nodiscard]] Unit capture_unit() const;
  /// The field for the length of the next wall or block, while those are being captured.
  [[nodiscard]] std::optional<CalibrationField> length_field() const;
  /// The field for a known distance, if the present stage offers the check against one.
  [[nodiscard]] std::optional<CalibrationField> check_field() const;
  [[nodiscard]] std::vector<CalibrationMessage> check_outcomes() const;

  // The calls below throw Error if they are refused, and then nothing has changed.

  /// Replaces the form, which is possible only at its own stage.
  void set_form(CalibrationForm form);
  /// Sets a field that is shown now: one of the form's, length_field() or check_field().
  void set_field(std::string_view key, const std::string& value);
  /// Presses one of the buttons that calibration_buttons() offers now.
  void perform(CalibrationAction action);
  /// Forgets the captured view of this name.
  void remove_view(const std::string& name);

 private:
  /// A calibration that has been started.
  struct Run {
    CalibrationMethod method;
    RigBasis basis;
    std::optional<std::string> source;  ///< The name of the source, unless a table is fitted.
    std::map<std::string, std::string> focus;  ///< The camera's focus controls at the start.
    std::optional<Rig> checked_rig;            ///< The rig for which `conflict_` was worked out.
  };

  void start(const CalibrationForm& form, const Rig& rig);
  void begin_guide(const CalibrationForm& form, const calib::CalibrationOptions& job);
  void start_pending_practice();
  void capture();
  void use_result();
  void discard();
  void require_form_stage() const;
  void require_frames() const;
  void check_rig_edits();
  void take_progress();
  [[nodiscard]] std::map<std::string, std::string> present_focus() const;
  [[nodiscard]] std::optional<double> simulated_length_m(bool of_block) const;

  Session& session_;
  CalibrationForm form_;
  std::optional<CalibrationForm> practice_;  ///< A practice that waits for its scene to open.
  std::optional<Run> run_;
  calib::GuideState progress_;
  std::optional<std::string> conflict_;
  bool ignores_new_settings_ = false;
  DistanceComparison comparison_;
  std::string typed_length_;
  std::weak_ptr<const Result> newest_;  ///< It is weak so that it keeps no camera's buffer.
  bool pauses_in_other_tabs_ = false;
  std::atomic<bool> guide_changed_ = false;
  calib::Guide guide_;
};

}  // namespace rangeline::ui
