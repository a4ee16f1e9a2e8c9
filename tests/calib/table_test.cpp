#include <random>

#include "calib/methods/methods.hpp"
#include "core/files/input_file.hpp"
#include "tests/calib/calib_support.hpp"

namespace rangeline::calib {
namespace {

Table table_from(std::string_view bytes) {
  return parse_table(decode_text(bytes, "t.csv"), "t.csv");
}

TEST(TableFile, ReadsTypedTablesAndSpreadsheetExports) {
  for (
      const std::string_view text : {
          "image_row,distance_cm\n42.5,20\n171,120\n",
          "\xEF\xBB\xBFimage_row;distance_cm\r\n42,5;20\r\n;\r\n\r\n171;120,0\r\n",
          "Pixel row against distance in cm;\n\nDistance (m);Row;Remark\n0,2;42,5;near\n1,2;171;\n",
          "# measured on Monday\nrow   distance [mm]\n42.5  200 # the desk\n# 90 300\n171   1200\n",
          "# row, distance in cm\n42.5, 20\n171, 120",
          "sep=;\n\"Row\";\"Distance\"\n\"42,5\";\"20 cm\"\n171 px;1.2m\n",
          "no,image_row,distance_mm\n1,\"42,5\",200\n2,171,\"1,200\"\nMeasured with a tape,,\n",
          "Zeile (px)\tAbstand (mm)\n42,5\t200\n171\t1.200\n",
          "| row | distanceMm |\n|---|---|\n| 42.5 | 200 |\n| 171 | 1 200 |\n",
      }) {
    const Table table = table_from(text);
    ASSERT_EQ(table.rows.size(), 2U) << text;
    EXPECT_DOUBLE_EQ(table.rows[0].pixel, 42.5) << text;
    EXPECT_DOUBLE_EQ(table.rows[0].distance_m, 0.2) << text;
    EXPECT_DOUBLE_EQ(table.rows[1].pixel, 171) << text;
    EXPECT_DOUBLE_EQ(table.rows[1].distance_m, 1.2) << text;
  }
  EXPECT_DOUBLE_EQ(table_from("row,inches\n1,10\n").rows.at(0).distance_m, 0.254);
  EXPECT_DOUBLE_EQ(table_from("row,m\n1,0.5\n2,1.250\n").rows.at(1).distance_m, 1.25);
}

TEST(TableFile, NamesWhatIsWrong) {
  const auto problem = [](const std::string& text) { return error_of([&] { table_from(text); }); };
  EXPECT_TRUE(mentions(problem("42,20\n94,30\n"), {"t.csv", "header"}));
  EXPECT_TRUE(mentions(problem("row,distance\n42,20\n"), {"t.csv, line 2", "no unit"}));
  EXPECT_TRUE(mentions(problem("row,cm\n42,20\n9O4,30\n"), {"t.csv, line 3", "9O4"}));
  EXPECT_TRUE(mentions(problem("row,cm\nn/a,10\n42,20\n"), {"t.csv, line 2", "n/a"}));
  EXPECT_TRUE(mentions(problem("row,cm\n42,20\n94,\n"), {"t.csv, line 3", "distance"}));
  EXPECT_TRUE(mentions(problem("row,cm\n42,5,20\n"), {"t.csv, line 2", "decimal commas"}));
  EXPECT_TRUE(mentions(problem("row,cm\n42,-20\n"), {"t.csv, line 2", "-20"}));
  EXPECT_TRUE(mentions(problem("row,cm\n#N/A,10\n42,20\n"), {"t.csv, line 2", "#N/A"}));
  EXPECT_TRUE(mentions(problem("image_colum,cm\n42,20\n"), {"'image_colum'", "'image_column'"}));
  EXPECT_TRUE(mentions(problem("Px from cnetre,cm\n42,20\n"), {"'px_from_centre'"}));
  std::string titled = "row,cm\n42,20\n";
  for (int i = 0; i < 49; ++i) titled.insert(0, "A title\n");
  EXPECT_EQ(table_from(titled).rows.size(), 1U);
  EXPECT_TRUE(mentions(problem("One more\n" + titled), {"first 50 lines"}));
  std::string endless = "row,cm\n";
  for (int i = 0; i < 100'000; ++i) endless += "1,2\n";
  EXPECT_TRUE(mentions(problem(endless), {"200 rows"}));
}

TEST(TableFile, NeverGuessesBetweenTwoColumnsOrTwoReadingsOfANumber) {
  const std::string two =
      "row,calculated distance (cm),actual distance (cm)\n42,21.2,20\n171,127,120\n";
  EXPECT_TRUE(mentions(error_of([&] { table_from(two); }),
                       {"calculated", "actual", "--distance-column 3"}));
  for (const char* column : {"3", "Actual distance (cm)"}) {
    const Table table = parse_table(two, "t.csv", {.distances = column});
    EXPECT_DOUBLE_EQ(table.rows.at(1).distance_m, 1.2);
    EXPECT_TRUE(mentions(table.columns, {"'row'", "'actual distance (cm)'"}));
  }
  EXPECT_DOUBLE_EQ(table_from("row,cm\n5.125,200\n20.5,100\n60,50\n").rows.at(0).pixel, 5.125);
  EXPECT_DOUBLE_EQ(table_from("row,inches\n5,11 3/4\n").rows.at(0).distance_m, 11.75 * 0.0254);
}

/// A table that follows z = 0.06 / tan(0.0015 · p + 0.002) − 0.015 exactly. `pixel_of` turns p into
/// the value in the table.
Table exact_table(std::string_view header, const std::function<double(double)>& pixel_of) {
  std::string text(header);
  for (const double z_m : {0.25, 0.3, 0.4, 0.6, 0.9, 1.4, 2.0}) {
    const double p_px = (std::atan(0.06 / (z_m + 0.015)) - 0.002) / 0.0015;
    text += "\n" + std::to_string(pixel_of(p_px)) + "," + std::to_string(z_m);
  }
  return table_from(text);
}

double z_at_pixel(const Report& report, double pixel) {
  const AngularModel& model = report.rig.value().angular.value();
  const bool forwards = model.nearer_is == Direction::down || model.nearer_is == Direction::right;
  const double p_px = forwards ? pixel - model.zero_px : model.zero_px - pixel;
  const AngularModel::Fit& fit = model.fits.at(0);
  return model.baseline_m / std::tan(fit.rad_per_px * p_px + fit.offset_rad) + model.offset_m;
}

TEST(TableFit, FindsTheModelHoweverThePixelsAreCounted) {
  const double z_m = 0.06 / std::tan(0.0015 * 50 + 0.002) - 0.015;
  const TableLayout vga{.size = Size{640, 480}};
  const auto fit = [](std::string_view header, double zero, double sign,
                      const TableLayout& layout) {
    return calibrate_table(exact_table(header, [=](double p) { return zero + sign * p; }), layout,
                           {});
  };
  EXPECT_NEAR(z_at_pixel(fit("image_row,m", 240, -1, vga), 190), z_m, 0.001);
  EXPECT_NEAR(z_at_pixel(fit("image_row,m", 240, 1, {}), 290), z_m, 0.001);
  EXPECT_NEAR(z_at_pixel(fit("px_from_centre,m", 0, 1, vga), 190), z_m, 0.001);
  EXPECT_NEAR(z_at_pixel(fit("px_from_centre,m", 0, -1, vga), 190), z_m, 0.001);
  EXPECT_NEAR(z_at_pixel(fit("px_from_centre,m", 0, 1, {{}, 300, Direction::right}), 350), z_m,
              0.001);
  EXPECT_EQ(fit("column,m", 320, -1, vga).rig.value().angular->nearer_is, Direction::left);

  EXPECT_TRUE(is_refused(fit("px_from_centre,m", 0, 1, {}), "--size"));
  EXPECT_TRUE(is_refused(fit("px,m", 0, 1, vga), "px_from_centre"));
  EXPECT_TRUE(is_refused(fit("image_row,m", 240, -1, {{}, {}, Direction::down}), "--nearer-is"));
  EXPECT_TRUE(is_refused(fit("image_row,m", 400, 1, vga), "outside a picture of 640x480"));
}

TEST(TableFit, ExpectsSmallErrorsWithinANarrowSpanAndLargeErrorsBeyond) {
  const Report report =
      calibrate_table(table_from("row,mm\n46.6,186\n50.6,190\n53.4,193\n57.2,197\n60.1,200\n"),
                      {.size = Size{640, 480}}, {});
  ASSERT_EQ(report.expected.size(), 5);
  for (const ExpectedError& error : report.expected) {
    if (error.extrapolated) {
      EXPECT_GT(error.calibration_m, 0.05 * error.distance_m);
    } else {
      EXPECT_LT(error.calibration_m, 0.001);
    }
  }
}

TEST(TableFit, LeavesOutAMistypedRowAndRefusesNonsense) {
  Table table = exact_table("image_row,m", [](double p) { return std::round(240 - p); });
  table.rows[3].distance_m = 6;
  const Report report = calibrate_table(table, {}, {});
  EXPECT_TRUE(mentions(report.views[3].note, {"mistyped?"}));
  EXPECT_NEAR(z_at_pixel(report, table.rows[3].pixel), 0.6, 0.01);

  EXPECT_TRUE(
      is_refused(calibrate_table(table_from("row,cm\n10,50\n11,50\n"), {}, {}), "single distance"));
  EXPECT_TRUE(is_refused(
      calibrate_table(table_from("row,cm\n10,20\n200,30\n40,50\n300,80\n5,100\n"), {}, {}), ""));
  EXPECT_EQ(calibrate_table(table_from("row,cm\n42,20\n171,100\n"), {}, {}).grade, Grade::rough);
}

TEST(TableFit, RandomTablesGiveAVerdictAndNeverAnImpossibleRig) {
  std::mt19937 random(5);
  for (int run = 0; run < 200; ++run) {
    Table table{.sideways = false};
    table.rows.resize(1 + random() % 7);
    for (TableRow& row : table.rows) {
      row = {static_cast<double>(random() % 500), 0.005 * static_cast<double>(1 + random() % 1000)};
    }
    const Report report = calibrate_table(table, {}, {});
    EXPECT_EQ(report.rig.has_value(), !report.verdict.starts_with("Not calibrated"));
    EXPECT_EQ(report.verdict.find("nan"), std::string::npos) << report.verdict;
  }
}

}  // namespace
}  // namespace rangeline::calib
