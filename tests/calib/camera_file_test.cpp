#include "calib/files/files.hpp"
#include "core/files/input_file.hpp"
#include "core/rig_file/rig_file.hpp"

namespace rangeline::calib {
namespace {

const Lens expected_lens{
    500, 501, 320.5, 240, DistortionModel::plumb_bob, {-0.1, 0.02, 0.001, 0.002}};

CameraFile camera_from(
    std::string_view bytes, const Warn& warn = [](const std::string&) {}) {
  return parse_camera_file(decode_text(bytes, "cam"), "cam", warn);
}

TEST(CameraFile, ReadsTheUsualFormatsAndKeyNames) {
  const std::string rig = rig_to_text({.image_size = Size{640, 480}, .lens = expected_lens});
  for (const std::string_view text : std::initializer_list<std::string_view>{
           rig,
           "\xEF\xBB\xBF# ROS\r\nimage_width: 640\r\nimage_height: 480\r\ncamera_matrix:\r\n"
           "  data: [500, 0, 320.5, 0, 501, 240, 0, 0, 1]\r\ndistortion_model: plumb_bob\r\n"
           "distortion_coefficients: {rows: 1, cols: 5, data: [-0.1, 0.02, 0.001, 0.002, 0]}\r\n",
           "%YAML:1.0\n---\nimageSize: [640, 480]\ncameraMatrix: !!opencv-matrix\n  rows: 3\n  "
           "cols: 3\n"
           "  dt: d\n  data: [ 5.0e+02, 0., 320.5, 0.,\n    501., 240., 0., 0., 1. ]\n"
           "distCoeffs: !!opencv-matrix\n  data: [ -0.1, 0.02, 0.001, 0.002, 0., 0., 0., 0. ]\n",
           R"(<?xml version="1.0"?><opencv_storage><image_Width>640</image_Width>
              <image_Height>480</image_Height><!-- by hand --><Camera_Matrix type_id="opencv-matrix">
              <rows>3</rows><data>500. 0. 320.5 0. 501. 240.
              0. 0. 1.</data></Camera_Matrix><Distortion_Coefficients>
              <data>-0.1 0.02 1e-3 2e-3 0</data></Distortion_Coefficients></opencv_storage>)",
           R"({"width": 640, "height": 480, "mtx": [[500, 0, 320.5], [0, 501, 240], [0, 0, 1]],
               "dist": [[-0.1, 0.02, 0.001, 0.002, 0]]})",
           "// by hand\n{\"width\": 640, \"height\": 480,\n\t// fx, fy, cx, cy: [px]\n"
           "\"K\": [500, 501, 320.5, 240], // measured\n\"D\": [-0.1, 0.02, 0.001, 0.002]}",
           "cam0:\n  intrinsics: [500, 501, 320.5, 240]\n  distortion_model: radtan\n"
           "  distortion_coeffs: [-0.1, 0.02, 0.001, 0.002]\n  resolution: [640, 480]\n",
           "Camera.fx: 500\nCamera.fy: 501\nCamera.cx: 320.5\nCamera.cy: 240\nCamera.k1: -0.1\n"
           "Camera.k2: 0.02\nCamera.p1: 0.001\nCamera.p2: 0.002\nCamera.width: 640\nCamera.height: "
           "480",
           "width: 640\nheight: 480\nk: [500, 0, 0, 0, 501, 0, 320.5, 240, 1]\nd: [-0.1, 0.02, "
           "0.001, 0.002]\n---\n",
       }) {
    const CameraFile file = camera_from(text);
    EXPECT_EQ(file.lens, expected_lens) << text;
    EXPECT_EQ(file.size, (Size{640, 480})) << text;
  }
}

TEST(CameraFile, TellsTheModelsApart) {
  const std::string matrix = "K: [500, 0, 320, 0, 500, 240, 0, 0, 1]\n";
  EXPECT_EQ(camera_from(matrix + "D: [1, 2, 3, 4]\nfisheye_model: 1").lens.model,
            DistortionModel::equidistant);
  EXPECT_EQ(camera_from(matrix + "D: [1, 2, 0, 0, 3, 4, 5, 6]").lens.model,
            DistortionModel::rational_polynomial);
  std::string warning;
  camera_from(matrix, [&](const std::string& message) { warning = message; });
  EXPECT_TRUE(mentions(warning, {"no distortion_coefficients"}));
  EXPECT_TRUE(mentions(error_of([&] {
                         std::ignore = camera_from(matrix).lens_for({1920, 1080});
                       }),
                       {"1920x1080"}));
}

TEST(CameraFile, NamesWhatIsWrong) {
  const auto problem = [](const std::string& text) { return error_of([&] { camera_from(text); }); };
  const std::string matrix = "K: [500, 0, 320, 0, 500, 240, 0, 0, 1]\n";
  EXPECT_TRUE(mentions(problem("camera_matirx: [1]"), {"cam:", "Did you mean 'camera_matrix'"}));
  EXPECT_TRUE(mentions(problem(matrix + "distortion_coeficients: [1, 2, 3, 4]"), {"Did you mean"}));
  EXPECT_TRUE(mentions(problem(matrix + "distortion_model: plumb_bop"), {"'plumb_bob'"}));
  EXPECT_TRUE(mentions(problem(matrix + "image_widht: 640\nimage_height: 480"),
                       {"image_widht", "'image_width'"}));
  EXPECT_TRUE(mentions(problem(matrix + "D: {rows: 1, dta: [1, 2, 3, 4]}"), {"dta", "'data'"}));
  EXPECT_TRUE(mentions(problem("camera_matrix: {dat: [1, 2, 3, 4]}"), {"'dat'", "'data'"}));
  EXPECT_NO_THROW(camera_from(matrix + "date: Monday"));
  EXPECT_TRUE(mentions(problem("K: [500, 0, 320, 0, 500, 240, 0, 0]"), {"K has 8 numbers"}));
  EXPECT_TRUE(mentions(problem("K: [0, 0, 320, 0, 500, 240, 0, 0, 1]"), {"fx is 0"}));
  EXPECT_TRUE(mentions(problem("fx: 500\nfy: 500\ncx: 320"), {"cy is missing"}));
  EXPECT_TRUE(mentions(problem("just some words"), {"no camera_matrix"}));
  EXPECT_TRUE(mentions(problem("<opencv_storage>\n<K><data>1 2"), {"cam, line 2", "cut off"}));
}

TEST(CameraFile, RefusesDeepNestingAndTooManyKeys) {
  const auto problem = [](const std::string& text) { return error_of([&] { camera_from(text); }); };
  const auto repeated = [](int count, const std::string& before, const std::string& after) {
    std::string text;
    for (int i = 0; i < count; ++i) text.append(before).append(std::to_string(i)).append(after);
    return text;
  };
  EXPECT_TRUE(mentions(problem(repeated(5'000, "<a", ">")), {"DEPTH"}));
  EXPECT_TRUE(mentions(problem(repeated(20'000, "<a", ">")), {"10000 keys"}));
  EXPECT_TRUE(mentions(problem("<a" + repeated(20'000, " b", "='1'") + "/>"), {"10000 keys"}));
  const std::string aliased =
      "a: &a\n" + repeated(110, "  b", ": 1\n") + repeated(110, "c", ": *a\n");
  EXPECT_TRUE(mentions(problem(aliased), {"cam", "10000 keys"}));
}

TEST(CameraFile, AppliesCroppingBinningAndEachFormatsConventions) {
  const std::string terms = "D: [-0.1, 0.02, 0.001, 0.002]\n";
  for (
      const std::string& text :
      {"image_width: 1280\nimage_height: 960\nK: [500, 501, 420.5, 290]\nroi: {x_offset: 100, "
       "y_offset: 50, width: 640, height: 480}\n" +
           terms,
       "image_width: 1280\nimage_height: 960\nK: [1000, 1002, 641.5, 480.5]\nbinning_x: "
       "2\nbinning_y: 2\n" +
           terms,
       "width: 640\nheight: 480\nfx: 500\nfy: 501\nu0: 320.5\nv0: 240\n" + terms,
       std::string(
           R"({"IntrinsicMatrix": [[500, 0, 0], [0, 501, 0], [321.5, 241, 1]], "ImageSize": [480, 640],
               "RadialDistortion": [-0.1, 0.02], "TangentialDistortion": [0.001, 0.002]})"),
       std::string(
           "# oST version 5.0 parameters\n[image]\nwidth\n640\nheight\n480\n[narrow_stereo]\n"
           "camera matrix\n500 0 320.5\n0 501 240\n0 0 1\n\ndistortion\n-0.1 0.02 0.001 0.002 "
           "0\n")}) {
    const CameraFile file = camera_from(text);
    EXPECT_EQ(file.lens, expected_lens) << text;
    EXPECT_EQ(file.size, (Size{640, 480})) << text;
  }
  for (const char* key :
       {"model: fisheye", "Camera.type: KannalaBrandt8", "camera_model: OPENCV_FISHEYE"})
    EXPECT_EQ(camera_from("K: [500, 501, 320, 240]\n" + terms + key).lens.model,
              DistortionModel::equidistant)
        << key;
}

TEST(CameraFile, RefusesAmbiguousAndUnsupportedFiles) {
  const std::string matrix = "K: [500, 501, 320, 240]\n";
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {matrix + "lens_radial_terms: [-0.1, 0.02]", "seems to hold a distortion"},
           {matrix + "camera_model: omni", "not supported"},
           {matrix + "k1: 0.1\nk2: 0.1\nk3: 0.1\nk4: 0.1", "as a fisheye does"},
           {"left: {K: [500, 501, 320, 240]}\nright: {K: [510, 511, 320, 240]}",
            "more than one camera"},
           {"K: !!python/object/apply:numpy.core.multiarray._reconstruct {}", "tolist()"}})
    EXPECT_TRUE(rangeline::testing::fails_with([bytes = text] { camera_from(bytes); }, {cause}));
}

}  // namespace
}  // namespace rangeline::calib
