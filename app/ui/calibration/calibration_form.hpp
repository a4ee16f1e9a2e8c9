#pragma once

#include <cstdint>
#include <string>

#include "app/model/units.hpp"
#include "app/ui/panels/tab.hpp"
#include "calib/board/board.hpp"
#include "calib/methods/floor_calibration.hpp"
#include "calib/methods/methods.hpp"
#include "calib/methods/travel_calibration.hpp"
#include "calib/methods/turntable_calibration.hpp"
#include "calib/model/calibration_options.hpp"
#include "calib/model/report.hpp"

namespace rangeline::ui {

/// The calibration methods, in the order in which the form offers them.
enum class CalibrationMethod : std::uint8_t {
  board,
  wall,
  table,
  floor,
  blocks,
  turntable,
  hand_eye,
  travel
};

/// The form that the user fills in before a calibration starts. Its fields are kept as text, and
/// are parsed only when the calibration needs them.
class CalibrationForm {
 public:
  explicit CalibrationForm(CalibrationMethod method = CalibrationMethod::board) : method_(method) {}

  void draw(const Rig& rig);

  [[nodiscard]] CalibrationMethod method() const { return method_; }
  /// Whether the method finds where the rig is or how it moves, and so keeps its lens and lasers.
  [[nodiscard]] bool keeps_geometry() const {
    return method_ == CalibrationMethod::floor || method_ >= CalibrationMethod::turntable;
  }
  /// Returns a form for practising the same method on a simulated scene, filled in with that
  /// scene's dimensions. The user's own form is left alone, because the simulator's square size
  /// would silently spoil a real calibration.
  [[nodiscard]] CalibrationForm for_practice(const Rig& rig) const;
  /// Returns the name of the simulated scene on which to practise this form's method.
  [[nodiscard]] std::string practice_source() const;

  /// These parse the fields, and throw an Error that names a field that is wrong.
  [[nodiscard]] calib::Board board() const;
  [[nodiscard]] calib::FloorCalibration::Reference floor_reference() const;
  [[nodiscard]] calib::TurntableOptions turntable() const;
  [[nodiscard]] calib::TravelObject travel_object() const;
  [[nodiscard]] calib::CalibrationOptions job(const Rig& rig, const std::string& device,
                                              const Warn& warn) const;
  [[nodiscard]] calib::Table table() const;
  [[nodiscard]] calib::TableLayout table_layout(std::optional<Size> frame_size) const;

 private:
  void draw_method();
  void draw_board();
  void draw_laser_count(const Rig& rig);
  void draw_laser_choice(const Rig& rig);
  void draw_shape(const Rig& rig);
  void draw_table();
  void draw_floor();
  void draw_turntable();
  void draw_travel();

  CalibrationMethod method_;
  calib::Pattern pattern_ = calib::Pattern::chessboard;
  std::optional<Shape> shape_;   ///< If the user has not chosen one, the rig's shape is used.
  std::size_t laser_count_ = 1;  ///< For a board. It is never taken as less than the rig's count.
  std::size_t wall_laser_ = 0;   ///< Which of the rig's lasers a wall calibrates.
  /// The direction in which the laser moves in the picture as the target comes nearer.
  std::optional<Direction> nearer_is_;
  std::string grid_ = "9x6";  ///< The number of the board's inner corners or circles.
  std::string square_ = "25mm";
  std::string camera_file_;
  std::string table_file_;
  std::string baseline_;
  std::string tape_offset_;  ///< How far the lens lies behind the tape measure's zero.
  std::string table_size_;   ///< The size of the pictures that the table's pixels refer to.
  std::string zero_px_;      ///< The row or column from which the model counts pixels.
  std::string lens_height_;
  std::string block_width_;
  bool floor_by_board_ = false;      ///< The floor is found from a board, not from the stripe.
  bool turntable_by_board_ = false;  ///< A board turns with the table, and not just any marks.
  std::string board_height_;
  std::string table_distance_;
  calib::TravelObject::Outline object_outline_ = calib::TravelObject::Outline::block;
  std::string object_size_;
  std::optional<Direction> object_moves_;  ///< Its direction in the picture.
  calib::TableColumns columns_;
  std::string typed_table_ = "image_row, distance_cm\n";
};

}  // namespace rangeline::ui
