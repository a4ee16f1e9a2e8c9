#include "rangeline/sweep.hpp"

#include <algorithm>

#include "core/rig/geometry.hpp"
#include "core/rig/laser_splitter.hpp"
#include "core/scan/surface_colour.hpp"
#include "core/sweep/profiles.hpp"

namespace rangeline {
namespace {

/// Returns the index of a name in the list, and appends the name if it is new.
std::size_t index_in(std::vector<std::string>& names, const std::string& name) {
  const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  if (index == names.size()) names.push_back(name);
  return index;
}

/// `result` is that of one laser, as from LaserSplitter.
std::vector<ProfilePoint> profile_points(const Result& result) {
  const Eigen::Isometry3d to_optical = optical_from_scan(result.setup->rig);
  const SurfaceColours colours(result.shot);
  std::vector<ProfilePoint> points;
  points.reserve(std::ranges::count(result.scan.points, Status::ok, &Point::status));
  for (std::size_t line = 0; line < result.scan.points.size(); ++line) {
    const Point& point = result.scan.points[line];
    if (point.status != Status::ok) continue;
    points.push_back({.position_m = (to_optical * position_of(point)).cast<float>(),
                      .sigma_m = point.sigma_m,
                      .line = static_cast<std::uint16_t>(line),
                      .rgb = colours.at(point, result.scan.lines->at(line))});
  }
  return points;
}

}  // namespace

bool have_same_axis(const std::optional<Turntable>& a, const std::optional<Turntable>& b) {
  if (!a || !b) return !a && !b;
  // These allow for the rounding in a rig file.
  constexpr double most_tilt_rad = 1e-4;
  constexpr double most_shift_m = 1e-5;
  const Eigen::Vector3d axis = Eigen::Vector3d(a->axis.data()).normalized();
  const Eigen::Vector3d shift_m =
      Eigen::Vector3d(b->point_m.data()) - Eigen::Vector3d(a->point_m.data());
  return axis.cross(Eigen::Vector3d(b->axis.data()).normalized()).norm() < most_tilt_rad &&
         axis.cross(shift_m).norm() < most_shift_m;
}

void require_same_axis(const Sweep& sweep, const Rig& rig) {
  if (sweep.scans() > 0 &&
      !have_same_axis(SweepInternals::profiles(sweep).turntable, rig.motion.turntable))
    throw Error(
        "this rig has another turntable than the sweep's scans. Use one rig for all the runs.");
}

struct Sweep::State {
  SweepProfiles collected;
  LaserSplitter splitter;
  std::size_t run = 0;
  std::size_t scans = 0;
  std::size_t points = 0;
};

Sweep::Sweep() : state_(std::make_unique<State>()) {}
Sweep::Sweep(const Sweep& other) : state_(std::make_unique<State>(*other.state_)) {}
Sweep& Sweep::operator=(const Sweep& other) {
  if (this != &other) *state_ = *other.state_;
  return *this;
}
Sweep::~Sweep() = default;

void Sweep::add(const Result& result) {
  const Rig& rig = result.setup->rig;
  if (!rig.calibrated()) {
    throw Error(
        "a sweep needs distances, but the rig has no calibration. Make one with 'rangeline "
        "calibrate', and give it as --rig.");
  }
  if (!result.scan.stamp.pose) return;
  require_same_axis(*this, rig);
  SweepProfiles& collected = state_->collected;
  if (state_->scans++ == 0) collected.turntable = rig.motion.turntable;
  const std::vector<Result> by_laser = state_->splitter.split(result);
  for (std::size_t laser = 0; laser < by_laser.size(); ++laser) {
    const Result& part = by_laser[laser];
    const Pose pose = part.scan.stamp.pose.value_or(*result.scan.stamp.pose);
    SweepProfile profile{
        .run = state_->run,
        .laser = rig.lasers.empty() ? 0 : index_in(collected.lasers, rig.lasers[laser].name),
        .frame = result.scan.stamp.sequence,
        .fixed_from_optical = to_isometry(pose) * posed_from_optical(rig),
        .sheet = sheet_of(part.setup->rig),
        .points = profile_points(part)};
    state_->points += profile.points.size();
    collected.profiles.push_back(std::make_shared<const SweepProfile>(std::move(profile)));
  }
}

void Sweep::start_run() {
  const auto& profiles = state_->collected.profiles;
  state_->run = profiles.empty() ? 0 : profiles.back()->run + 1;
}

std::size_t Sweep::scans() const { return state_->scans; }
std::size_t Sweep::points() const { return state_->points; }

JoinedSweep Sweep::join(const SweepSettings& settings, const Progress& progress) const {
  return join_profiles(state_->collected, settings, progress);
}

const SweepProfiles& SweepInternals::profiles(const Sweep& sweep) {
  return sweep.state_->collected;
}

}  // namespace rangeline
