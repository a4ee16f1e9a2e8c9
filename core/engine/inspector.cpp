#include "core/engine/inspector.hpp"

#include <algorithm>
#include <cmath>

#include "core/engine/planner.hpp"
#include "core/image/pixel_format.hpp"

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
  }
  return {};
}

struct Inspector::State {
  explicit State(std::string_view choice)
      : device(open_device(choice)), lane(device, Lane::Use::inspecting) {}

  /// Ranges the frame unless that has been done, and gives the first search's buffers.
  const Search::Buffers& ranged() {
    if (!shot) throw Error("the inspector has been given no frame");
    if (!scan) {
      planner.start(lane, *shot);
      scan = lane.finish();
    }
    return lane.searches().front().buffers();
  }

  /// Runs a kernel whose last argument is its output.
  template <typename Element, typename... Arguments>
  std::vector<Element> fetch(std::size_t count, const char* name, Launch::Grid grid,
                             const Arguments&... arguments) {
    const cl::Buffer output = scratch_buffer<Element>(device, count);
    Launch(device, name, grid, arguments..., output).enqueue(lane.queue());
    std::vector<Element> values(count);
    lane.queue().enqueueReadBuffer(output, CL_TRUE, 0, count * sizeof(Element), values.data());
    return values;
  }

  std::vector<PixelReading> walk(const Segment& s) {
    const cl::Buffer& params = ranged().params;
    const int count = std::max(std::abs(s.x1 - s.x0), std::abs(s.y1 - s.y0)) + 1;
    std::vector<PixelReading> readings;
    using Sample = std::array<float, 8>;
    for (const auto& [x, y, r, g, b, hue, lightness, saturation] :
         fetch<Sample>(count, "cross_section", {}, params, lane.frame_buffer(),
                       cl_int4{{s.x0, s.y0, s.x1, s.y1}})) {
      if (x >= 0)
        readings.push_back(
            {static_cast<int>(x), static_cast<int>(y), {r, g, b}, {hue, lightness, saturation}});
    }
    return readings;
  }

  std::vector<kernel::Note> notes(const Search::Buffers& b) {
    const auto lines = static_cast<int>(scan->lines->size());
    const std::size_t count = scan->lines->size() * kernel::STRIP_SEEDS;
    const Search::Shared& shared = lane.shared();
    const cl::Buffer lines_buffer = constant_buffer(device, std::span(*scan->lines));
    if (planner.rig().settings.detector == Detector::classic) {
      return fetch<kernel::Note>(count, "explain_classic", {lines, 1, 32}, b.params,
                                 lane.frame_buffer(), lane.dark_buffer(), b.stretches,
                                 lines_buffer);
    }
    return fetch<kernel::Note>(count, "explain", {lines, 1, 32}, b.params, shared.weights,
                               lines_buffer, b.seeds, b.tracks, b.beliefs, b.hits, shared.readings);
  }

  Device device;
  Lane lane;
  Planner planner;
  std::optional<Shot> shot;
  std::optional<Scan> scan;  ///< Once the shot has been ranged.
};

namespace {

/// A place's index among the pixels of a segment that lie in the frame.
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

}  // namespace

Inspector::Inspector(std::string_view device)
    : state_(with_opencl([&] { return std::make_unique<State>(device); })) {}

Inspector::~Inspector() = default;

void Inspector::look_at(const Shot& shot, const Rig& rig, const std::optional<Frame>& background) {
  state_->planner.configure(rig);
  state_->planner.set_background(background);
  state_->shot = shot;
  state_->scan.reset();
}

Scan Inspector::scan() {
  with_opencl([&] { state_->ranged(); });
  return *state_->scan;
}

Picture Inspector::render(View view, const Region& region, Size size) {
  check_size(size);
  check_size({region.width, region.height});
  return with_opencl([&, &s = *state_] {
    const Search::Buffers& b = s.ranged();
    return Picture{
        size, s.fetch<std::uint8_t>(std::size_t{4} * size.width * size.height, "render",
                                    {size.width, size.height, 64}, b.params, s.lane.frame_buffer(),
                                    s.lane.dark_buffer(), b.stretches, b.seeds, b.tracks,
                                    b.responses, static_cast<cl_int>(view),
                                    cl_int4{{region.x, region.y, region.width, region.height}},
                                    cl_int2{{size.width, size.height}})};
  });
}

std::vector<Candidate> Inspector::candidates() {
  return with_opencl([&, &s = *state_] {
    s.ranged();
    std::vector<Candidate> found;
    for (const Search& search : s.lane.searches()) {
      const std::vector<kernel::Note> notes = s.notes(search.buffers());
      for (std::size_t i = 0; i < notes.size(); ++i) {
        const kernel::Note& note = notes[i];
        if (note.verdict == kernel::VERDICT_NONE) continue;
        const std::size_t line = i / kernel::STRIP_SEEDS;
        found.push_back(
            {static_cast<int>(line),
             note.u_px,
             note.v_px,
             step_along(s.scan->lines->at(line), s.shot->lit.size(), note.u_px, note.v_px),
             note.width_px,
             note.intensity,
             note.probability,
             {note.hue_deg, note.lightness, note.saturation},
             note.washed_out != 0,
             static_cast<Verdict>(note.verdict)});
      }
    }
    std::ranges::stable_sort(found, {}, &Candidate::line);
    return found;
  });
}

std::vector<PixelReading> Inspector::cross_section(int line) {
  return with_opencl([&, &s = *state_] {
    s.ranged();
    const std::vector<Segment>& segments = *s.scan->lines;
    return line >= 0 && line < std::ssize(segments) ? s.walk(segments[line])
                                                    : std::vector<PixelReading>();
  });
}

PixelReading Inspector::pixel(int x, int y) {
  const auto readings = with_opencl([&] { return state_->walk({x, y, x, y}); });
  return readings.empty() ? PixelReading{x, y} : readings.front();
}

std::vector<StageTime> Inspector::stage_times() {
  return with_opencl([&, &s = *state_] {
    s.ranged();
    std::vector<StageTime> times;
    for (const auto& [name, ms] : s.lane.kernel_times())
      times.push_back({name.starts_with("condense") ? "condense" : name, ms});
    return times;
  });
}

}  // namespace rangeline
