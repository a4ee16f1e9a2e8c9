// The rig file's `sweep:` section.
#include "core/rig/rig_check.hpp"
#include "core/rig/rig_layers.hpp"
#include "core/rig_file/rig_file.hpp"
#include "tests/support/errors.hpp"

namespace rangeline::testing {
namespace {

constexpr SweepSettings unusual_sweep{.refine = false, .clean = false, .resolution_m = 0.00025};

TEST(RigSweep, IsReadAndWrittenAsFormat2) {
  const Rig rig = parse_rig("sweep: {refine: false, clean: Off, resolution_m: 0.25mm}", "rig.yaml");
  EXPECT_EQ(rig.sweep, unusual_sweep);
  EXPECT_TRUE(rig_to_text(rig).starts_with("rangeline_rig: 2\n"));
  EXPECT_EQ(parse_rig(rig_to_text(rig), "written"), rig);
  EXPECT_EQ(rig_to_text({}).find("sweep"), std::string::npos);
}

TEST(RigSweep, ALayerOverridesOnlyWhatItGives) {
  const Rig base{.sweep = unusual_sweep};
  EXPECT_EQ(parse_rig("sweep: {refine: true, resolution_m: auto}", "rig.yaml", base).sweep,
            SweepSettings{.clean = false});
  EXPECT_EQ(laid_over(Rig{}, base).sweep, unusual_sweep);
  EXPECT_EQ(laid_over(base, Rig{}).sweep, unusual_sweep);
}

TEST(RigSweep, MistakesNameTheKey) {
  const auto error_in = [](const std::string& lines) {
    return error_of([&] { parse_rig("rangeline_rig: 2\nsweep:\n  " + lines, "rig.yaml"); });
  };
  EXPECT_TRUE(mentions(error_in("resolution_m: 0.5"), {"line 3", "resolution_m", "metres"}));
  EXPECT_TRUE(mentions(error_in("resolution: 1mm"), {"Did you mean 'resolution_m'?"}));
  EXPECT_TRUE(mentions(error_in("refine: maybe"), {"line 3", "refine", "on, off"}));
  EXPECT_TRUE(mentions(error_of([] { check_rig({.sweep = {.resolution_m = 0.0}}); }),
                       {"sweep: resolution_m"}));
}

TEST(RigSweep, SavingKeepsWhatTheFileNamesAndNotesInFormat1StayNotes) {
  const std::string old = "rangeline_rig: 2\nsweep:\n  refine: true  # for now\n  owner: me\n";
  const std::string saved = update_rig_text(old, "rig.yaml", {.sweep = {.clean = false}});
  EXPECT_TRUE(mentions(saved, {"refine: true  # for now", "owner: me", "clean: false"}));

  const std::string notes = "detection: {laser: green}\nsweep: by hand\nsleep: 1\n";
  EXPECT_TRUE(mentions(update_rig_text(notes, "rig.yaml", parse_rig(notes, "rig.yaml")),
                       {"sweep: by hand\nsleep: 1\n"}));
}

}  // namespace
}  // namespace rangeline::testing
