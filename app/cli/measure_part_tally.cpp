#include "app/cli/measure_part_tally.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/console.hpp"
#include "core/base/text.hpp"

namespace rangeline {
namespace {

std::string_view explanation_of(CutOff cause) {
  switch (cause) {
    case CutOff::start: return "it was already under the stripe when the run began";
    case CutOff::end: return "it was still under the stripe when the run ended";
    case CutOff::edge: return "it reaches beyond the picture or the stripe";
    case CutOff::lost_frames: return "frames, poses or the laser were missing while it passed";
    case CutOff::too_long: return "it is longer than --part-length";
    case CutOff::none: break;
  }
  return "";
}

}  // namespace

void PartTally::add_scan(bool sees_belt) {
  ++scans_;
  scans_without_belt_ += sees_belt ? 0 : 1;
}

void PartTally::add_part(const Part& part, const std::vector<Tool>& tools) {
  ++parts_;
  passed_parts_ += part.passed ? 1 : 0;
  for (std::size_t i = 0; i < part.values.size(); ++i) statistics_.add(tools.at(i), part.values[i]);
  if (part.cut_off == CutOff::none) {
    ++whole_parts_;
    return;
  }
  constexpr std::int64_t always_told = 10;
  const std::int64_t count = ++cut_off_parts_[part.cut_off];
  if (count > always_told && !is_power_of_ten(count)) return;
  print_message(
      fmt::format("part {}, at frame {}, has no values, because {}{}.", part.number, part.frame,
                  explanation_of(part.cut_off),
                  count < always_told ? "" : fmt::format(" ({} such parts so far)", count)));
}

bool PartTally::has_limits() const {
  return std::ranges::any_of(statistics_.tools(), [](const ToolStatistics& statistics) {
    return statistics.tool.limit || statistics.failed > 0;
  });
}

std::string PartTally::counts_text() const {
  if (parts_ == 0) {
    return fmt::format(
        "no part was seen in {} {}{}. Check that the belt moved, and that the parts are higher "
        "than --part-height and larger than --part-area.",
        scans_, scans_ == 1 ? "scan" : "scans", has_limits() ? ", so none has passed" : "");
  }
  std::string text = fmt::format("{} {}: ", parts_, parts_ == 1 ? "part" : "parts");
  text += has_limits()
              ? fmt::format("{} passed, {} failed", passed_parts_, whole_parts_ - passed_parts_)
              : fmt::format("{} seen whole", whole_parts_);
  text += fmt::format(", {} cut off", parts_ - whole_parts_);
  std::vector<std::string> causes;
  for (const auto& [cause, count] : cut_off_parts_)
    causes.push_back(fmt::format("{}: {}", name_of(cause), count));
  return causes.empty() ? text + "." : fmt::format("{} ({}).", text, fmt::join(causes, ", "));
}

std::vector<std::string> PartTally::summary() const {
  std::vector<std::string> lines{counts_text()};
  for (const ToolStatistics& tool : statistics_.tools()) {
    if (parts_ > 0) lines.push_back(tool.summary());
  }
  if (scans_without_belt_ > 0) {
    lines.push_back(fmt::format(
        "{} of {} scans did not show the belt. A part that passed meanwhile may not be counted.",
        scans_without_belt_, scans_));
  }
  return lines;
}

}  // namespace rangeline
