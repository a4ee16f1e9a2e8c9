// Finds the command that a command line names, and passes the options' values to their handlers.
// CLI11 only splits the words into options and values. The help, the suggestions for mistyped names
// and most error messages are our own.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "app/cli/command.hpp"
#include "app/cli/console.hpp"
#include "app/cli/help.hpp"
#include "app/cli/window_support.hpp"
#include "core/base/text.hpp"
#include "core/files/atomic_file.hpp"

namespace rangeline {
namespace {

using Words = std::span<const std::string>;

bool is_help(std::string_view word) { return word == "--help" || word == "-h"; }

/// Suggests the option that an unknown `name` may mean. An option that it abbreviates or extends is
/// preferred to one that is merely spelt alike.
std::string option_hint(const std::string& name, std::span<const std::string_view> names) {
  const auto related = std::ranges::find_if(names, [&](std::string_view known) {
    return name.size() > 3 && (known.starts_with(name) || name.starts_with(known));
  });
  return related == names.end() ? did_you_mean(name, names)
                                : fmt::format(" Did you mean '{}'?", *related);
}

/// Throws a UsageError for an unknown option, or for one that lacks its value. CLI11 would only say
/// that a word was left over, or would take the value for a SOURCE.
void refuse_unknown_options(const Command& command, Words words) {
  std::vector<std::string_view> names{"--help"};
  for (const Option& option : command.options) names.emplace_back(option.name);
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    if (!word->starts_with('-') || *word == "-") continue;
    const std::string name = word->substr(0, word->find('='));
    const auto option = std::ranges::find(command.options, name, &Option::name);
    if (option == command.options.end()) {
      throw UsageError(fmt::format("there is no option {}.{}", name, option_hint(name, names)));
    }
    if (option->value.empty() || name != *word) continue;
    if (++word == words.end() || word->starts_with("--")) {
      throw UsageError(fmt::format("{} needs a value: {}", name, option->value));
    }
  }
}

/// Passes each value to its option's handler. The handlers run in the order in which the command
/// lists its options, whatever the order on the command line.
void parse_options(const Command& command, Words words) {
  refuse_unknown_options(command, words);
  CLI::App parser;
  parser.set_help_flag();
  std::vector<const CLI::Option*> parsed;
  for (const Option& option : command.options) {
    const bool flag = option.value.empty() && !option.positional();
    // CLI11 2.4 refuses '=' in a name, so an argument such as IMAGE=DISTANCE is registered as
    // IMAGE, and [NAME=]SOURCE as SOURCE.
    std::string name = option.name.substr(option.name.find(']') + 1);
    name = name.substr(0, name.find('='));
    CLI::Option* const entry =
        flag ? parser.add_flag(name)->disable_flag_override() : parser.add_option(name);
    entry->required(option.required())->take_all();
    if (option.positional() && option.repeatable()) entry->expected(1, -1)->allow_extra_args();
    parsed.push_back(entry);
  }
  try {
    parser.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (std::size_t i = 0; i < parsed.size(); ++i) {
    const Option& option = command.options[i];
    std::span<const std::string> values = parsed[i]->results();
    const bool names_an_output =
        option.name == "--out" || option.name == "--record" || option.name == "--save";
    if (names_an_output && !option.repeatable() && values.size() > 1)
      throw UsageError(option.name + " is given twice, but this command writes only one such file");
    // If any other option is repeated, its last value counts, so that a script can override the
    // options that it was given.
    if (!option.repeatable() && !values.empty()) values = values.last(1);
    try {
      for (const std::string& value : values) option.handler(value);
    } catch (const Error& error) {
      throw UsageError(fmt::format("{}: {}", option.name, error.what()));
    }
  }
}

const Command& find_subcommand(const Command& parent, const std::string& name) {
  const auto found = std::ranges::find(parent.subcommands, name, &Command::name);
  if (found != parent.subcommands.end()) return *found;
  std::vector<std::string_view> names{"--help", "--version"};
  for (const Command& command : parent.subcommands) names.emplace_back(command.name);
  throw UsageError(fmt::format("there is no {} '{}'.{}",
                               name.starts_with('-') ? "option" : "command", name,
                               did_you_mean(name, names)));
}

/// Runs `command` with the arguments `words`. `path` is the part of the command line that names the
/// command, such as "rangeline calibrate".
int run_command(const Command& command, const std::string& path, Words words) {
  const bool leaf = command.subcommands.empty();
  // --help is for this command if it comes before "--", or before the name of a subcommand.
  const Words own_words = leaf ? Words(words.begin(), std::ranges::find(words, "--"))
                               : words.first(std::min<std::size_t>(words.size(), 1));
  if (std::ranges::any_of(own_words, is_help)) {
    write_file("-", help_text(command, path));
    return 0;
  }
  if (!leaf && words.empty()) {
    std::cerr << help_text(command, path);
    return 2;
  }
  try {
    if (!leaf) {
      const Command& chosen = find_subcommand(command, words[0]);
      return run_command(chosen, path + " " + chosen.name, words.subspan(1));
    }
    parse_options(command, words);
    return command.run();
  } catch (const UsageError& error) {
    print_message(fmt::format("{}\nSee '{} --help'.", error.what(), path));
    return 2;
  }
}

}  // namespace

int run_command_line(const std::vector<Command>& commands,
                     const std::vector<std::string>& arguments) {
  const Command program{
      .summary = "Measures distances with a camera and a line laser.",
      .examples = {demo_command, "rangeline scan /dev/video0 --rig rig.yaml --summary",
                   "rangeline scan --help", "rangeline --version"},
      .subcommands = commands};
  try {
    std::vector<std::string> words = arguments;
    if (!words.empty() && words[0] == "--version") {
      write_file("-", "rangeline " RANGELINE_VERSION "\n");
      return 0;
    }
    if (!words.empty() && words[0] == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    return run_command(program, "rangeline", words);
  } catch (const ClosedPipe&) {
    // The reader of the output has left, as `head` does. That is not a failure.
    return 0;
  } catch (const std::bad_alloc&) {
    print_message("there is not enough memory");
  } catch (const std::exception& error) {
    print_message(error.what());
  }
  return 1;
}

}  // namespace rangeline
