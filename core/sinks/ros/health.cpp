#include "core/sinks/ros/health.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/scan/stripe_evidence.hpp"

namespace rangeline::ros {
namespace {

/// The frame rate is averaged over this time. A camera or a laser that has not been seen for this
/// long is reported.
constexpr std::chrono::seconds health_window(1);

}  // namespace

void Health::observe(const Result& result, Clock::time_point now) {
  const Scan& scan = result.scan;
  // A frozen or missing frame does not show that the camera works, so it is not counted.
  if (scan.stamp.fault == FrameFault::frozen || scan.stamp.fault == FrameFault::missing) return;
  recent_.push_back(last_scan_ = now);
  while (recent_.size() > 2 && now - recent_.front() > health_window) recent_.pop_front();
  lasers_.resize(std::max<std::size_t>(scan.parts.size(), 1), {"", now});
  for (std::size_t i = 0; i < lasers_.size(); ++i) {
    LaserHealth& laser = lasers_[i];
    const std::string name = scan.parts.empty() ? "" : scan.parts[i].laser;
    if (name != laser.name) laser = {name, now};
    laser.share_seen = share_seen(scan.of_laser(i));
    if (laser.share_seen > 0) laser.last_seen = now;
  }
  age_ = scan.stamp.age.value_or(std::chrono::microseconds(0));
  mounted_ = result.setup->rig.mounting.has_value();
  floor_warning_ = result.floor_warning;
}

std::vector<Diagnosis> Health::diagnose(const SourceHealth& source, Clock::time_point now) const {
  using Level = Diagnosis::Level;
  using Seconds = std::chrono::duration<double>;
  const double interval_s = recent_.size() < 2 ? 0
                                               : Seconds(recent_.back() - recent_.front()).count() /
                                                     static_cast<double>(recent_.size() - 1);
  // A slow camera counts as silent only after three of its own frame intervals.
  const bool silent = now - last_scan_ > std::max(Seconds(health_window), Seconds(3 * interval_s));

  Diagnosis camera{
      Level::ok,
      node_ + ": camera",
      "ranging",
      {{"rate_hz", fmt::format("{:.1f}", silent || interval_s == 0 ? 0 : 1 / interval_s)},
       {"age_s", fmt::format("{:.3f}", Seconds(silent ? now - last_scan_ : age_).count())},
       {"dropped", std::to_string(source.dropped)},
       {"damaged", std::to_string(source.damaged)}}};
  if (source.lost || silent) {
    camera.level = Level::error;
    camera.message = source.lost ? "camera lost: " + *source.lost : "no frames are arriving";
  }

  std::vector<Diagnosis> diagnoses{camera};
  for (const auto& [name, last_seen, share] : lasers_) {
    const std::string subject = name.empty() ? "laser" : "laser " + name;
    Diagnosis laser{Level::ok,
                    node_ + ": " + subject,
                    subject + " seen",
                    {{"lines_seen_percent", fmt::format("{:.0f}", silent ? 0 : 100 * share)}}};
    if (source.not_blinking || silent || last_scan_ - last_seen > health_window) {
      laser.level = source.not_blinking ? Level::error : Level::warning;
      laser.message = source.not_blinking ? "laser not blinking" : subject + " not seen";
    }
    diagnoses.push_back(std::move(laser));
  }
  if (!mounted_) return diagnoses;
  diagnoses.push_back(
      {floor_warning_ ? Level::warning : Level::ok, node_ + ": floor",
       floor_warning_.value_or("no mismatch seen between the floor and the rig's mounting")});
  return diagnoses;
}

}  // namespace rangeline::ros
