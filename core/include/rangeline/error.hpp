#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace rangeline {

/// What the library throws. The message is meant for the user: what, where, and the way out.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Receives a message about a problem that does not end the job. Any thread may call it.
using Warn = std::function<void(const std::string& message)>;

/// The default Warn, which prints the message on standard error.
void print_warning(const std::string& message);

}  // namespace rangeline
