// Lists, parses, reads and writes a camera's controls through V4L2's extended control ioctls.

#include <fmt/format.h>
#include <linux/videodev2.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/sources/camera/controls.hpp"

namespace rangeline {

std::string Control::value_text() const {
  if (kind == Kind::text) return text;
  const auto choice = std::ranges::find(choices, value, &Choice::value);
  return choice == choices.end() ? std::to_string(value) : choice->name;
}

namespace v4l2 {
namespace {

/// Turns a label into a name as v4l2-ctl does: "Exposure Time, Absolute" becomes
/// "exposure_time_absolute".
std::string label_to_name(std::string_view label) {
  std::string name;
  bool gap = false;
  for (const char c : to_lower(label)) {
    const bool letter = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
    if (letter && gap && !name.empty()) name += '_';
    if (letter) name += c;
    gap = !letter;
  }
  return name;
}

/// Returns nothing for a control that is disabled, or that holds an array or a structure.
std::optional<Control::Kind> kind_of(const v4l2_query_ext_ctrl& query) {
  if (query.nr_of_dims > 0 || (query.flags & V4L2_CTRL_FLAG_DISABLED) != 0) return std::nullopt;
  switch (query.type) {
    case V4L2_CTRL_TYPE_INTEGER:
    case V4L2_CTRL_TYPE_INTEGER64:
    case V4L2_CTRL_TYPE_BITMASK: return Control::Kind::integer;
    case V4L2_CTRL_TYPE_BOOLEAN: return Control::Kind::boolean;
    case V4L2_CTRL_TYPE_MENU:
    case V4L2_CTRL_TYPE_INTEGER_MENU: return Control::Kind::menu;
    case V4L2_CTRL_TYPE_BUTTON: return Control::Kind::button;
    case V4L2_CTRL_TYPE_STRING: return Control::Kind::text;
    default: return std::nullopt;
  }
}

std::vector<Control::Choice> list_choices(const Device& device, const v4l2_query_ext_ctrl& query) {
  std::vector<Control::Choice> choices;
  for (std::int64_t index = query.minimum; index <= query.maximum; ++index) {
    v4l2_querymenu item{.id = query.id, .index = static_cast<std::uint32_t>(index)};
    if (device.attempt(VIDIOC_QUERYMENU, item) != 0) continue;  // Menus may have gaps.
    choices.push_back({index, query.type == V4L2_CTRL_TYPE_MENU ? label_to_name(text_of(item.name))
                                                                : std::to_string(item.value)});
  }
  return choices;
}

/// Asks the driver for the description of each of its controls.
std::vector<v4l2_query_ext_ctrl> query_controls(const Device& device) {
  std::vector<v4l2_query_ext_ctrl> found;
  const auto ask = [&](std::uint32_t id) {
    v4l2_query_ext_ctrl query{.id = id};
    const int error = device.attempt(VIDIOC_QUERY_EXT_CTRL, query);
    if (error == 0) found.push_back(query);
    return error;
  };
  const auto last_id = [&] { return found.empty() ? 0 : found.back().id; };
  int error = 0;
  while (error == 0) error = ask(last_id() | V4L2_CTRL_FLAG_NEXT_CTRL);
  if (error == EINVAL || error == ENOTTY || error == ENODEV) return found;

  // A webcam has failed to describe a control. The error does not give that control's id, so the
  // enumeration cannot step past it. Ask for the remaining standard ids one by one instead.
  constexpr std::uint32_t ids_in_a_class = 64;
  for (const std::uint32_t base : {V4L2_CID_BASE, V4L2_CID_CAMERA_CLASS_BASE}) {
    for (std::uint32_t id = std::max(base, last_id() + 1); id < base + ids_in_a_class; ++id)
      ask(id);
  }
  return found;
}

/// Reads or writes one control, with VIDIOC_G_EXT_CTRLS or VIDIOC_S_EXT_CTRLS as the `request`, and
/// stores the value that the driver returns in `control`. Returns 0 or the errno.
int exchange_value(const Device& device, unsigned long request, Control& control) {
  v4l2_ext_control slot{.id = control.id};
  v4l2_ext_controls slots{.count = 1, .controls = &slot};
  std::string text = control.text;
  if (control.kind == Control::Kind::text) {
    text.resize(static_cast<std::size_t>(control.max) + 1);
    slot.size = static_cast<std::uint32_t>(text.size());
    slot.string = text.data();
  } else if (control.bits == 64) {
    slot.value64 = control.value;
  } else {
    slot.value = static_cast<std::int32_t>(control.value);
  }
  if (const int error = device.attempt(request, slots)) return error;

  if (control.kind == Control::Kind::text) {
    control.text = text.substr(0, text.find('\0'));
  } else if (control.bits == 64) {
    control.value = slot.value64;
  } else {  // A control that cannot be negative, such as a bit mask, is read as unsigned.
    control.value =
        control.min < 0 ? slot.value : std::int64_t{static_cast<std::uint32_t>(slot.value)};
  }
  return 0;
}

/// Returns the value of a menu's choice, given its name, its number, or an unambiguous prefix of
/// its name such as "manual". Throws an Error that lists the choices.
std::int64_t parse_menu(const Control& control, std::string_view text) {
  const std::string word = label_to_name(text);
  std::vector<std::string_view> names;
  std::vector<std::int64_t> prefix_matches;
  std::optional<std::int64_t> numbered;
  for (const auto& [value, name] : control.choices) {
    if (name == text || (name == word && !text.starts_with('-'))) return value;
    if (std::to_string(value) == text) numbered = value;
    if (!word.empty() && word[0] > '9' && name.starts_with(word)) prefix_matches.push_back(value);
    names.push_back(name);
  }
  if (numbered) return *numbered;
  if (prefix_matches.size() == 1) return prefix_matches.front();
  return control.choices.at(parse_choice(text, names)).value;
}

}  // namespace

std::vector<Control> list_controls(const Device& device) {
  std::vector<Control> controls;
  for (const v4l2_query_ext_ctrl& query : query_controls(device)) {
    const std::optional<Control::Kind> kind = kind_of(query);
    if (!kind) continue;
    Control control{.id = query.id,
                    .name = label_to_name(text_of(query.name)),
                    .label = text_of(query.name),
                    .kind = *kind,
                    .min = query.minimum,
                    .max = query.maximum,
                    .step = std::max<std::int64_t>(static_cast<std::int64_t>(query.step), 1),
                    .default_value = query.default_value,
                    .value = query.default_value,
                    .bits = query.type == V4L2_CTRL_TYPE_INTEGER64 ? 64 : 32,
                    .inactive = (query.flags & V4L2_CTRL_FLAG_INACTIVE) != 0,
                    .read_only = (query.flags & V4L2_CTRL_FLAG_READ_ONLY) != 0};
    if (kind == Control::Kind::menu) control.choices = list_choices(device, query);
    control.readable =
        exchange_value(device, VIDIOC_G_EXT_CTRLS, control) == 0 && kind != Control::Kind::button;
    controls.push_back(std::move(control));
  }
  return controls;
}

const Control& find_control(const std::vector<Control>& controls, std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, std::uint32_t>, 9> aliases{{
      {"exposure", V4L2_CID_EXPOSURE_ABSOLUTE},
      {"exposure_absolute", V4L2_CID_EXPOSURE_ABSOLUTE},
      {"exposure_auto", V4L2_CID_EXPOSURE_AUTO},
      {"exposure_auto_priority", V4L2_CID_EXPOSURE_AUTO_PRIORITY},
      {"focus", V4L2_CID_FOCUS_ABSOLUTE},
      {"focus_auto", V4L2_CID_FOCUS_AUTO},
      {"white_balance", V4L2_CID_WHITE_BALANCE_TEMPERATURE},
      {"white_balance_temperature_auto", V4L2_CID_AUTO_WHITE_BALANCE},
      {"zoom", V4L2_CID_ZOOM_ABSOLUTE},
  }};
  const std::string word = label_to_name(name);
  auto found = std::ranges::find(controls, word, &Control::name);
  for (const auto& [alias, id] : aliases) {
    if (found == controls.end() && alias == word) {
      found = std::ranges::find(controls, id, &Control::id);
    }
  }
  if (found != controls.end()) return *found;

  std::vector<std::string_view> names(controls.size());
  std::ranges::transform(controls, names.begin(), &Control::name);
  throw Error(
      fmt::format("the camera has no such control; 'rangeline devices' lists those that it has.{}",
                  did_you_mean(word, names)));
}

Control with_value(Control control, std::string_view text) {
  static constexpr std::array<std::string_view, 6> switches{"off", "on", "0", "1", "false", "true"};
  switch (control.kind) {
    case Control::Kind::integer:
      control.value = parse_integer(text, control.min, control.max);
      break;
    case Control::Kind::boolean:
      control.value = static_cast<std::int64_t>(parse_choice(text, switches) % 2);
      break;
    case Control::Kind::menu: control.value = parse_menu(control, trim(text)); break;
    case Control::Kind::button: break;
    case Control::Kind::text:
      if (std::ssize(text) < control.min || std::ssize(text) > control.max) {
        throw Error(fmt::format("it takes {} to {} characters", control.min, control.max));
      }
      control.text = text;
      break;
  }
  return control;
}

int write_control(const Device& device, Control control) {
  return exchange_value(device, VIDIOC_S_EXT_CTRLS, control);
}

}  // namespace v4l2
}  // namespace rangeline
