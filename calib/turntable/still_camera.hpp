#pragma once

#include "calib/turntable/turn_pictures.hpp"

namespace rangeline::calib {

/// Throws a Refusal if the background moves in the pictures of a turn, because the camera was
/// knocked or shakes. A plain background cannot show that.
void require_still_camera(const TurnPictures& pictures);

}  // namespace rangeline::calib
