// `rangeline measure` on single scans. Each output measures for itself on its own thread, so that
// one which is too slow for a live source loses frames without holding up the others.

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "app/cli/measure_rows.hpp"
#include "app/cli/measure_run.hpp"
#include "app/model/session.hpp"
#include "core/files/atomic_file.hpp"
#include "core/gauge/rig_gauge.hpp"
#include "core/settings/tool_text.hpp"

namespace rangeline {
namespace {

PartValue value_of_reading(const Tool& tool, const ToolReading& reading) {
  const std::optional<Measurement>& measured = reading.measurement;
  return {.name = tool.name,
          .value = measured ? std::optional(measured->value) : std::nullopt,
          .sigma = measured ? measured->sigma : 0,
          .unit = std::string(reading.unit),
          .passed = reading.passed};
}

/// Whether the scans that were ranged with two set-ups may be averaged. The tools are left aside.
bool may_average_together(const Setup& a, const Setup& b) {
  Rig rig = b.rig;
  rig.measuring = a.rig.measuring;
  rig.measuring.zero = b.rig.measuring.zero;
  return rig == a.rig && a.background.has_value() == b.background.has_value();
}

/// Applies the tools to the mean of every `measuring.average_frames` scans, which is a batch. A
/// change of the rig ends a batch early, so that no mean mixes two calibrations or settings.
class BatchGauge {
 public:
  /// It gets the number of the batch's last frame, the tools, and a reading for each.
  using OnBatch = std::function<void(std::int64_t frame, const std::vector<Tool>& tools,
                                     const std::vector<ToolReading>& readings)>;

  BatchGauge(const MeasureRun& run, OnBatch on_batch)
      : run_(run),
        on_batch_(std::move(on_batch)),
        measuring_(run.rig.measuring),
        gauge_(measuring_) {}

  /// Ends the batch if the result has another rig, and takes over its tools. add() calls it too.
  void follow_rig(const Result& result) {
    if (result.setup == setup_) return;
    const bool has_new_tools = run_.measuring_of(result) != measuring_;
    if (has_new_tools || (setup_ && !may_average_together(*setup_, *result.setup))) end_batch();
    setup_ = result.setup;
    if (!has_new_tools) return;
    measuring_ = run_.measuring_of(result);
    gauge_ = RigGauge(measuring_);
  }

  void add(const Result& result) {
    // A result for a frame that did not come, or that has no pose, holds only a guard's verdict.
    if (result.scan.stamp.fault == FrameFault::missing || result.lacks_pose) return;
    follow_rig(result);
    gauge_.add(result);
    frame_ = result.scan.stamp.sequence;
    if (++scans_ == measuring_.average_frames) end_batch();
  }

  /// Measures the scans since the last batch, if there are any.
  void end_batch() {
    if (scans_ > 0) on_batch_(frame_, measuring_.tools, gauge_.readings());
    discard_batch();
  }

  [[nodiscard]] bool averages() const { return measuring_.average_frames > 1; }

  void discard_batch() {
    scans_ = 0;
    gauge_.clear();
  }

 private:
  const MeasureRun& run_;
  OnBatch on_batch_;
  SharedSetup setup_;  ///< Of the newest result.
  Measuring measuring_;
  RigGauge gauge_;
  std::int64_t frame_ = 0;
  int scans_ = 0;  ///< The number of scans in `gauge_`.
};

class ProfileCsvSink final : public Sink {
 public:
  /// The file of a live source appears under its name at once and grows. Any other appears when it
  /// is complete. `statistics` is null for all files but the first, whose rows the summary
  /// and the page report.
  ProfileCsvSink(const std::filesystem::path& path, const MeasureRun& run,
                 RunStatistics* statistics)
      : file_(path),
        publish_as_written_(run.command.pipeline().source().info().live),
        statistics_(statistics),
        page_(statistics != nullptr ? run.command.session() : nullptr),
        gauge_(run, std::bind_front(&ProfileCsvSink::write_rows, this)) {}

  void write(const Result& result) override { gauge_.add(result); }

  void finish() override {
    gauge_.end_batch();
    file_.append_records(std::exchange(text_, ""));
    file_.commit();
  }

  [[nodiscard]] bool reader_is_behind() const override { return file_.has_unread_bytes(); }

 private:
  void write_rows(std::int64_t frame, const std::vector<Tool>& tools,
                  const std::vector<ToolReading>& readings) {
    if (page_ != nullptr && gauge_.averages()) page_->reported.set(tools, readings);
    for (std::size_t i = 0; i < readings.size(); ++i) {
      const PartValue value = value_of_reading(tools[i], readings[i]);
      text_ += measure_row(frame, readings[i].time, value) + '\n';
      if (statistics_ != nullptr) statistics_->add(tools[i], value);
    }
    file_.append_records(std::exchange(text_, ""));
    if (publish_as_written_) file_.publish();
  }

  AtomicFile file_;
  bool publish_as_written_;
  RunStatistics* statistics_;
  ui::Session* page_;
  BatchGauge gauge_;
  std::string text_ = std::string(measure_columns) + '\n';
};

class ProfilePlcSink final : public Sink {
 public:
  explicit ProfilePlcSink(const MeasureRun& run)
      : plc_(*run.plc), gauge_(run, std::bind_front(&ProfilePlcSink::publish, this)) {}

  void write(const Result& result) override {
    const Scan& scan = result.scan;
    const bool shows_stripe = std::ranges::any_of(
        scan.points, [](const Point& point) { return !std::isnan(point.u_px); });
    // A batch that ends early is served with the stamp of its own last scan.
    gauge_.follow_rig(result);
    if (scan.stamp.fault != FrameFault::missing) plc_.observe(scan.stamp, shows_stripe);
    // No later result may rest on the scans from before the stripe was lost.
    if (!shows_stripe) gauge_.discard_batch();
    gauge_.add(result);
  }

  void finish() override { gauge_.end_batch(); }

 private:
  void publish(std::int64_t /*frame*/, const std::vector<Tool>& tools,
               const std::vector<ToolReading>& readings) {
    std::vector<PartValue> values;
    for (std::size_t i = 0; i < readings.size(); ++i)
      values.push_back(value_of_reading(tools[i], readings[i]));
    plc_.publish(values);
  }

  ModbusServer& plc_;
  BatchGauge gauge_;
};

}  // namespace

MeasureOutcome measure_profiles(const MeasureRun& run) {
  RunStatistics statistics(run.rig);
  Outputs outputs = run.command.make_outputs();
  const SourceInfo source = run.command.pipeline().source().info();
  if (run.plc != nullptr) outputs.add("--modbus", std::make_unique<ProfilePlcSink>(run), source);
  for (std::size_t i = 0; i < run.files.size(); ++i) {
    outputs.add(run.files[i],
                std::make_unique<ProfileCsvSink>(run.files[i], run, i == 0 ? &statistics : nullptr),
                source);
  }

  MeasureOutcome outcome{.complete = run.range_into(outputs)};
  outcome.within_limits = !statistics.any_failed();
  if (outputs.reader_left()) return outcome;
  for (const ToolStatistics& of_tool : statistics.tools()) {
    std::string line = of_tool.summary();
    if (of_tool.values.count == 0)
      line += " Either points are missing, or the tool's windows hold no " +
              std::string(spec_of(of_tool.tool.kind).name) + ".";
    outcome.summary.push_back(line);
  }
  return outcome;
}

}  // namespace rangeline
