#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/pipeline/pipeline_options.hpp"
#include "core/pipeline/statistics.hpp"
#include "core/sinks/sink.hpp"
#include "core/sources/frame_source.hpp"

namespace rangeline {

/// A source and a Ranger, joined: pull Results from it, in order. Files keep several frames in
/// flight; a live source has one, for the least delay.
///
/// One thread calls next(), again() and seek(). Any thread may call the rest at any time.
class Pipeline {
 public:
  using OpenSource = std::function<std::unique_ptr<FrameSource>(const std::vector<std::string>&,
                                                                const SourceOptions&)>;

  /// Reads the rig and the background, starts the device and opens the source. Throws Error.
  explicit Pipeline(const PipelineOptions& options, const OpenSource& open = open_frame_source);
  ~Pipeline();

  /// Waits for the next frame and ranges it. Nothing at the end of the source or of the chosen
  /// frames, or after stop(). Result::setup is exactly what gave the scan: where `auto` scan lines
  /// have found their direction, it holds that direction. Throws Error.
  std::optional<Result> next();

  /// The frame that next() gave last, ranged with the present set-up; nothing before the first.
  std::optional<Result> again();

  /// Makes next() give the frame at this position, also after the end. Live sources ignore it.
  void seek(std::int64_t position);
  /// The position of the frame that next() gave last, or -1.
  [[nodiscard]] std::int64_t position() const;

  /// The set-up as it was asked for (`auto` stays `auto`): the one to show, edit and save.
  [[nodiscard]] std::shared_ptr<const Setup> setup() const;
  /// Holds from the next result on, over the options and over whatever a recording brings; null
  /// returns to those. Throws Error for an impossible rig, and the old set-up stays.
  void replace_setup(std::shared_ptr<const Setup> setup);

  /// Ends the run for good, and wakes a waiting next().
  void stop();

  /// For its info(), health() and controls(): leave reading and seeking to the pipeline.
  [[nodiscard]] FrameSource& source() const;
  [[nodiscard]] const std::string& device_name() const;
  [[nodiscard]] Statistics statistics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rangeline
