#include <fmt/format.h>
#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/shared_options.hpp"
#include "core/files/atomic_file.hpp"
#include "core/gauge/gauge.hpp"
#include "core/gauge/tools.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline {
namespace {

constexpr int a_limit_failed = 3;

struct MeasureRequest {
  std::vector<Tool> tools;
  std::vector<std::pair<std::string, std::string>> limits;  ///< By name, as typed.
  std::optional<int> average_frames;
  std::vector<std::filesystem::path> files;
  std::optional<std::filesystem::path> save;
};

std::pair<std::string, std::string> name_and_value(const std::string& text, std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw Error(fmt::format("'{}' is not of the form {}", text, form));
  return {std::string(trim(text.substr(0, equals))), text.substr(equals + 1)};
}

/// The options over what the rig has.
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

void tell_what_is_measured(const Rig& rig) {
  if (basis_of(rig) == Basis::light)
    tell(
        "the rig does not know its bed, so heights run along the sheet of light, and are too large "
        "if that slants. Use 'rangeline calibrate floor' or 'blocks'.");
  if (width_error_of(rig) > 0.05)
    tell(
        "the rig's scale along the stripe is a guess, and so are widths, angles and radii. Give "
        "'rangeline calibrate blocks' a --block-width.");
}

struct ToolRecord {
  Spread values;
  std::int64_t missing = 0;
  std::int64_t failed = 0;
};

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",\";") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

/// A row for each tool, after every so many frames as are averaged.
class MeasureSink final : public Sink {
 public:
  MeasureSink(const std::filesystem::path& path, bool grows, const Measuring& measuring,
              std::vector<ToolRecord>& records)
      : file_(path), grows_(grows), measuring_(measuring), records_(records) {}

  void write(const Result& result) override {
    if (result.scan.stamp.fault == FrameFault::missing) return;  // Only a guard needs these.
    Rig rig = result.setup->rig;
    rig.measuring.average_frames = measuring_.average_frames;
    gauge_.add(result.scan, rig);
    if (++waiting_ == measuring_.average_frames) write_rows();
  }

  void finish() override {
    if (waiting_ > 0) write_rows();
    file_.append_whole(std::exchange(text_, ""));
    file_.commit();
  }

  [[nodiscard]] bool reader_is_behind() const override { return file_.has_unread_bytes(); }

 private:
  void write_rows() {
    const Scan scan = gauge_.reading();
    const Profile profile = profile_of(scan, gauge_.rig());
    for (std::size_t i = 0; const Tool& tool : measuring_.tools) {
      const std::optional<Measurement> outcome = measure(tool, profile);
      const std::optional<bool> passed = passes(tool, outcome, gauge_.rig());
      const std::string_view unit = unit_of(tool, gauge_.rig());
      text_ +=
          fmt::format("{},{:.6f},{},{},{},{}\n", scan.stamp.sequence,
                      std::chrono::duration<double>(scan.stamp.time).count(), csv_cell(tool.name),
                      outcome ? fmt::format("{0:.{2}f},{1:.{2}f}", outcome->value, outcome->sigma,
                                            unit == "m" ? 7 : 4)
                              : ",",
                      unit,
                      !passed   ? ""
                      : *passed ? "pass"
                                : "fail");
      ToolRecord& record = records_.at(i++);
      if (outcome) record.values.add(outcome->value);
      record.missing += outcome ? 0 : 1;
      record.failed += passed == false ? 1 : 0;
    }
    file_.append_whole(std::exchange(text_, ""));
    if (grows_) file_.publish();
    gauge_.clear();
    waiting_ = 0;
  }

  AtomicFile file_;
  bool grows_;
  const Measuring& measuring_;
  std::vector<ToolRecord>& records_;
  Gauge gauge_;
  int waiting_ = 0;
  std::string text_ = "frame,time_s,name,value,sigma,unit,verdict\n";
};

std::string summary_of(const Tool& tool, const ToolRecord& record, std::string_view unit) {
  const auto& [values, missing, failed] = record;
  const auto figure = [&](double value) {
    return unit == "m" ? fmt::format("{:.3f} mm", 1000 * value)
                       : fmt::format("{:.2f} {}", value, unit);
  };
  std::string text =
      fmt::format("{}: {} of {} measured", tool.name, values.count, values.count + missing);
  if (values.count > 0) text += "; mean " + figure(values.mean);
  if (values.count > 1)
    text += fmt::format(", deviation {}, from {} to {}", figure(values.deviation()),
                        figure(values.extremes.min), figure(values.extremes.max));
  if (tool.limit) text += fmt::format("; {} failed", failed);
  if (values.count == 0)
    text += fmt::format(". Points are missing, or its windows hold no {}", spec_of(tool.kind).name);
  return text + ".";
}

int run_measure(PipelineOptions options, const MeasureRequest& request) {
  const auto files =
      request.files.empty() ? std::vector<std::filesystem::path>{"-"} : request.files;
  check_csv_outputs(options, files, request.save);
  Pipeline pipeline(options);
  const std::stop_callback on_interrupt(catch_interrupts(), [&] { pipeline.stop(); });
  const Rig rig = with_chosen_tools(request, pipeline.setup()->rig);
  if (request.save) save_rig(rig, *request.save);
  tell_what_is_measured(rig);

  const std::vector<Tool>& tools = rig.measuring.tools;
  // Each file keeps records of its own, and the first file's are reported.
  std::vector records_by_file(files.size(), std::vector<ToolRecord>(tools.size()));
  const std::vector<ToolRecord>& records = records_by_file.front();
  Outputs outputs(tell, tell, tell);
  const SourceInfo source = pipeline.source().info();
  for (std::size_t i = 0; i < files.size(); ++i) {
    outputs.add(
        files[i],
        std::make_unique<MeasureSink>(files[i], source.live, rig.measuring, records_by_file[i]),
        source);
  }
  const bool rows_show = std::ranges::count(files, "-") > 0 && ::isatty(STDOUT_FILENO) == 1;
  const bool whole = range_all(pipeline, options, outputs, !rows_show);
  outputs.finish();
  for (std::size_t i = 0; i < tools.size() && !outputs.reader_left(); ++i)
    tell(summary_of(tools[i], records[i], unit_of(tools[i], rig)));
  if (!whole || outputs.failed()) return 1;
  return std::ranges::all_of(records, std::logical_not(), &ToolRecord::failed) ? 0 : a_limit_failed;
}

}  // namespace

Command measure_command() {
  const auto options = make_pipeline_options();
  const auto request = std::make_shared<MeasureRequest>();
  std::string kinds =
      "A window is two positions along the stripe, in px or as lengths from the lens. Repeatable. "
      "Default: the rig's tools.";
  for (const ToolSpec& spec : tool_specs) kinds += fmt::format(" {}: {}", spec.name, spec.help);
  Command command{
      .name = "measure",
      .summary = "Measures steps, widths, angles and more; CSV goes to standard output.",
      .examples = {"rangeline measure sim:parts --frames 1",
                   "rangeline measure part.png --rig rig.yaml --tool "
                   "h=step:300px:500px:650px:700px --limit h=4.9mm:5.1mm"},
      .options = {source_argument(options, true),
                  {"--tool", "NAME=KIND:WINDOWS", kinds,
                   [request](const std::string& text) {
                     const auto [name, tool] = name_and_value(text, "NAME=KIND:WINDOWS");
                     request->tools.push_back(parse_tool(name, tool));
                   },
                   Arity::any},
                  {"--limit", "NAME=MIN:MAX",
                   "Gives a tool pass or fail, and the exit status 3 if it ever fails. Either end "
                   "may be left out. Repeatable.",
                   [request](const std::string& text) {
                     request->limits.push_back(name_and_value(text, "NAME=MIN:MAX"));
                   },
                   Arity::any},
                  {"--average", "N", "Measures once on the mean of every N frames, up to 64.",
                   store(request->average_frames,
                         [](const std::string& text) {
                           return static_cast<int>(
                               parse_integer(text, 1, Measuring::most_averaged));
                         })},
                  {"--out", "FILE", "Takes the CSV in place of standard output. Repeatable.",
                   append(request->files), Arity::any},
                  {"--save", "RIG", "Writes the rig with these tools and settings.",
                   store(request->save)}},
      .run = [options, request] { return run_measure(*options, *request); }};
  command.add(pipeline_options(options));
  std::erase_if(command.options, [](const Option& option) { return option.name == "--guard"; });
  return command;
}

}  // namespace rangeline
