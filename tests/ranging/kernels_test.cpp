// Each kernel against the plain reference. A stage's reference takes the device's output of the
// stage before, so that one rounding difference cannot grow into many.

#include <gtest/gtest.h>

#include <cmath>

#include "core/ranging/lane.hpp"
#include "tests/ranging/canvas.hpp"
#include "tests/ranging/reference/lines.hpp"

namespace rangeline::testing {
namespace {

using namespace kernel;

const Device& device_shaped(WorkShape shape) {
  // Never destroyed: at exit, a driver may have gone first.
  static const auto& devices =
      *new std::array{Device("auto", WorkShape::wide), Device("auto", WorkShape::narrow)};
  return devices.at(static_cast<std::size_t>(shape));
}

/// Comparisons near a threshold may fall either way in single precision, so a few may differ.
class Agreement {
 public:
  void note(bool agrees) { ++(agrees ? same_ : different_); }
  void check(const char* stage) const {
    EXPECT_GT(same_, 0) << stage;
    EXPECT_LE(different_, 1 + same_ / 50)
        << stage << ": " << different_ << " differ, " << same_ << " agree";
  }

 private:
  int same_ = 0;
  int different_ = 0;
};

bool near(double a, double b) { return std::abs(a - b) <= 0.01 + 0.002 * std::abs(b); }

/// From here on, lines have more bands than a GPU's work-group searches in one round.
constexpr int first_long_case = 120;

/// The seed chooses the format, direction and work shape in turn, and everything else at random.
class Kernels : public ::testing::TestWithParam<int> {
 protected:
  int between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }

  Frame random_frame(PixelFormat format, bool by_rows) {
    const int more_steps = GetParam() >= first_long_case ? STRIP_GROUP_ITEMS * BAND_STEPS : 0;
    const Size size{between(66, 170), between(60, by_rows ? 120 : 300) + more_steps};
    Canvas canvas(size, {1.0 * between(30, 120), 1.0 * between(30, 100), 1.0 * between(30, 100)});
    canvas.add({25, 22, 18}, [phase = between(0, 6)](int x, int y) {
      return std::sin(x * 0.07 + y * 0.11 + phase);
    });
    for (const double strength : {between(10, 40) / 10.0, between(2, 9) / 10.0}) {
      const double slope = between(-30, 30) / 100.0;
      const int row = between(20, size.height - 20);
      const int step_at = between(0, size.width);
      canvas.stripe(
          [=](int x) { return row + slope * (x - size.width / 2.0) + (x > step_at ? 7 : 0); },
          between(20, 90) / 10.0, strength * Canvas::red_light);
    }
    canvas.spot(between(0, size.width), between(0, size.height), 8)
        .noise(between(1, 4), GetParam());
    const Size final_size = by_rows ? Size{size.height, size.width} : size;
    const std::size_t row_bytes = FrameLayout::packed(format, final_size).planes[0].stride_bytes;
    FrameLayout layout =
        FrameLayout::packed(format, final_size, row_bytes + between(0, 1) * between(1, 40));
    layout.yuv_matrix = static_cast<YuvMatrix>(between(0, 1));
    layout.yuv_range = static_cast<YuvRange>(between(0, 1));
    layout.grey16_bits = between(10, 16);
    return (by_rows ? canvas.transposed() : canvas).frame(layout);
  }

  template <typename Element>
  std::vector<Element> read(const cl::Buffer& buffer) {
    std::vector<Element> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(Element));
    lane_.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(Element),
                                    values.data());
    return values;
  }

  Scan range(const Frame& frame, const Rig& rig) {
    Plan plan = make_plan(rig, rig.settings.lines, frame.layout(), false);
    // As for a large frame, or a small one.
    plan.searches.front().params.search_condenses = (GetParam() + GetParam() / 40) % 2;
    plan_ = std::make_shared<Plan>(std::move(plan));
    lane_.start(frame, plan_, std::nullopt);
    return lane_.finish();
  }

  void check_strips(const Frame& frame);
  void check_lines(const Frame& frame, const Scan& scan);

  std::mt19937 random_{static_cast<unsigned>(GetParam())};
  Lane lane_{device_shaped(static_cast<WorkShape>(GetParam() / 20 % 2))};
  std::shared_ptr<const Plan> plan_;
};

void Kernels::check_strips(const Frame& frame) {
  const auto& [p, stretches] = plan_->searches.front();
  const Search::Buffers& buffers = lane_.searches().front().buffers();
  const auto cells = read<cl_uint>(buffers.cells);
  const auto peaks = read<cl_short>(buffers.peaks);
  const auto roughness = read<cl_short>(buffers.roughness);
  const auto seeds = read<Seed>(buffers.seeds);
  const auto chains = read<Chain>(buffers.chains);
  Agreement classified;
  std::vector<reference::Profile> profiles;
  for (int strip = 0; strip * STRIP_LINES < p.lines; ++strip) {
    reference::Profile& profile = profiles.emplace_back(reference::condense(p, frame, strip));
    for (int step = p.first_step; step < p.end_step; ++step) {
      const cl_uint cell =
          cells[(strip / TILE_STRIPS * p.steps + step) * TILE_STRIPS + strip % TILE_STRIPS];
      const Rgb got{(cell & 1023) / 4.0, (cell >> 10 & 1023) / 4.0, (cell >> 20) / 4.0};
      const Rgb error = got - std::exchange(profile.cells[step - p.first_step], got);
      ASSERT_LE(std::max({std::abs(error.r), std::abs(error.g), std::abs(error.b)}), 0.2)
          << "strip " << strip << ", step " << step;
    }
    const auto expected_peaks = reference::search(p, profile);
    for (int band = 0; band < p.bands; ++band) {
      ASSERT_EQ(peaks[band * p.strips + strip] >> 5, expected_peaks[band].response)
          << "strip " << strip << ", band " << band;
      ASSERT_EQ(roughness[band * p.strips + strip], expected_peaks[band].roughness);
    }
    int i = strip * STRIP_SEEDS;
    for (const Seed& want : reference::classify(p, profile, expected_peaks, stretches[strip])) {
      const Seed& got = seeds[i];
      if (got.verdict != VERDICT_NONE || want.verdict != VERDICT_NONE) {
        classified.note(got.verdict == want.verdict && near(got.step - want.step, 0) &&
                        near(got.width, want.width) && near(got.signal, want.signal) &&
                        near(got.doubt, want.doubt) && near(got.saturation, want.saturation) &&
                        got.darkens == want.darkens);
      }
      ++i;
    }
  }
  classified.check("classify");

  Agreement linked;
  for (int i = 0; i < std::ssize(profiles) * STRIP_SEEDS; ++i) {
    if (seeds[i].verdict == VERDICT_NONE) continue;
    const Chain want = reference::link(p, profiles, seeds, i);
    linked.note(chains[i].verdict == want.verdict && near(chains[i].score, want.score) &&
                near(chains[i].slope, want.slope) && chains[i].strips == want.strips);
  }
  linked.check("link");
}

void Kernels::check_lines(const Frame& frame, const Scan& scan) {
  const Params& p = plan_->searches.front().params;
  const Search::Buffers& buffers = lane_.searches().front().buffers();
  const auto seeds = read<Seed>(buffers.seeds);
  const auto chains = read<Chain>(buffers.chains);
  const auto steps = read<float>(buffers.steps);
  const auto hits = read<Hit>(buffers.hits);
  std::vector<std::vector<reference::Crossing>> crossings(p.lines);
  Agreement located;
  for (int line = 0; line < p.lines; ++line) {
    for (int rank = 0; rank < LINE_HITS; ++rank) {
      const int i = rank * (p.lines + 2 * NEIGHBOUR_LINES) + NEIGHBOUR_LINES + line;
      if (steps[i] > -1000) crossings[line].push_back({steps[i], hits[i]});
    }
    located.note(std::ranges::equal(
        crossings[line], reference::locate(p, frame, seeds, chains, line),
        [](const auto& got, const auto& want) {
          return near(got.step - want.step, 0) && near(got.hit.width, want.hit.width) &&
                 near(got.hit.score, want.hit.score) && near(got.hit.sigma, want.hit.sigma) &&
                 near(got.hit.skew, want.hit.skew);
        }));
  }
  located.check("locate");

  Agreement chosen;
  for (int line = 0; line < p.lines; ++line) {
    std::vector<std::pair<double, float>> settled;
    for (const auto& crossing : crossings[line]) {
      const auto step = reference::settle(p, crossings, line, crossing);
      if (step && *step >= -0.5 && *step < p.steps - 0.5)
        settled.emplace_back(*step, crossing.hit.score);
    }
    const Point& point = scan.points[line];
    const bool tied =
        settled.size() == 2 && settled[1].second > reference::tie_share * settled[0].second;
    if (settled.empty() || tied) {
      chosen.note(point.status == (tied ? Status::ambiguous : Status::no_laser));
    } else {
      chosen.note(point.status == Status::ok &&
                  near((p.by_rows != 0 ? point.u_px : point.v_px) - settled[0].first, 0));
    }
  }
  chosen.check("choose");
  EXPECT_GT(count_status(scan, Status::ok), 0) << "the case tests nothing";
}

TEST_P(Kernels, StripeDetectorMatchesTheReference) {
  const bool by_rows = GetParam() / 10 % 2 == 1;
  const Frame frame = random_frame(all_formats.at(GetParam() % 10), by_rows);
  Rig rig;
  rig.settings.set("lines", by_rows ? "rows" : "columns");
  const Scan scan = range(frame, rig);
  check_strips(frame);
  check_lines(frame, scan);
}

TEST_P(Kernels, ClassicDetectorMatchesTheReferenceInAllOctants) {
  const Size size{between(5, 90), between(5, 90)};
  const PixelFormat format = GetParam() % 2 == 0 ? PixelFormat::bgr : PixelFormat::rgb;
  const Frame frame = Canvas(size, {150, 30, 30})
                          .noise(40, GetParam())
                          .frame(FrameLayout::packed(format, size, 3 * size.width + between(0, 9)));
  Rig rig;
  rig.settings.set("detector", "classic");
  rig.settings.lines.kind = ScanLines::Kind::segments;
  for (int i = 0; i < 32; ++i) {
    const int major = between(0, 60);
    const int minor = between(0, major);
    const int dx = ((i & 1) != 0 ? major : minor) * ((i & 2) != 0 ? 1 : -1);
    const int dy = ((i & 1) != 0 ? minor : major) * ((i & 4) != 0 ? 1 : -1);
    const int x = between(-5, size.width + 5);
    const int y = between(-5, size.height + 5);
    rig.settings.lines.segments.push_back({x, y, x + dx, y + dy});
  }
  const Scan scan = range(frame, rig);
  Agreement agreement;
  for (std::size_t i = 0; i < scan.points.size(); ++i) {
    const auto want = reference::classic(plan_->searches.front().params, frame, scan.lines->at(i));
    const Point& got = scan.points[i];
    agreement.note(want ? got.u_px == (*want)[0] && got.v_px == (*want)[1]
                        : got.status == Status::no_laser);
  }
  agreement.check("classic");
  EXPECT_GT(count_status(scan, Status::ok), 0);
}

INSTANTIATE_TEST_SUITE_P(Seeded, Kernels, ::testing::Range(0, first_long_case));
INSTANTIATE_TEST_SUITE_P(LongLines, Kernels, ::testing::Values(120, 140, 155));

}  // namespace
}  // namespace rangeline::testing
