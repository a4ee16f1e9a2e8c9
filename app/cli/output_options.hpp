#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "app/cli/command.hpp"
#include "core/pipeline/pipeline_options.hpp"
#include "core/sinks/open_sinks.hpp"

/// The options that choose what `scan` and `view` write.
namespace rangeline {

struct OutputOptions {
  SinkOptions sinks;
  std::optional<std::filesystem::path> recording;
  bool force = false;
};

std::vector<Option> output_options(const std::shared_ptr<OutputOptions>& into);

/// Throws a UsageError for outputs that make no sense, or that would replace one of the inputs.
void check_outputs(const PipelineOptions& options, const OutputOptions& outputs);

}  // namespace rangeline
