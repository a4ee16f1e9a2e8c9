#pragma once

#include <string>
#include <thread>

#include "rangeline/error.hpp"

/// A device's first start takes seconds, because its driver compiles the kernels. rangeline's own
/// programs say so meanwhile. The libraries have no listener, and stay silent.
namespace rangeline {

/// While this object exists, `tell` gets the notice. There is at most one notice in a process, and
/// it may come from any thread.
class CompileListener {
 public:
  explicit CompileListener(Warn tell);
  CompileListener(const CompileListener&) = delete;
  CompileListener& operator=(const CompileListener&) = delete;
  ~CompileListener();

 private:
  Warn tell_;
};

/// Gives the notice if PoCL's cache shows that it has kernels to compile. Call it before building
/// the program, when the cache may be empty, and again afterwards, when the program may be new.
void announce_if_pocl_compiles();

/// Other drivers do not show what they have cached. For them, this starts a thread that gives the
/// notice once the process has computed for a second. Destroy it when the kernels are ready.
[[nodiscard]] std::jthread announce_if_slow(const std::string& device_name);

}  // namespace rangeline
