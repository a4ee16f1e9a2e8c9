#include "core/startup/pocl_environment.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "core/base/owning_process.hpp"
#include "core/engine/kernel_cache.hpp"

namespace rangeline {
namespace {

namespace fs = std::filesystem;

/// By default PoCL starts a thread for every core of the machine, even for cores that this process
/// may not use.
void set_pocl_threads() {
  cpu_set_t allowed;
  if (sched_getaffinity(getpid(), sizeof allowed, &allowed) != 0) return;
  if (std::getenv("POCL_MAX_PTHREAD_COUNT") != nullptr) return;
  // The kernels are short, and gain little from more than half of a large machine's cores. The
  // other half is left for decoding frames.
  constexpr int cores_always_used = 4;
  const int cores = CPU_COUNT(&allowed);
  const int threads = std::min(cores, std::max(cores_always_used, cores / 2));
  setenv("POCL_MAX_PTHREAD_COUNT", std::to_string(threads).c_str(), 0);
  // On two cores, Linux often wakes both threads on the same core, and leaves them there for longer
  // than a kernel runs. POCL_AFFINITY pins thread i to core i, so it only suits cores 0 and 1.
  if (cores == 2 && CPU_ISSET(0, &allowed) != 0 && CPU_ISSET(1, &allowed) != 0)
    setenv("POCL_AFFINITY", "1", 0);
}

/// A new folder that can hold kernels, and is deleted with this object.
class TemporaryCache {
 public:
  TemporaryCache() {
    for (const char* const parent :
         std::initializer_list<const char*>{std::getenv("TMPDIR"), "/tmp", "/var/tmp",
                                            std::getenv("XDG_RUNTIME_DIR"), "/dev/shm"}) {
      if (parent == nullptr || *parent == '\0') continue;
      std::string name = fs::path(parent) / (std::string(temporary_cache_prefix) + "XXXXXX");
      if (mkdtemp(name.data()) == nullptr) continue;
      if (can_hold_kernels(name)) {
        folder_ = name;
        return;
      }
      rmdir(name.c_str());
    }
  }
  TemporaryCache(const TemporaryCache&) = delete;
  TemporaryCache& operator=(const TemporaryCache&) = delete;
  ~TemporaryCache() {
    std::error_code ignored;
    if (owner_.is_current_process() && !folder_.empty()) fs::remove_all(folder_, ignored);
  }

  /// The path is empty if none of the usual places for temporary files can hold kernels.
  [[nodiscard]] const fs::path& folder() const { return folder_; }

 private:
  fs::path folder_;
  OwningProcess owner_;
};

/// Points PoCL at a private folder inside its usual cache. If that cannot hold kernels, as with a
/// read-only home folder, a temporary folder is used until the program exits.
void set_pocl_cache() {
  const char* const chosen = std::getenv("POCL_CACHE_DIR");
  if (chosen != nullptr && *chosen == '\0') unsetenv("POCL_CACHE_DIR");  // PoCL would abort on it.
  const std::string name = private_cache_name();
  fs::path folder = pocl_cache_folder();
  // A program that was started by another rangeline program inherits the private folder.
  if (folder.filename() != name) folder /= name;
  // Without a home folder PoCL falls back on this folder, where any user could plant code.
  const bool is_world_writable = folder.parent_path() == "/tmp/pocl/kcache";
  if (is_world_writable || !can_hold_kernels(folder)) {
    static const TemporaryCache temporary;
    if (temporary.folder().empty()) return;  // Opening the device will report this.
    folder = temporary.folder() / name;
  }
  setenv("POCL_CACHE_DIR", folder.c_str(), 1);
}

}  // namespace

void set_pocl_environment() {
  set_pocl_threads();
  set_pocl_cache();
}

}  // namespace rangeline
