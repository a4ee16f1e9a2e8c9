// Tests the kernels against the reference implementation, and their wide shape (for CPUs) against
// their narrow shape (for GPUs).
#include <gtest/gtest.h>

#include <Eigen/Geometry>
#include <cmath>
#include <random>

#include "core/engine/self_test.hpp"
#include "core/engine/shot_queue.hpp"
#include "core/image/pixel_format.hpp"
#include "core/settings/scan_lines.hpp"
#include "tests/engine/canvas.hpp"
#include "tests/engine/reference/lines.hpp"
#include "tests/engine/reference/strips.hpp"
#include "tests/engine/shapes.hpp"

namespace rangeline::testing {
namespace {

using namespace kernel;

/// Cases from this number on have lines that are too long for a GPU's work-group to search in one
/// pass.
constexpr int first_long_case = 120;

/// The test's parameter cycles through the formats, directions and work shapes, and seeds the
/// random choice of everything else.
class Kernels : public ::testing::TestWithParam<int> {
 protected:
  int between(int min, int max) { return min + static_cast<int>(random_() % (max - min + 1)); }

  /// Draws a textured wall with a spot and, unless `dot` is set, two stripes. `colour` is 0, 1 or 2
  /// for a red, green or blue laser.
  Frame random_frame(PixelFormat format, bool by_rows, int colour = 0, bool dot = false) {
    const Rgb light = std::array<Rgb, 3>{{{110, 15, 15}, {15, 110, 15}, {15, 15, 110}}}.at(colour);
    const int more_steps = GetParam() >= first_long_case ? 128 * BAND_STEPS : 0;
    const Size size{between(66, 170), between(60, by_rows ? 120 : 300) + more_steps};
    Canvas canvas(size, {1.0 * between(30, 120), 1.0 * between(30, 100), 1.0 * between(30, 100)});
    canvas.add({25, 22, 18}, [phase = between(0, 6)](int x, int y) {
      return std::sin(x * 0.07 + y * 0.11 + phase);
    });
    for (const double strength : {between(10, 40) / 10.0, between(2, 9) / 10.0}) {
      if (dot) break;
      const double slope = between(-30, 30) / 100.0;
      const int row = between(20, size.height - 20);
      const int step_at = between(0, size.width);
      canvas.stripe(
          [=](int x) { return row + slope * (x - size.width / 2.0) + (x > step_at ? 7 : 0); },
          between(20, 90) / 10.0, strength * light);
    }
    canvas.spot(between(9, size.width - 9), between(9, size.height - 9), 8, (dot ? 4 : 1) * light)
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

  Scan range(ShotQueue& shot_queue, const Frame& frame, const Rig& rig,
             const std::optional<Frame>& dark_frame = {}) {
    plan_ = std::make_shared<Plan>(
        make_plan(rig, rig.settings.lines, frame.layout(),
                  dark_frame ? std::optional(dark_frame->layout()) : std::nullopt));
    shot_queue.start({frame, dark_frame}, plan_);
    return shot_queue.finish();
  }

  [[nodiscard]] static bool by_rows() { return GetParam() / 10 % 2 == 1; }

  std::mt19937 random_{static_cast<unsigned>(GetParam())};
  ShotQueue shot_queue_{device_with_shape(static_cast<WorkShape>(GetParam() / 20 % 2)),
                        ShotQueue::Use::inspecting};
  std::shared_ptr<const Plan> plan_;
};

/// Copies one of the search's buffers from the device.
template <typename Element>
std::vector<Element> read(const ShotQueue& shot_queue, cl::Buffer Search::Buffers::*which) {
  const cl::Buffer& buffer = shot_queue.searches().front().buffers().*which;
  std::vector<Element> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(Element));
  shot_queue.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(Element),
                                       values.data());
  return values;
}

/// Compares the device's cells and bands with those of the reference.
void check_search(const ShotQueue& shot_queue, const Params& p, const Frame& frame) {
  const auto cells = read<cl_uint>(shot_queue, &Search::Buffers::cells);
  const auto bands = read<cl_short>(shot_queue, &Search::Buffers::bands);
  for (int strip = 0; strip * STRIP_LINES < p.lines; ++strip) {
    reference::Profile profile = reference::condense(p, frame, strip);
    for (int step = p.first_step; step < p.end_step; ++step) {
      const cl_uint cell =
          cells[(strip / TILE_STRIPS * p.steps + step) * TILE_STRIPS + strip % TILE_STRIPS];
      const Rgb got{(cell & 1023) / 4.0, (cell >> 10 & 1023) / 4.0, (cell >> 20) / 4.0};
      // The reference continues from the device's cells, so that rounding differences cannot grow.
      const Rgb error = got - std::exchange(profile.cells[step - p.first_step], got);
      ASSERT_LE(std::max({std::abs(error.r), std::abs(error.g), std::abs(error.b)}), 0.2)
          << "strip " << strip << ", step " << step;
    }
    const auto expected = reference::search(p, profile);
    for (int band = 0; band < p.bands; ++band) {
      const auto got = [&](int value) {
        return bands[((strip / TILE_STRIPS * p.bands + band) * BAND_VALUES + value) * TILE_STRIPS +
                     strip % TILE_STRIPS];
      };
      // The low 5 bits of a band's peak hold its position and scale.
      ASSERT_EQ((std::array{got(BAND_FINE) >> 5, got(BAND_BROAD) >> 5}), expected[band].responses)
          << "strip " << strip << ", band " << band;
      ASSERT_EQ(got(BAND_ROUGHNESS), expected[band].roughness);
    }
  }
}

/// Computes a fully connected layer with ReLU as a plain matrix product.
Eigen::VectorXf through_layer(std::span<const float> weights, const Eigen::VectorXf& in,
                              int units) {
  const Eigen::Map<const Eigen::MatrixXf> layer(weights.data(), units, in.size() + 1);
  return (layer * in.homogeneous()).cwiseMax(0);
}

/// Recomputes each seed's embedding from the inputs that the device recorded, and compares the two.
void check_embeddings(const ShotQueue& shot_queue, std::span<const float> weights) {
  const auto training_inputs = read<TrainingInputs>(shot_queue, &Search::Buffers::training_inputs);
  const auto seeds = read<Seed>(shot_queue, &Search::Buffers::seeds);
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    if (seeds[i].verdict == VERDICT_NONE) continue;
    const auto inputs =
        Eigen::VectorXf::Map(training_inputs[i / STRIP_SEEDS].seed[i % STRIP_SEEDS], SEED_INPUTS);
    const Eigen::VectorXf embedding = through_layer(
        weights.subspan(SEED_EMBEDDING_LAYER),
        through_layer(weights.subspan(SEED_LAYER), inputs, HIDDEN_UNITS), EMBEDDING_UNITS);
    ASSERT_LT((embedding - Eigen::VectorXf::Map(seeds[i].embedding, EMBEDDING_UNITS)).norm(), 1e-3)
        << "seed " << i;
  }
}

TEST_P(Kernels, StripeDetectorMatchesTheReference) {
  const Frame frame = random_frame(all_formats.at(GetParam() % 10), by_rows());
  Rig rig;
  rig.settings.set("lines", by_rows() ? "rows" : "columns");
  EXPECT_GT(count_status(range(shot_queue_, frame, rig), Status::ok), 0)
      << "the frame shows no stripe";
  check_search(shot_queue_, plan_->searches.front().params, frame);
  check_embeddings(shot_queue_, plan_->weights);
}

TEST_P(Kernels, BothShapesAgree) {
  // A grey frame holds only the canvas's red channel.
  const int colour = is_grey(all_formats.at(GetParam() % 10)) ? 0 : between(0, 2);
  const bool dot = between(0, 3) == 0;
  const Frame frame = random_frame(all_formats.at(GetParam() % 10), by_rows(), colour, dot);
  std::optional<Frame> dark_frame;
  if (between(0, 3) == 0)
    dark_frame = Canvas(frame.size(), {30, 25, 20}).noise(1).frame(frame.layout());
  Rig rig;
  rig.settings.set("lines", by_rows() ? "rows" : "columns");
  rig.settings.laser_hue_deg = 120 * colour;
  rig.settings.shape = dot ? Shape::dot : Shape::line;
  ShotQueue wide(device_with_shape(WorkShape::wide, Instructions::portable));
  ShotQueue narrow(device_with_shape(WorkShape::narrow));
  ShotQueue native(device_with_shape(WorkShape::wide));
  const Scan rounded = range(native, frame, rig, dark_frame);
  const Scan want = range(wide, frame, rig, dark_frame);
  const Scan got = range(narrow, frame, rig, dark_frame);

  const auto expected_decisions = read<SeedDecision>(wide, &Search::Buffers::decisions);
  for (const ShotQueue* other : {&narrow, &native}) {
    const auto decisions = read<SeedDecision>(*other, &Search::Buffers::decisions);
    for (std::size_t i = 0; i < decisions.size(); ++i) {
      ASSERT_EQ(decisions[i].verdict, expected_decisions[i].verdict) << "seed " << i;
      ASSERT_NEAR(decisions[i].probability, expected_decisions[i].probability, 1e-3)
          << "seed " << i;
    }
  }
  EXPECT_LT(count_status(want, Status::no_laser), std::ssize(want.points))
      << "the frame shows no laser";
  for (std::size_t i = 0; i < want.points.size(); ++i) {
    ASSERT_EQ(got.points[i].status, want.points[i].status) << "line " << i;
    ASSERT_EQ(rounded.points[i].status, want.points[i].status) << "line " << i;
    if (want.points[i].status != Status::ok) continue;
    ASSERT_NEAR(got.points[i].u_px, want.points[i].u_px, 1e-3) << "line " << i;
    ASSERT_NEAR(got.points[i].v_px, want.points[i].v_px, 1e-3) << "line " << i;
    // Rounding to 16 bits may move a centre by a small share of its own uncertainty.
    const double rounding_px = 1e-3 + 0.02 * want.points[i].sigma_px;
    ASSERT_NEAR(rounded.points[i].u_px, want.points[i].u_px, rounding_px) << "line " << i;
    ASSERT_NEAR(rounded.points[i].v_px, want.points[i].v_px, rounding_px) << "line " << i;
  }
}

// This is the quickest test that runs every stage in the GPU's shape, whatever the device is.
TEST(Shapes, NarrowPassesTheSelfTest) {
  for (int i = 0; i < self_test::case_count; ++i) {
    const auto chosen = static_cast<self_test::Case>(i);
    EXPECT_TRUE(
        self_test::agrees(self_test::compute(device_with_shape(WorkShape::narrow), chosen), chosen))
        << "case " << i;
  }
}

TEST(Shapes, NarrowNeedsNoMoreLocalMemoryThanEveryGpuHas) {
  constexpr cl_ulong guaranteed_bytes = 32768;  // By OpenCL 1.2.
  const Device& device = device_with_shape(WorkShape::narrow);
  std::vector<cl::Kernel> kernels;
  cl::Program(device.program).createKernels(&kernels);
  ASSERT_FALSE(kernels.empty());
  for (const cl::Kernel& each : kernels)
    EXPECT_LE(each.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device.device), guaranteed_bytes)
        << each.getInfo<CL_KERNEL_FUNCTION_NAME>();
}

TEST(Shapes, AgreeOnAMovedDarkFrameAndOnAMosaic) {
  const auto room = [](int shift_px) {
    return Canvas({96, 80})
        .add({40, 40, 40},
             [=](int x, int y) {
               return std::sin(0.4 * (x + shift_px)) * std::cos(0.3 * (y + shift_px)) *
                      std::sin(0.002 * x * y);
             })
        .stripe(20 - shift_px);
  };
  const Frame lit = room(0).stripe(55.3).noise(1).frame();
  std::vector<std::uint8_t> samples;
  for (int i = 0; i < 96 * 80; ++i) samples.push_back(lit.bytes()[3 * i + i % 2 + i / 96 % 2]);
  FrameLayout raw = FrameLayout::packed(PixelFormat::grey8, lit.size());
  raw.mosaic = Mosaic::bggr;
  for (const WorkShape shape : {WorkShape::wide, WorkShape::narrow}) {
    for (const Frame& frame : {lit, Frame(raw, samples)}) {
      const Frame dark = room(frame.layout() == raw ? 0 : 3).noise(1, 2).frame();
      ShotQueue shot_queue(device_with_shape(shape));
      shot_queue.start({frame, dark}, std::make_shared<const Plan>(
                                          make_plan({}, {}, frame.layout(), dark.layout())));
      for (const Point& point : shot_queue.finish().points) ASSERT_NEAR(point.v_px, 55.3, 0.35);
    }
  }
}

TEST(Shapes, ReadOnlyTheRowsThatThePlanNames) {
  // The stripe is so wide that its flanks lie beyond the plan's rows. The rows outside the plan are
  // then overwritten, which must not change the scan.
  const Canvas canvas = Canvas({40, 720}, {60, 60, 60}).stripe(352, 118).noise(1);
  Rig rig;
  rig.settings.set("roi", "0,350,40,6");
  const Frame frame = canvas.frame();
  const auto plan = std::make_shared<const Plan>(make_plan(rig, {}, frame.layout()));
  std::vector<std::uint8_t> spoilt(frame.bytes().size(), 255);
  const std::size_t stride_bytes = frame.layout().planes[0].stride_bytes;
  const auto kept =
      frame.bytes().first(plan->rows.end * stride_bytes).subspan(plan->rows.first * stride_bytes);
  std::ranges::copy(kept, &spoilt[plan->rows.first * stride_bytes]);
  ASSERT_LT(kept.size(), spoilt.size() / 2);
  for (const WorkShape shape : {WorkShape::wide, WorkShape::narrow}) {
    ShotQueue shot_queue(device_with_shape(shape));
    shot_queue.start(frame, plan);
    const Scan want = shot_queue.finish();
    EXPECT_EQ(count_status(want, Status::ok), 40);
    shot_queue.start(Frame(frame.layout(), spoilt), plan);
    EXPECT_TRUE(same_bits(shot_queue.finish(), want));
  }
}

TEST(Tracks, AreTheSameInBothShapesAcrossManyTiles) {
  // One stripe is whole. The other shows in every third strip, so that its tracks reach as far from
  // a tile as any can.
  const Frame frame = Canvas({7 * TILE_STRIPS * STRIP_LINES, 64})
                          .stripe([](int x) { return 16 + 3 * std::sin(x / 40.0); })
                          .stripe([](int x) {
                            return x / STRIP_LINES % reference::LINK_STRIPS == 0 ? 46.0 : -100.0;
                          })
                          .noise(1)
                          .frame();
  const auto plan = std::make_shared<const Plan>(make_plan({}, {}, frame.layout()));
  ShotQueue wide(device_with_shape(WorkShape::wide), ShotQueue::Use::inspecting);
  ShotQueue narrow(device_with_shape(WorkShape::narrow), ShotQueue::Use::inspecting);
  for (ShotQueue* shot_queue : {&wide, &narrow}) {
    shot_queue->start(frame, plan);
    shot_queue->finish();
  }
  const auto seeds = read<Seed>(narrow, &Search::Buffers::seeds);
  const auto want_links = read<Link>(narrow, &Search::Buffers::links);
  const auto got_links = read<Link>(wide, &Search::Buffers::links);
  const auto want = read<TrainingInputs>(narrow, &Search::Buffers::training_inputs);
  const auto got = read<TrainingInputs>(wide, &Search::Buffers::training_inputs);
  int longest_links = 0;
  for (int i = 0; i < std::ssize(seeds); ++i) {
    if (seeds[i].verdict != VERDICT_CHOSEN) continue;
    ASSERT_TRUE(std::ranges::equal(got_links[i].seed, want_links[i].seed)) << "seed " << i;
    if (want_links[i].seed[1] / STRIP_SEEDS == i / STRIP_SEEDS + reference::LINK_STRIPS)
      ++longest_links;
    const auto inputs = [i](const std::vector<TrainingInputs>& all) {
      return Eigen::VectorXf::Map(all[i / STRIP_SEEDS].track[i % STRIP_SEEDS], TRACK_INPUTS);
    };
    ASSERT_LT((inputs(got) - inputs(want)).cwiseAbs().maxCoeff(), 1e-3) << "seed " << i;
  }
  EXPECT_GT(longest_links, 2 * TRACK_HOPS);
}

// A second laser makes the cells shared, so that `describe` no longer makes its own.
TEST(Condensing, InsideDescribeGivesTheSameSeedsAsAKernelOfItsOwn) {
  // The wide stripe's seeds are compared with strips that lie far inside the next tile.
  const Frame frame = Canvas({300, 120})
                          .stripe([](int x) { return 50 + 0.05 * x; }, 26)
                          .noise(2)
                          .frame(PixelFormat::yuv420);
  const auto plan = std::make_shared<const Plan>(make_plan({}, {}, frame.layout()));
  const auto seeds_with = [&](std::size_t lasers) {
    ShotQueue shot_queue(device_with_shape(WorkShape::wide), ShotQueue::Use::timing);
    shot_queue.start(frame, std::vector(lasers, plan));
    shot_queue.finish_lasers();
    EXPECT_EQ(shot_queue.kernel_times().front().first,
              lasers == 1 ? "describe" : "condense_columns_wide");
    auto seeds = read<Seed>(shot_queue, &Search::Buffers::seeds);
    std::erase_if(seeds, [](const auto& seed) { return seed.verdict == VERDICT_NONE; });
    return seeds;
  };
  const std::vector<Seed> got = seeds_with(1);
  EXPECT_GT(got.size(), 30);
  EXPECT_TRUE(std::ranges::equal(got, seeds_with(2), [](const auto& a, const auto& b) {
    return std::ranges::equal(a.embedding, b.embedding);
  }));
}

TEST(Shapes, AgreeOnAFan) {
  const Frame frame =
      Canvas({96, 80}).stripe([](int x) { return 30.3 + 0.2 * x; }).noise(1).frame();
  for (const WorkShape shape : {WorkShape::wide, WorkShape::narrow}) {
    ShotQueue shot_queue(device_with_shape(shape));
    shot_queue.start(frame, std::make_shared<const Plan>(make_plan(
                                {}, parse_scan_lines("fan:9:70:48,0,48,79"), frame.layout())));
    for (const Point& point : shot_queue.finish().points)
      ASSERT_NEAR(point.v_px, 30.3 + 0.2 * point.u_px, 0.06);
  }
}

TEST(Shapes, AgreeOnTwoLasersThatSeeEachOthersStripe) {
  const Frame frame = Canvas({96, 80}).stripe(25.3).stripe(55.3).noise(1).frame();
  const double tilt = 0.2;  // The sheets cross at 0.3 m, and the stripes lie at 0.2 m.
  const double length = std::hypot(1, tilt);
  for (const char* lines : {"columns", "columns:12"}) {
    std::vector<std::shared_ptr<const Plan>> plans;
    for (const double side : {-1, 1}) {
      Rig rig{.image_size = frame.size(),
              .lens = Lens{150, 150, 48, 40.3},
              .laser_plane = LaserPlane{{0, side / length, tilt / length}, 0.06 / length}};
      rig.settings.range_m = {0.1, 0.3};
      plans.push_back(std::make_shared<const Plan>(
          make_plan(rig, parse_scan_lines(lines), frame.layout(), {}, OtherLasers::crossing)));
    }
    for (const WorkShape shape : {WorkShape::wide, WorkShape::narrow}) {
      ShotQueue shot_queue(device_with_shape(shape));
      shot_queue.start(frame, plans);
      const std::vector<LaserOutcome> lasers = shot_queue.finish_lasers();
      for (const Point& point : lasers.at(0).scan.points) ASSERT_NEAR(point.v_px, 25.3, 0.1);
      for (const Point& point : lasers.at(1).scan.points) ASSERT_NEAR(point.v_px, 55.3, 0.1);
    }
  }
}

TEST_P(Kernels, ClassicDetectorMatchesTheReferenceInAllOctants) {
  const Size size{between(5, 90), between(5, 90)};
  const PixelFormat format = GetParam() % 2 == 0 ? PixelFormat::bgr : PixelFormat::rgb;
  const Frame frame = Canvas(size, {150, 30, 30})
                          .noise(40, GetParam())
                          .frame(FrameLayout::packed(format, size, 3 * size.width + between(0, 9)));
  Rig rig;
  rig.settings.set("detector", "classic");
  // No 8-bit colour lies exactly on these limits, where float and double could disagree.
  rig.settings.set("hue", "240.0071:42.0071");
  rig.settings.set("saturation", "0.66601");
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
  const Scan scan = range(shot_queue_, frame, rig);

  for (std::size_t i = 0; i < scan.points.size(); ++i) {
    const auto want = reference::classic(plan_->searches.front().params, frame, scan.lines->at(i));
    const Point& got = scan.points[i];
    ASSERT_EQ(got.status, want ? Status::ok : Status::no_laser) << "line " << i;
    if (!want) continue;
    ASSERT_EQ((std::array<double, 2>{got.u_px, got.v_px}), *want) << "line " << i;
  }
  EXPECT_GT(count_status(scan, Status::ok), 0);
}

INSTANTIATE_TEST_SUITE_P(Seeded, Kernels, ::testing::Range(0, first_long_case));
INSTANTIATE_TEST_SUITE_P(LongLines, Kernels, ::testing::Values(120, 140, 155));

}  // namespace
}  // namespace rangeline::testing
