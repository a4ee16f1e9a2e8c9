#include "core/engine/inspector.hpp"

#include <algorithm>
#include <cmath>

#include "core/engine/laser_evidence.hpp"
#include "core/engine/planner.hpp"
#include "core/image/pixel_format.hpp"
#include "core/rig/turns.hpp"

namespace rangeline {

static_assert(kernel::VERDICT_REFLECTION == static_cast<int>(Verdict::reflection));
static_assert(kernel::VIEW_RESPONSE == static_cast<int>(View::response));

std::string_view describe(Verdict verdict) {
  switch (verdict) {
    case Verdict::chosen: return "chosen";
    case Verdict::unlikely: return "not like a laser";
    case Verdict::too_faint: return "too faint on this line";
    case Verdict::wrong_width: return "too wide or too narrow";
    case Verdict::wrong_hue: return "hue outside the gate";
    case Verdict::wrong_saturation: return "saturation outside the gate";
    case Verdict::wrong_lightness: return "lightness outside the gate";
    case Verdict::unsupported: return "no stripe on the lines beside it";
    case Verdict::outranked: return "another candidate is better";
    case Verdict::tied: return "tied with another candidate";
    case Verdict::in_dark: return "there with the laser off too";
    case Verdict::reflection: return "a reflection of the stripe";
    case Verdict::other_laser: return "another laser's stripe";
    case Verdict::contested: return "may be another laser's stripe";
  }
  return {};
}

struct Inspector::State {
  explicit State(std::string_view choice)
      : device(open_device(choice)), shot_queue(device, ShotQueue::Use::inspecting) {}

  /// Ranges the shot unless that has been done already, and returns the first search's buffers.
  const Search::Buffers& ensure_ranged() {
    if (!shot) throw Error("the inspector has been given no frame");
    if (outcomes.empty()) {
      std::vector<std::shared_ptr<const Plan>> plans;
      for (std::size_t i = 0; i < lasers.size(); ++i) {
        plans.push_back(planners.at(i).plan_for(shot_queue, *shot, background,
                                                others_of(lasers, i, shot->lit.layout())));
      }
      shot_queue.start(*shot, plans, background);
      outcomes = shot_queue.finish_lasers();
    }
    return shot_queue.searches(selected).front().buffers();
  }

  /// The selected laser's scan, once the shot has been ranged.
  [[nodiscard]] const Scan& scan() const { return outcomes.at(selected).scan; }

  /// Runs a kernel of kernels/inspect.cl with an output buffer of `count` elements as its last
  /// argument, and returns that output.
  template <typename Element, typename... Arguments>
  std::vector<Element> run_and_read(std::size_t count, const char* name, Launch::Grid grid,
                                    const Arguments&... arguments) {
    if (count * sizeof(Element) > output_bytes) {
      output = scratch_buffer<Element>(device, count);
      output_bytes = count * sizeof(Element);
    }
    Launch(device, name, grid, arguments..., output).enqueue(shot_queue.queue());
    std::vector<Element> values(count);
    shot_queue.queue().enqueueReadBuffer(output, CL_TRUE, 0, count * sizeof(Element),
                                         values.data());
    return values;
  }

  std::vector<PixelReading> read_pixels_along(const Segment& s) {
    const cl::Buffer& params = ensure_ranged().params;
    const int count = std::max(std::abs(s.x1 - s.x0), std::abs(s.y1 - s.y0)) + 1;
    std::vector<PixelReading> pixels;
    using PixelValues = std::array<float, 8>;
    for (const auto& [x, y, r, g, b, hue, lightness, saturation] :
         run_and_read<PixelValues>(count, "cross_section", {}, params, shot_queue.frame_buffer(),
                                   cl_int4{{s.x0, s.y0, s.x1, s.y1}})) {
      // The kernel marks pixels outside the frame with a negative x.
      if (x >= 0)
        pixels.push_back(
            {static_cast<int>(x), static_cast<int>(y), {r, g, b}, {hue, lightness, saturation}});
    }
    return pixels;
  }

  // Returns STRIP_SEEDS reports for each scan line. Unused reports have VERDICT_NONE.
  std::vector<kernel::CandidateReport> candidate_reports(const Search::Buffers& buffers) {
    const auto lines = static_cast<int>(scan().lines->size());
    const std::size_t count = scan().lines->size() * kernel::STRIP_SEEDS;
    const Search::Shared& shared = shot_queue.shared(selected);
    const cl::Buffer lines_buffer = constant_buffer(device, std::span(*scan().lines));
    if (lasers[selected].settings.detector == Detector::classic) {
      return run_and_read<kernel::CandidateReport>(
          count, "explain_classic", {lines, 1, 32}, buffers.params, shot_queue.frame_buffer(),
          shot_queue.dark_buffer(), buffers.step_ranges, lines_buffer);
    }
    return run_and_read<kernel::CandidateReport>(
        count, "explain", {lines, 1, 32}, buffers.params, shared.weights, lines_buffer,
        buffers.seeds, buffers.tracks, buffers.decisions, buffers.hits, shared.points);
  }

  Device device;
  ShotQueue shot_queue;
  std::vector<Rig> lasers;   ///< A rig for each laser that is on in the shot's lit frame.
  std::size_t selected = 0;  ///< An index into `lasers`.
  std::array<Planner, Laser::most> planners;
  std::shared_ptr<const Frame> background;
  std::optional<Shot> shot;
  std::vector<LaserOutcome> outcomes;  ///< One for each of `lasers`, once the shot has been ranged.
  /// It is kept between calls, since a new buffer's page faults cost more than most of the kernels.
  cl::Buffer output;
  std::size_t output_bytes = 0;
};

namespace {

/// Converts a position on a segment to an index into the segment's cross-section, which leaves out
/// any pixels before the segment enters the frame.
float step_along(const Segment& s, Size size, float u_px, float v_px) {
  const int steps = std::max(std::abs(s.x1 - s.x0), std::abs(s.y1 - s.y0));
  const auto steps_to_enter = [&](int from, int to, int extent) {
    const int outside = std::max({-from, from - (extent - 1), 0});
    return outside == 0 || from == to ? 0
                                      : std::ceil((outside - 0.5) * steps / std::abs(to - from));
  };
  const double skipped =
      std::max(steps_to_enter(s.x0, s.x1, size.width), steps_to_enter(s.y0, s.y1, size.height));
  const double walked = std::abs(s.x1 - s.x0) == steps ? std::abs(double{u_px} - s.x0)
                                                       : std::abs(double{v_px} - s.y0);
  return static_cast<float>(walked - skipped);
}

bool lies_on_point(const Candidate& candidate, const Point& point) {
  constexpr float tolerance_px = 3;
  return std::hypot(candidate.u_px - point.u_px, candidate.v_px - point.v_px) <= tolerance_px;
}

/// The kernels judge a candidate as if its laser were the only one. This returns the verdict that
/// holds after the host has assigned the stripes to the lasers.
Verdict verdict_among_lasers(const Candidate& candidate, std::span<const LaserOutcome> outcomes,
                             std::size_t laser) {
  const Verdict alone = candidate.verdict;
  if (alone != Verdict::chosen && alone != Verdict::outranked && alone != Verdict::tied)
    return alone;
  const auto line = static_cast<std::size_t>(candidate.line);
  const LaserOutcome& own = outcomes[laser];
  if (lies_on_point(candidate, own.scan.points[line])) return Verdict::chosen;
  for (const LaserOutcome& outcome : outcomes) {
    if (line < outcome.scan.points.size() && lies_on_point(candidate, outcome.scan.points[line]))
      return Verdict::other_laser;
  }
  if (std::ranges::count(own.contested, line, &std::pair<std::size_t, Point>::first) > 0)
    return Verdict::contested;
  if (own.scan.points[line].status == Status::ambiguous && alone == Verdict::chosen)
    return Verdict::tied;
  return alone == Verdict::chosen ? Verdict::other_laser : alone;
}

}  // namespace

Inspector::Inspector(std::string_view device)
    : state_(with_opencl([&] { return std::make_unique<State>(device); })) {}

Inspector::~Inspector() = default;

void Inspector::look_at(const Shot& shot, const Rig& rig, const std::optional<Frame>& background,
                        std::size_t laser) {
  State& state = *state_;
  state.shot.reset();  // If the rig is refused, there is nothing to describe.
  state.outcomes.clear();
  state.lasers.clear();
  for (std::size_t i = 0; i < rig.laser_count(); ++i) {
    if (i == laser) state.selected = state.lasers.size();
    if (i == laser || shot.turns.empty()) state.lasers.push_back(rig.of_laser(i));
  }
  if (laser >= rig.laser_count()) throw Error("the rig has no laser " + std::to_string(laser));
  for (std::size_t i = 0; i < state.lasers.size(); ++i)
    state.planners.at(i).configure(state.lasers[i]);
  update_background(state.background, background);
  state.shot = shot_of_laser(shot, rig, laser);
}

Scan Inspector::scan() {
  with_opencl([&] { state_->ensure_ranged(); });
  return state_->scan();
}

Picture Inspector::render(View view, const Region& region, Size size) {
  check_size(size);
  check_size({region.width, region.height});
  return with_opencl([&, &s = *state_] {
    const Search::Buffers& buffers = s.ensure_ranged();
    const auto blocks = [](int pixels) { return (pixels - 1) / kernel::RENDER_BLOCK_PX + 1; };
    return Picture{size,
                   s.run_and_read<std::uint8_t>(
                       std::size_t{4} * size.width * size.height, "render",
                       {blocks(size.width), blocks(size.height), 32}, buffers.params,
                       s.shot_queue.frame_buffer(), s.shot_queue.dark_buffer(), buffers.step_ranges,
                       buffers.seeds, buffers.tracks, buffers.responses, static_cast<cl_int>(view),
                       cl_int4{{region.x, region.y, region.width, region.height}},
                       cl_int2{{size.width, size.height}})};
  });
}

std::vector<Candidate> Inspector::candidates() {
  return with_opencl([&, &s = *state_] {
    s.ensure_ranged();
    std::vector<Candidate> found;
    for (const Search& search : s.shot_queue.searches(s.selected)) {
      const std::vector<kernel::CandidateReport> reports = s.candidate_reports(search.buffers());
      for (std::size_t i = 0; i < reports.size(); ++i) {
        const kernel::CandidateReport& report = reports[i];
        if (report.verdict == kernel::VERDICT_NONE) continue;
        const std::size_t line = i / kernel::STRIP_SEEDS;
        found.push_back(
            {static_cast<int>(line),
             report.u_px,
             report.v_px,
             step_along(s.scan().lines->at(line), s.shot->lit.size(), report.u_px, report.v_px),
             report.width_px,
             report.intensity,
             report.probability,
             {report.hue_deg, report.lightness, report.saturation},
             report.washed_out != 0,
             static_cast<Verdict>(report.verdict)});
        if (s.outcomes.size() > 1)
          found.back().verdict = verdict_among_lasers(found.back(), s.outcomes, s.selected);
      }
    }
    if (!std::ranges::is_sorted(found, {}, &Candidate::line))
      std::ranges::stable_sort(found, {}, &Candidate::line);
    return found;
  });
}

std::vector<PixelReading> Inspector::cross_section(int line) {
  return with_opencl([&, &s = *state_] {
    s.ensure_ranged();
    const std::vector<Segment>& segments = *s.scan().lines;
    return line >= 0 && line < std::ssize(segments) ? s.read_pixels_along(segments[line])
                                                    : std::vector<PixelReading>();
  });
}

PixelReading Inspector::pixel(int x, int y) {
  const auto pixels = with_opencl([&] { return state_->read_pixels_along({x, y, x, y}); });
  return pixels.empty() ? PixelReading{x, y} : pixels.front();
}

std::vector<StageTime> Inspector::stage_times() {
  return with_opencl([&, &s = *state_] {
    s.ensure_ranged();
    std::vector<StageTime> times;
    for (const auto& [name, ms] : s.shot_queue.kernel_times())
      // The condense stage has several kernels, of which the device and the direction select one.
      times.push_back({name.starts_with("condense") ? "condense" : name, ms});
    return times;
  });
}

}  // namespace rangeline
