#pragma once

#include <functional>
#include <string>
#include <vector>

#include "rangeline/error.hpp"

/// The description of the program's commands and options, as plain data. The help and the parser
/// are both made from it, and only command_line.cpp knows the parsing library.
namespace rangeline {

/// A mistake in the command line. The program exits with status 2 for it, and with 1 for any other
/// Error.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// An option's handler. It is called with each value that was given, before the command runs. An
/// Error that it throws is reported as a UsageError, under the option's name.
using OptionHandler = std::function<void(const std::string& text)>;

/// A handler that parses the value and assigns it to `target`, which must outlive the handler.
template <typename Target, typename Parse = std::identity>
OptionHandler store(Target& target, Parse parse = {}) {
  return [&target, parse](const std::string& text) { target = parse(text); };
}

/// A handler that appends each value to `list`.
template <typename List>
OptionHandler append(List& list) {
  return [&list](const std::string& text) { list.emplace_back(text); };
}

inline OptionHandler set_flag(bool& flag) {
  return [&flag](const std::string&) { flag = true; };
}

/// How many values an option takes in all.
enum class Arity { optional, one, any, at_least_one };

struct Option {
  /// The name of an option, such as "--rig". A name without dashes, such as "SOURCE", is a
  /// positional argument.
  std::string name;
  /// The placeholder that the help shows for the value, such as "FILE". It is empty for a flag and
  /// for a positional argument.
  std::string value;
  std::string help;
  OptionHandler handler;
  Arity arity = Arity::optional;
  std::string group = "Options";  ///< The heading under which the help lists the option.

  [[nodiscard]] bool required() const {
    return arity == Arity::one || arity == Arity::at_least_one;
  }
  [[nodiscard]] bool repeatable() const { return arity >= Arity::any; }
  [[nodiscard]] bool positional() const { return !name.starts_with('-'); }
};

/// Puts the options under the heading `group` in the help.
inline std::vector<Option> grouped(const char* group, std::vector<Option> options) {
  for (Option& option : options) option.group = group;
  return options;
}

/// A command, such as `scan`. The handlers of its options store their values in objects that `run`
/// reads. `run` keeps those objects alive by capturing shared pointers to them.
struct Command {
  std::string name;
  std::string summary;                ///< One line for the help.
  std::vector<std::string> examples;  ///< Whole command lines; at least one.
  std::vector<Option> options;
  std::function<int()> run;          ///< Returns the exit status, or throws an Error.
  std::vector<Command> subcommands;  ///< If there are any, `options` and `run` are unused.

  void add(const std::vector<Option>& more) {
    options.insert(options.end(), more.begin(), more.end());
  }
};

/// Parses the arguments (without the program's name) and runs the command that they name. It prints
/// any error on standard error, and returns the exit status.
int run_command_line(const std::vector<Command>& commands,
                     const std::vector<std::string>& arguments);

}  // namespace rangeline
