#include "core/engine/kernel_cache.hpp"

#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>
#include <vector>

#include "core/base/owning_process.hpp"

namespace rangeline {
namespace {

namespace fs = std::filesystem;

fs::path variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path usual_cache_folder() {
  if (!variable("POCL_CACHE_DIR").empty()) return variable("POCL_CACHE_DIR");
  if (!variable("XDG_CACHE_HOME").empty()) return variable("XDG_CACHE_HOME") / "pocl/kcache";
  return variable("HOME").empty() ? "/dev/null" : variable("HOME") / ".cache/pocl/kcache";
}

/// PoCL writes each kernel as a shared object and then loads it, and aborts if either fails. This
/// tries both, since permissions say nothing of a disk that is read-only, full or mounted noexec.
bool can_hold_kernels(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  std::string name = folder / "probe-XXXXXX";
  const int probe = error ? -1 : mkstemp(name.data());
  if (probe < 0) return false;
  unlink(name.c_str());
  void* const code = write(probe, "", 1) == 1
                         ? mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, probe, 0)
                         : MAP_FAILED;
  close(probe);
  return code != MAP_FAILED && munmap(code, 1) == 0;
}

/// A new folder for this run alone, or an empty path if there is no place that can hold kernels.
fs::path temporary_cache_folder() {
  for (const fs::path& parent : {variable("TMPDIR"), fs::path("/tmp"), fs::path("/var/tmp"),
                                 variable("XDG_RUNTIME_DIR"), fs::path("/dev/shm")}) {
    std::string name = parent / "rangeline-kernels-XXXXXX";
    if (parent.empty() || mkdtemp(name.data()) == nullptr) continue;
    if (can_hold_kernels(name)) return name;
    rmdir(name.c_str());
  }
  return {};
}

std::string content_of(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string checksum_of(const std::string& bytes) {
  return std::to_string(std::hash<std::string>()(bytes));
}

fs::path seal_of(fs::path file) { return file += ".sum"; }

class KernelCache {
 public:
  KernelCache() : folder_(usual_cache_folder() / ("rangeline-" + checksum_of(kernel_source()))) {
    std::error_code error;
    temporary_ = !can_hold_kernels(folder_);
    if (temporary_) folder_ = temporary_cache_folder();
    if (folder_.empty()) return;
    setenv("POCL_CACHE_DIR", folder_.c_str(), 1);

    // What has no checksum may be the work of another run, unless there is none.
    lock_.reset(std::fopen(folder_.c_str(), "re"));
    const bool alone = !lock_ || flock(fileno(lock_.get()), LOCK_EX | LOCK_NB) == 0;
    for (const fs::path& file : files()) {
      if (file.extension() == ".sum") continue;
      const bool sealed = fs::exists(seal_of(file), error);
      if (sealed ? content_of(seal_of(file)) == checksum_of(content_of(file)) : !alone) continue;
      fs::remove(file, error);
    }
    for (fs::path file : files()) {
      if (file.extension() == ".sum" && !fs::exists(file.replace_extension(), error))
        fs::remove(seal_of(file), error);
    }
    if (lock_) flock(fileno(lock_.get()), LOCK_SH);
  }
  KernelCache(const KernelCache&) = delete;
  KernelCache& operator=(const KernelCache&) = delete;
  ~KernelCache() {
    if (!owner_.is_this_one()) return;
    seal();
    std::error_code ignored;
    if (temporary_ && !folder_.empty()) fs::remove_all(folder_, ignored);
  }

  [[nodiscard]] bool has_folder() const { return !folder_.empty(); }

  void seal() const {
    std::error_code error;
    for (const fs::path& file : files()) {
      const bool scratch = file.filename().string().starts_with("tempfile");
      // PoCL leaves one such empty file for each run. Its others get their names when they are
      // whole.
      if (scratch && !file.has_extension() && fs::is_empty(file, error)) fs::remove(file, error);
      if (scratch || (file.extension() != ".so" && file.filename() != "program.bc") ||
          fs::exists(seal_of(file), error))
        continue;
      const fs::path draft = fs::path(file) += "." + std::to_string(gettid());
      std::ofstream(draft) << checksum_of(content_of(file));
      fs::rename(draft, seal_of(file), error);
    }
  }

 private:
  [[nodiscard]] std::vector<fs::path> files() const {
    std::vector<fs::path> found;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder_, error), end; !error && entry != end;
         entry.increment(error)) {
      std::error_code ignored;
      if (entry->is_regular_file(ignored)) found.push_back(entry->path());
    }
    return found;
  }

  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  fs::path folder_;
  bool temporary_ = false;
  OwningProcess owner_;
  std::unique_ptr<std::FILE, Close> lock_;
};

const KernelCache& kernel_cache() {
  static const KernelCache cache;
  return cache;
}

}  // namespace

void prepare_kernel_cache() { kernel_cache(); }

bool has_kernel_cache() { return kernel_cache().has_folder(); }

void seal_kernel_cache() { kernel_cache().seal(); }

std::string kernel_source() {
  static constexpr std::array files{
#include "kernel_source.inc"
  };
  std::string source;
  for (const char* file : files) source += file;
  return source;
}

}  // namespace rangeline
