#include "tests/bench/engine/race.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>

#include "core/engine/laser_evidence.hpp"
#include "core/image/pixel_format.hpp"
#include "tests/bench/engine/webcam_jpeg.hpp"
#include "tests/support/grade.hpp"

namespace rangeline::bench {
namespace {

/// Every seventh frame of the scene is used, so that the frames differ.
constexpr int frames_apart = 7;
/// The least number of frames over which throughput is measured.
constexpr int burst_frames = 4 * frame_count;

template <typename Work>
double milliseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

Rig rig_of(const sim::Simulator& simulator, const Case& which) {
  Rig rig = simulator.rig();
  rig.settings.set("lines", which.lines);
  return rig;
}

Frame frame_of(PendingJpeg& jpeg) { return jpeg.decoded.get().value().frame; }

/// Makes the plans that a Ranger would make for this shot, one for each laser.
std::vector<std::shared_ptr<const Plan>> plans_for(const Rig& rig, const Shot& shot) {
  const FrameLayout& layout = shot.lit.layout();
  std::vector<Rig> lasers;
  for (std::size_t i = 0; i < rig.laser_count(); ++i) lasers.push_back(rig.of_laser(i));
  std::vector<std::shared_ptr<const Plan>> plans;
  for (std::size_t i = 0; i < lasers.size(); ++i) {
    plans.push_back(std::make_shared<const Plan>(
        make_plan(lasers[i], rig.settings.lines, layout,
                  shot.dark ? std::optional(layout) : std::nullopt, others_of(lasers, i, layout))));
  }
  return plans;
}

/// The baseline seeks a single laser in the whole frame, and each of several in its own rows.
std::vector<Baseline::Stripe> baseline_stripes(std::span<const std::shared_ptr<const Plan>> plans) {
  const cv::Range all_rows(0, plans.front()->layout.size.height);
  if (plans.size() == 1) return {{all_rows}};
  std::vector<Baseline::Stripe> stripes;
  for (const auto& plan : plans) {
    stripes.push_back({all_rows & cv::Range(plan->rows.first, plan->rows.end),
                       plan->rig.settings.get("laser") == "green"});
  }
  return stripes;
}

void check_same_points(const Scan& scan, const Scan& expected) {
  if (!std::ranges::equal(std::as_bytes(std::span(scan.points)),
                          std::as_bytes(std::span(expected.points))))
    throw Error("the same frame gave two different scans");
}

}  // namespace

Race::Race(const Case& which, const std::string& device_choice)
    : case_(which),
      simulator_(sim::make_scene(which.scene, which.size)),
      ranger_(rig_of(simulator_, which), device_choice),
      device_(open_device(device_choice)),
      timed_queue_(device_, ShotQueue::Use::timing) {
  const FrameLayout rendered = FrameLayout::packed(which.format, which.size);
  // The frames lie one after another in one buffer, as in the ring that a fast camera's driver
  // fills.
  const FramePool::Buffer ring = ranger_.pool().acquire(frame_count * rendered.size_bytes());
  for (int i = 0; i < frame_count; ++i) {
    const Frame picture = simulator_.render(i * frames_apart, rendered, {});
    const auto bytes = ring.bytes.subspan(i * rendered.size_bytes(), rendered.size_bytes());
    std::ranges::copy(picture.bytes(), bytes.begin());
    Shot& shot = shots_.emplace_back(Frame(rendered, bytes, ring.owner));
    shot.lit.stamp = picture.stamp;
    if (which.kind == Case::Kind::strobed)
      shot.dark = simulator_.render(i * frames_apart + 1, rendered, ranger_.pool(),
                                    {.lasers_on = sim::no_lasers});
    if (which.kind == Case::Kind::jpeg) {
      jpegs_.push_back(webcam_jpeg(as_mat(shot.lit)));
      shot.lit = decode(i);
    }
    Shot& own =
        device_shots_.emplace_back(pooled_frame(shot.lit.layout(), device_.pool, shot.lit.bytes()));
    if (shot.dark) own.dark = pooled_frame(rendered, device_.pool, shot.dark->bytes());
    expected_scans_.push_back(ranger_.measure(shot));
  }
  const Rig& rig = ranger_.rig();
  for (std::size_t laser = 0; laser < rig.laser_count(); ++laser) check_against_truth(laser);

  plans_ = plans_for(rig, shots_[0]);
  read_once_.emplace(device_, shots_[0].lit.layout().size_bytes());
  for (int i = 0; i < cv::getNumThreads(); ++i)
    baselines_.emplace_back(rig.settings.lines.kind, *plans_[0]->segments,
                            baseline_stripes(plans_));
  cv::Mat bgr;
  for (int i = 0; i < frame_count; ++i) {
    const auto& centroids =
        expected_centroids_.emplace_back(baselines_[0].unoptimised(image(i, bgr)));
    if (std::ranges::max(centroids) < 0) throw Error("OpenCV finds nothing in a frame");
  }
}

void Race::check_against_truth(std::size_t laser) {
  testing::Grade grade;
  // Only every fifth line is graded, since looking up the truth costs more than all the timed work.
  for (int i = 0; i < frame_count; ++i)
    grade.add(expected_scans_[i].of_laser(laser), simulator_.truth(i * frames_apart, laser),
              i * frames_apart % 5, 5);
  const double found_percent = 100 * grade.found() / grade.graded;
  const double wrong_percent = 100 * grade.wrong / grade.lines;
  accuracy_.found_percent = std::min(accuracy_.found_percent, found_percent);
  accuracy_.wrong_percent = std::max(accuracy_.wrong_percent, wrong_percent);
  const bool is_right = case_.expects_no_errors ? grade.unexplained == 0 && grade.found() > 0 &&
                                                      std::ranges::max(grade.range_errors) < 0.02
                                                : found_percent >= 90 && wrong_percent <= 2;
  if (!is_right) {
    throw Error("the scans do not match the truth: " + std::to_string(found_percent) +
                "% are found, and " + std::to_string(grade.unexplained) +
                " points are wrong or missing without a cause");
  }
}

PendingJpeg Race::start_decoding(int frame, Decoding how) const {
  return jpeg_decoder_.start(jpegs_[frame], how);
}

Frame Race::decode(int frame) const {
  PendingJpeg jpeg = start_decoding(frame, Decoding::on_two_cores);
  return frame_of(jpeg);
}

cv::Mat Race::image(int frame, cv::Mat& bgr) const {
  if (jpegs_.empty()) return as_mat(shots_[frame].lit);
  decode_to_bgr(*jpegs_[frame], bgr);
  return bgr;
}

void Race::check(const Baseline::Centroids& centroids, int frame) const {
  if (centroids != expected_centroids_[frame])
    throw Error("the OpenCV baseline's centroids differ between bands and whole frames");
}

void Race::time_latency() {
  for (int i = 0; i < frame_count; ++i) {
    Scan scan;
    samples_["latency"].push_back(milliseconds(
        [&] { scan = jpegs_.empty() ? ranger_.measure(shots_[i]) : ranger_.measure(decode(i)); }));
    check_same_points(scan, expected_scans_[i]);
  }
}

void Race::time_stacks() {
  // A GPU takes milliseconds to fill and to drain, so there must be many more frames than that.
  constexpr std::size_t stack_bytes = 128 << 20;
  constexpr int gpu_stacks = 12;
  const std::size_t cycles = stack_bytes / (frame_count * shots_[0].lit.layout().size_bytes());
  std::vector<Shot> stack;
  do stack.insert(stack.end(), shots_.begin(), shots_.end());
  while (stack.size() < std::max<std::size_t>(cycles * frame_count, burst_frames));
  const int stacks = ranger_.uses_gpu() ? gpu_stacks : 1;

  // As in a real run, scans are dropped as they come. Keeping every 17th keeps each frame in turn.
  std::vector<Scan> kept;
  std::size_t collected = 0;
  const auto collect = [&] {
    Scan scan = ranger_.collect();
    if (collected++ % (frame_count + 1) == 0) kept.push_back(std::move(scan));
  };
  const double ms = milliseconds([&] {
    for (int i = 0; i < stacks; ++i) {
      ranger_.submit(stack);
      while (ranger_.in_flight() > stack.size()) collect();
    }
    while (ranger_.in_flight() > 0) collect();
  });
  samples_["rate"].push_back(1000 * static_cast<double>(collected) / ms);
  check_in_cycle(kept);
  if (samples_["rate"].size() == 1) check_in_cycle(ranger_.measure(stack));
}

void Race::time_jpegs_in_flight() {
  std::vector<Scan> scans;
  const double ms = milliseconds([&] {
    std::deque<PendingJpeg> decoding;
    for (int i = 0, started = 0; i < burst_frames; ++i) {
      while (started < burst_frames && decoding.size() < jpeg_workers())
        decoding.push_back(start_decoding(started++ % frame_count, Decoding::on_worker));
      if (!ranger_.can_submit()) scans.push_back(ranger_.collect());
      ranger_.submit(frame_of(decoding.front()));
      decoding.pop_front();
    }
    while (ranger_.in_flight() > 0) scans.push_back(ranger_.collect());
  });
  samples_["rate"].push_back(1000 * burst_frames / ms);
  check_in_cycle(scans);
}

void Race::check_in_cycle(std::span<const Scan> scans) const {
  for (std::size_t i = 0; i < scans.size(); ++i)
    check_same_points(scans[i], expected_scans_[i % frame_count]);
}

void Race::time_stages() {
  for (int i = 0; i < frame_count; ++i) {
    timed_queue_.start(device_shots_[i], plans_);
    for (std::size_t laser = 0; const LaserOutcome& outcome : timed_queue_.finish_lasers())
      check_same_points(outcome.scan, expected_scans_[i].of_laser(laser++));
    // A kernel may run once for each laser.
    std::map<std::string, double> frame_ms;
    for (const auto& [name, ms] : timed_queue_.kernel_times()) frame_ms[std::string(name)] += ms;
    double& total_ms = samples_["kernel"].emplace_back(0);
    for (const auto& [name, ms] : frame_ms) total_ms += stages_[name].emplace_back(ms);
  }
}

void Race::time_opencv() {
  cv::Mat bgr;
  for (int i = 0; i < frame_count; ++i) {
    const Baseline::Centroids* centroids = nullptr;
    samples_["mat"].push_back(
        milliseconds([&] { centroids = &baselines_[0].in_bands(image(i, bgr)); }));
    check(*centroids, i);
  }
  // OpenCV's OpenCL kernels round hue and saturation differently, so these centroids are not
  // checked.
  const int i = static_cast<int>(samples_["umat"].size()) % frame_count;
  samples_["umat"].push_back(milliseconds([&] { baselines_[0].on_umat(image(i, bgr)); }));
}

void Race::time_opencv_on_each_core() {
  std::vector<Baseline::Centroids> centroids(burst_frames);
  std::atomic<int> next = 0;
  // OpenCV does not nest parallel_for_, so each frame stays on one thread.
  const auto take_frames = [&](const cv::Range& cores) {
    cv::Mat bgr;
    for (int i = 0; (i = next++) < burst_frames;)
      centroids[i] = baselines_[cores.start].in_bands(image(i % frame_count, bgr));
  };
  const double ms = milliseconds([&] {
    cv::parallel_for_({0, static_cast<int>(baselines_.size())}, take_frames);
  });
  samples_["opencv rate"].push_back(1000 * burst_frames / ms);
  for (int i = 0; i < burst_frames; ++i) check(centroids[i], i % frame_count);
}

void Race::run_round() {
  time_latency();
  for (const Shot& shot : device_shots_)
    samples_["floor"].push_back(milliseconds([&] { read_once_->read(shot.lit); }));
  jpegs_.empty() ? time_stacks() : time_jpegs_in_flight();
  time_stages();
  time_opencv();
  if (!jpegs_.empty()) time_opencv_on_each_core();
}

Figures Race::figures() const {
  Figures figures = accuracy_;
  figures.latency_ms = median(samples_.at("latency"));
  figures.frames_per_s = median(samples_.at("rate"));
  figures.kernel_ms = median(samples_.at("kernel"));
  figures.opencv_ms = median(samples_.at("mat"));
  figures.opencv_umat_ms = median(samples_.at("umat"));
  figures.floor_ms = median(samples_.at("floor"));
  if (!jpegs_.empty()) figures.opencv_frames_per_s = median(samples_.at("opencv rate"));
  for (const auto& [name, times] : stages_) figures.stage_ms[name] = median(times);
  return figures;
}

}  // namespace rangeline::bench
