#pragma once

#include <cstdint>

#include "calib/model/calibration_options.hpp"
#include "calib/model/report.hpp"

/// Lets the methods work on a rig that has a list of lasers. A method is given the rig with only
/// the lasers that it fits, and its result is then put back among the others.
namespace rangeline::calib {

/// How many lasers a board calibration fits.
std::size_t lasers_to_fit(const CalibrationOptions& options);

/// Whether a board calibration has to tell lasers apart, since the rig has or will have several.
bool fits_list_of_lasers(const CalibrationOptions& options);

/// Returns the options with a rig that has only the lasers which are on. If others keep their
/// calibration, the rig's lens is kept too. Throws an Error if lasers would be lost or left without
/// a valid plane.
CalibrationOptions options_for_lasers_on(CalibrationOptions options);

enum class OneLaserMethod : std::uint8_t { board, wall, blocks };

/// Like options_for_lasers_on(), but the returned rig has no list and describes only the laser to
/// fit. Throws an Error if the options do not say which that is, or if the method's result does not
/// suit a list.
CalibrationOptions options_for_one_laser(const CalibrationOptions& options, OneLaserMethod method);

/// Throws an Error if the rig has a list of lasers.
void refuse_angular_model_in_list(const Rig& rig);

/// Takes the report of a method that was given options from one of the functions above, and gives
/// it the whole rig of the original `options`, with the new calibration.
void put_into_list(Report& report, const CalibrationOptions& options);

/// Stores a colour in a laser's own settings. If the colour changes, the laser's `hue` window is
/// reset to automatic.
void set_colour(Laser& laser, const Rig& rig, std::optional<double> hue_deg);

/// Replaces the rig's list. A tool that names no laser stays with the laser that was the first.
void replace_lasers(Rig& rig, std::vector<Laser> lasers);

}  // namespace rangeline::calib
