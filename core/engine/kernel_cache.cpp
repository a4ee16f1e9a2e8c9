#include "core/engine/kernel_cache.hpp"

#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <sstream>
#include <vector>

#include "core/base/owning_process.hpp"
#include "core/base/text.hpp"
#include "core/engine/kernel_source.hpp"

// PoCL gives each program a folder two levels down in the cache, named after a hash:
//
//   CACHE/AB/CDEF.../program.bc                      the program, as LLVM bitcode
//   CACHE/AB/CDEF.../KERNEL/GROUP_SIZE/KERNEL.so     a kernel, compiled at its first launch
//
// This file adds a checksum, FILE.sum, beside each of these files. In a cache that is not private,
// it also adds an empty marker file, named private_cache_name(), to rangeline's program folders.

namespace rangeline {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view bitcode_file_name = "program.bc";

std::string bytes_of_file(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string checksum_of(const std::string& bytes) {
  return std::to_string(std::hash<std::string>()(bytes));
}

fs::path checksum_file_for(fs::path file) { return file += ".sum"; }

/// Lists a folder with a plain or a recursive directory iterator. Another process may be changing
/// the cache, so a failure only ends the list.
template <typename Iterator>
std::vector<fs::directory_entry> list_cache_folder(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  for (Iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    entries.push_back(*entry);
  return entries;
}

/// This process's view of the cache. Every rangeline process holds a shared lock on the folder, so
/// that a process which starts can tell whether another one may be compiling.
class KernelCache {
 public:
  KernelCache() {
    if (!usable_) return;
    lock_.reset(std::fopen(folder_.c_str(), "re"));
    const bool alone = !lock_ || flock(fileno(lock_.get()), LOCK_EX | LOCK_NB) == 0;
    delete_damaged_files(alone);
    if (lock_) flock(fileno(lock_.get()), LOCK_SH);
  }
  KernelCache(const KernelCache&) = delete;
  KernelCache& operator=(const KernelCache&) = delete;
  ~KernelCache() {
    if (owner_.is_current_process()) seal();
  }

  [[nodiscard]] bool usable() const { return usable_; }

  [[nodiscard]] bool is_warm() const {
    const std::vector<fs::path> files = own_files();
    const auto is_kernel = [](const fs::path& file) { return file.extension() == ".so"; };
    const auto is_new_program = [](const fs::path& file) {
      std::error_code ignored;
      return file.filename() == bitcode_file_name && !fs::exists(checksum_file_for(file), ignored);
    };
    return std::ranges::any_of(files, is_kernel) && std::ranges::none_of(files, is_new_program);
  }

  /// OpenCL does not tell which folder PoCL has given a program. It is recognised by its bitcode,
  /// which is new and holds the name of every kernel as plain text.
  void mark_program(std::string_view kernel_names) const {
    if (is_private() || kernel_names.empty()) return;
    constexpr std::chrono::seconds coarsest_file_time{2};  // The resolution of FAT.
    for (const fs::path& program : program_folders()) {
      std::error_code error;
      const auto written = fs::last_write_time(program / bitcode_file_name, error);
      if (error || written < started_ - coarsest_file_time || is_marked(program)) continue;
      const std::string bitcode = bytes_of_file(program / bitcode_file_name);
      const auto is_in_bitcode = [&](std::string_view name) {
        return bitcode.find(name) != std::string::npos;
      };
      if (std::ranges::all_of(split(kernel_names, ';'), is_in_bitcode))
        std::ofstream(program / private_name_).close();
    }
  }

  /// Listing the cache takes milliseconds, and is asked for after every change of a setting. PoCL
  /// compiles each kernel into a temporary file in the top folder, so that folder's time shows
  /// whether there is anything new. What a coarse time hides is sealed by the destructor.
  void seal_if_changed() const {
    std::error_code error;
    const fs::file_time_type changed = fs::last_write_time(folder_, error);
    if (folder_time_at_seal_.exchange(changed) != changed) seal();
  }

 private:
  void seal() const {
    std::error_code error;
    for (const fs::path& file : own_files()) {
      // PoCL writes to "tempfile..." and renames the file when it is complete. It also leaves one
      // empty file of that name behind for each run.
      if (file.filename().string().starts_with("tempfile")) {
        if (!file.has_extension() && fs::is_empty(file, error)) fs::remove(file, error);
        continue;
      }
      const bool is_code = file.extension() == ".so" || file.filename() == bitcode_file_name;
      if (!is_code || fs::exists(checksum_file_for(file), error)) continue;
      // The rename keeps other processes from reading half a checksum.
      const fs::path draft = fs::path(file) += "." + std::to_string(gettid());
      std::ofstream(draft) << checksum_of(bytes_of_file(file));
      fs::rename(draft, checksum_file_for(file), error);
    }
  }

  /// A file without a checksum may be the unfinished work of another rangeline process, so it is
  /// deleted only if this process is `alone`.
  void delete_damaged_files(bool alone) const {
    std::error_code error;
    for (const fs::path& file : own_files()) {
      if (file.extension() == ".sum") continue;
      const fs::path checksum_file = checksum_file_for(file);
      const bool damaged = fs::exists(checksum_file, error)
                               ? bytes_of_file(checksum_file) != checksum_of(bytes_of_file(file))
                               : alone;
      if (damaged) fs::remove(file, error);
    }
    // A checksum must not outlive its file, since it need not fit the file that is compiled next.
    for (const fs::path& file : own_files()) {
      if (file.extension() == ".sum" && !fs::exists(fs::path(file).replace_extension(), error))
        fs::remove(file, error);
    }
  }

  [[nodiscard]] bool is_private() const { return folder_.filename() == private_name_; }

  [[nodiscard]] bool is_marked(const fs::path& program) const {
    std::error_code ignored;
    return fs::exists(program / private_name_, ignored);
  }

  /// Returns the folders of all programs in the cache, whoever built them.
  [[nodiscard]] std::vector<fs::path> program_folders() const {
    std::vector<fs::path> programs;
    for (const fs::path& hash_prefix : list_cache_folder<fs::directory_iterator>(folder_)) {
      for (const fs::path& program : list_cache_folder<fs::directory_iterator>(hash_prefix))
        programs.push_back(program);
    }
    return programs;
  }

  /// Returns all files of a private cache, or else the files in the marked program folders.
  [[nodiscard]] std::vector<fs::path> own_files() const {
    if (!usable_) return {};
    std::vector<fs::path> files;
    for (const fs::path& folder : is_private() ? std::vector{folder_} : program_folders()) {
      if (!is_private() && !is_marked(folder)) continue;
      for (const auto& entry : list_cache_folder<fs::recursive_directory_iterator>(folder)) {
        std::error_code ignored;
        if (entry.is_regular_file(ignored) && entry.path().filename() != private_name_)
          files.push_back(entry.path());
      }
    }
    return files;
  }

  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  fs::path folder_ = pocl_cache_folder();
  std::string private_name_ = private_cache_name();
  bool usable_ = can_hold_kernels(folder_);
  fs::file_time_type started_ = fs::file_time_type::clock::now();
  mutable std::atomic<fs::file_time_type> folder_time_at_seal_{fs::file_time_type::min()};
  OwningProcess owner_;
  std::unique_ptr<std::FILE, Close> lock_;
};

const KernelCache& kernel_cache() {
  static const KernelCache cache;
  return cache;
}

}  // namespace

fs::path pocl_cache_folder() {
  // These are the rules of pocl_cache_init_topdir() in PoCL.
  if (const char* const folder = std::getenv("POCL_CACHE_DIR")) return folder;
  const char* const caches = std::getenv("XDG_CACHE_HOME");
  if (caches != nullptr && *caches != '\0') return std::string(caches) + "/pocl/kcache";
  if (const char* const home = std::getenv("HOME"))
    return std::string(home) + "/.cache/pocl/kcache";
  return "/tmp/pocl/kcache";
}

std::string private_cache_name() { return "rangeline-" + checksum_of(kernel_source()); }

bool is_kernel_cache_temporary() {
  return pocl_cache_folder().parent_path().filename().string().starts_with(temporary_cache_prefix);
}

bool can_hold_kernels(const fs::path& folder) {
  // Permissions do not show that a disk is read-only, full or mounted noexec. So this does what
  // PoCL will do: it writes a file, and maps the file as executable.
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

bool check_kernel_cache() { return kernel_cache().usable(); }

bool is_kernel_cache_warm() { return kernel_cache().is_warm(); }

void mark_cached_program(std::string_view kernel_names) {
  kernel_cache().mark_program(kernel_names);
}

void seal_kernel_cache() { kernel_cache().seal_if_changed(); }

}  // namespace rangeline
