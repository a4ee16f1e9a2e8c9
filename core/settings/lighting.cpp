#include "core/settings/lighting.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/base/text.hpp"

namespace rangeline {
namespace {

/// Removes the last field and its colon from `text`, and returns the field. Fields are taken from
/// the end because a device's name may contain colons. `form` is the syntax to show in an Error.
std::string_view take_last_field(std::string_view& text, std::string_view form) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || colon == 0 || colon + 1 == text.size())
    throw Error("this strobe must be of the form " + std::string(form));
  const std::string_view field = text.substr(colon + 1);
  text = text.substr(0, colon);
  return field;
}

/// Converts ON_TEXT or OFF_TEXT to the bytes to send. A text of several characters is a command,
/// and gets a newline. A single character does not, nor does a text with a line ending or with the
/// escapes \n, \r and \xHH, which are expanded.
std::string bytes_to_send(std::string_view text) {
  constexpr std::size_t max_length = 64;
  if (text.size() > max_length) throw Error("a strobe's text may have at most 64 characters");
  if (text.size() > 1 && text.find_first_of("\\\r\n") == std::string_view::npos)
    return std::string(text) + '\n';
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    unsigned code = 0;
    if (rest[0] != '\\') {
      bytes += rest[0];
    } else if (rest.starts_with("\\n") || rest.starts_with("\\r")) {
      bytes += text[++i] == 'n' ? '\n' : '\r';
    } else if (rest.starts_with("\\x") && rest.size() >= 4 &&
               std::from_chars(&rest[2], &rest[2] + 2, code, 16).ptr == &rest[2] + 2) {
      bytes += static_cast<char>(code);
      i += 3;
    } else {
      throw Error(in_quotes(text) + R"( has an unknown escape: use \n, \r or \xHH)");
    }
  }
  return bytes;
}

/// A controller whose commands rangeline knows, and which a rig file may therefore name.
struct LaserController {
  std::string_view name;
  std::string_view on_text;
  std::string_view off_text;
};

constexpr std::array<LaserController, 2> known_controllers{
    {{"ciclop", "M71 T1\n", "M70 T1\n"}, {"ciclop2", "M71 T2\n", "M70 T2\n"}}};

/// Parses what follows "serial:". The device's name may end in @BAUD.
SerialLine parse_serial_line(std::string_view text) {
  constexpr std::string_view form =
      "serial:DEVICE:dtr, serial:DEVICE:rts, serial:DEVICE:ciclop or "
      "serial:DEVICE:ON_TEXT:OFF_TEXT";
  SerialLine line;
  const std::string_view last = take_last_field(text, form);
  const auto* const controller =
      std::ranges::find(known_controllers, to_lower(last), &LaserController::name);
  if (controller != known_controllers.end()) {
    line.on_text = controller->on_text;
    line.off_text = controller->off_text;
  } else if (to_lower(last) == "dtr" || to_lower(last) == "rts") {
    line.signal = to_lower(last) == "dtr" ? SerialLine::Signal::dtr : SerialLine::Signal::rts;
  } else {
    line.on_text = bytes_to_send(take_last_field(text, form));
    line.off_text = bytes_to_send(last);
  }
  if (const std::size_t at = text.rfind('@'); at != std::string_view::npos) {
    line.baud = static_cast<int>(parse_integer(text.substr(at + 1), 300, 4'000'000));
    text = text.substr(0, at);
  }
  line.device = text;
  return line;
}

/// Parses what follows "gpio:". The chip may be a number, a name in /dev, or an absolute path.
GpioLine parse_gpio_line(std::string_view text) {
  const auto line =
      static_cast<unsigned>(parse_integer(take_last_field(text, "gpio:CHIP:LINE"), 0, 65'535));
  const bool numbered = text.find_first_not_of("0123456789") == std::string_view::npos;
  return {(numbered                ? "/dev/gpiochip"
           : text.starts_with('/') ? ""
                                   : "/dev/") +
              std::string(text),
          line};
}

/// Parses "serial:..." or "gpio:...". Any other text gives an empty wire.
Wire parse_wire(std::string_view text) {
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::string kind = to_lower(trim(text.substr(0, colon)));
  const std::string_view rest = text.substr(std::min(colon + 1, text.size()));
  if (kind == "serial") return parse_serial_line(rest);
  if (kind == "gpio") return parse_gpio_line(rest);
  return {};
}

/// Parses an entry of an order: "off", "NAME" or, if `may_have_switch` is set, "NAME=SWITCH".
StrobeStep parse_strobe_step(std::string_view text, bool may_have_switch) {
  const std::size_t equals = text.find('=');
  StrobeStep step{std::string(trim(text.substr(0, equals)))};
  if (step.laser.empty()) throw Error("the order has an empty entry. Write it as left,right,off");
  if (to_lower(step.laser) == dark_step_name) step.laser = dark_step_name;
  if (equals == std::string_view::npos) return step;
  const std::string_view how = text.substr(equals + 1);
  if (may_have_switch && step.laser != dark_step_name) step.wire = parse_wire(how);
  if (!is_connected(step.wire)) {
    throw Error(in_quotes(text) +
                " is not a laser with a switch, as in turns:left=gpio:0:17,right=gpio:0:27,off");
  }
  return step;
}

/// Parses an order of lasers, such as "left,right,off".
std::vector<StrobeStep> parse_order(std::string_view text, bool may_have_switches) {
  std::vector<StrobeStep> order;
  for (const std::string_view entry : split(text, ','))
    order.push_back(parse_strobe_step(entry, may_have_switches));
  if (order.size() < 2) throw Error("an order needs two entries or more, as in left,right,off");
  std::size_t lasers = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::string& name = order[i].laser;
    if (name == dark_step_name) {
      if (order[(i + 1) % order.size()].laser == name)
        throw Error("the order has two dark frames in a row, counting round from its end");
    } else if (++lasers > Laser::most) {
      throw Error("the order has more than " + std::to_string(Laser::most) + " lasers");
    } else if (std::ranges::count(order, name, &StrobeStep::laser) > 1) {
      throw Error("the order names " + in_quotes(name) + " more than once");
    }
  }
  return order;
}

}  // namespace

Strobe parse_strobe(std::string_view text) {
  constexpr std::array<std::string_view, 5> kinds{"off", "external", "serial", "gpio", "turns"};
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::string_view kind = kinds.at(parse_choice(text.substr(0, colon), kinds));
  const std::string_view rest = text.substr(std::min(colon + 1, text.size()));
  if (kind == "serial" || kind == "gpio") return {true, parse_wire(text)};
  if (kind == "off" && !rest.empty()) throw Error("nothing may follow " + in_quotes(kind));
  Strobe strobe{.blinks = kind != "off",
                .switches_turns = kind == "turns",
                .together = kind == "external" && to_lower(rest) == "together"};
  if (!rest.empty() && !strobe.together) strobe.order = parse_order(rest, strobe.switches_turns);
  return strobe;
}

bool is_ciclop(const Wire& wire) {
  const auto* const line = std::get_if<SerialLine>(&wire);
  return line != nullptr &&
         std::ranges::any_of(known_controllers, [&](const LaserController& known) {
           return known.on_text == line->on_text && known.off_text == line->off_text;
         });
}

void refuse_untrusted_commands(const Wire& wire, std::string_view option) {
  const auto* const line = std::get_if<SerialLine>(&wire);
  if (line == nullptr || line->signal != SerialLine::Signal::text || is_ciclop(wire)) return;
  throw Error("the rig's strobe has texts of its own for " + line->device +
              ", and a rig file may name only a known controller, as in serial:DEVICE:ciclop.\n"
              "If you trust those texts, give them yourself with " +
              std::string(option) + ".");
}

ExposureChoice parse_exposure(std::string_view text) {
  if (text.find_first_of("0123456789") == std::string_view::npos) {
    constexpr std::array<std::string_view, 2> words{"camera", "auto"};
    return {parse_choice(text, words) == 1};
  }
  if (text.ends_with("ms")) text.remove_suffix(2);
  const double ms = parse_number(text);
  if (ms < 0.01 || ms > 10'000)
    throw Error(in_quotes(text) + " is not an exposure from 0.01 to 10000 ms");
  return {.fixed_ms = ms};
}

}  // namespace rangeline
