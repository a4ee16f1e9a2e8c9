#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <string>
#include <thread>
#include <vector>

#include "core/pipeline/feed.hpp"

namespace rangeline {

/// A Feed, with the frames that a pipeline has read from it but not yet returned. There may be
/// hundreds, and the pipeline's caller must not notice. So the warnings, the counts of damaged
/// frames and any Error that come of reading a frame are held back until that frame is the first.
///
/// In each function, `replacement` is as for Feed::read().
class WaitingFrames {
 public:
  /// Opens the feed. Throws Error.
  WaitingFrames(const PipelineOptions& options, SetupLayers layers, const FramePool& pool,
                const Pipeline::OpenSource& open);

  [[nodiscard]] Feed& feed() { return feed_; }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] const Feed::Item& operator[](std::size_t i) const { return entries_[i].item; }

  /// Drops all the frames of a live source if the caller is too slow for them, and the source has a
  /// newer one. Returns whether it did.
  bool drop_if_stale();
  /// Reports what was held back for the first frame. If no frame is waiting, it reads one. So none
  /// waits afterwards only at the end of the feed, or after an Error.
  void reach_first(const SharedSetup& replacement);
  /// Sets the frames' poses again if they were read with another set-up. Returns whether they were.
  bool follow_setup(const SharedSetup& replacement);
  /// Reads the frames that are worth ranging along with the first.
  void read_ahead(const SharedSetup& replacement);
  Feed::Item take_first();
  /// Throws the Error that ended the reading, if there is one that has not been thrown yet.
  void throw_any_failure();

  /// Drops the frames and any Error, and goes on reading from this position.
  void seek(std::int64_t position);

 private:
  struct Entry {
    Feed::Item item;
    std::vector<std::string> warnings;
    SourceHealth health;  ///< As it was just after the frame had been read.
    Clock::time_point read_at;
  };

  [[nodiscard]] PipelineOptions with_held_warnings(PipelineOptions options);
  void read_one(const SharedSetup& replacement);
  void give_warnings(std::vector<std::string>& warnings);
  /// Drops the frames, but gives their warnings, since some are given only once in a run.
  void clear();

  const Warn warn_;
  /// The thread that is reading ahead, if any. A live source also warns from threads of its own.
  std::atomic<std::thread::id> reading_thread_;
  std::vector<std::string> held_warnings_;  ///< Those that came after the last entry's.
  std::deque<Entry> entries_;
  std::exception_ptr failure_;
  bool ended_ = false;
  /// This is declared last, since it may warn for as long as it exists.
  Feed feed_;
};

}  // namespace rangeline
