#include "core/engine/shot_queue.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/engine/kernel_cache.hpp"
#include "core/engine/shadow_check.hpp"
#include "core/engine/thin_obstacles.hpp"
#include "core/engine/weights.hpp"
#include "core/registration/frame_fit.hpp"

namespace rangeline {
namespace {

/// Moves a column or row so that it passes through a pointer's spot. That is the pointer's scan
/// line.
Segment line_through_spot(const Segment& line, const Point& spot) {
  const auto x = static_cast<int>(std::lround(spot.u_px));
  const auto y = static_cast<int>(std::lround(spot.v_px));
  return line.x0 == line.x1 ? Segment{x, line.y0, x, line.y1} : Segment{line.x0, y, line.x1, y};
}

/// Returns the rows that any of the plans reads.
RowRange rows_read(std::span<const std::shared_ptr<const Plan>> plans) {
  RowRange all = plans.front()->rows;
  for (const auto& plan : plans)
    all = {std::min(all.first, plan->rows.first), std::max(all.end, plan->rows.end)};
  return all;
}

}  // namespace

ShotQueue::ShotQueue(Device device, Use use)
    : device_(std::move(device)),
      use_(use),
      queue_(device_.context, device_.device, use == Use::ranging ? 0 : CL_QUEUE_PROFILING_ENABLE) {
}

// The device must be done with the frame and the points before they are freed.
ShotQueue::~ShotQueue() { clFinish(queue_()); }

void ShotQueue::rebuild(std::span<const std::shared_ptr<const Plan>> plans, std::size_t capacity) {
  lasers_.clear();  // If rebuilding fails, no plan is in place.
  const bool inspected = use_ == Use::inspecting;
  const Plan& first = *plans.front();
  capacity_ = capacity;
  lit_ = FrameInput(device_, first.layout, capacity, inspected ? RowRange{} : rows_read(plans));
  dark_ = first.dark_layout ? FrameInput(device_, *first.dark_layout) : FrameInput();
  background_.reset();
  background_fits_ = true;
  first_run_ = true;

  std::array<std::vector<const kernel::Params*>, 2> by_direction;
  for (const auto& plan : plans) {
    for (const SearchPlan& search : plan->searches) {
      if (Search::needs_cells(search.params, inspected))
        by_direction.at(search.params.by_rows).push_back(&search.params);
    }
  }
  for (const std::size_t by_rows : {0, 1}) {
    condensers_.at(by_rows).reset();
    if (!by_direction.at(by_rows).empty())
      condensers_.at(by_rows).emplace(device_, queue_, by_direction.at(by_rows), capacity);
  }

  std::vector<LaserWork> lasers;
  for (const auto& plan : plans) {
    const std::size_t count = plan->segments->size() * (plan->others == OtherLasers::none ? 1 : 2);
    LaserWork& laser = lasers.emplace_back(LaserWork{
        .plan = plan,
        .shared = {.segments = constant_buffer(device_, std::span(*plan->segments)),
                   .points = scratch_buffer<Point>(device_, capacity * count),
                   .weights =
                       constant_buffer<std::uint32_t>(device_, device_weights(plan->weights))},
        .points = device_.pool.acquire(capacity * count * sizeof(Point)),
        .points_per_frame = count});
    for (const SearchPlan& search : plan->searches) {
      const auto& condenser = condensers_.at(search.params.by_rows);
      laser.searches.emplace_back(device_, queue_, search, laser.shared,
                                  condenser ? condenser->cells() : Condenser::Cells{}, capacity,
                                  inspected);
    }
  }
  lasers_ = std::move(lasers);
}

StageInput ShotQueue::stage_input() {
  return {queue_, lit_.pixels(), dark_.pixels(), lit_frames_.size(),
          use_ == Use::ranging ? nullptr : &events_};
}

/// Uploads the dark frame or the background, registers it to the lit frame on the host, tells the
/// kernels how to apply it, and subtracts its cells.
void ShotQueue::enqueue_dark_frame(const Shot& shot,
                                   const std::shared_ptr<const Frame>& background) {
  const Frame& dark = shot.dark ? *shot.dark : *background;
  const bool needs_upload = shot.dark || background != background_;
  background_ = shot.dark ? nullptr : background;
  if (needs_upload) dark_.upload(device_, queue_, std::span(&dark, 1));
  queue_.flush();

  const FrameFit fit = fit_frames(shot.lit, dark);
  // After subtraction, anything that differs between the frames looks like added light. So the
  // frames must match well, and a background, which may be old, must match better than a strobe's
  // dark frame.
  constexpr double max_flicker = 0.03;
  constexpr double max_share_changed_for_strobe = 0.15;
  constexpr double max_share_changed_for_background = 0.01;
  const double max_share_changed =
      shot.dark ? max_share_changed_for_strobe : max_share_changed_for_background;
  const bool fits = fit.flicker < max_flicker && fit.share_changed <= max_share_changed;
  background_fits_ = shot.dark || fits;
  kernel::DarkCorrection correction{.flickers = fit.flicker > 0 ? 1 : 0};
  Eigen::Array3f::Map(correction.gain) = fit.gain;
  Motion::Map(correction.motion[0]) = fit.motion;

  // The cells are for `stripe`, so they follow a laser that uses it, if there is one.
  const kernel::DarkCorrection* for_cells = &lasers_.front().dark_correction;
  for (LaserWork& laser : lasers_) {
    const bool is_classic = laser.plan->rig.settings.detector == Detector::classic;
    // `stripe` can still use a poorly matching frame to reject seeds. `classic` can only subtract.
    correction.subtracted = fits || is_classic ? 1 : 0;
    laser.dark_correction = correction;
    if (!is_classic) for_cells = &laser.dark_correction;
    for (const Search& search : laser.searches)
      write_dark_correction(queue_, search.buffers().params, laser.dark_correction);
  }
  for (auto& condenser : condensers_) {
    if (condenser) condenser->enqueue_dark(stage_input(), *for_cells);
  }
}

void ShotQueue::start(std::span<const Shot> shots,
                      std::span<const std::shared_ptr<const Plan>> plans,
                      const std::shared_ptr<const Frame>& background) {
  // The capacity is rounded up, so that batches of varying sizes seldom cause a reallocation.
  if (shots.size() > capacity_ || !std::ranges::equal(plans, lasers_, {}, {}, &LaserWork::plan))
    rebuild(plans, std::bit_ceil(shots.size()));
  const bool has_dark = plans.front()->dark_layout.has_value();
  // A JPEG is decoded only in the rows that the plans read. The inspector needs the whole picture,
  // however, and so does registering a dark frame.
  const bool needs_all_rows = use_ == Use::inspecting || has_dark;
  lit_frames_.clear();
  for (const Shot& shot : shots)
    lit_frames_.push_back(needs_all_rows ? shot.lit : valid_in_rows(shot.lit, rows_read(plans)));
  dark_frame_ = shots.front().dark;
  lit_.upload(device_, queue_, lit_frames_);
  events_.clear();
  for (auto& condenser : condensers_) {
    if (condenser) condenser->enqueue_lit(stage_input());
  }
  if (has_dark) enqueue_dark_frame(shots.front(), background);
  for (LaserWork& laser : lasers_) {
    for (Search& search : laser.searches) search.enqueue(stage_input());
    queue_.enqueueReadBuffer(laser.shared.points, CL_FALSE, 0,
                             shots.size() * laser.points_per_frame * sizeof(Point),
                             laser.points.bytes.data());
  }
  queue_.flush();
}

/// Rejects thin obstacles that cast no shadow, and adds those that are found from their shadows.
void ShotQueue::run_shadow_checks(const LaserWork& laser, const Frame& frame, Scan& scan) const {
  const Plan& plan = *laser.plan;
  const kernel::Params& search = plan.searches.front().params;
  const SearchedFrame lit(frame, search);
  reject_runs_without_shadow(scan, lit, plan.rig.settings.laser_hue_deg);
  if (search.every_line == 0) return;

  std::optional<SearchedFrame> dark;
  if (plan.dark_layout) dark.emplace(dark_frame_ ? *dark_frame_ : *background_, search);
  std::vector<Point> spots = find_thin_obstacles(scan, lit, dark, plan.rig, frame.size());
  if (spots.empty()) return;
  laser.searches.front().triangulate(device_, queue_, spots);
  for (const Point& spot : spots) {
    if (!std::isnan(spot.range_m)) scan.points[static_cast<std::size_t>(lit.line_of(spot))] = spot;
  }
}

ShotOutcomes ShotQueue::outcomes_of(std::size_t frame) const {
  std::vector<LaserCandidates> found;
  for (const LaserWork& laser : lasers_) {
    const std::span points(
        reinterpret_cast<const Point*>(laser.points.bytes.data()) + frame * laser.points_per_frame,
        laser.points_per_frame);
    const std::size_t lines = laser.plan->segments->size();
    found.push_back({laser.plan.get(), points.first(lines), points.subspan(lines)});
  }
  ShotOutcomes outcomes = assign_to_lasers(found, lit_frames_[frame]);
  for (std::size_t i = 0; i < lasers_.size(); ++i) {
    const Plan& plan = *lasers_[i].plan;
    Scan& scan = outcomes[i].scan;
    scan.background_fits = background_fits_;
    if (plan.checks_shadows) run_shadow_checks(lasers_[i], lit_frames_[frame], scan);
    if (const Point& spot = scan.points.front();
        plan.rig.settings.shape == Shape::dot && !std::isnan(spot.u_px)) {
      scan.lines =
          std::make_shared<std::vector<Segment>>(1, line_through_spot(scan.lines->front(), spot));
    }
  }
  return outcomes;
}

std::vector<ShotOutcomes> ShotQueue::finish_batch() {
  queue_.finish();
  std::vector<ShotOutcomes> outcomes;
  for (std::size_t frame = 0; frame < lit_frames_.size(); ++frame)
    outcomes.push_back(outcomes_of(frame));
  // The driver may compile kernels when they first run, so only now is its cache complete.
  if (std::exchange(first_run_, false)) seal_kernel_cache();
  if (use_ != Use::inspecting) {
    lit_.release();
    if (!background_) dark_.release();
    lit_frames_.clear();
    dark_frame_.reset();
  }
  return outcomes;
}

std::vector<std::pair<std::string_view, double>> ShotQueue::kernel_times() const {
  std::vector<std::pair<std::string_view, double>> times;
  for (const auto& [name, done] : events_) {
    const cl_ulong ns = done.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                        done.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    times.emplace_back(name, static_cast<double>(ns) * 1e-6);
  }
  return times;
}

}  // namespace rangeline
