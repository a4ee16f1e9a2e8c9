// Groups the arguments of `rangeline sweep` into runs.

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <memory>
#include <set>

#include "core/base/text.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/sweep_runs.hpp"

namespace rangeline {
namespace {

bool is_existing_path(const std::string& name) {
  std::error_code ignored;
  return std::filesystem::exists(std::filesystem::symlink_status(name, ignored));
}

bool is_picture_file(const std::string& name) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(name, ignored) && is_meant_as_picture(name);
}

struct NamedSource {
  std::vector<std::string> lasers;
  std::string source;
};

/// Splits "left=run1/" or "left,right=run1/". A URL's parameters are not taken for a name.
NamedSource split_off_laser_names(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos || is_existing_path(argument)) return {.source = argument};
  const std::string_view names = std::string_view(argument).substr(0, equals);
  if (names.empty() || names.find_first_of("/:.*?") != std::string_view::npos)
    return {.source = argument};
  const std::vector<std::string_view> lasers = split(names, ',');
  return {{lasers.begin(), lasers.end()}, argument.substr(equals + 1)};
}

/// Whether the name has wildcards or a tilde that no shell has expanded, as after "NAME=".
bool is_unexpanded_pattern(const std::string& name) {
  return (name.starts_with('~') || name.find_first_of("*?[") != std::string::npos) &&
         !is_stream_name(name) && !is_existing_path(name);
}

std::vector<std::string> paths_matching(const std::string& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&::globfree)> owner(&found, ::globfree);
  if (::glob(pattern.c_str(), GLOB_TILDE, nullptr, &found) != 0)
    throw Error(fmt::format("no file or folder matches {}", pattern));
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

/// Whether the names are sorted as a shell sorts them. Most locales ignore case and punctuation.
bool is_in_alphabetical_order(const std::vector<std::string>& names) {
  const auto letters_and_digits = [](const std::string& name) {
    std::string key = to_lower(name);
    std::erase_if(key, [](unsigned char c) { return std::ispunct(c) != 0 || c == ' '; });
    return key;
  };
  return std::ranges::is_sorted(names) || std::ranges::is_sorted(names, {}, letters_and_digits);
}

/// A shell puts 10.png before 2.png, and a sweep takes each frame's pose from its place.
void restore_natural_order(std::vector<std::string>& pictures, const Warn& warn) {
  const auto comes_before = [](const std::string& a, const std::string& b) {
    return ::strverscmp(a.c_str(), b.c_str()) < 0;
  };
  const auto misplaced = std::ranges::is_sorted_until(pictures, comes_before);
  if (misplaced == pictures.end() || !is_in_alphabetical_order(pictures)) return;
  warn(fmt::format("the pictures are taken in the order of their numbers, so {} comes before {}.",
                   *misplaced, *std::prev(misplaced)));
  std::ranges::sort(pictures, comes_before);
}

void warn_of_several_folders(const std::vector<std::string>& pictures, const Warn& warn) {
  std::set<std::filesystem::path> folders;
  for (const std::filesystem::path picture : pictures) folders.insert(picture.parent_path());
  // A few pictures in each folder are rather the frames of one pose.
  if (folders.size() == 1 || pictures.size() <= folders.size() * (Laser::most + 1)) return;
  warn(
      fmt::format("the pictures from {} folders are one run. To make each folder a run, name the "
                  "folders instead.",
                  folders.size()));
}

/// Collects sources into runs.
class RunGrouper {
 public:
  /// A picture continues a run of pictures unless it names other lasers.
  void add(const std::string& source, const std::vector<std::string>& lasers) {
    const bool is_picture = is_picture_file(source);
    if (!is_picture || !takes_pictures_ || (!lasers.empty() && lasers != runs.back().lasers))
      runs.push_back({.lasers = lasers});
    runs.back().sources.push_back(source);
    takes_pictures_ = is_picture;
  }
  void end_run() { takes_pictures_ = false; }

  std::vector<SweepRun> runs;

 private:
  bool takes_pictures_ = false;
};

}  // namespace

std::vector<SweepRun> parse_runs(const std::vector<std::string>& arguments, const Warn& warn) {
  RunGrouper grouper;
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    NamedSource named = split_off_laser_names(*argument);
    if (named.source.empty() && !named.lasers.empty()) {
      // With a space after "left=", the shell expands the pattern that follows.
      const auto next = std::next(argument);
      if (next == arguments.end() || !split_off_laser_names(*next).lasers.empty())
        throw Error(fmt::format("'{0}' names no source. Write it as in {0}run1/", *argument));
      named.source = *++argument;
      grouper.end_run();
    }
    if (!is_unexpanded_pattern(named.source)) {
      grouper.add(named.source, named.lasers);
      continue;
    }
    grouper.end_run();
    for (const std::string& path : paths_matching(named.source)) grouper.add(path, named.lasers);
    grouper.end_run();
  }
  for (SweepRun& run : grouper.runs) {
    restore_natural_order(run.sources, warn);
    warn_of_several_folders(run.sources, warn);
  }
  return grouper.runs;
}

}  // namespace rangeline
