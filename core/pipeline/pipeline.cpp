#include "core/pipeline/pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>

#include "core/base/text.hpp"
#include "core/pipeline/setup_layers.hpp"
#include "core/pipeline/setup_ranger.hpp"
#include "core/ranging/rig_check.hpp"
#include "rangeline/error.hpp"

namespace rangeline {

struct Pipeline::State {
  using SharedSetup = std::shared_ptr<const Setup>;

  /// A frame that has left the source.
  struct Job {
    Frame frame;
    SharedSetup layered;
    std::int64_t position = 0;
  };

  State(const PipelineOptions& chosen, const OpenSource& open)
      : options(chosen),
        layers(chosen),
        ranger(chosen.device),
        device_name(ranger.ranger().device_name()),
        source(open(chosen.sources,
                    {.camera = layers.camera(),
                     .pool = ranger.ranger().pool(),
                     .endless = chosen.endless || chosen.frames.end != FrameRange{}.end,
                     .warn = chosen.warn})),
        info(source->info()),
        layered(layers.over(source->setup())) {}

  [[nodiscard]] SharedSetup setup_for(const Job& job) const {
    const std::scoped_lock lock(mutex);
    return replacement ? replacement : job.layered;
  }

  /// Throws Error if the rig or the background is for frames of another size.
  void check_size(const Frame& frame, const Setup& setup) const {
    const std::optional<Frame>& background = setup.background;
    if (background && background->size() != frame.size()) {
      throw Error(concat("the background ",
                         options.background ? options.background->string() + " " : "", "is ",
                         to_text(background->size()), ", but ", source->origin(frame), " delivers ",
                         to_text(frame.size()), ".\nTake it with the same camera and mode."));
    }
    if (setup.rig.image_size == frame.size()) return;
    check_frame_size(setup.rig, frame.size(),
                     options.rig_file ? options.rig_file->string() : "the rig",
                     source->origin(frame));
  }

  /// One picture of another size among many is a stray one; several at the start mean a wrong rig.
  bool is_stray_picture(const Job& job) {
    if (info.kind != SourceKind::images || info.frame_count == 1) return false;
    try {
      check_size(job.frame, *setup_for(job));
      any_picture_fits = true;
      return false;
    } catch (const Error& error) {
      if (!any_picture_fits && (strays >= 2 || job.position + 1 == info.frame_count)) throw;
      ++strays;
      options.warn(concat(split(error.what(), '\n')[0], " It is skipped."));
      return true;
    }
  }

  std::optional<Job> read() {
    while (next_position < options.frames.end) {
      std::optional<Frame> frame = source->next();
      if (!frame) break;
      // In these, a damaged frame leaves a gap. In the others, gaps are frames that never came.
      const bool numbered = info.kind == SourceKind::images || info.kind == SourceKind::video;
      const std::int64_t at = numbered ? frame->stamp.sequence : next_position;
      next_position = at + 1;
      if (at >= options.frames.end || (info.live && at < options.frames.first)) continue;
      Job job{std::move(*frame), layers.over(source->setup()), at};
      if (!is_stray_picture(job)) return job;
    }
    return std::nullopt;
  }

  /// A failure waits its turn behind the frames that came before it.
  void read_up_to(std::size_t count) {
    try {
      while (!ended && jobs.size() < count) {
        std::optional<Job> job = read();
        ended = !job;
        if (job) jobs.push_back(std::move(*job));
      }
    } catch (const Error&) {
      failure = std::current_exception();
      ended = true;
    }
  }

  /// The frames in flight are always the first of `jobs`.
  void submit_jobs() {
    ranger.withdraw_unless(setup_for(jobs.front()));
    for (std::size_t i = ranger.ranger().in_flight(); i < jobs.size(); ++i) {
      const SharedSetup setup = setup_for(jobs[i]);
      const bool like_the_first = jobs[i].frame.size() == jobs.front().frame.size();
      if (!like_the_first || !ranger.has_room_for(setup)) return;
      check_size(jobs[i].frame, *setup);
      ranger.submit(jobs[i].frame, setup);
    }
  }

  const PipelineOptions options;
  SetupLayers layers;
  SetupRanger ranger;
  const std::string device_name;
  const std::unique_ptr<FrameSource> source;
  const SourceInfo info;

  std::deque<Job> jobs;
  std::optional<Job> last;
  std::exception_ptr failure;
  std::int64_t next_position = 0;
  std::size_t depth = 0;  ///< Grows with each frame, so that the first after a seek comes quickly.
  bool ended = false;
  bool any_picture_fits = false;

  std::atomic<std::int64_t> position = -1;
  std::atomic<std::int64_t> strays = 0;
  std::atomic<bool> stopped = false;
  mutable std::mutex mutex;  ///< Guards the rest.
  SharedSetup layered;
  SharedSetup replacement;
  Tally tally;
};

Pipeline::Pipeline(const PipelineOptions& options, const OpenSource& open)
    : state_(std::make_unique<State>(options, open)) {
  if (options.frames.first > 0) seek(options.frames.first);
}

Pipeline::~Pipeline() = default;

std::optional<Result> Pipeline::next() {
  State& s = *state_;
  s.depth = s.info.live ? 1 : std::min(s.depth + 1, Ranger::max_in_flight);
  s.read_up_to(s.depth);
  if (s.stopped) return std::nullopt;
  if (s.jobs.empty()) {
    if (s.failure) std::rethrow_exception(std::exchange(s.failure, nullptr));
    return std::nullopt;
  }
  s.submit_jobs();
  s.last = std::move(s.jobs.front());
  s.jobs.pop_front();
  Result result = s.ranger.collect(s.last->frame);
  s.position = s.last->position;
  const std::scoped_lock lock(s.mutex);
  s.layered = s.last->layered;
  s.tally.add(result.scan);
  return result;
}

std::optional<Result> Pipeline::again() {
  State& s = *state_;
  if (!s.last) return std::nullopt;
  const std::shared_ptr<const Setup> setup = s.setup_for(*s.last);
  s.check_size(s.last->frame, *setup);
  s.ranger.withdraw_unless(nullptr);
  s.ranger.submit(s.last->frame, setup);
  return s.ranger.collect(s.last->frame);
}

void Pipeline::seek(std::int64_t position) {
  State& s = *state_;
  if (s.info.live) return;
  s.ranger.withdraw_unless(nullptr);
  s.jobs.clear();
  s.failure = nullptr;
  s.ended = false;
  s.depth = 0;
  s.next_position = std::max<std::int64_t>(position, 0);
  s.source->seek(s.next_position);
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
  state_->source->stop();
}

FrameSource& Pipeline::source() const { return *state_->source; }

const std::string& Pipeline::device_name() const { return state_->device_name; }

Statistics Pipeline::statistics() const {
  const SourceHealth health = state_->source->health();
  const std::scoped_lock lock(state_->mutex);
  Statistics statistics = state_->tally.statistics();
  statistics.source = health;
  statistics.source.damaged += state_->strays;
  return statistics;
}

}  // namespace rangeline
