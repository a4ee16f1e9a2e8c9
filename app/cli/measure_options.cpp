// The options of `rangeline measure`, other than those that it shares with `scan`.

#include <fmt/format.h>

#include "app/cli/command_pipeline.hpp"
#include "app/cli/measure_request.hpp"
#include "core/base/text.hpp"
#include "core/settings/part_settings.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline {
namespace {

using SharedMeasureRequest = std::shared_ptr<MeasureRequest>;

/// Splits NAME=VALUE. `form` is the expected syntax, for the error message.
std::pair<std::string, std::string> name_and_value(const std::string& text, std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw Error(fmt::format("'{}' is not of the form {}", text, form));
  return {std::string(trim(text.substr(0, equals))), text.substr(equals + 1)};
}

/// Parses the value of --tool.
Tool parse_tool_option(const std::string& text) {
  const auto [name, definition] = name_and_value(text, "NAME=KIND[:WINDOWS]");
  const std::size_t at = definition.find('@');
  Tool tool = parse_tool(name, definition.substr(0, at));
  if (at == std::string::npos) return tool;
  tool.laser = trim(std::string_view(definition).substr(at + 1));
  if (tool.laser.empty()) throw Error("a laser's name must follow the @");
  return tool;
}

std::string tool_option_help() {
  std::string help =
      "Adds a measuring tool. Each window is a stretch of the stripe, given as FROM:TO in px or as "
      "lengths from the lens. Add @LASER to measure on another laser than the first. With --parts, "
      "add :across=LENGTH or :along=LENGTH to measure a section of the part, that far from its "
      "centre. Repeatable. Default: the rig's tools. The kinds are:";
  for (const ToolSpec& spec : tool_specs) {
    if (&spec == &spec_of(Tool::Kind::top)) help += "\nThese need --parts, and no window:";
    help += fmt::format("\n{}: {}", spec.name, spec.help);
  }
  return help;
}

std::vector<Option> part_options(const SharedMeasureRequest& into) {
  const auto choose = [into](bool parts) {
    return [into, parts](const std::string&) {
      if (into->parts == !parts) throw Error("give --parts or --no-parts, not both");
      into->parts = parts;
    };
  };
  std::vector<Option> options{
      {"--parts", "",
       "Finds each part on a belt as it passes, and writes one row for each part and tool. It "
       "needs the belt's motion: from the rig, or from --step, --speed or --poses.",
       choose(true)},
      {"--no-parts", "", "Measures each scan, although the rig says to measure parts.",
       choose(false)},
      {"--part-columns", "",
       "Adds the columns part, part_verdict, cut_off, centre_x_m and centre_y_m to the CSV.",
       set_flag(into->part_columns)}};
  for (const PartSettingSpec& spec : part_setting_specs()) {
    options.push_back({std::string(spec.option), std::string(spec.syntax), std::string(spec.help),
                       [into, &spec](const std::string& text) {
                         // A bad value is refused now, before a source is opened.
                         PartSettings trial;
                         spec.set(trial, text);
                         into->part_settings[spec.option] = text;
                       }});
  }
  return grouped("Parts on a belt", options);
}

}  // namespace

std::vector<Option> measure_options(const SharedMeasureRequest& into) {
  std::vector<Option> options{
      {"--tool", "NAME=KIND[:WINDOWS]", tool_option_help(),
       [into](const std::string& text) { into->tools.push_back(parse_tool_option(text)); },
       Arity::any},
      {"--limit", "NAME=MIN:MAX",
       "Sets the limits within which a tool passes. If it ever fails, the exit status is 3. MIN or "
       "MAX may be left out. Repeatable.",
       [into](const std::string& text) {
         into->limits.push_back(name_and_value(text, "NAME=MIN:MAX"));
       },
       Arity::any},
      {"--average", "N",
       "Averages every N frames, and measures once on their mean. N may be up to 64.",
       store(into->average_frames,
             [](const std::string& text) {
               return static_cast<int>(parse_integer(text, 1, Measuring::most_averaged));
             })},
      {"--out", "FILE", "Writes the CSV to this file instead of standard output. Repeatable.",
       append(into->files), Arity::any},
      {"--save", "RIG",
       "Saves the rig, with these tools and settings, to this file. Without --rig, an existing "
       "file is also the rig to measure with.",
       store(into->save)},
      {"--modbus", "[HOST:]PORT",
       "Serves the latest results to a PLC over Modbus TCP, read-only. Without a host, only this "
       "computer can connect. A file or the simulator is then played in real time.",
       store(into->modbus, parse_listen_address)},
      serve_option(into->serve)};
  std::ranges::move(part_options(into), std::back_inserter(options));
  return options;
}

}  // namespace rangeline
