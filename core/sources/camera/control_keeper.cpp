#include <fmt/format.h>
#include <linux/videodev2.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/files/descriptor.hpp"
#include "core/sources/camera/controls.hpp"

namespace rangeline::v4l2 {
namespace {

/// Pairs a control with the automatic mode that governs it. The control accepts a value only while
/// that mode is set to manual.
struct AutomaticMode {
  std::uint32_t governed;  ///< The id of the control.
  std::uint32_t mode;      ///< The id of the control that switches its automatic mode.
  std::int64_t manual;     ///< The value of that switch that means manual.
};

constexpr std::array<AutomaticMode, 6> automatic_modes{{
    {V4L2_CID_EXPOSURE_ABSOLUTE, V4L2_CID_EXPOSURE_AUTO, V4L2_EXPOSURE_MANUAL},
    {V4L2_CID_EXPOSURE, V4L2_CID_EXPOSURE_AUTO, V4L2_EXPOSURE_MANUAL},
    {V4L2_CID_GAIN, V4L2_CID_AUTOGAIN, 0},
    {V4L2_CID_WHITE_BALANCE_TEMPERATURE, V4L2_CID_AUTO_WHITE_BALANCE, 0},
    {V4L2_CID_FOCUS_ABSOLUTE, V4L2_CID_FOCUS_AUTO, 0},
    {V4L2_CID_HUE, V4L2_CID_HUE_AUTO, 0},
}};

const Control* control_by_id(const std::vector<Control>& controls, std::uint32_t id) {
  const auto found = std::ranges::find(controls, id, &Control::id);
  return found == controls.end() ? nullptr : &*found;
}

/// Returns the automatic mode that governs `control`, with its value set to manual. Returns nothing
/// if `controls` has no such mode.
std::optional<Control> manual_mode_for(const Control& control,
                                       const std::vector<Control>& controls) {
  const auto* const automatic =
      std::ranges::find(automatic_modes, control.id, &AutomaticMode::governed);
  const Control* mode =
      automatic == automatic_modes.end() ? nullptr : control_by_id(controls, automatic->mode);
  if (mode == nullptr) return std::nullopt;
  Control manual = *mode;
  manual.value = automatic->manual;
  return manual;
}

/// Returns whether the named control is a menu or a switch, and so may govern other controls.
bool is_mode(const std::vector<Control>& controls, std::string_view name) {
  try {
    const Control::Kind kind = find_control(controls, name).kind;
    return kind == Control::Kind::menu || kind == Control::Kind::boolean;
  } catch (const Error&) {
    return false;  // The unknown name is reported when the control is set.
  }
}

}  // namespace

ControlKeeper::ControlKeeper(std::map<std::string, std::string> wanted, Warn warn)
    : warn_(std::move(warn)), chosen_(std::move(wanted)) {}

void ControlKeeper::attach(const Device& device) {
  std::vector<std::string> warnings;
  {
    const std::scoped_lock lock(mutex_);
    device_ = &device;
    if (!chosen_.empty()) controls_ = list_controls(device);
    // Modes go first, since they decide which other controls take a value.
    std::vector<std::pair<std::string, std::string>> wanted(chosen_.begin(), chosen_.end());
    std::stable_partition(wanted.begin(), wanted.end(),
                          [&](const auto& entry) { return is_mode(controls_, entry.first); });
    for (const auto& [name, value] : wanted) {
      // A control that fails stays in `chosen_`. It may work after the next reconnect, and it
      // should stay in a saved rig.
      try {
        const Control asked = with_value(find_control(controls_, name), value);
        const std::string taken = change(name, value);
        // write() has stored the value under the control's full name, so drop any alias. Also drop
        // a button, which must not be pressed again.
        if (name != asked.name || !asked.readable) chosen_.erase(name);
        if (taken != asked.value_text()) {
          warnings.push_back(
              fmt::format("{} took {}={} as {}.", device.name(), name, value, taken));
        }
      } catch (const Error& error) {
        warnings.push_back(
            fmt::format("{}: cannot set {}={}: {}", device.name(), name, value, error.what()));
      }
    }
  }
  for (const std::string& warning : warnings) warn_(warning);
}

void ControlKeeper::reapply() {
  const std::scoped_lock lock(mutex_);
  if (device_ == nullptr) return;
  // In this order, each automatic mode comes before the control that it governs.
  for (const Control& changed : originals_) {
    const Control* const set = control_by_id(controls_, changed.id);
    if (set != nullptr && chosen_.contains(set->name))
      write_control(*device_, with_value(*set, chosen_.at(set->name)));
  }
}

void ControlKeeper::detach() {
  const std::scoped_lock lock(mutex_);
  if (device_ == nullptr) return;
  // Go backwards, so that a value is restored before its automatic mode is switched on again.
  for (std::size_t i = originals_.size(); i-- > 0;) {
    const Control& control = originals_[i];
    const auto manual = manual_mode_for(control, originals_);
    if (manual) write_control(*device_, *manual);
    write_control(*device_, control);
  }
  device_ = nullptr;
}

std::vector<Control> ControlKeeper::list() const {
  const std::scoped_lock lock(mutex_);
  return device_ == nullptr ? std::vector<Control>() : list_controls(*device_);
}

std::string ControlKeeper::set(std::string_view name, std::string_view value) {
  const std::scoped_lock lock(mutex_);
  try {
    if (device_ == nullptr) throw Error("the camera is not connected");
    controls_ = list_controls(*device_);
    return change(name, value);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot set {}={}: {}", name, value, error.what()));
  }
}

std::map<std::string, std::string> ControlKeeper::chosen() const {
  const std::scoped_lock lock(mutex_);
  return chosen_;
}

std::string ControlKeeper::change(std::string_view name, std::string_view value) {
  const Control before = find_control(controls_, name);
  if (before.read_only) throw Error("it is read-only");
  const Control wanted = with_value(before, value);
  if (const auto manual = manual_mode_for(before, controls_)) write(*manual);
  const Control after = write(wanted);
  if (after.inactive) throw Error("an automatic mode overrides it; switch that mode off first");

  // If an automatic mode was switched on, forget the user's value for the control that it governs.
  for (const AutomaticMode& automatic : automatic_modes) {
    const Control* governed = control_by_id(controls_, automatic.governed);
    if (automatic.mode == after.id && after.value != automatic.manual && governed != nullptr) {
      chosen_.erase(governed->name);
    }
  }
  return after.value_text();
}

Control ControlKeeper::write(const Control& wanted) {
  const Control before = find_control(controls_, wanted.name);
  if (const int error = write_control(*device_, wanted)) {
    throw Error(fmt::format("the driver refuses it ({})", errno_text(error)));
  }
  if (!before.readable) return wanted;
  if (control_by_id(originals_, before.id) == nullptr) originals_.push_back(before);

  controls_ = list_controls(*device_);
  const Control* after = control_by_id(controls_, before.id);
  if (after == nullptr) throw Error("the camera is not connected");
  if (!after->inactive) chosen_[after->name] = after->value_text();
  return *after;
}

}  // namespace rangeline::v4l2
