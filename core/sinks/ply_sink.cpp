#include <fmt/format.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <numbers>

#include "core/base/text.hpp"
#include "core/files/atomic_file.hpp"
#include "core/media/convert.hpp"
#include "core/rig/geometry.hpp"
#include "core/sinks/byte_writer.hpp"
#include "core/sinks/outage_counter.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline {
namespace {

Eigen::Vector3d parse_triple(std::string_view text, double (*parse)(std::string_view)) {
  const auto parts = split(text, ',');
  if (parts.size() != 3)
    throw Error(fmt::format("'{}' is not three values with commas between", text));
  return {parse(parts[0]), parse(parts[1]), parse(parts[2])};
}

Sweep parse_turntable(std::string_view text) {
  const auto parts = split(text, ':');
  if (parts.size() != 3) throw Error(fmt::format("'{}' is not POINT:AXIS:DEGREES", text));
  const Eigen::Vector3d axis = parse_triple(parts[1], parse_number);
  if (!std::isnormal(axis.squaredNorm()))
    throw Error(fmt::format("'{}' is no direction", parts[1]));
  return {.pivot_m = parse_triple(parts[0], parse_length_m),
          .axis = axis.normalized(),
          .turn_rad = parse_number(parts[2]) * std::numbers::pi / 180};
}

/// Takes what is seen at a frame to where it lay at frame 0.
Eigen::Isometry3d start_from_frame(const Sweep& sweep, std::int64_t frame) {
  const auto frames = static_cast<double>(frame);
  return Eigen::Translation3d(sweep.pivot_m + frames * sweep.step_m) *
         Eigen::AngleAxisd(-frames * sweep.turn_rad, sweep.axis) *
         Eigen::Translation3d(-sweep.pivot_m);
}

/// Blue, green and red: the mean of a pixel to each side, clear of the laser's own light.
Eigen::Array3i colour_beside(const Frame& bgr, const Point& point, const Segment& line) {
  const Eigen::Vector2f along =
      Eigen::Vector2i(line.x1 - line.x0, line.y1 - line.y0).cast<float>().normalized();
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

/// As long for every count, so that the final one can replace the first.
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

class PlySink : public Sink {
 public:
  PlySink(const std::filesystem::path& path, std::optional<Sweep> sweep, const SourceInfo& source,
          Warn warn)
      : name_(path),
        file_(path),
        sweep_(std::move(sweep)),
        grows_(source.live),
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
      throw Error(name_ + " ends here, since one cloud cannot change its coordinates");
    if (++frames_ == 2 && !sweep_) {
      warn_(
          fmt::format("{} gets every frame's profile in the same place. For a sweep, give --step "
                      "or --turntable.",
                      name_));
    }
    const Scan& scan = result.scan;
    const std::optional<std::int64_t> missed = sweep_ ? outages_.missed_before(scan.stamp) : 0;
    if (missed > missed_frames_) note_outage(*missed, scan.stamp);
    const Eigen::Isometry3d pose =
        start_from_frame(sweep_.value_or(Sweep{}), scan.stamp.sequence + missed_frames_);
    const Frame bgr = to_bgr(result.shot.lit, pool_);
    if (frames_ == 1) unwritten_.add_bytes(ply_header(0, coordinates_));
    for (std::size_t i = 0; i < scan.points.size(); ++i) {
      const Point& point = scan.points[i];
      if (point.status != Status::ok) continue;
      const Eigen::Vector3f at = (pose * position_of(point)).cast<float>();
      const auto colour = colour_beside(bgr, point, scan.lines->at(i)).cast<std::uint8_t>().eval();
      unwritten_.add(at.x(), at.y(), at.z(), colour[2], colour[1], colour[0]);
      ++unwritten_count_;
    }
    if (!missed) return;  // These points wait until it is known whether a pause was an outage.
    // The count follows its points, so the file is sound at every moment.
    file_.append_whole(std::exchange(unwritten_, {}).bytes());
    vertex_count_ += std::exchange(unwritten_count_, 0);
    file_.overwrite(0, ply_header(vertex_count_, coordinates_));
    if (grows_) file_.publish();
  }

  void finish() override {
    if (frames_ == 0) file_.write(ply_header(0, coordinates_));
    file_.commit();
  }

 private:
  void note_outage(std::int64_t missed_frames, const Stamp& stamp) {
    warn_(fmt::format("{} has a gap: the source missed {} frames before frame {}.", name_,
                      missed_frames - missed_frames_, stamp.sequence));
    missed_frames_ = missed_frames;
    // The frames that were waiting may have been taken before the outage or after it.
    unwritten_ = {};
    unwritten_count_ = 0;
  }

  std::string name_;
  AtomicFile file_;
  std::optional<Sweep> sweep_;
  bool grows_;
  Warn warn_;
  OutageCounter outages_;
  std::int64_t missed_frames_ = 0;
  ByteWriter unwritten_;  ///< Vertices.
  std::uint64_t unwritten_count_ = 0;
  FramePool pool_;
  Coordinates coordinates_ = Coordinates::camera;
  std::int64_t frames_ = 0;
  std::uint64_t vertex_count_ = 0;
};

}  // namespace

std::optional<Sweep> parse_sweep(const std::optional<std::string>& step,
                                 const std::optional<std::string>& turntable) {
  if (step && turntable) throw Error("give --step or --turntable, not both");
  try {
    if (step) return Sweep{.step_m = parse_triple(*step, parse_length_m)};
    if (turntable) return parse_turntable(*turntable);
    return std::nullopt;
  } catch (const Error& error) {
    throw Error(step ? fmt::format("--step: {}. For example: --step 0.5mm,0,0", error.what())
                     : fmt::format("--turntable: {}. For example: --turntable 0,0,30cm:0,-1,0:2",
                                   error.what()));
  }
}

std::unique_ptr<Sink> open_ply_sink(const std::filesystem::path& path,
                                    const std::optional<Sweep>& sweep, const SourceInfo& source,
                                    const Warn& warn) {
  return std::make_unique<PlySink>(path, sweep, source, warn);
}

}  // namespace rangeline
