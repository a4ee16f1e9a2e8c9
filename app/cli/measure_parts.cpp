// `rangeline measure --parts`. One thread finds and measures the parts, and hands each to the PLC
// and to the files. If it is too slow for a live source, it misses scans, and the PartInspector
// takes the gap in their numbers for lost frames.

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "app/cli/measure_part_tally.hpp"
#include "app/cli/measure_row_writer.hpp"
#include "app/cli/measure_run.hpp"
#include "app/model/session.hpp"

namespace rangeline {
namespace {

/// The CSV files of a run.
class PartFiles {
 public:
  PartFiles(const MeasureRun& run, bool part_columns)
      : part_columns_(part_columns),
        header_(std::string(measure_columns) +
                (part_columns ? ",part,part_verdict,cut_off,centre_x_m,centre_y_m\n" : "\n")) {
    for (const std::filesystem::path& path : run.files)
      writers_.emplace_back(path, run.command.pipeline().source().info().live);
  }

  /// The first call writes the header, even if there is no part.
  void write(const std::vector<Part>& parts) {
    std::string rows = std::exchange(header_, "");
    for (const Part& part : parts) {
      const std::string ending = part_columns_ ? part_cells(part) + '\n' : "\n";
      for (const PartValue& value : part.values)
        rows += measure_row(part.frame, part.time, value) + ending;
    }
    if (rows.empty()) return;
    for (RowWriter& writer : writers_) writer.append(rows);
  }

  void finish() {
    for (RowWriter& writer : writers_) writer.finish();
  }

  [[nodiscard]] bool any_is(RowWriter::State state) const {
    return std::ranges::count(writers_, state, &RowWriter::state) > 0;
  }

 private:
  static std::string part_cells(const Part& part) {
    return fmt::format(",{},{},{},{:.7f},{:.7f}", part.number, part.passed ? "pass" : "fail",
                       part.cut_off == CutOff::none ? "" : name_of(part.cut_off), part.centre_m[0],
                       part.centre_m[1]);
  }

  bool part_columns_;
  std::string header_;
  std::list<RowWriter> writers_;
};

class InspectionSink final : public Sink {
 public:
  InspectionSink(const MeasureRun& run, PartFiles& files, PartTally& tally)
      : run_(run),
        measuring_(run.rig.measuring),
        inspector_(measuring_),
        plc_(run.plc),
        files_(files),
        tally_(tally) {}

  void write(const Result& result) override {
    // These two end the run. A PLC is served on, even if no file can be written any more.
    if (files_.any_is(RowWriter::State::reader_left)) throw ClosedPipe("the reader has left");
    if (plc_ == nullptr && !files_.any_is(RowWriter::State::open))
      throw Error("the inspection ends, since its rows cannot be written.");

    // New tools and limits hold for every part that has no verdict yet.
    if (result.setup != setup_) {
      setup_ = result.setup;
      measuring_ = run_.measuring_of(result);
      inspector_.set_measuring(measuring_);
    }
    frame_ = result.scan.stamp.sequence;
    std::vector<Part> parts = inspector_.add(result);
    if (result.scan.stamp.fault != FrameFault::missing) {
      if (plc_ != nullptr) plc_->observe(result.scan.stamp, inspector_.sees_belt());
      tally_.add_scan(inspector_.sees_belt());
    }
    hand_on(std::move(parts));
  }

  void finish() override { hand_on(inspector_.finish()); }

 private:
  void hand_on(std::vector<Part> parts) {
    if (plc_ != nullptr) {
      for (const Part& part : parts) plc_->publish(part);
    }
    files_.write(parts);
    for (const Part& part : parts) tally_.add_part(part, measuring_.tools);
    if (ui::Session* const page = run_.command.session(); page != nullptr && setup_)
      page->belt.collector.add_inspected(setup_, frame_, std::move(parts), inspector_.sees_belt());
  }

  const MeasureRun& run_;
  Measuring measuring_;
  SharedSetup setup_;  ///< Of the newest result, as `frame_` is.
  std::int64_t frame_ = 0;
  PartInspector inspector_;
  ModbusServer* plc_;
  PartFiles& files_;
  PartTally& tally_;
};

}  // namespace

MeasureOutcome measure_parts(const MeasureRun& run, bool part_columns) {
  PartFiles files(run, part_columns);
  PartTally tally(run.rig);
  Outputs outputs = run.command.make_outputs();
  const SourceInfo source = run.command.pipeline().source().info();
  outputs.add("the inspection", std::make_unique<InspectionSink>(run, files, tally), source);
  const bool is_complete = run.range_into(outputs);
  // A run that failed before its first part must not replace earlier files.
  if (outputs.failed() && tally.parts() == 0) return {.complete = false};
  files.finish();

  MeasureOutcome outcome{.complete = is_complete && !files.any_is(RowWriter::State::failed),
                         .within_limits = !tally.any_limit_failed()};
  if (files.any_is(RowWriter::State::reader_left)) return outcome;
  // With limits, success means that parts have passed. A run that saw none has not shown that.
  if (tally.parts() == 0 && tally.has_limits()) outcome.within_limits = false;
  outcome.summary = tally.summary();
  if (const std::int64_t dropped = run.command.pipeline().statistics().source.dropped; dropped > 0)
    outcome.summary.push_back(
        fmt::format("{} frames of {} were dropped. Lower --fps or --size.", dropped, source.name));
  return outcome;
}

}  // namespace rangeline
