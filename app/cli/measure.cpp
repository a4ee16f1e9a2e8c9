// `rangeline measure` applies measuring tools to the profile of each scan, or of the mean of
// several scans. It writes a CSV row for each tool, and a summary at the end.

#include <fmt/format.h>
#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/range_all.hpp"
#include "app/cli/run_report.hpp"
#include "app/cli/saved_rig.hpp"
#include "app/cli/shared_options.hpp"
#include "app/cli/signals.hpp"
#include "core/files/atomic_file.hpp"
#include "core/gauge/rig_gauge.hpp"
#include "core/gauge/running_statistics.hpp"
#include "core/gauge/tools.hpp"
#include "core/rig/lasers.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline {
namespace {

/// The exit status if a measurement was outside its limits.
constexpr int limit_failed_status = 3;
/// If lengths along the stripe may be off by more than this share, the user is warned.
constexpr double max_trusted_width_error = 0.05;

struct MeasureRequest {
  std::vector<Tool> tools;
  /// Each --limit, as a tool's name and the unparsed MIN:MAX.
  std::vector<std::pair<std::string, std::string>> limits;
  std::optional<int> average_frames;
  std::vector<std::filesystem::path> files;
  std::optional<std::filesystem::path> save;
};

/// Splits NAME=VALUE. `form` is the expected syntax, for the error message.
std::pair<std::string, std::string> name_and_value(const std::string& text, std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw Error(fmt::format("'{}' is not of the form {}", text, form));
  return {std::string(trim(text.substr(0, equals))), text.substr(equals + 1)};
}

/// Parses the value of --tool.
Tool parse_tool_option(const std::string& text) {
  const auto [name, definition] = name_and_value(text, "NAME=KIND:WINDOWS");
  const std::size_t at = definition.find('@');
  Tool tool = parse_tool(name, definition.substr(0, at));
  if (at == std::string::npos) return tool;
  tool.laser = trim(std::string_view(definition).substr(at + 1));
  if (tool.laser.empty()) throw Error("a laser's name must follow the @");
  return tool;
}

/// Returns the rig with --tool, --limit and --average applied. Any --tool replaces all the rig's
/// own tools. Throws a UsageError if the result cannot be measured.
Rig with_chosen_tools(const MeasureRequest& request, Rig rig) {
  Measuring& measuring = rig.measuring;
  if (!request.tools.empty()) measuring.tools = request.tools;
  measuring.average_frames = request.average_frames.value_or(measuring.average_frames);
  try {
    if (measuring.tools.empty())
      throw Error(
          "there is no tool. Give one, as in --tool h=step:300px:500px:650px:700px, or make some "
          "in the window.");
    for (const auto& [name, text] : request.limits) {
      const auto tool = std::ranges::find(measuring.tools, name, &Tool::name);
      if (tool == measuring.tools.end())
        throw Error("--limit: there is no tool " + in_quotes(name));
      in_context("--limit", [&, ends = text] { set_limit(*tool, ends); });
    }
    check_measuring(measuring);
    check_limit_units(rig);
    for (const Tool& tool : measuring.tools) {
      if (!tool.laser.empty())
        in_context("the tool " + in_quotes(tool.name), [&] { laser_index(rig, tool.laser); });
      if (!rig.calibrated() && !std::ranges::all_of(tool.windows, &Tool::Window::in_pixels))
        throw Error("without a calibrated rig, the windows of " + in_quotes(tool.name) +
                    " must be in px");
    }
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  state_limit_units(rig);
  return rig;
}

/// Checks each laser that has a tool.
void warn_of_weak_calibration(const Rig& rig) {
  for (std::size_t i = 0; i < rig.laser_count(); ++i) {
    const Rig single = rig.of_laser(i);
    if (single.measuring.tools.empty()) continue;
    const std::string subject = message_prefix_of_laser(rig, i);
    if (level_reference_of(single) == LevelReference::light)
      print_message(
          subject +
          "the rig does not know its bed, so heights are measured along the sheet of light, and "
          "are "
          "too large if the sheet slants. Run 'rangeline calibrate floor' or 'rangeline calibrate "
          "blocks'.");
    if (width_error_of(single) > max_trusted_width_error)
      print_message(
          subject +
          "the rig's scale along the stripe is a guess, and so are widths, angles and radii. Give "
          "'rangeline calibrate blocks' a --block-width.");
  }
}

/// The statistics of one tool over the whole run.
struct ToolStatistics {
  RunningStatistics values;
  std::int64_t missing = 0;  ///< How often the tool gave no value.
  std::int64_t failed = 0;   ///< How often it failed its limit.
};

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",\";") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

/// Averages every `measuring.average_frames` scans, and then writes a CSV row for each tool.
class MeasureSink final : public Sink {
 public:
  /// With `publish_as_written`, the file appears under its name at once and grows, as suits a live
  /// source. Otherwise it appears when it is complete.
  MeasureSink(const std::filesystem::path& path, bool publish_as_written,
              const Measuring& measuring, std::vector<ToolStatistics>& statistics)
      : file_(path),
        publish_as_written_(publish_as_written),
        measuring_(measuring),
        statistics_(statistics),
        gauge_(measuring) {}

  void write(const Result& result) override {
    // A result for a frame that did not come, or that has no pose, holds only a guard's verdict.
    if (result.scan.stamp.fault == FrameFault::missing || result.lacks_pose) return;
    gauge_.add(result);
    frame_ = result.scan.stamp.sequence;
    if (++pending_scans_ == measuring_.average_frames) write_rows();
  }

  void finish() override {
    if (pending_scans_ > 0) write_rows();
    file_.append_records(std::exchange(text_, ""));
    file_.commit();
  }

  [[nodiscard]] bool reader_is_behind() const override { return file_.has_unread_bytes(); }

 private:
  void write_rows() {
    const std::vector<ToolReading> readings = gauge_.readings();
    for (std::size_t i = 0; i < readings.size(); ++i) {
      const std::optional<Measurement>& outcome = readings[i].measurement;
      const std::optional<bool> passed = readings[i].passed;
      const std::string_view unit = readings[i].unit;
      text_ += fmt::format("{},{:.6f},{},{},{},{}\n", frame_,
                           std::chrono::duration<double>(readings[i].time).count(),
                           csv_cell(measuring_.tools[i].name),
                           outcome ? fmt::format("{0:.{2}f},{1:.{2}f}", outcome->value,
                                                 outcome->sigma, unit == "m" ? 7 : 4)
                                   : ",",
                           unit,
                           !passed   ? ""
                           : *passed ? "pass"
                                     : "fail");
      ToolStatistics& tool_statistics = statistics_.at(i);
      if (outcome) tool_statistics.values.add(outcome->value);
      tool_statistics.missing += outcome ? 0 : 1;
      tool_statistics.failed += passed == false ? 1 : 0;
    }
    file_.append_records(std::exchange(text_, ""));
    if (publish_as_written_) file_.publish();
    gauge_.clear();
    pending_scans_ = 0;
  }

  AtomicFile file_;
  bool publish_as_written_;
  const Measuring& measuring_;
  std::vector<ToolStatistics>& statistics_;
  RigGauge gauge_;
  std::int64_t frame_ = 0;  ///< Of the newest scan.
  int pending_scans_ = 0;   ///< The number of scans in `gauge_`.
  std::string text_ = "frame,time_s,name,value,sigma,unit,verdict\n";
};

std::string summary_of(const Tool& tool, const ToolStatistics& tool_statistics,
                       std::string_view unit) {
  const auto& [values, missing, failed] = tool_statistics;
  const auto with_unit = [&](double value) {
    return unit == "m" ? fmt::format("{:.3f} mm", 1000 * value)
                       : fmt::format("{:.2f} {}", value, unit);
  };
  std::string text =
      fmt::format("{}: {} of {} measured", tool.name, values.count, values.count + missing);
  if (values.count > 0) text += "; mean " + with_unit(values.mean);
  if (values.count > 1)
    text += fmt::format(", deviation {}, from {} to {}", with_unit(values.deviation()),
                        with_unit(values.extremes.min), with_unit(values.extremes.max));
  if (tool.limit) text += fmt::format("; {} failed", failed);
  if (values.count == 0)
    text += fmt::format(". Either points are missing, or the tool's windows hold no {}",
                        spec_of(tool.kind).name);
  return text + ".";
}

int run_measure(const PipelineOptions& options, const MeasureRequest& request) {
  const auto files =
      request.files.empty() ? std::vector<std::filesystem::path>{"-"} : request.files;
  check_csv_outputs(options, files, request.save);
  Pipeline pipeline(options);
  const std::stop_callback on_interrupt(catch_interrupts(), [&] { pipeline.stop(); });
  const Rig rig = with_chosen_tools(request, pipeline.setup()->rig);
  if (request.save) save_rig(with_all_lasers(rig, pipeline, options), *request.save);
  warn_of_weak_calibration(rig);

  const std::vector<Tool>& tools = rig.measuring.tools;
  // Each file's sink runs on its own thread, so each has its own statistics. The summary reports
  // those of the first.
  std::vector statistics_by_file(files.size(), std::vector<ToolStatistics>(tools.size()));
  const std::vector<ToolStatistics>& statistics = statistics_by_file.front();
  Outputs outputs(print_message, print_message, print_message);
  const SourceInfo source = pipeline.source().info();
  for (std::size_t i = 0; i < files.size(); ++i) {
    outputs.add(
        files[i],
        std::make_unique<MeasureSink>(files[i], source.live, rig.measuring, statistics_by_file[i]),
        source);
  }
  const bool rows_on_terminal = std::ranges::count(files, "-") > 0 && ::isatty(STDOUT_FILENO) == 1;
  const RunOutcome run = range_all(pipeline, options, outputs, !rows_on_terminal);
  outputs.finish();
  for (std::size_t i = 0; i < tools.size() && !outputs.reader_left(); ++i)
    print_message(summary_of(tools[i], statistics[i], unit_of(tools[i], rig)));
  if (const std::int64_t count = pipeline.statistics().without_pose;
      count > 0 && !outputs.reader_left())
    print_message(fmt::format("scans that had no pose were left out: {}.", count));
  if (!run.complete || outputs.failed()) return 1;
  return std::ranges::all_of(statistics, std::logical_not(), &ToolStatistics::failed)
             ? 0
             : limit_failed_status;
}

}  // namespace

Command measure_command() {
  const auto options = make_pipeline_options();
  const auto request = std::make_shared<MeasureRequest>();
  std::string tool_help =
      "Adds a measuring tool. Each window is a stretch of the stripe, given as FROM:TO in px or as "
      "lengths from the lens. Add @LASER to measure on another laser than the first. Repeatable. "
      "Default: the rig's tools. The kinds are:";
  for (const ToolSpec& spec : tool_specs)
    tool_help += fmt::format("\n{}: {}", spec.name, spec.help);
  Command command{
      .name = "measure",
      .summary = "Measures steps, widths, angles and more, and writes CSV to standard output.",
      .examples = {"rangeline measure sim:parts --frames 1",
                   "rangeline measure part.png --rig rig.yaml --tool "
                   "h=step:300px:500px:650px:700px --limit h=4.9mm:5.1mm"},
      .options = {source_argument(options, true),
                  {"--tool", "NAME=KIND:WINDOWS", tool_help,
                   [request](const std::string& text) {
                     request->tools.push_back(parse_tool_option(text));
                   },
                   Arity::any},
                  {"--limit", "NAME=MIN:MAX",
                   "Sets the limits within which a tool passes. If it ever fails, the exit status "
                   "is 3. MIN or MAX may be left out. Repeatable.",
                   [request](const std::string& text) {
                     request->limits.push_back(name_and_value(text, "NAME=MIN:MAX"));
                   },
                   Arity::any},
                  {"--average", "N",
                   "Averages every N frames, and measures once on their mean. N may be up to 64.",
                   store(request->average_frames,
                         [](const std::string& text) {
                           return static_cast<int>(
                               parse_integer(text, 1, Measuring::most_averaged));
                         })},
                  {"--out", "FILE",
                   "Writes the CSV to this file instead of standard output. Repeatable.",
                   append(request->files), Arity::any},
                  {"--save", "RIG", "Saves the rig, with these tools and settings, to this file.",
                   store(request->save)}},
      .run = [options, request] { return run_measure(*options, *request); }};
  command.add(pipeline_options(options));
  std::erase_if(command.options, [](const Option& option) { return option.name == "--guard"; });
  return command;
}

}  // namespace rangeline
