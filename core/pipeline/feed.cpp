#include "core/pipeline/feed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/poses/rig_motion.hpp"
#include "core/rig/lasers.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/error.hpp"

namespace rangeline {

namespace {

SourceOptions source_options(const PipelineOptions& options, const SetupLayers& layers,
                             const FramePool& pool) {
  SourceOptions source = layers.source_options();
  source.pool = pool;
  source.endless = options.endless || options.frames.end != FrameRange{}.end;
  source.warn = options.warn;
  source.with_true_poses = options.poses == "sim";
  source.only_lasers = options.only_lasers;
  // Poses from elsewhere mean that something else moves the scene.
  source.turns_table = options.turns_table && !options.poses && !options.pose_of;
  source.frames = options.frames;
  source.rig.motion = motion_with_options(source.rig, options);
  return source;
}

}  // namespace

Feed::Feed(PipelineOptions options, SetupLayers layers, const FramePool& pool,
           const Pipeline::OpenSource& open)
    : options_(std::move(options)),
      layers_(std::move(layers)),
      source_(open(options_.sources, source_options(options_, layers_, pool))),
      info_(source_->info()),
      steers_exposure_(exposure_of(layers_.camera()).automatic && source_->controls() != nullptr),
      poser_(options_, info_, source_->table_steps()) {
  if (live() && options_.rig) refuse_practice_rig(*options_.rig, "the rig", info_.name);
  poser_.check_motion(setup()->rig, source_->setup());
  if (options_.frames.first > 0 && !live()) seek(options_.frames.first);
}

std::optional<Feed::Item> Feed::read(const SharedSetup& replacement) {
  read_ahead_for_pose(replacement);
  if (ahead_.empty()) {
    poser_.finish();
    return std::nullopt;
  }
  Item item = std::move(ahead_.front());
  ahead_.pop_front();
  set_poses(item, replacement);
  if (item.shot.lit.stamp.fault == FrameFault::missing) return item;
  last_guarded_ = live() && has_guard(item.posed_with->rig) ? std::optional(item) : std::nullopt;
  return item;
}

void Feed::set_poses(Item& item, const SharedSetup& replacement) {
  const SharedSetup before = std::exchange(item.posed_with, replacement ? replacement : item.setup);
  const Rig& rig = item.posed_with->rig;
  if (item.shot.lit.stamp.fault == FrameFault::missing) return;
  // A pose that is lacking for the same reason must not be counted and warned of twice.
  if (item.lacks_pose && before->rig.motion == rig.motion) return;
  if (item.as_delivered) {
    item.shot = *item.as_delivered;
  } else {
    item.as_delivered = item.shot;
  }
  item.lacks_pose = !poser_.set_poses(item.shot, rig, item.own_setup);
}

void Feed::count_as_dropped(std::int64_t items) {
  dropped_ += items;
  next_position_ -= items;
  for (Item& item : ahead_) item.position -= items;
}

void Feed::read_ahead_for_pose(const SharedSetup& replacement) {
  constexpr std::size_t max_held_bytes = 256 << 20;
  // A live guard's verdict must not wait for later frames.
  const auto may_hold_more = [&] {
    const Shot& shot = ahead_.back().shot;
    return !last_guarded_ &&
           ahead_.size() * (1 + shot.turns.size()) * shot.lit.layout().size_bytes() <
               max_held_bytes;
  };
  while (ahead_.empty() || (awaits_later_frames_ && may_hold_more())) {
    std::optional<Item> item = read_from_source(replacement);
    awaits_later_frames_ =
        item &&
        poser_.observe(item->shot, (replacement ? replacement : item->setup)->rig, item->own_setup);
    if (!item) return;
    ahead_.push_back(std::move(*item));
  }
}

std::optional<Feed::Item> Feed::read_from_source(const SharedSetup& replacement) {
  // In a video or a folder, a frame's sequence number is its position, and damaged frames and a
  // strobe's laser-off frames leave gaps in the numbers. In a live source or a recording, gaps are
  // dropped frames, which have no position, so the positions are counted here. A source that turns
  // a table numbers its stops.
  const bool positions_are_sequences =
      source_->table_steps() || (!live() && info_.kind != SourceKind::recording);
  while (next_position_ < options_.frames.end) {
    const std::int64_t damaged = source_->health().damaged;
    std::optional<Shot> shot = source_->next_shot();
    if (!shot) break;
    shot->lit.stamp.live = live();
    if (shot->lit.stamp.fault == FrameFault::missing) {
      if (last_guarded_) return repeat_as_missing();
      continue;
    }
    if (info_.kind == SourceKind::recording) next_position_ += source_->health().damaged - damaged;
    const std::int64_t position =
        positions_are_sequences ? shot->lit.stamp.sequence : next_position_;
    next_position_ = position + 1;
    if (position >= options_.frames.end || position < options_.frames.first) continue;
    Item item{std::move(*shot), setup(), position, source_->setup()};
    const SharedSetup& in_force = replacement ? replacement : item.setup;
    if (skips_as_misfit(item, in_force)) {
      // The obstacle guard treats a frame that cannot be ranged like one that never arrived.
      if (last_guarded_) return repeat_as_missing();
      continue;
    }
    check_depth(item.shot.lit);
    return item;
  }
  if (fits_.last_error && !fits_.any_fits)
    std::rethrow_exception(std::exchange(fits_.last_error, nullptr));
  return std::nullopt;
}

Feed::Item Feed::repeat_as_missing() const {
  Item item = last_guarded_.value();
  item.shot.lit.stamp.fault = FrameFault::missing;
  return item;
}

void Feed::stop() {
  poser_.stop();
  source_->stop();
}

void Feed::set_exposure(const ExposureChoice& choice) {
  change_exposure(*source_, choice);
  steers_exposure_ = choice.automatic;
}

void Feed::seek(std::int64_t position) {
  ahead_.clear();
  next_position_ = std::max<std::int64_t>(position, 0);
  source_->seek(next_position_);
}

void Feed::check_fit(const Frame& frame, const Setup& setup) {
  if (const auto& background = setup.background; background && background->size() != frame.size()) {
    throw Error(fmt::format(
        "the background {}is {}, but {} delivers {}.\nTake it with the same camera and mode.",
        options_.background ? options_.background->string() + " " : "", to_text(background->size()),
        source_->origin(frame), to_text(frame.size())));
  }
  const std::string rig_name = options_.rig_file.value_or("the rig").string();
  if (live()) refuse_practice_rig(setup.rig, rig_name, info_.name);
  size_lock_.check(setup.rig, frame.size(), rig_name, source_->origin(frame));
}

SourceHealth Feed::present_health() const {
  SourceHealth health = source_->health();
  health.damaged += skipped_;
  health.dropped += dropped_;
  return health;
}

SourceHealth Feed::health() const {
  SourceHealth present = present_health();
  const std::scoped_lock lock(health_mutex_);
  // The loss of a source belongs to no frame, so it is never held back.
  return held_health_ && !present.lost ? *held_health_ : present;
}

void Feed::hold_health(std::optional<SourceHealth> health) {
  const std::scoped_lock lock(health_mutex_);
  held_health_ = std::move(health);
  if (held_health_) held_health_->lost.reset();
}

bool Feed::skips_as_misfit(const Item& item, const SharedSetup& setup) {
  // A recording or the simulator never has a stray frame of another size. A mismatch there means a
  // wrong set-up, so the frame is kept, and ranging it throws the error.
  if (info_.kind == SourceKind::recording || info_.kind == SourceKind::simulator) return false;
  if (fits_.setup != setup) fits_ = {.setup = setup};
  try {
    check_fit(item.shot.lit, *setup);
    fits_.any_fits = true;
    return false;
  } catch (const Error& error) {
    // If none of the first three frames fits, the rig is the wrong one.
    if (!fits_.any_fits && (++fits_.misfits == 3 || item.position + 1 == info_.frame_count)) throw;
    fits_.last_error = std::current_exception();
    if (is_power_of_ten(++skipped_) || info_.kind == SourceKind::images)
      options_.warn(fmt::format("{} It is skipped ({} so far).", split(error.what(), '\n')[0],
                                skipped_.load()));
    return true;
  }
}

void Feed::check_depth(const Frame& frame) {
  if (frame.layout().format != PixelFormat::grey16 || depth_varies_) return;
  const int bits = frame.layout().grey16_bits;
  depth_varies_ = bit_depth_.value_or(bits) != bits;
  if (depth_varies_) {
    options_.warn(
        fmt::format("judged by their brightness, the frames of {} hold first {} bits and then {}, "
                    "so their intensities cannot be compared. Give the depth with --bit-depth.",
                    info_.name, *bit_depth_, bits));
  }
  bit_depth_ = bits;
}

}  // namespace rangeline
