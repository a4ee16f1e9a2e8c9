#include "app/cli/help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"

namespace rangeline {
namespace {

constexpr std::size_t help_columns = 96;
/// The columns at which the explanations of commands and of options begin.
constexpr std::size_t command_indent = 14;
constexpr std::size_t option_indent = 28;

/// Formats a term with its explanation, which is wrapped in a column that begins at `indent`. If
/// the term reaches into that column, the explanation begins on the next line.
std::string help_row(const std::string& term, const std::string& explanation, std::size_t indent) {
  std::string text;
  std::string line = "  " + term;
  bool must_break = line.size() + 2 > indent;
  for (const std::string_view paragraph : split(explanation, '\n')) {
    for (const std::string_view word : split(paragraph, ' ')) {
      if (must_break || line.size() + 1 + word.size() > help_columns) {
        text += std::exchange(line, "") + "\n";
      }
      must_break = false;
      line.resize(std::max(line.size() + 1, indent), ' ');
      line += word;
    }
    must_break = true;
  }
  return text + line + "\n";
}

std::string term_of(const Option& option) {
  if (option.positional()) return option.name + (option.repeatable() ? "..." : "");
  return option.value.empty() ? option.name : option.name + " " + option.value;
}

std::string group_of(const Option& option) {
  return option.positional() ? "Arguments" : option.group;
}

std::string usage_of(const Command& command) {
  if (!command.subcommands.empty()) return " COMMAND ...";
  std::string usage;
  for (const Option& option : command.options) {
    if (option.required()) {
      usage += " " + term_of(option);
    } else if (option.positional()) {
      usage += " [" + term_of(option) + "]";
    }
  }
  return command.options.empty() ? usage : usage + " [OPTIONS]";
}

}  // namespace

std::string help_text(const Command& command, const std::string& path) {
  std::string text = fmt::format("{}\n\nUsage: {}{}\n", command.summary, path, usage_of(command));
  if (!command.subcommands.empty()) text += "\nCommands:\n";
  for (const Command& entry : command.subcommands)
    text += help_row(entry.name, entry.summary, command_indent);

  std::vector<std::string> groups;
  for (const Option& option : command.options) {
    if (std::ranges::count(groups, group_of(option)) == 0) groups.push_back(group_of(option));
  }
  for (const std::string& group : groups) {
    text += fmt::format("\n{}:\n", group);
    for (const Option& option : command.options) {
      if (group_of(option) == group) text += help_row(term_of(option), option.help, option_indent);
    }
  }
  text += "\nExamples:\n";
  for (const std::string& example : command.examples) text += fmt::format("  {}\n", example);
  return text;
}

}  // namespace rangeline
