#pragma once

#include <functional>
#include <optional>
#include <string>

#include "app/ui/calibration/calibration_form.hpp"
#include "app/ui/model/session.hpp"
#include "app/ui/panels/tab.hpp"
#include "calib/guide/distance_check.hpp"
#include "calib/guide/guide.hpp"

namespace rangeline::ui {

/// Shows a calib::Guide: the form, then the capture, then the result and a check of it.
class CalibrationTab final : public Tab {
 public:
  explicit CalibrationTab(Session& session) : session_(session), guide_(session.waker()) {}

  [[nodiscard]] std::string_view title() const override { return "Calibrate"; }
  void observe(const Result& result) override;
  void draw_column() override;
  void draw_over_picture(const PictureCanvas& canvas) override;

 private:
  void draw_start();
  void draw_board_capture();
  void draw_wall_capture();
  void draw_capture_buttons(std::size_t captured, bool enough);
  void draw_result(const calib::Report& report);
  void draw_check();

  void start(const CalibrationForm& form, const Rig& rig);
  void practise();
  void start_over();
  /// Keeps an Error from `action` to show it.
  void attempt(const std::function<void()>& action);
  /// Where the simulator's wall stands, if that is what the window shows.
  [[nodiscard]] std::optional<double> practice_wall_m() const;

  Session& session_;
  CalibrationForm form_;
  calib::Guide guide_;
  calib::GuideState state_;
  calib::DistanceCheck check_;
  bool capturing_ = false;
  std::optional<Size> frame_size_;
  double frame_time_s_ = 0;
  std::string wall_distance_;
  std::string known_distance_;
  std::string mistake_;
};

}  // namespace rangeline::ui
