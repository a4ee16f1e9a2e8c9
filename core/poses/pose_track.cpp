#include "core/poses/pose_track.hpp"

#include <fmt/format.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "rangeline/error.hpp"

namespace rangeline {
namespace {

/// An interval is a gap if it is longer than this many usual intervals, and longer than
/// `longest_jitter_us`.
constexpr std::int64_t max_usual_spacings = 4;
constexpr std::int64_t longest_jitter_us = 100'000;
/// Files often round their times to a millisecond. So a frame this near to the first or last row,
/// or to a row beside a gap, is taken to be at that row.
constexpr std::int64_t time_rounding_us = 500;

Pose pose_between(const Pose& from, const Pose& to, double share) {
  Pose pose;
  for (std::size_t i = 0; i < pose.position_m.size(); ++i)
    pose.position_m.at(i) = std::lerp(from.position_m.at(i), to.position_m.at(i), share);
  Eigen::Vector4d::Map(pose.quaternion.data()) =
      Eigen::Quaterniond(from.quaternion.data())
          .slerp(share, Eigen::Quaterniond(to.quaternion.data()))
          .coeffs();
  return pose;
}

}  // namespace

std::size_t PoseTrack::index_from(std::int64_t key) const {
  return std::ranges::lower_bound(rows_, key, {}, &PoseRow::key) - rows_.begin();
}

void PoseTrack::add(const PoseRow& row) {
  if (rows_.empty() || row.key > rows_.back().key) return rows_.push_back(row);
  if (!kind_.is_by_frame) {
    if (row.key == rows_.back().key) return;
    throw Error(fmt::format("the time runs backwards, from {} s to {} s. Sort the rows by time.",
                            seconds_of_key(rows_.back().key), seconds_of_key(row.key)));
  }
  const auto next = rows_.begin() + static_cast<std::ptrdiff_t>(index_from(row.key));
  if (next->key != row.key) {
    rows_.insert(next, row);
  } else if (next->pose != row.pose || next->amount != row.amount) {
    throw Error(fmt::format("frame {} has another pose already. Keep one of the two.", row.key));
  }
}

std::vector<std::int64_t> PoseTrack::spacings_near(std::int64_t key) const {
  constexpr std::size_t reach = 100;
  const std::size_t middle = index_from(key);
  std::vector<std::int64_t> spacings;
  for (std::size_t i = middle - std::min(middle, reach) + 1;
       i < std::min(middle + reach, rows_.size()); ++i)
    spacings.push_back(rows_[i].key - rows_[i - 1].key);
  return spacings;
}

bool PoseTrack::is_gap(std::size_t end) const {
  const std::int64_t length_us = rows_[end].key - rows_[end - 1].key;
  if (length_us <= longest_jitter_us) return false;
  std::vector<std::int64_t> spacings = spacings_near(rows_[end].key);
  // Of two middle values the shorter is taken, so that a gap shows even among three rows.
  const auto usual = spacings.begin() + (std::ssize(spacings) - 1) / 2;
  std::ranges::nth_element(spacings, usual);
  return length_us > max_usual_spacings * *usual;
}

double PoseTrack::turn_deg(std::size_t end) const {
  const auto written_deg = [&](std::size_t i) { return rows_[i].amount - rows_[i - 1].amount; };
  const auto length_s = [&](std::size_t i) {
    return seconds_of_key(rows_[i].key - rows_[i - 1].key);
  };
  // An encoder that wraps counts from 0 to 360 degrees, or from -180 to 180, or from 0 to -360.
  const double written = written_deg(end);
  if (std::abs(written) <= 180 || std::abs(written) > 360 || std::abs(rows_[end].amount) > 360)
    return written;
  const double wrapped = std::remainder(written, 360);
  // The speed in an interval nearby shows which of the two is meant.
  for (const std::size_t other : {end - 1, end + 1, end - 2, end + 2}) {
    if (other == 0 || other >= rows_.size() || std::abs(written_deg(other)) > 180) continue;
    const double expected = written_deg(other) / length_s(other) * length_s(end);
    return std::abs(wrapped - expected) < std::abs(written - expected) ? wrapped : written;
  }
  // Without one, 350 to 10 degrees and 170 to -170 are wraps, and 0 to 350 is most of a turn.
  const double from = rows_[end - 1].amount;
  const double to = rows_[end].amount;
  return wrapped != 0 && (std::abs(to) < std::abs(from) || from * to < 0) ? wrapped : written;
}

std::optional<PoseRow> PoseTrack::at(std::int64_t key) const {
  const std::size_t end = index_from(key);
  if (end < rows_.size() && rows_[end].key == key) return rows_[end];
  if (kind_.is_by_frame) return std::nullopt;
  if (end == 0 || end == rows_.size() || is_gap(end)) {
    if (end > 0 && key - rows_[end - 1].key <= time_rounding_us) return rows_[end - 1];
    if (end < rows_.size() && rows_[end].key - key <= time_rounding_us) return rows_[end];
    return std::nullopt;
  }
  const PoseRow& after = rows_[end];
  const PoseRow& before = rows_[end - 1];
  const double share = seconds_of_key(key - before.key) / seconds_of_key(after.key - before.key);
  const double change =
      kind_.values == PoseKind::Values::angle_deg ? turn_deg(end) : after.amount - before.amount;
  return PoseRow{key, pose_between(before.pose, after.pose, share), before.amount + share * change};
}

}  // namespace rangeline
