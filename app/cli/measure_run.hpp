#pragma once

#include <filesystem>
#include <vector>

#include "app/cli/range_all.hpp"
#include "core/sinks/modbus/modbus_server.hpp"

/// The two ways in which `rangeline measure` runs: on single scans, and on whole parts.
namespace rangeline {

struct MeasureRun {
  CommandPipeline& command;
  const Rig& rig;  ///< With the tools and the settings of the command line.
  const std::vector<std::filesystem::path>& files;
  ModbusServer* plc = nullptr;  ///< Null without --modbus.

  /// The tools and settings to measure a result with. With --serve they are in each result's rig,
  /// so that an edit holds from the first frame that was ranged after it.
  [[nodiscard]] const Measuring& measuring_of(const Result& result) const {
    return command.is_served() ? result.setup->rig.measuring : rig.measuring;
  }
  /// Passes all the pipeline's results to the outputs, and finishes those. Returns false if a frame
  /// was skipped or anything failed. Throws as range_all() does.
  bool range_into(Outputs& outputs) const;
};

struct MeasureOutcome {
  bool complete = true;  ///< False if a frame was skipped or anything failed.
  bool within_limits = true;
  /// The lines for standard error. There are none if the reader of a pipe has left.
  std::vector<std::string> summary;
};

/// Applies the tools to the profile of each scan, or of the mean of several scans.
MeasureOutcome measure_profiles(const MeasureRun& run);

/// Applies the tools to each part on a belt. `part_columns` is from --part-columns.
MeasureOutcome measure_parts(const MeasureRun& run, bool part_columns);

}  // namespace rangeline
