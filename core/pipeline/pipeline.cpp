#include "core/pipeline/pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>

#include "core/pipeline/feed.hpp"
#include "core/pipeline/setup_ranger.hpp"
#include "core/ranging/rig_check.hpp"
#include "rangeline/error.hpp"

namespace rangeline {

struct Pipeline::State {
  using SharedSetup = std::shared_ptr<const Setup>;

  State(const PipelineOptions& options, const SetupLayers& layers, const OpenSource& open)
      : ranger(options.device),
        device_name(ranger.ranger().device_name()),
        feed(options, layers,
             open(options.sources,
                  {.camera = layers.camera(),
                   .pool = ranger.ranger().pool(),
                   .endless = options.endless || options.frames.end != FrameRange{}.end,
                   .warn = options.warn})),
        layered(feed.setup()) {}

  [[nodiscard]] SharedSetup replacement_or(const SharedSetup& setup) const {
    const std::scoped_lock lock(mutex);
    return replacement ? replacement : setup;
  }

  /// A failure waits its turn behind the frames that came before it.
  void read_up_to(std::size_t count) {
    try {
      while (!ended && waiting.size() < count) {
        std::optional<Feed::Item> item = feed.read(replacement_or(nullptr));
        ended = !item;
        if (item) waiting.push_back(std::move(*item));
      }
    } catch (const Error&) {
      failure = std::current_exception();
      ended = true;
    }
  }

  /// Puts the first waiting frame in flight, and as many of the others as may go with it.
  void submit_waiting() {
    ranger.withdraw_unless(replacement_or(waiting.front().setup));
    for (std::size_t i = ranger.ranger().in_flight(); i < waiting.size(); ++i) {
      const Frame& frame = waiting[i].frame;
      const SharedSetup setup = replacement_or(waiting[i].setup);
      if (frame.size() != waiting.front().frame.size() || !ranger.has_room_for(setup)) return;
      feed.check_fit(frame, *setup);
      ranger.submit(frame, setup);
    }
  }

  SetupRanger ranger;
  const std::string device_name;
  Feed feed;

  std::deque<Feed::Item> waiting;  ///< Read, and not yet given. Those in flight come first.
  std::optional<Feed::Item> last;
  std::exception_ptr failure;
  std::size_t depth = 0;  ///< Grows with each frame, so that the first after a seek comes quickly.
  bool ended = false;

  std::atomic<std::int64_t> position = -1;
  std::atomic<bool> stopped = false;
  mutable std::mutex mutex;  ///< Guards the rest.
  SharedSetup layered;
  SharedSetup replacement;
  Tally tally;
};

Pipeline::Pipeline(const PipelineOptions& options, const OpenSource& open)
    : state_(std::make_unique<State>(options, SetupLayers(options), open)) {}

Pipeline::~Pipeline() = default;

std::optional<Result> Pipeline::next() {
  State& s = *state_;
  s.depth = s.feed.live() ? 1 : std::min(s.depth + 1, Ranger::max_in_flight);
  s.read_up_to(s.depth);
  if (s.stopped) return std::nullopt;
  if (s.waiting.empty()) {
    if (s.failure) std::rethrow_exception(std::exchange(s.failure, nullptr));
    return std::nullopt;
  }
  s.submit_waiting();
  const Feed::Item& item = s.last.emplace(std::move(s.waiting.front()));
  s.waiting.pop_front();
  Result result = s.ranger.collect(item.frame);
  s.position = item.position;
  const std::scoped_lock lock(s.mutex);
  s.layered = item.setup;
  s.tally.add(result.scan);
  return result;
}

std::optional<Result> Pipeline::again() {
  State& s = *state_;
  if (!s.last) return std::nullopt;
  const Feed::Item& item = *s.last;
  const std::shared_ptr<const Setup> setup = s.replacement_or(item.setup);
  s.feed.check_fit(item.frame, *setup);
  s.ranger.withdraw_unless(nullptr);
  s.ranger.submit(item.frame, setup);
  return s.ranger.collect(item.frame);
}

void Pipeline::seek(std::int64_t position) {
  State& s = *state_;
  if (s.feed.live()) return;
  s.ranger.withdraw_unless(nullptr);
  s.waiting.clear();
  s.failure = nullptr;
  s.ended = false;
  s.depth = 0;
  s.feed.seek(position);
}

std::int64_t Pipeline::position() const { return state_->position; }

std::shared_ptr<const Setup> Pipeline::setup() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->replacement ? state_->replacement : state_->layered;
}

void Pipeline::replace_setup(std::shared_ptr<const Setup> setup) {
  if (setup) check_rig(setup->rig);
  const std::scoped_lock lock(state_->mutex);
  state_->replacement = std::move(setup);
}

void Pipeline::stop() {
  state_->stopped = true;
  source().stop();
}

FrameSource& Pipeline::source() const { return state_->feed.source(); }

const std::string& Pipeline::device_name() const { return state_->device_name; }

Statistics Pipeline::statistics() const {
  const SourceHealth health = state_->feed.health();
  const std::scoped_lock lock(state_->mutex);
  Statistics statistics = state_->tally.statistics();
  statistics.source = health;
  return statistics;
}

}  // namespace rangeline
