#include "app/model/calibration/form.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.hpp"
#include "core/files/input_file.hpp"
#include "core/rig_file/rig_file.hpp"

namespace rangeline::ui {
namespace {

struct FieldDefault {
  std::string_view key;
  std::string_view value;
  std::string_view source;  ///< The simulated scene for which it holds. If empty, it holds for any.
};

/// The first entry that matches is used, and a field with no entry starts empty.
constexpr std::array field_defaults{
    FieldDefault{"square", "30mm", "sim:board"},
    FieldDefault{"square", "30mm", "sim:circles"},
    FieldDefault{"square", "13mm", "sim:turntable-board"},
    FieldDefault{"square", "5mm", "sim:arm-board"},
    FieldDefault{"pattern", "Circles", "sim:circles"},
    FieldDefault{"lens_height", "40cm", "sim:floor"},
    FieldDefault{"block_width", "35mm", "sim:blocks"},
    FieldDefault{"object_size", "30mm,20mm,10mm", "sim:belt-blocks"},
    FieldDefault{"pattern", "Chess"},
    FieldDefault{"count", "9x6"},
    FieldDefault{"square", "25mm"},
    FieldDefault{"lasers", "1"},
    FieldDefault{"floor_from", "Stripe"},
    FieldDefault{"turntable_from", "Marks"},
    FieldDefault{"object", "Block"},
    FieldDefault{"table", "image_row, distance_cm\n"}};

/// Parses an optional field, and returns nothing if it is empty. An Error names the field's label.
template <typename Value>
std::optional<Value> if_typed(std::string_view label, const std::string& text,
                              Value (*parse)(std::string_view)) {
  if (trim(text).empty()) return std::nullopt;
  return in_context(label, [&] { return parse(text); });
}

}  // namespace

std::string CalibrationForm::value(std::string_view key) const {
  if (const auto given = values_.find(key); given != values_.end()) return given->second;
  for (const FieldDefault& entry : field_defaults) {
    if (entry.key == key && (entry.source.empty() || entry.source == source_name_))
      return std::string(entry.value);
  }
  return "";
}

void CalibrationForm::set(std::string_view key, const std::string& value, const Rig& rig) {
  const std::vector<CalibrationField> all = fields(rig);
  const auto field = std::ranges::find(all, key, &CalibrationField::key);
  if (field == all.end()) throw Error(fmt::format("The form has no field {}.", in_quotes(key)));
  const bool clears = value.empty() && field->kind == CalibrationField::Kind::clearable_choice;
  if (!field->choices.empty() && !clears && std::ranges::count(field->choices, value) == 0) {
    throw Error(fmt::format("{}: {} is not one of {}.", field->label, in_quotes(value),
                            fmt::join(field->choices, ", ")));
  }
  values_[field->key] = value;
}

Shape CalibrationForm::shape(const Rig& rig) const {
  const std::string chosen = value("shape");
  if (chosen.empty()) return rig.settings.shape;
  return chosen == "Dot" ? Shape::dot : Shape::line;
}

/// A calibration never takes a laser away from the rig.
std::size_t CalibrationForm::laser_count(const Rig& rig) const {
  return std::max<std::size_t>(parse_integer(value("lasers"), 1, Laser::most), rig.laser_count());
}

/// Returns the name of the laser that a wall calibrates. The rig must have a list of lasers.
std::string CalibrationForm::wall_laser(const Rig& rig) const {
  const auto chosen = std::ranges::find(rig.lasers, value("laser"), &Laser::name);
  return (chosen == rig.lasers.end() ? rig.lasers.at(0) : *chosen).name;
}

std::optional<Direction> CalibrationForm::direction(std::string_view key) const {
  const std::string word = value(key);
  if (word.empty()) return std::nullopt;
  return one_of<Direction>(direction_words)(word);
}

CalibrationForm CalibrationForm::for_practice(const Rig& rig) const {
  CalibrationForm form(method_);
  form.values_ = {{"turntable_from", value("turntable_from")},
                  {"shape", shape(rig) == Shape::dot ? "Dot" : "Line"}};
  if (!keeps_geometry(method_) && value("pattern") != "Chess") form.values_["pattern"] = "Circles";
  form.follow_source(form.practice_source());
  return form;
}

std::string CalibrationForm::practice_source() const {
  if (method_ == CalibrationMethod::floor) return "sim:floor";
  if (method_ == CalibrationMethod::blocks) return "sim:blocks";
  if (method_ == CalibrationMethod::travel) return "sim:belt-blocks";
  if (method_ == CalibrationMethod::hand_eye) return "sim:arm-board";
  if (method_ == CalibrationMethod::turntable)
    return value("turntable_from") == "Board" ? "sim:turntable-board" : "sim:turntable-marks";
  if (method_ != CalibrationMethod::board)
    return value("shape") == "Dot" ? "sim:pointer" : "sim:wall";
  return value("pattern") == "Chess" ? "sim:board" : "sim:circles";
}

calib::Board CalibrationForm::board() const {
  const std::string pattern = value("pattern");
  return {pattern == "Chess"     ? calib::Pattern::chessboard
          : pattern == "Circles" ? calib::Pattern::circles
                                 : calib::Pattern::acircles,
          in_context("Count", [&] { return calib::parse_grid(value("count")); }),
          in_context("Square", [&] { return calib::parse_square_m(value("square")); })};
}

calib::FloorCalibration::Reference CalibrationForm::floor_reference() const {
  if (value("floor_from") == "Board") return board();
  const auto height_m = if_typed("Lens height", value("lens_height"), calib::parse_lens_height_m);
  if (!height_m) throw Error("Lens height: measure it from the floor, and type it, as in 40cm");
  return *height_m;
}

calib::TurntableOptions CalibrationForm::turntable() const {
  if (value("turntable_from") != "Board")
    return {.distance_m = if_typed("Distance", value("table_distance"), calib::parse_distance_m)};
  return {board(), if_typed("Height", value("board_height"), calib::parse_board_height_m)};
}

calib::TravelObject CalibrationForm::travel_object() const {
  using Outline = calib::TravelObject::Outline;
  const Outline outline = value("object") == "Block" ? Outline::block : Outline::disc;
  calib::TravelObject object =
      in_context("Size", [&] { return calib::parse_travel_object(outline, value("object_size")); });
  object.moves = direction("moves");
  return object;
}

calib::CalibrationOptions CalibrationForm::job(const Rig& rig, const std::string& device,
                                               const Warn& warn) const {
  calib::CalibrationOptions job{.rig = rig, .device = device};
  if (method_ == CalibrationMethod::floor || method_ == CalibrationMethod::travel) return job;
  if (const std::string file(trim(value("camera_file"))); !file.empty())
    job.camera = calib::load_camera_file(file, warn);
  if (keeps_geometry(method_)) return job;
  const bool by_tape = method_ == CalibrationMethod::wall || method_ == CalibrationMethod::table;
  job.rig.settings.shape = by_tape ? shape(rig) : Shape::line;
  if (method_ == CalibrationMethod::board) job.lasers = laser_count(rig);
  if (method_ == CalibrationMethod::wall && rig.lasers.size() > 1) {
    job.only = {wall_laser(rig)};
    job.rig.settings.shape = rig.settings.shape;
  }
  if (by_tape) {
    job.baseline_m = if_typed("Baseline", value("baseline"), calib::parse_baseline_m);
    job.tape_offset_m = if_typed("Tape offset", value("tape_offset"), calib::parse_tape_offset_m);
  }
  if (method_ == CalibrationMethod::blocks)
    job.block_width_m = if_typed("Width", value("block_width"), calib::parse_block_width_m);
  return job;
}

calib::Table CalibrationForm::table() const {
  const calib::TableColumns columns{.pixels = value("pixel_column"),
                                    .distances = value("distance_column")};
  const std::string file(trim(value("table_file")));
  return file.empty() ? calib::parse_table(value("table"), "The table", columns)
                      : calib::parse_table(read_text_file(file), file, columns);
}

calib::TableLayout CalibrationForm::table_layout(std::optional<Size> frame_size) const {
  const auto size = if_typed("Size", value("table_size"), parse_size);
  return {size ? size : frame_size, if_typed("Zero px", value("zero_px"), parse_number),
          direction("nearer_is")};
}

}  // namespace rangeline::ui
