#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/cli/measure_rows.hpp"

namespace rangeline {

/// Counts the parts of a run, and says on standard error what kept any from being measured.
class PartTally {
 public:
  explicit PartTally(const Rig& rig) : statistics_(rig) {}

  void add_scan(bool sees_belt);
  /// Prints the cause if the part is cut off. A cause that repeats is printed ever more rarely.
  /// `tools` are those that measured it.
  void add_part(const Part& part, const std::vector<Tool>& tools);

  [[nodiscard]] std::int64_t parts() const { return parts_; }
  [[nodiscard]] bool has_limits() const;
  [[nodiscard]] bool any_limit_failed() const { return statistics_.any_failed(); }
  /// Returns the counts, and then a line for each tool.
  [[nodiscard]] std::vector<std::string> summary() const;

 private:
  [[nodiscard]] std::string counts_text() const;

  RunStatistics statistics_;
  std::int64_t scans_ = 0;
  std::int64_t scans_without_belt_ = 0;
  std::int64_t parts_ = 0;
  std::int64_t whole_parts_ = 0;
  std::int64_t passed_parts_ = 0;
  std::map<CutOff, std::int64_t> cut_off_parts_;
};

}  // namespace rangeline
