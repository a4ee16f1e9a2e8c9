#include <fmt/format.h>

#include <Eigen/Geometry>
#include <algorithm>

#include "core/files/atomic_file.hpp"
#include "core/media/convert.hpp"
#include "core/rig/geometry.hpp"
#include "core/sinks/byte_writer.hpp"
#include "core/sinks/outage_counter.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline {
namespace {

/// Returns the surface's colour at a point, as blue, green and red. The laser hides that colour, so
/// this is the mean of two pixels on the scan line, one on each side of the stripe.
Eigen::Array3i colour_beside(const Frame& bgr, const Point& point, const Segment& line) {
  const Eigen::Vector2f along =
      Eigen::Vector2i(line.x1 - line.x0, line.y1 - line.y0).cast<float>().normalized();
  // Two widths of the stripe and a margin are clear of the laser's glow.
  const float away_px = 3 + 2 * std::fmax(point.width_px, 1.0F);
  const Plane& plane = bgr.layout().planes[0];
  Eigen::Array3i sum = Eigen::Array3i::Zero();
  for (const float offset_px : {-away_px, away_px}) {
    const long x =
        std::clamp(std::lround(point.u_px + offset_px * along.x()), 0L, bgr.size().width - 1L);
    const long y =
        std::clamp(std::lround(point.v_px + offset_px * along.y()), 0L, bgr.size().height - 1L);
    const std::uint8_t* pixel = &bgr.bytes()[plane.offset_bytes + y * plane.stride_bytes + 3 * x];
    sum += Eigen::Array3i(pixel[0], pixel[1], pixel[2]);
  }
  return sum / 2;
}

/// Returns the header, padded to the same length for any count so that it can be rewritten in
/// place.
std::string ply_header(std::uint64_t vertices, Coordinates coordinates) {
  constexpr std::size_t longest_count = 20;
  const std::string count = std::to_string(vertices);
  return fmt::format(
      "ply\nformat binary_little_endian 1.0\ncomment rangeline: metres; {}{}\nelement vertex "
      "{}\nproperty float x\nproperty float y\nproperty float "
      "z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
      coordinates == Coordinates::robot ? "x forward, y left, z up" : "x right, y down, z forward",
      std::string(longest_count - count.size(), ' '), count);
}

/// Appends each frame's points, and then updates the count of vertices in the header.
class PlySink : public Sink {
 public:
  PlySink(const std::filesystem::path& path, std::optional<Sweep> sweep, const SourceInfo& source,
          Warn warn)
      : name_(path),
        file_(path),
        sweep_(std::move(sweep)),
        grows_in_place_(source.live),
        warn_(std::move(warn)),
        outages_(source.kind == SourceKind::stream) {
    if (!file_.seekable()) {
      throw Error(
          fmt::format("cannot write {}: a PLY begins with its count of points, so it must go to a "
                      "file, not to a pipe or a device",
                      name_));
    }
  }

  void write(const Result& result) override {
    require_calibrated(result.setup->rig, name_);
    if (frames_ == 0) coordinates_ = result.setup->rig.settings.coordinates;
    if (coordinates_ != result.setup->rig.settings.coordinates)
      throw Error(name_ +
                  " ends here: the coordinates were switched between camera and robot, and one "
                  "cloud cannot hold both. Start a new file.");
    if (++frames_ == 2 && !sweep_) {
      warn_(
          fmt::format("{} gets every frame's profile in the same place. For a sweep, give --step "
                      "or --turntable.",
                      name_));
    }
    const Scan& scan = result.scan;
    const std::optional<std::int64_t> missed = sweep_ ? outages_.missed_before(scan.stamp) : 0;
    if (missed > missed_frames_) handle_outage(*missed, scan.stamp);
    const Eigen::Isometry3d pose =
        start_from_frame(sweep_.value_or(Sweep{}), scan.stamp.sequence + missed_frames_);
    const Frame bgr = to_bgr(result.shot.lit, pool_);
    if (frames_ == 1) pending_vertices_.add_bytes(ply_header(0, coordinates_));
    for (std::size_t i = 0; i < scan.points.size(); ++i) {
      const Point& point = scan.points[i];
      if (point.status != Status::ok) continue;
      const Eigen::Vector3f at = (pose * position_of(point)).cast<float>();
      const auto colour = colour_beside(bgr, point, scan.lines->at(i)).cast<std::uint8_t>().eval();
      pending_vertices_.add(at.x(), at.y(), at.z(), colour[2], colour[1], colour[0]);
      ++pending_count_;
    }
    // After a pause, the points are held back until it is known whether frames were missed.
    if (!missed) return;
    // The count is updated after the points are written, so that the file is always valid.
    file_.append_records(std::exchange(pending_vertices_, {}).bytes());
    vertex_count_ += std::exchange(pending_count_, 0);
    file_.overwrite(0, ply_header(vertex_count_, coordinates_));
    if (grows_in_place_) file_.publish();
  }

  void finish() override {
    if (frames_ == 0) file_.write(ply_header(0, coordinates_));
    file_.commit();
  }

 private:
  void handle_outage(std::int64_t missed_frames, const Stamp& stamp) {
    warn_(fmt::format("{} has a gap: the source missed {} frames before frame {}.", name_,
                      missed_frames - missed_frames_, stamp.sequence));
    missed_frames_ = missed_frames;
    // The held-back frames may have been taken before the outage or after it, so their position is
    // unknown and they are discarded.
    pending_vertices_ = {};
    pending_count_ = 0;
  }

  std::string name_;
  AtomicFile file_;
  std::optional<Sweep> sweep_;
  bool grows_in_place_;
  Warn warn_;
  OutageCounter outages_;
  std::int64_t missed_frames_ = 0;
  ByteWriter pending_vertices_;
  std::uint64_t pending_count_ = 0;
  FramePool pool_;
  Coordinates coordinates_ = Coordinates::camera;
  std::int64_t frames_ = 0;
  std::uint64_t vertex_count_ = 0;
};

}  // namespace

std::unique_ptr<Sink> open_ply_sink(const std::filesystem::path& path,
                                    const std::optional<Sweep>& sweep, const SourceInfo& source,
                                    const Warn& warn) {
  return std::make_unique<PlySink>(path, sweep, source, warn);
}

}  // namespace rangeline
