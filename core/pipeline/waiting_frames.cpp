#include "core/pipeline/waiting_frames.hpp"

#include <utility>

#include "core/sources/shots_ahead.hpp"

namespace rangeline {

WaitingFrames::WaitingFrames(const PipelineOptions& options, SetupLayers layers,
                             const FramePool& pool, const Pipeline::OpenSource& open)
    : warn_(options.warn), feed_(with_held_warnings(options), std::move(layers), pool, open) {}

PipelineOptions WaitingFrames::with_held_warnings(PipelineOptions options) {
  options.warn = [this](const std::string& warning) {
    if (reading_thread_ != std::this_thread::get_id()) return warn_(warning);
    held_warnings_.push_back(warning);
  };
  return options;
}

void WaitingFrames::give_warnings(std::vector<std::string>& warnings) {
  for (const std::string& warning : std::exchange(warnings, {})) warn_(warning);
}

void WaitingFrames::read_one(const SharedSetup& replacement) {
  reading_thread_ = entries_.empty() ? std::thread::id() : std::this_thread::get_id();
  std::optional<Feed::Item> item;
  try {
    item = feed_.read(replacement);
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
  reading_thread_ = std::thread::id();
  ended_ = !item;
  if (!item) return;
  entries_.push_back(
      {std::move(*item), std::exchange(held_warnings_, {}), feed_.present_health(), Clock::now()});
}

bool WaitingFrames::drop_if_stale() {
  // A caller that keeps up with a fast camera gets through a stack in a few milliseconds.
  constexpr std::chrono::milliseconds longest_wait(20);
  if (!feed_.live() || ended_ || entries_.empty() ||
      Clock::now() - entries_.front().read_at < longest_wait ||
      feed_.source().frames_waiting() == 0)
    return false;
  feed_.count_as_dropped(std::ssize(entries_));
  clear();
  return true;
}

void WaitingFrames::reach_first(const SharedSetup& replacement) {
  if (entries_.empty()) {
    feed_.hold_health(std::nullopt);
    give_warnings(held_warnings_);
    if (!ended_) read_one(replacement);
    if (entries_.empty()) return;
  }
  if (!feed_.live()) feed_.hold_health(entries_.front().health);
  give_warnings(entries_.front().warnings);
}

bool WaitingFrames::follow_setup(const SharedSetup& replacement) {
  // A pipe or a function is asked for each pose only once, but then no frame is read ahead.
  if (entries_.empty() || feed_.poser().may_wait()) return false;
  const Feed::Item& first = entries_.front().item;
  if (first.posed_with == (replacement ? replacement : first.setup)) return false;
  auto entry = entries_.begin();
  try {
    for (; entry != entries_.end(); ++entry) feed_.set_poses(entry->item, replacement);
  } catch (const Error&) {
    entries_.erase(entry, entries_.end());
    failure_ = std::current_exception();
    ended_ = true;
  }
  return true;
}

void WaitingFrames::read_ahead(const SharedSetup& replacement) {
  if (entries_.empty()) return;
  // Two frames of a file overlap in the ranger. A live frame never waits for the next one.
  if (!ended_ && !feed_.live() && entries_.size() < fewest_shots_ahead) read_one(replacement);

  // Small frames that the source already holds are ranged many at a time. They are read only when
  // half of the earlier ones have been returned, or else one would be read for each one returned.
  const Shot& shot = entries_.back().item.shot;
  const std::size_t limit = most_shots_ahead(shot.lit, shot.dark.has_value(), shot.turns.size());
  if (limit == fewest_shots_ahead || 2 * entries_.size() > limit) return;
  while (!ended_ && entries_.size() < limit && feed_.source().frames_waiting() > 0)
    read_one(replacement);
}

Feed::Item WaitingFrames::take_first() {
  Feed::Item first = std::move(entries_.front().item);
  entries_.pop_front();
  return first;
}

void WaitingFrames::throw_any_failure() {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void WaitingFrames::clear() {
  for (Entry& entry : std::exchange(entries_, {})) give_warnings(entry.warnings);
  give_warnings(held_warnings_);
}

void WaitingFrames::seek(std::int64_t position) {
  clear();
  failure_ = nullptr;
  ended_ = false;
  feed_.seek(position);
}

}  // namespace rangeline
