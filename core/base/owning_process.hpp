#pragma once

#include <unistd.h>

#include <string>
#include <string_view>

#include "rangeline/error.hpp"

namespace rangeline {

/// Remembers which process made an object that relies on threads. fork() copies the object but not
/// its threads, so in the child any call that waits for those threads would hang. That includes the
/// object's destructor.
class OwningProcess {
 public:
  [[nodiscard]] bool is_current_process() const { return ::getpid() == id_; }

  /// Throws an Error if called in a forked child. `what` names the object in the message.
  void require(std::string_view what) const {
    if (is_current_process()) return;
    throw Error(
        std::string(what) +
        " was started before this process was forked, and its threads do not survive a fork. "
        "Start the process anew instead: in Python, use multiprocessing.get_context('spawn').");
  }

 private:
  pid_t id_ = ::getpid();
};

}  // namespace rangeline
