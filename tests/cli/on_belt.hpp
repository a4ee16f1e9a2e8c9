#pragma once

#include "tests/cli/in_shell.hpp"

namespace rangeline::testing {

/// A camera looks down on a belt from 30 cm, where a pixel is 1 mm. bed.ppm shows the empty belt.
/// two.ppm shows a block that is 10 mm high beside one of 5 mm. Both are 30 pixels wide.
class OnBelt : public InShell {
 protected:
  OnBelt() {
    const auto at_height = [](double height_mm) {
      return red_stripe(60 - 150 * height_mm / (300 - height_mm));
    };
    folder.write("bed.ppm", ppm_of(size, at_height(0)));
    folder.write("two.ppm", ppm_of(size, [&](int x, int y) {
                   return at_height(x >= 30 && x < 60 ? 10 : x >= 100 && x < 130 ? 5 : 0)(x, y);
                 }));
    folder.write(
        "belt.yaml",
        "image_width: 160\nimage_height: 120\ncamera_matrix: [300, 0, 80, 0, 300, 60, 0, 0, 1]\n"
        "laser_plane: {normal: [0, 0.894427, -0.447214], distance_m: -0.134164}\n");
  }

  static std::string frames_of(const std::string& picture, int count) {
    std::string names;
    for (int i = 0; i < count; ++i) names += " " + picture + ".ppm";
    return names;
  }

  /// The blocks are 20 mm long.
  const std::string two_blocks = frames_of("bed", 12) + frames_of("two", 20) + frames_of("bed", 24);
  const std::string options = " --rig belt.yaml --parts --step 0,-1mm,0 --tool h=top ";
};

}  // namespace rangeline::testing
