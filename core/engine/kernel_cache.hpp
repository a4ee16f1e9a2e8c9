#pragma once

#include <filesystem>
#include <string>
#include <string_view>

/// Protects against faults in the kernel cache of PoCL, the OpenCL driver for CPUs.
///
/// PoCL stores each compiled kernel as a shared object in a cache folder. It aborts the process if
/// it cannot write or load a file there, and it crashes on a file that a power cut has damaged. So
/// the folder is tested before use, and each of rangeline's files in it is *sealed*: its checksum
/// is stored beside it. At the next start, a file whose checksum is missing or wrong is deleted,
/// and PoCL compiles that kernel again.
///
/// Other programs may use the same cache, and their files are never changed.
namespace rangeline {

/// Returns the cache folder that PoCL chooses, given the present environment.
std::filesystem::path pocl_cache_folder();

/// Returns a name that is unique to this version of the kernels. A cache folder with this name
/// counts as private: every file in it is taken to be rangeline's.
std::string private_cache_name();

/// Where the usual cache cannot hold kernels, the programs put the private folder into a temporary
/// one, whose name starts with this.
inline constexpr std::string_view temporary_cache_prefix = "rangeline-kernels-";
bool is_kernel_cache_temporary();

/// Creates the folder if necessary, and tests whether code can be written to it and run from it.
bool can_hold_kernels(const std::filesystem::path& folder);

/// Deletes rangeline's damaged files from the cache, and returns whether the cache can hold
/// kernels. Call it before building a program. Later calls only repeat the first call's answer.
bool check_kernel_cache();

/// Returns whether the cache holds compiled kernels of rangeline's, and no program that is newer
/// than the last call of seal_kernel_cache().
bool is_kernel_cache_warm();

/// Marks the cache entry of a program that has just been built as rangeline's, so that its files
/// get sealed. `kernel_names` is the program's CL_PROGRAM_KERNEL_NAMES.
void mark_cached_program(std::string_view kernel_names);

/// Stores the checksums of the files that PoCL has compiled for rangeline since the last call.
void seal_kernel_cache();

}  // namespace rangeline
