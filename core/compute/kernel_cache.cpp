#include "core/compute/kernel_cache.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>

namespace rangeline {
namespace {

namespace fs = std::filesystem;

fs::path pocl_cache_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value == nullptr ? "" : value);
  };
  if (fs::path own = variable("POCL_CACHE_DIR"); !own.empty()) return own;
  if (const fs::path cache = variable("XDG_CACHE_HOME"); !cache.empty())
    return cache / "pocl/kcache";
  const fs::path home = variable("HOME");
  return home.empty() ? fs::path() : home / ".cache/pocl/kcache";
}

/// By trying: permissions say nothing of a read-only or full disk.
bool can_write_in(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  std::string probe = folder / "probe-XXXXXX";
  return !error && mkdtemp(probe.data()) != nullptr && rmdir(probe.c_str()) == 0;
}

class StandInCache {
 public:
  StandInCache() {
    if (can_write_in(pocl_cache_folder())) return;
    std::error_code error;
    for (const fs::path& parent :
         {fs::temp_directory_path(error), fs::path("/tmp"), fs::path("/dev/shm")}) {
      std::string name = parent / "rangeline-kernels-XXXXXX";
      if (parent.empty() || mkdtemp(name.data()) == nullptr) continue;
      folder_ = name;
      setenv("POCL_CACHE_DIR", name.c_str(), 1);
      return;
    }
  }
  StandInCache(const StandInCache&) = delete;
  StandInCache& operator=(const StandInCache&) = delete;
  ~StandInCache() {
    std::error_code ignored;
    if (!folder_.empty()) fs::remove_all(folder_, ignored);
  }

 private:
  fs::path folder_;
};

}  // namespace

void ensure_kernel_cache() { static const StandInCache cache; }

}  // namespace rangeline
