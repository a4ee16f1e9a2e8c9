#include "core/sinks/open_sinks.hpp"

#include <algorithm>
#include <array>
#include <exception>

#include "core/base/text.hpp"
#include "core/sinks/needs_rig.hpp"
#include "core/sinks/picture_sink.hpp"
#include "core/sinks/ply_sink.hpp"
#include "core/sinks/ros/mcap_sink.hpp"
#include "core/sinks/text_sinks.hpp"

namespace rangeline {
namespace {

namespace fs = std::filesystem;

enum class OutputKind { csv, jsonl, ply, mcap, png, summary };
constexpr std::array<std::string_view, 5> output_endings{".csv", ".jsonl", ".ply", ".mcap", ".png"};

struct PlannedOutput {
  fs::path path;
  OutputKind kind;
};

std::optional<OutputKind> kind_by_ending(const fs::path& path) {
  const auto* const found = std::ranges::find(output_endings, to_lower(path.extension().string()));
  if (found == output_endings.end()) return std::nullopt;
  return static_cast<OutputKind>(found - output_endings.begin());
}

OutputKind kind_of_format(std::string_view format) {
  try {
    return static_cast<OutputKind>(
        parse_choice(format, std::array<std::string_view, 2>{"csv", "jsonl"}));
  } catch (const Error& error) {
    throw Error(
        concat("--format: ", error.what(), " The other formats go by the ending of --out."));
  }
}

bool same_place(const fs::path& a, const fs::path& b) {
  if (a == "-" || b == "-") return false;
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(a, error), error);
  return !error && resolved == fs::weakly_canonical(fs::absolute(b, error), error);
}

std::vector<PlannedOutput> plan_outputs(const SinkOptions& options) {
  const OutputKind fallback = kind_of_format(options.format.value_or("csv"));
  std::vector<PlannedOutput> plan;
  bool format_is_used = false;
  for (const fs::path& path : options.files) {
    const auto kind = kind_by_ending(path);
    if (!kind && !options.format && path != "-") {
      throw Error(
          concat("--out ", path.string(),
                 ": the name must end in .csv, .jsonl, .ply, .mcap or .png, unless --format "
                 "says what it is to hold.",
                 did_you_mean(path.extension().string(), output_endings)));
    }
    if (std::ranges::any_of(plan,
                            [&](const auto& other) { return same_place(other.path, path); })) {
      throw Error(concat("--out ", path.string(), " is given twice"));
    }
    format_is_used |= !kind;
    plan.push_back({path, kind.value_or(fallback)});
  }
  if (options.summary) plan.push_back({"-", OutputKind::summary});
  if (plan.empty() || (options.format && !format_is_used)) plan.push_back({"-", fallback});
  if (std::ranges::count(plan, fs::path("-"), &PlannedOutput::path) > 1) {
    throw Error("standard output can carry --summary or one format, not both: use --out FILE");
  }
  if ((options.step || options.turntable) &&
      std::ranges::count(plan, OutputKind::ply, &PlannedOutput::kind) == 0) {
    throw Error("--step and --turntable lay out a point cloud: add --out FILE.ply");
  }
  return plan;
}

std::unique_ptr<Sink> open_output(const PlannedOutput& output, const SinkOptions& options,
                                  const Warn& warn) {
  switch (output.kind) {
    case OutputKind::csv: return open_csv_sink(output.path, options.live);
    case OutputKind::jsonl: return open_jsonl_sink(output.path);
    case OutputKind::summary: return open_summary_sink(output.path);
    case OutputKind::mcap: return open_mcap_sink(output.path);
    case OutputKind::png: return open_picture_sink(output.path, warn);
    case OutputKind::ply: break;
  }
  return open_ply_sink(output.path, parse_sweep(options.step, options.turntable), warn);
}

/// One sink's failure costs the others nothing: it is dropped, and thrown once all have been
/// served.
class SinkGroup : public Sink {
 public:
  explicit SinkGroup(std::vector<std::unique_ptr<Sink>> sinks) : sinks_(std::move(sinks)) {}

  void write(const Result& result) override {
    for_each([&](Sink& sink) { sink.write(result); });
  }
  void finish() override {
    for_each([](Sink& sink) { sink.finish(); });
  }

 private:
  void for_each(const std::function<void(Sink&)>& action) {
    std::exception_ptr failure;
    for (std::unique_ptr<Sink>& sink : sinks_) {
      try {
        if (sink) action(*sink);
      } catch (const ClosedPipe&) {
        if (!failure) failure = std::current_exception();
        sink.reset();
      } catch (const Error&) {
        failure = std::current_exception();  // A real failure outranks a closed pipe.
        sink.reset();
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

  std::vector<std::unique_ptr<Sink>> sinks_;
};

}  // namespace

void check_sink_options(const SinkOptions& options) {
  parse_sweep(options.step, options.turntable);
  plan_outputs(options);
}

void check_sinks_suit(const SinkOptions& options, const Rig& rig) {
  for (const auto& [path, kind] : plan_outputs(options)) {
    if (kind == OutputKind::ply || kind == OutputKind::mcap) require_calibrated(rig, path);
  }
}

std::unique_ptr<Sink> open_sinks(const SinkOptions& options, const Warn& warn) {
  std::vector<std::unique_ptr<Sink>> sinks;
  for (const PlannedOutput& output : plan_outputs(options)) {
    sinks.push_back(open_output(output, options, warn));
  }
  return std::make_unique<SinkGroup>(std::move(sinks));
}

std::unique_ptr<Sink> open_file_sink(const fs::path& path) {
  return open_sinks({.files = {path}}, [](const std::string&) {});
}

}  // namespace rangeline
