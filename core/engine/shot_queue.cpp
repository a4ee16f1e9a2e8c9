#include "core/engine/shot_queue.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/engine/kernel_cache.hpp"
#include "core/engine/shadow_check.hpp"
#include "core/engine/thin_obstacles.hpp"
#include "core/registration/frame_fit.hpp"
#include "core/scan/guard.hpp"

namespace rangeline {
namespace {

/// Moves a column or row so that it passes through a pointer's spot. That is the pointer's scan
/// line.
Segment line_through_spot(const Segment& line, const Point& spot) {
  const auto x = static_cast<int>(std::lround(spot.u_px));
  const auto y = static_cast<int>(std::lround(spot.v_px));
  return line.x0 == line.x1 ? Segment{x, line.y0, x, line.y1} : Segment{line.x0, y, line.x1, y};
}

}  // namespace

ShotQueue::ShotQueue(Device device, Use use)
    : device_(std::move(device)),
      use_(use),
      queue_(device_.context, device_.device, use == Use::ranging ? 0 : CL_QUEUE_PROFILING_ENABLE) {
}

// The device must be done with the frame and the points before they are freed.
ShotQueue::~ShotQueue() { clFinish(queue_()); }

void ShotQueue::rebuild(const Plan& plan) {
  const std::size_t count = plan.segments->size();
  shared_ = {.segments = constant_buffer(device_, std::span(*plan.segments)),
             .points = scratch_buffer<Point>(device_, count),
             .weights = constant_buffer(device_, plan.weights)};
  points_ = device_.pool.acquire(count * sizeof(Point));
  lit_ = FrameInput(device_, plan.layout);
  dark_ = plan.dark_layout ? FrameInput(device_, *plan.dark_layout) : FrameInput();
  background_.reset();
  background_fits_ = true;
  first_run_ = true;
  searches_.clear();
  for (const SearchPlan& search : plan.searches) {
    searches_.emplace_back(device_, queue_, search, shared_, use_ == Use::inspecting);
  }
}

/// Uploads the dark frame or the background, registers it to the lit frame on the host, and tells
/// the kernels how to apply it.
void ShotQueue::prepare_dark_frame(const Shot& shot,
                                   const std::shared_ptr<const Frame>& background) {
  const Frame& dark = shot.dark ? *shot.dark : *background;
  const bool needs_upload = shot.dark || background != background_;
  background_ = shot.dark ? nullptr : background;
  if (needs_upload) dark_.upload(device_, queue_, dark);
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
  Eigen::Array3f::Map(dark_correction_.gain) = fit.gain;
  Motion::Map(dark_correction_.motion[0]) = fit.motion;
  dark_correction_.flickers = fit.flicker > 0 ? 1 : 0;

  // `stripe` can still use a poorly matching frame to reject seeds. `classic` can only subtract it.
  dark_correction_.subtracted = fits || plan_->searches.front().params.classic != 0 ? 1 : 0;
  for (const Search& search : searches_) search.set_dark_correction(queue_, dark_correction_);
}

void ShotQueue::start(const Shot& shot, const std::shared_ptr<const Plan>& plan,
                      const std::shared_ptr<const Frame>& background) {
  if (plan != plan_) {
    plan_.reset();  // If rebuilding fails, no plan is in place.
    rebuild(*plan);
    plan_ = plan;
  }
  shot_ = shot;
  // A JPEG is decoded only in the rows that the plan reads. The inspector needs the whole picture,
  // however, and so does registering a dark frame.
  if (use_ != Use::inspecting && !plan->dark_layout)
    shot_->lit = valid_in_rows(shot.lit, plan->rows);
  lit_.upload(device_, queue_, shot_->lit);
  events_.clear();
  auto* const events = use_ == Use::ranging ? nullptr : &events_;
  for (Search& search : searches_) search.enqueue_first_stages(queue_, lit_.pixels(), events);
  if (plan->dark_layout) prepare_dark_frame(shot, background);
  for (Search& search : searches_)
    search.enqueue_remaining_stages(queue_, lit_.pixels(), dark_.pixels(), events);
  queue_.enqueueReadBuffer(shared_.points, CL_FALSE, 0, points_.bytes.size(), points_.bytes.data());
  queue_.flush();
}

/// Rejects thin obstacles that cast no shadow, and adds those that are found from their shadows.
void ShotQueue::run_shadow_checks(Scan& scan) const {
  const kernel::Params& search = plan_->searches.front().params;
  const SearchedFrame lit(shot_->lit, search);
  reject_runs_without_shadow(scan, lit, plan_->rig.settings.laser_hue_deg);
  if (search.every_line == 0) return;

  std::optional<SearchedFrame> dark;
  if (plan_->dark_layout) dark.emplace(shot_->dark ? *shot_->dark : *background_, search);
  std::vector<Point> spots = find_thin_obstacles(scan, lit, dark, plan_->rig, shot_->lit.size());
  if (spots.empty()) return;
  searches_.front().triangulate(device_, queue_, spots);
  for (const Point& spot : spots) {
    if (!std::isnan(spot.range_m)) scan.points[static_cast<std::size_t>(lit.line_of(spot))] = spot;
  }
}

Scan ShotQueue::finish(std::span<const Scan> earlier) {
  queue_.finish();
  const auto* const points = reinterpret_cast<const Point*>(points_.bytes.data());
  Scan scan{shot_->lit.stamp,
            {points, points + plan_->segments->size()},
            plan_->segments,
            background_fits_};
  Stamp& stamp = scan.stamp;
  if (stamp.fault != FrameFault::none) std::ranges::fill(scan.points, Point{});
  if (plan_->checks_shadows) run_shadow_checks(scan);
  // The driver may compile kernels when they first run, so only now is its cache complete.
  if (std::exchange(first_run_, false)) seal_kernel_cache();
  if (stamp.live) {
    stamp.age = std::chrono::round<std::chrono::microseconds>(std::chrono::steady_clock::now() -
                                                              stamp.arrival);
  }
  if (const Point& spot = scan.points.front();
      plan_->searches.front().params.dot != 0 && !std::isnan(spot.u_px)) {
    scan.lines =
        std::make_shared<std::vector<Segment>>(1, line_through_spot(scan.lines->front(), spot));
  }
  if (const auto reach_m = plan_->rig.settings.guard_m)
    scan.guard = guard_verdict(scan, *reach_m, plan_->rig.settings.roi, earlier);
  if (use_ != Use::inspecting) {
    lit_.release(device_);
    if (!background_) dark_.release(device_);
    shot_.reset();
  }
  return scan;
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
