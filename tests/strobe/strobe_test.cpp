// Tests the pairing of lit and dark frames, the timing of the laser, and its fail-safe switch.

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "core/base/text.hpp"
#include "core/registration/frame_fit.hpp"
#include "core/sim/simulator.hpp"
#include "core/sources/sources.hpp"
#include "core/sources/strobe/blinker.hpp"
#include "core/sources/strobe/laser_switch.hpp"
#include "rangeline/ranger.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/grade.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/mock_controller.hpp"

namespace rangeline::testing {
namespace {

constexpr Size strobe_size{320, 180};

/// Renders lit, dark and half-lit frames of a wall. The stripe is vertical, so that a rolling
/// shutter cuts it in two.
class StrobeFrames {
 public:
  /// `kind` is L for lit, D for dark, U if only the upper half is lit, or B if only the bottom half
  /// is.
  Frame frame(char kind, std::int64_t number) {
    return simulator_.render(
        number, FrameLayout::packed(PixelFormat::yuyv, strobe_size), {},
        {.lasers_on = kind == 'L' || kind == 'B' ? sim::all_lasers : sim::no_lasers,
         .lasers_on_before = kind == 'L' || kind == 'U' ? sim::all_lasers : sim::no_lasers});
  }

  /// Feeds a Pairer one frame for each letter, where '-' is a dropped frame. Returns the shots as
  /// "lit:dark" pairs of frame numbers.
  std::string pairs(std::string_view kinds, bool reuse_dark_frames = false) {
    Pairer pairer({.reuse_dark_frames = reuse_dark_frames});
    std::string text;
    const auto note = [&](const std::optional<Shot>& shot) {
      if (shot)
        text += std::to_string(shot->lit.stamp.sequence) + ":" +
                std::to_string(shot->dark->stamp.sequence) + " ";
    };
    for (int i = 0; i < std::ssize(kinds); ++i) {
      if (kinds[i] != '-') note(pairer.take(frame(kinds[i], i)));
    }
    note(pairer.finish());
    return std::string(trim(text));
  }

 private:
  sim::Simulator simulator_{[] {
    sim::Scene scene = sim::make_scene("full-frame-rows", strobe_size);
    scene.sensor.rows_before_switch = 0.5;
    return scene;
  }()};
};

TEST(Pairer, TellsLitFromDarkAndRecoversFromDroppedFrames) {
  StrobeFrames frames;
  EXPECT_EQ(frames.pairs("LDLDLD"), "0:1 2:3 4:5");
  EXPECT_EQ(frames.pairs("DLDLDL"), "1:0 3:2 5:4");
  EXPECT_EQ(frames.pairs("LDLDL"), "0:1 2:3 4:3");
  EXPECT_EQ(frames.pairs("LD-DLDLD"), "0:1 4:3 6:5");
  EXPECT_EQ(frames.pairs("LDL-LDLD"), "0:1 2:1 4:5 6:7");
  EXPECT_EQ(frames.pairs("DLLDDLLD"), "1:0 6:4") << "a held laser gives one shot for each cycle";
  EXPECT_EQ(frames.pairs("LDDDDDLD"), "0:1 2:3 4:5 6:7");
  EXPECT_EQ(frames.pairs("LDLDLD", true), "0:1 2:1 4:3");
}

TEST(Pairer, SkipsHalfLitFramesOnceItHasSeenOne) {
  StrobeFrames frames;
  for (const bool reuse_dark_frames : {false, true}) {
    EXPECT_EQ(frames.pairs("DBLUDBLUDBLU", reuse_dark_frames), "1:0 2:0 6:4 10:8");
    EXPECT_EQ(frames.pairs("LUDBLUDBL", reuse_dark_frames), "0:1 4:2 8:6");
  }
}

TEST(Pairer, AFrameThatMotionHasBlurredIsNotDarker) {
  const FrameLayout layout = FrameLayout::packed(PixelFormat::grey8, strobe_size);
  std::minstd_rand random(1);
  std::vector<std::uint8_t> sharp(layout.size_bytes());
  for (std::uint8_t& level : sharp) level = static_cast<std::uint8_t>(40 + random() % 160);
  std::vector<std::uint8_t> blurred = sharp;
  for (std::size_t i = 0; i + 1 < sharp.size(); ++i)
    blurred[i] = std::midpoint(sharp[i], sharp[i + 1]);
  EXPECT_EQ(light_change(Frame(layout, sharp), Frame(layout, blurred)).sign, 0);
  EXPECT_EQ(light_change(Frame(layout, blurred), Frame(layout, sharp)).sign, 0);
}

TEST(Blinker, MeasuresTheLagAndHoldsLongerForARollingShutter) {
  StrobeFrames frames;
  for (const bool rolling : {false, true}) {
    for (const std::size_t lag_frames : {1, 2, 5}) {
      SCOPED_TRACE(std::to_string(lag_frames) + (rolling ? " rolling" : ""));
      Pairer pairer({.reuse_dark_frames = true});
      Blinker blinker(false);
      std::string commands(lag_frames + 1, 'D');
      std::string shown;
      int whole_shots = 0;
      for (std::size_t i = 0; i < 48; ++i) {
        shown += !rolling || commands[i] == commands[i + 1] ? commands[i + 1]
                 : commands[i + 1] == 'L'                   ? 'B'
                                                            : 'U';
        if (i >= 24 && (shown[i] == 'L' || shown[i] == 'D')) {
          EXPECT_EQ(blinker.likely_lit(), shown[i] == 'L');
        }
        const auto shot = pairer.take(frames.frame(shown[i], static_cast<std::int64_t>(i)));
        commands += blinker.next(pairer) ? 'L' : 'D';
        if (i < 24 || !shot) continue;
        ASSERT_EQ(shown.at(shot->lit.stamp.sequence), 'L');
        ASSERT_EQ(shown.at(shot->dark->stamp.sequence), 'D');
        ++whole_shots;
      }
      EXPECT_EQ(whole_shots, rolling ? 6 : 12);
    }
  }
}

TEST(Strobe, RangesWhileMovingWithoutFalsePointsEvenInMono) {
  for (const PixelFormat format : {PixelFormat::bgr, PixelFormat::grey8}) {
    sim::Simulator simulator(sim::make_scene("drive", {640, 360}, 7));
    const FrameLayout layout = FrameLayout::packed(format, {640, 360});
    Ranger ranger(simulator.rig());
    const Frame dark =
        simulator.render(21, layout, {}, {.exposure = 1.07, .lasers_on = sim::no_lasers});
    const Scan unlit =
        ranger.measure({simulator.render(20, layout, {}, {.lasers_on = sim::no_lasers}), dark});
    EXPECT_EQ(std::ranges::count(unlit.points, Status::no_laser, &Point::status), 640);
    Grade grade;
    grade.add(ranger.measure({simulator.render(20, layout), dark}), simulator.truth(20));
    EXPECT_GT(grade.found(), 0.9 * grade.graded);
    EXPECT_LT(grade.wrong, 0.015 * grade.lines);
  }
}

/// A source with one frame for each letter of `kinds`, at 30 frames/s. It drops none, even if it
/// claims to be live.
class ScriptedSource final : public FrameSource {
 public:
  explicit ScriptedSource(std::string kinds, bool live) : kinds_(std::move(kinds)), live_(live) {}
  std::optional<Frame> next() override {
    if (shown_ == std::ssize(kinds_)) return std::nullopt;
    Frame frame = frames_.frame(kinds_.at(shown_), shown_);
    ++shown_;
    return frame;
  }
  void stop() override {}
  SourceInfo info() const override { return {.name = "the film", .live = live_}; }
  Clock::time_point deadline() const override { return {}; }

 private:
  std::int64_t shown_ = 0;
  StrobeFrames frames_;
  std::string kinds_;
  bool live_;
};

TEST(Strobe, ALaserThatDiesOrSticksIsReportedWithinASecond) {
  for (const char stuck : {'D', 'L'}) {
    WarningLog log;
    const auto source = strobed(
        std::make_unique<ScriptedSource>("LDLDLD" + std::string(40, stuck) + "LDLDLD", false), {},
        {.warn = log.warn()});
    Ranger ranger;
    int shots = 0;
    while (const auto shot = source->next_shot()) {
      ++shots;
      const std::int64_t frame = shot->lit.stamp.sequence;
      if (frame < 8 || frame > 44) continue;
      if (frame > 5 + 28) {
        EXPECT_TRUE(source->health().not_blinking) << frame;
      }
      // A laser that is stuck on is rightly found wherever its stripe has moved between the two
      // frames.
      if (stuck == 'L') continue;
      const Scan scan = ranger.measure(*shot);
      EXPECT_EQ(std::ranges::count(scan.points, Status::no_laser, &Point::status),
                std::ssize(scan.points));
    }
    EXPECT_NEAR(shots, 26, 1);
    EXPECT_TRUE(mentions(log.text(), {"not blinking in the film", "blinking again"}));
  }
}

/// Renders a wall under a flickering lamp whose bands drift. A luminous red sign is on row 50 of
/// every frame. The stripe is on row 110 of the even frames, except in the sign's columns.
Frame flickering_frame(std::int64_t number, double period_px, double depth) {
  const FrameLayout layout = FrameLayout::packed(PixelFormat::rgb, {320, 240});
  const auto bytes = std::make_shared<Bytes>(layout.size_bytes());
  std::uint8_t* next = bytes->data();
  std::minstd_rand noise(number + 1);
  for (int y = 0; y < 240; ++y) {
    const double wall =
        0.35 * (1 + depth * std::sin(6.283 * y / period_px + 2.1 * static_cast<double>(number)));
    const auto rgb_with = [&](double line) {
      const auto level = [&](double share) {
        return static_cast<int>(255 * std::pow(wall + share * line, 1 / 2.2));
      };
      return std::array{level(1.2), level(0.1), level(0.1)};
    };
    const auto at_sign = rgb_with(std::exp(-std::pow(y - 50, 2) / 4));
    const auto elsewhere = rgb_with(number % 2 == 0 ? std::exp(-std::pow(y - 110, 2) / 6) : 0);
    for (int x = 0; x < 320; ++x) {
      for (const int level : x >= 100 && x < 200 ? at_sign : elsewhere)
        *next++ = static_cast<std::uint8_t>(std::min(level + static_cast<int>(noise() % 5), 255));
    }
  }
  Frame frame(layout, *bytes, bytes);
  frame.stamp = {.sequence = number, .time = std::chrono::milliseconds(33 * number)};
  return frame;
}

TEST(Strobe, AFlickeringLampNeitherHidesTheStripeNorMakesASignBlink) {
  Ranger ranger({.settings = {.lines = {.kind = ScanLines::Kind::columns}}});
  for (const auto& [period_px, depth] :
       {std::pair{125.0, 0.5}, {70.0, 0.3}, {300.0, 0.6}, {160.0, 0.1}}) {
    SCOPED_TRACE(period_px);
    Pairer pairer({});
    int shots = 0;
    for (int number = 0; number < 12; ++number) {
      const auto shot = pairer.take(flickering_frame(number, period_px, depth));
      if (!shot) continue;
      ++shots;
      const Scan scan = ranger.measure(*shot);
      const auto on_row = [&](float row) {
        return std::ranges::count_if(
            scan.points, [&](const Point& point) { return std::abs(point.v_px - row) < 5; });
      };
      EXPECT_EQ(on_row(50), 0) << number;
      EXPECT_GT(on_row(110), 200) << number;
    }
    EXPECT_EQ(shots, 6);
  }
}

TEST(Strobe, IrregularChangesDoNotCountAsBlinking) {
  StrobeFrames frames;
  Pairer pairer({});
  std::int64_t number = 0;
  for (const char kind : std::string_view("DDDDDDLLDDDDDDLLLDDDDDDDDLDDDDD"))
    pairer.take(frames.frame(kind, number++));
  EXPECT_GT(pairer.time_without_blinking(), std::chrono::milliseconds(990));
}

TEST(Strobe, RegistersTheLargerMotionAcrossADroppedFrame) {
  const FrameLayout wide = FrameLayout::packed(PixelFormat::grey8, {340, 180});
  std::minstd_rand random(1);
  std::vector<std::uint8_t> texture(wide.size_bytes());
  for (std::uint8_t& level : texture) level = static_cast<std::uint8_t>(40 + random() % 160);
  const FrameLayout part = FrameLayout::packed(PixelFormat::grey8, strobe_size, 340);
  const FrameFit fit =
      fit_frames(Frame(part, std::span(texture).subspan(14)), Frame(part, texture));
  // This avoids moved_by(). The linker would give its unoptimised copy from this file to the
  // library too, which makes every test of lasers in turn several times slower.
  EXPECT_NEAR(160 * fit.motion(0, 0) + 90 * fit.motion(0, 1) + fit.motion(0, 2), 14, 0.1);
  EXPECT_LT(fit.share_changed, 0.05);
}

TEST(Strobe, ASlowConsumerGetsTheNewestWholePair) {
  auto frames = std::make_unique<ScriptedSource>("DLDLDLDLDL", true);
  const auto source = strobed(std::move(frames), {}, {});
  ASSERT_TRUE(eventually([&] { return source->health().dropped == 8; }));
  const Shot shot = source->next_shot().value();
  EXPECT_EQ(shot.lit.stamp.sequence, 9);
  EXPECT_EQ(shot.dark.value().stamp.sequence, 8);
  EXPECT_FALSE(source->next_shot());
}

TEST(Strobe, TheWatchdogSwitchesOffWhenCommandsStop) {
  MockController controller;
  WarningLog log;
  const std::vector<Wire> wires{
      SerialLine{.device = controller.port(), .on_text = "1", .off_text = "0"}};
  std::optional<LaserSwitch> laser(std::in_place, wires, LaserSet(1), log.warn());
  laser->set(LaserSet(1));
  EXPECT_TRUE(eventually([&] { return controller.heard() == "010"; }));
  laser->set(LaserSet(1));
  laser.reset();
  EXPECT_TRUE(eventually([&] { return controller.heard().starts_with("01010"); }));
  EXPECT_EQ(log.text(), "");
}

TEST(Strobe, TheOptionIsParsed) {
  const auto serial = std::get<SerialLine>(
      parse_strobe(R"(serial:/dev/serial/by-path/usb-0:1.2:1.0@9600:M71 T1:\xA0\x00)").wire);
  EXPECT_EQ(serial.device, "/dev/serial/by-path/usb-0:1.2:1.0");
  EXPECT_EQ(serial.baud, 9600);
  EXPECT_EQ(serial.on_text, "M71 T1\n");
  EXPECT_EQ(serial.off_text, std::string("\xA0\0", 2));
  EXPECT_EQ(std::get<SerialLine>(parse_strobe("serial:/dev/ttyUSB0:RTS").wire).signal,
            SerialLine::Signal::rts);
  for (const char* text : {"gpio:0:17", "gpio:gpiochip0:17", "gpio:/dev/gpiochip0:17"})
    EXPECT_EQ(std::get<GpioLine>(parse_strobe(text).wire).chip, "/dev/gpiochip0");
  for (const char* text :
       {"", "serial", "serial:/dev/ttyUSB0", "serial:/dev/ttyUSB0:on", "serial::dtr", "gpio:0",
        "gpio:0:x", "external:1", "exec:ls", R"(serial:a:\q:b)"})
    EXPECT_THROW(parse_strobe(text), Error) << text;
}

}  // namespace
}  // namespace rangeline::testing
