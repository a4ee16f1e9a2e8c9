#include "core/pipeline/feed.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <utility>
#include "core/base/text.hpp"
#include "core/settings/lighting.hpp"
#include "rangeline/error.hpp"

namespace rangeline {

namespace {

SourceOptions source_options(const PipelineOptions& options, const SetupLayers& layers,
                             const FramePool& pool) {
  SourceOptions source = layers.source_options();
  source.pool = pool;
  source.endless = options.endless || options.frames.end != FrameRange{}.end;
  source.warn = options.warn;
  return source;
}

}  // namespace

Feed::Feed(PipelineOptions options, SetupLayers layers, const FramePool& pool,
           const Pipeline::OpenSource& open)
    : options_(std::move(options)),
      layers_(std::move(layers)),
      source_(open(options_.sources, source_options(options_, layers_, pool))),
      info_(source_->info()),
      steers_exposure_(exposure_of(layers_.camera()).automatic && source_->controls() != nullptr) {
  if (live() && options_.rig) refuse_practice_rig(*options_.rig, "the rig", info_.name);
  if (options_.frames.first > 0 && !live()) seek(options_.frames.first);
}

std::optional<Feed::Item> Feed::read(const SharedSetup& replacement) {
  // In these, a damaged or a dark frame leaves a gap. In the others, gaps are frames that never
  // came.
  const bool numbered = !live() && info_.kind != SourceKind::recording;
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
    const std::int64_t position = numbered ? shot->lit.stamp.sequence : next_position_;
    next_position_ = position + 1;
    if (position >= options_.frames.end || position < options_.frames.first) continue;
    Item item{std::move(*shot), setup(), position};
    const SharedSetup& in_force = replacement ? replacement : item.setup;
    if (is_stray(item, in_force)) {
      // Frames that cannot be ranged leave a guard as blind as frames that do not come.
      if (last_guarded_) return repeat_as_missing();
      continue;
    }
    check_depth(item.shot.lit);
    last_guarded_ = live() && in_force->rig.settings.guard_m ? std::optional(item) : std::nullopt;
    return item;
  }
  if (misfit_ && !any_fits_) std::rethrow_exception(std::exchange(misfit_, nullptr));
  return std::nullopt;
}

Feed::Item Feed::repeat_as_missing() const {
  Item item = last_guarded_.value();
  item.shot.lit.stamp.fault = FrameFault::missing;
  return item;
}

void Feed::seek(std::int64_t position) {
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

SourceHealth Feed::health() const {
  SourceHealth health = source_->health();
  health.damaged += strays_;
  return health;
}

bool Feed::is_stray(const Item& item, const SharedSetup& setup) {
  if (info_.kind == SourceKind::recording || info_.kind == SourceKind::simulator) return false;
  if (std::exchange(tried_, setup) != setup) {
    any_fits_ = false;
    misfits_ = 0;
    misfit_ = nullptr;
  }
  try {
    check_fit(item.shot.lit, *setup);
    any_fits_ = true;
    return false;
  } catch (const Error& error) {
    // If none of the first three fits, it is the rig that is wrong.
    if (!any_fits_ && (++misfits_ == 3 || item.position + 1 == info_.frame_count)) throw;
    misfit_ = std::current_exception();
    if (is_milestone(++strays_) || info_.kind == SourceKind::images)
      options_.warn(fmt::format("{} It is skipped ({} so far).", split(error.what(), '\n')[0],
                                strays_.load()));
    return true;
  }
}

void Feed::check_depth(const Frame& frame) {
  if (frame.layout().format != PixelFormat::grey16 || depth_varies_) return;
  const int bits = frame.layout().grey16_bits;
  depth_varies_ = first_bits_.value_or(bits) != bits;
  if (depth_varies_) {
    options_.warn(
        fmt::format("the frames of {} seem to hold now {} bits and now {}, so their intensities do "
                    "not compare. Declare it with --bit-depth.",
                    info_.name, *first_bits_, bits));
  }
  first_bits_ = bits;
}

}  // namespace rangeline
