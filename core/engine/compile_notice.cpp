#include "core/engine/compile_notice.hpp"

#include <chrono>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <utility>
#include <vector>

#include "core/engine/kernel_cache.hpp"

namespace rangeline {
namespace {

class CompileListeners {
 public:
  void add(const Warn* tell) {
    const std::scoped_lock lock(mutex_);
    listeners_.push_back(tell);
  }

  void remove(const Warn* tell) {
    const std::scoped_lock lock(mutex_);
    std::erase(listeners_, tell);
  }

  [[nodiscard]] bool are_yet_to_be_told() const {
    const std::scoped_lock lock(mutex_);
    return !listeners_.empty() && !told_;
  }

  void tell_once(const std::string& notice) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(told_, true)) return;
    for (const Warn* tell : listeners_) (*tell)(notice);
  }

 private:
  mutable std::mutex mutex_;
  std::vector<const Warn*> listeners_;
  bool told_ = false;
};

CompileListeners& compile_listeners() {
  static CompileListeners listeners;
  return listeners;
}

}  // namespace

CompileListener::CompileListener(Warn tell) : tell_(std::move(tell)) {
  compile_listeners().add(&tell_);
}

CompileListener::~CompileListener() { compile_listeners().remove(&tell_); }

void announce_if_pocl_compiles() {
  if (!compile_listeners().are_yet_to_be_told() || is_kernel_cache_warm()) return;
  compile_listeners().tell_once(
      std::string("compiling the kernels for the CPU. This takes some seconds, and ") +
      (is_kernel_cache_temporary()
           ? "happens at every start until POCL_CACHE_DIR names a folder that can keep them."
           : "happens only once."));
}

std::jthread announce_if_slow(const std::string& device_name) {
  if (!compile_listeners().are_yet_to_be_told()) return {};
  // Processor time counts, so that a start that only waits for a disk or a busy machine is silent.
  return std::jthread([device_name, started = std::clock()](const std::stop_token& stop) {
    constexpr std::chrono::milliseconds poll_interval(100);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (std::clock() - started < CLOCKS_PER_SEC) {
      if (stopped.wait_for(lock, stop, poll_interval, [&] { return stop.stop_requested(); }))
        return;
    }
    compile_listeners().tell_once("compiling the kernels for " + device_name +
                                  ". This takes some seconds, and happens only once if the driver "
                                  "keeps them, as most do.");
  });
}

}  // namespace rangeline
