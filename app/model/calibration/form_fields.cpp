// The part of CalibrationForm that lists each method's fields, with their wording.

#include "app/model/calibration/form.hpp"
#include "core/rig_file/rig_file.hpp"

namespace rangeline::ui {
namespace {

using FieldKind = CalibrationField::Kind;

CalibrationField choice_field(std::string key, std::string label, std::string help,
                              std::vector<std::string> choices, std::string value = "") {
  return {.key = std::move(key),
          .label = std::move(label),
          .help = std::move(help),
          .kind = FieldKind::choice,
          .choices = std::move(choices),
          .value = std::move(value)};
}

CalibrationField direction_field(std::string key, std::string label, const std::string& help) {
  return {.key = std::move(key),
          .label = std::move(label),
          .help = help + " Click again to clear it.",
          .kind = FieldKind::clearable_choice,
          .choices = {direction_words.begin(), direction_words.end()}};
}

void add_table_fields(std::vector<CalibrationField>& fields) {
  fields.insert(
      fields.end(),
      {direction_field("nearer_is", "Nearer is",
                       "The direction in which the laser moves in the picture as the target comes "
                       "nearer. Only a table with px_from_centre needs it."),
       {"table_size", "Size", "The size of the pictures that the pixel positions were read from.",
        "same as the source"},
       {"zero_px", "Zero px", "The row or column from which the model counts pixels.",
        "the middle"},
       {"table_file", "File",
        "A table saved from a spreadsheet. If a file is given, the text below is ignored.",
        "CSV, or type below", FieldKind::file},
       {"pixel_column", "Pixels",
        "The name or number of the column that holds the pixel positions.", "column, if ambiguous"},
       {"distance_column", "Distances",
        "The name or number of the column that holds the measured distances.",
        "column, if ambiguous"},
       {.key = "table", .kind = FieldKind::lines}});
}

}  // namespace

std::string_view CalibrationForm::summary() const {
  constexpr std::array<std::string_view, calibration_method_names.size()> summaries{
      "Best for a line laser. Show a printed board in a dozen poses, with the laser left on.",
      "Needs no board. Face a wall squarely from five distances, and measure each with a tape.",
      "Fits pixel positions and distances that you have already noted down.",
      "Finds the mounting of a calibrated rig, from the stripe on the floor or a board lying "
      "there.",
      "Gives true heights on a bench. Put blocks of known height under the stripe, one at a time.",
      "Finds a turntable's axis, height and step, from a board or any marks that turn with it.",
      "Finds the camera's pose on an arm's flange. Fix a board, and let the arm look at it from a "
      "dozen poses.",
      "Finds the direction of a belt's travel and its step, from a block or a disc of known size "
      "that passes under the stripe."};
  return summaries.at(static_cast<std::size_t>(method_));
}

std::vector<CalibrationField> CalibrationForm::fields(const Rig& rig) const {
  std::vector<CalibrationField> fields;
  switch (method_) {
    case CalibrationMethod::board:
    case CalibrationMethod::hand_eye: add_board_fields(fields, rig); break;
    case CalibrationMethod::wall:
    case CalibrationMethod::table: add_tape_fields(fields, rig); break;
    case CalibrationMethod::floor: add_floor_fields(fields, rig); break;
    case CalibrationMethod::turntable: add_turntable_fields(fields, rig); break;
    case CalibrationMethod::travel: add_travel_fields(fields); break;
    case CalibrationMethod::blocks:
      fields.push_back({"block_width", "Width",
                        "The blocks' width along the stripe. Without it, heights are calibrated "
                        "but widths are not.",
                        "such as 30mm, if known"});
      break;
  }
  if (method_ != CalibrationMethod::floor && method_ != CalibrationMethod::travel) {
    fields.push_back({"camera_file", "Camera",
                      "A file with the lens's calibration, from ROS, OpenCV or another rig.",
                      "file, if you have one", FieldKind::file});
  }
  if (method_ == CalibrationMethod::table) add_table_fields(fields);
  // A field whose value depends on the rig has it already.
  for (CalibrationField& field : fields) {
    if (field.value.empty()) field.value = value(field.key);
  }
  return fields;
}

void CalibrationForm::add_board_fields(std::vector<CalibrationField>& fields,
                                       const Rig& rig) const {
  fields.insert(
      fields.end(),
      {choice_field("pattern", "Pattern", "Offset is OpenCV's asymmetric grid of circles.",
                    {"Chess", "Circles", "Offset"}),
       {"count", "Count",
        "The number of inner corners, where four squares meet, or of circles, as ACROSSxDOWN."},
       {"square", "Square",
        "A square's side, or the step between rows of circles, as measured on the print. Every "
        "range scales with it."}});
  if (method_ != CalibrationMethod::board) return;
  std::vector<std::string> counts;
  for (std::size_t count = rig.laser_count(); count <= Laser::most; ++count)
    counts.push_back(std::to_string(count));
  fields.push_back(choice_field("lasers", "Lasers",
                                "How many lasers to calibrate. They may be on together or in turn.",
                                counts, std::to_string(laser_count(rig))));
}

void CalibrationForm::add_tape_fields(std::vector<CalibrationField>& fields, const Rig& rig) const {
  if (method_ == CalibrationMethod::wall && rig.lasers.size() > 1) {
    std::vector<std::string> names;
    for (const Laser& laser : rig.lasers) names.push_back(laser.name);
    fields.push_back(choice_field("laser", "Laser",
                                  "The laser to calibrate. Switch the others off, unless they take "
                                  "turns. They keep their calibration.",
                                  names, wall_laser(rig)));
  } else {
    fields.push_back(choice_field("shape", "Laser", "A line laser, or a pointer.", {"Line", "Dot"},
                                  shape(rig) == Shape::dot ? "Dot" : "Line"));
  }
  fields.insert(fields.end(),
                {{"baseline", "Baseline",
                  "The distance from the lens to the laser. It sets the angular model's scale "
                  "across the picture.",
                  "such as 60mm, if known"},
                 {"tape_offset", "Tape offset",
                  "How far the lens lies behind the tape's zero. Type 0 if you measured from the "
                  "lens, or leave it empty to have it fitted.",
                  "fitted"}});
}

void CalibrationForm::add_floor_fields(std::vector<CalibrationField>& fields,
                                       const Rig& rig) const {
  fields.push_back(choice_field(
      "floor_from", "From",
      "What shows where the floor is. A board is more accurate if the stripe lies close to the "
      "rig.",
      {"Stripe", "Board"}));
  if (value("floor_from") == "Board") return add_board_fields(fields, rig);
  fields.push_back({"lens_height", "Lens height",
                    "The distance from the floor to the middle of the lens, measured with a tape.",
                    "such as 40cm"});
}

void CalibrationForm::add_turntable_fields(std::vector<CalibrationField>& fields,
                                           const Rig& rig) const {
  fields.push_back(choice_field(
      "turntable_from", "From",
      "What turns with the table: any print or marks, or a board, which is more accurate.",
      {"Marks", "Board"}));
  if (value("turntable_from") != "Board") {
    fields.push_back(
        {"table_distance", "Distance",
         "From the lens to the middle of the table. It gives the scale if no stripe is in view.",
         "by the stripe"});
    return;
  }
  add_board_fields(fields, rig);
  fields.push_back({"board_height", "Height",
                    "How far the board's lowest inner corners are above the table. For a board "
                    "that lies flat, this is its thickness.",
                    "by the stripe"});
}

void CalibrationForm::add_travel_fields(std::vector<CalibrationField>& fields) const {
  const bool is_block = value("object") == "Block";
  fields.insert(
      fields.end(),
      {choice_field("object", "Object",
                    "It needs a flat top and upright sides, and may lie at any angle.",
                    {"Block", "Disc"}),
       {"object_size", "Size",
        is_block ? "The block's length, breadth and height, with commas between."
                 : "The disc's diameter and height, with a comma between.",
        is_block ? "such as 30mm,20mm,10mm" : "such as 25mm,5mm"},
       direction_field("moves", "Moves",
                       "The way that the object moves through the picture. It is needed only if "
                       "its shadows do not tell.")});
}

}  // namespace rangeline::ui
