#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "app/model/calibration/field.hpp"
#include "calib/board/board.hpp"
#include "calib/methods/floor_calibration.hpp"
#include "calib/methods/methods.hpp"
#include "calib/methods/travel_calibration.hpp"
#include "calib/methods/turntable_calibration.hpp"
#include "calib/model/calibration_options.hpp"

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
inline constexpr std::array<std::string_view, 8> calibration_method_names{
    "Board", "Wall", "Table", "Floor", "Blocks", "Turntable", "Hand-eye", "Travel"};

/// Whether the method finds where the rig is or how it moves, and so keeps its lens and lasers.
constexpr bool keeps_geometry(CalibrationMethod method) {
  return method == CalibrationMethod::floor || method >= CalibrationMethod::turntable;
}

/// The form that the user fills in before a calibration starts. Its fields are kept as text, and
/// are parsed only when the calibration needs them.
class CalibrationForm {
 public:
  explicit CalibrationForm(CalibrationMethod method = CalibrationMethod::board) : method_(method) {}

  [[nodiscard]] CalibrationMethod method() const { return method_; }
  void set_method(CalibrationMethod method) { method_ = method; }
  /// Says in a sentence or two what the method is for.
  [[nodiscard]] std::string_view summary() const;
  /// Returns the fields that the method and the choices so far call for, from top to bottom.
  [[nodiscard]] std::vector<CalibrationField> fields(const Rig& rig) const;
  /// Throws Error if fields() has no such field, or if the value is not one of its choices.
  void set(std::string_view key, const std::string& value, const Rig& rig);

  /// If the source is one of the simulator's practice scenes, the fields that the user has not set
  /// show that scene's dimensions. They are forgotten with the scene, because the simulator's
  /// square size would silently spoil a real calibration.
  void follow_source(std::string source_name) { source_name_ = std::move(source_name); }
  /// Returns a form for practising the same method on its simulated scene.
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
  /// Returns what the user has set, or else the field's default.
  [[nodiscard]] std::string value(std::string_view key) const;
  [[nodiscard]] Shape shape(const Rig& rig) const;
  [[nodiscard]] std::size_t laser_count(const Rig& rig) const;
  [[nodiscard]] std::string wall_laser(const Rig& rig) const;
  [[nodiscard]] std::optional<Direction> direction(std::string_view key) const;

  void add_board_fields(std::vector<CalibrationField>& fields, const Rig& rig) const;
  void add_tape_fields(std::vector<CalibrationField>& fields, const Rig& rig) const;
  void add_floor_fields(std::vector<CalibrationField>& fields, const Rig& rig) const;
  void add_turntable_fields(std::vector<CalibrationField>& fields, const Rig& rig) const;
  void add_travel_fields(std::vector<CalibrationField>& fields) const;

  CalibrationMethod method_;
  std::map<std::string, std::string, std::less<>> values_;  ///< What the user has set, by key.
  std::string source_name_;
};

}  // namespace rangeline::ui
