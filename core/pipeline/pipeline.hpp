#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "core/gauge/floor.hpp"
#include "core/model/sink.hpp"
#include "core/model/source.hpp"
#include "core/pipeline/feed.hpp"
#include "core/pipeline/setup_layers.hpp"
#include "core/pipeline/statistics.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/ranger.hpp"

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
  explicit Pipeline(const PipelineOptions& options, const OpenSource& open = open_frame_source)
      : Pipeline(options, SetupLayers(options), open) {}

  /// Waits for the next frame and ranges it. Nothing at the end of the source or of the chosen
  /// frames, or after stop(). Result::setup is exactly what gave the scan: where `auto` scan lines
  /// have found their direction, it holds that direction. Throws Error.
  std::optional<Result> next();

  /// The frame that next() gave last, ranged with the present set-up; nothing before the first.
  std::optional<Result> again();

  /// Makes next() give the frame at this position, also after the end. Live sources ignore it.
  void seek(std::int64_t position);
  /// The position of the frame that next() gave last, or -1.
  [[nodiscard]] std::int64_t position() const { return position_; }

  /// The set-up as it was asked for (`auto` stays `auto`): the one to show, edit and save.
  [[nodiscard]] SharedSetup setup() const;
  /// Holds from the next result on, over the options and over whatever a recording brings; null
  /// returns to those. Throws Error for an impossible rig, and the old set-up stays.
  void replace_setup(SharedSetup setup);

  /// Ends the run for good, and wakes a waiting next().
  void stop();

  /// For its info(), health() and controls(): leave reading and seeking to the pipeline.
  [[nodiscard]] FrameSource& source() const { return feed_.source(); }
  [[nodiscard]] std::string device_name() const { return ranger_.device_name(); }
  [[nodiscard]] Statistics statistics() const;

 private:
  struct InFlight {
    SharedSetup asked;
    SharedSetup exact;  ///< `asked`, with what it leaves open filled in.
    Size size;
    Rows rows;  ///< What it reads of frames of that size.
  };

  Pipeline(const PipelineOptions& options, const SetupLayers& layers, const OpenSource& open);

  [[nodiscard]] SharedSetup replacement_or(const SharedSetup& setup) const;
  void read_up_to(std::size_t count);
  void submit(const Shot& shot, const SharedSetup& setup);
  void want_rows_for(const Shot& shot);
  Result collect(const Shot& shot);
  void withdraw_all();

  Warn warn_;
  std::shared_ptr<WantedRows> wanted_rows_;  ///< Null if all are.
  Ranger ranger_;
  Feed feed_;
  bool steers_exposure_;            ///< Then each frame depends on the scan before.
  std::deque<Feed::Item> waiting_;  ///< Read, and not yet given. Those in flight come first.
  std::deque<InFlight> in_flight_;
  InFlight applied_;  ///< To the ranger.
  std::optional<Feed::Item> last_;
  std::exception_ptr failure_;
  std::size_t depth_ =
      0;  ///< Of frames in flight: the first after a seek goes alone, and so sooner.
  bool ended_ = false;
  bool background_fitted_ = true;
  std::int64_t background_misfits_ = 0;
  FloorWatch floor_watch_;
  std::atomic<std::int64_t> position_ = -1;
  std::atomic<bool> stopped_ = false;

  mutable std::mutex mutex_;  ///< Guards the rest.
  SharedSetup layered_;
  SharedSetup replacement_;
  Tally tally_;
};

}  // namespace rangeline
