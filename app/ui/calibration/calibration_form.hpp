#pragma once

#include <cstdint>
#include <string>

#include "calib/board/board.hpp"
#include "calib/job.hpp"
#include "calib/table_calibration.hpp"

namespace rangeline::ui {

enum class Way : std::uint8_t { board, wall, table };

/// What the user says before a calibration starts. It stays text until it is needed.
class CalibrationForm {
 public:
  void draw(const Rig& rig);

  [[nodiscard]] Way way() const { return way_; }
  /// Fills in the simulator's board, and gives the source to practise this way on.
  std::string prepare_practice();

  /// These throw an Error that says which entry is wrong.
  [[nodiscard]] calib::Board board() const;
  [[nodiscard]] calib::Job job(const Rig& rig, const std::string& device, const Warn& warn) const;
  [[nodiscard]] calib::Table table() const;
  [[nodiscard]] calib::TableLayout table_layout(std::optional<Size> frame_size) const;

 private:
  void draw_board();
  void draw_shape(const Rig& rig);
  void draw_table();

  Way way_ = Way::board;
  calib::Pattern pattern_ = calib::Pattern::chessboard;
  std::optional<Shape> shape_;  ///< Until it is chosen, the rig's.
  std::optional<Direction> nearer_is_;
  std::string grid_ = "9x6";
  std::string square_ = "25mm";
  std::string camera_file_;
  std::string table_file_;
  std::string typed_table_ = "image_row, distance_cm\n";
};

}  // namespace rangeline::ui
