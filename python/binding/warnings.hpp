#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "rangeline/error.hpp"

namespace rangeline::python {

/// Issues a SourceWarning. It needs the GIL, and throws if the user has made warnings errors.
void issue_warning(const std::string& message);

/// Keeps warnings from any thread until a thread that holds the GIL can issue them.
class PendingWarnings {
 public:
  void add(const std::string& message);
  /// It needs the GIL.
  void issue();

 private:
  std::mutex mutex_;
  std::vector<std::string> messages_;
};

}  // namespace rangeline::python
