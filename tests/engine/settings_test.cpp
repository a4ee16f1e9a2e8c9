#include <gtest/gtest.h>

#include <cmath>

#include "core/rig/rig_check.hpp"
#include "core/settings/setting_table.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::testing {
namespace {

TEST(Settings, SetReadsBackWhatGetWrites) {
  Settings changed;
  for (const auto& [name, text] : {std::pair("laser", "47.5"),
                                   {"detector", "classic"},
                                   {"shape", "dot"},
                                   {"peak", "nearest"},
                                   {"lines", "fan:9:70.5:1,2,30,-4"},
                                   {"hue", "350:12"},
                                   {"saturation", "0.3"},
                                   {"lightness", "0.1:0.9"},
                                   {"width", "2:9"},
                                   {"sensitivity", "1.7"},
                                   {"smoothing", "0"},
                                   {"roi", "1,2,3,4"},
                                   {"range", "3in:2m"},
                                   {"height", "-5cm:0.4"},
                                   {"drop", "5cm"},
                                   {"guard", "1m"},
                                   {"memory", "2.5"},
                                   {"coordinates", "robot"}}) {
    changed.set(name, text);
  }
  EXPECT_DOUBLE_EQ(changed.range_m->min, 0.0762);
  EXPECT_EQ(changed.classic_gate.saturation, (Interval{0.3, 1}));
  EXPECT_EQ(changed.stripe_gate, Settings().stripe_gate);
  Settings copy;
  for (const SettingSpec& spec : setting_specs()) {
    EXPECT_NE(changed.get(spec.name), Settings().get(spec.name)) << spec.name;
    copy.set(spec.name, changed.get(spec.name));
  }
  EXPECT_EQ(copy, changed);
}

TEST(Settings, ClassicHasTheTextbookWindow) {
  EXPECT_EQ(hue_window_deg({.detector = Detector::classic}), (Interval{240, 42}));
}

TEST(Settings, ErrorsNameWhatIsWrong) {
  const auto refuses = [](const char* name, const char* text, const char* word) {
    return fails_with([&] { Settings().set(name, text); }, {word});
  };
  EXPECT_TRUE(refuses("saturaton", "1", "'saturation'"));
  EXPECT_TRUE(refuses("laser", "gren", "'green'"));
  EXPECT_TRUE(refuses("saturation", "60", "0 to 1"));
  EXPECT_TRUE(refuses("range", "3:1", "smaller value first"));
  EXPECT_TRUE(refuses("range", "1:3ft", "not a length"));
  EXPECT_TRUE(refuses("hue", "nan:3", "not a number"));
  EXPECT_TRUE(refuses("lines", "columns:65537", "65536"));
  EXPECT_TRUE(refuses("lines", "fan:9", "fan:N:DEGREES"));
  EXPECT_TRUE(refuses("roi", "0,0,0,5", "from 1"));
}

TEST(RigCheck, NamesTheImpossibleValue) {
  const auto refuses = [](void (*spoil)(Rig&), const char* word) {
    Rig rig{.image_size = Size{640, 480},
            .lens = Lens{500, 500, 320, 240},
            .laser_plane = LaserPlane{{0, -1, 0}, 0.1}};
    check_rig(rig);
    spoil(rig);
    return fails_with([&] { check_rig(rig); }, {word});
  };
  EXPECT_TRUE(refuses([](Rig& r) { r.lens->fx_px = 0; }, "fx"));
  EXPECT_TRUE(refuses([](Rig& r) { r.lens->distortion[1] = NAN; }, "distortion_coefficients"));
  EXPECT_TRUE(refuses([](Rig& r) { r.lens.reset(); }, "camera_matrix"));
  EXPECT_TRUE(refuses([](Rig& r) { r.laser_plane->normal = {}; }, "normal"));
  EXPECT_TRUE(refuses([](Rig& r) { r.laser_plane->normal = {0, 0, 1}; }, "optical axis"));
  EXPECT_TRUE(refuses([](Rig& r) { r.laser_plane->distance_m = 0; }, "distance_m"));
  EXPECT_TRUE(refuses([](Rig& r) { r.angular.emplace(); }, "both"));
  EXPECT_TRUE(refuses([](Rig& r) { r.settings.set("height", "0:1"); }, "mounting"));
}

}  // namespace
}  // namespace rangeline::testing
