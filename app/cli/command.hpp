#pragma once

#include <functional>
#include <string>
#include <vector>

#include "rangeline/error.hpp"

/// A command line, described as plain data. Only command_line.cpp knows the parser behind it.
namespace rangeline {

/// The command line is wrong: the program exits with 2, where any other Error gives 1.
class UsageError : public Error {
 public:
  using Error::Error;
};

struct Option {
  /// "--rig" for an option; without dashes, as "SOURCE", for an argument that goes by position.
  std::string name;
  /// What the help shows for the value: "FILE". An option without one is a flag.
  std::string value;
  std::string help;
  /// Called with each value that was given, before the command runs. An Error from it is reported
  /// as a wrong command line, under the option's name.
  std::function<void(const std::string& text)> take;
  bool required = false;
  bool repeatable = false;
  std::string group = "Options";  ///< Its heading in the help.

  [[nodiscard]] bool positional() const { return !name.starts_with('-'); }
};

/// Options and `run` share what was given through a shared_ptr that their lambdas hold.
struct Command {
  std::string name;
  std::string summary;                ///< One line.
  std::vector<std::string> examples;  ///< Whole command lines; at least one.
  std::vector<Option> options;
  std::function<int()> run;          ///< Returns the exit status, or throws an Error.
  std::vector<Command> subcommands;  ///< In place of `options` and `run`.

  void add(const std::vector<Option>& more) {
    options.insert(options.end(), more.begin(), more.end());
  }
};

/// Parses the arguments (without the program's name), runs the command that they name, reports
/// what went wrong, and returns the exit status.
int run_command_line(const std::vector<Command>& commands,
                     const std::vector<std::string>& arguments);

}  // namespace rangeline
