#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "calib/model/calibration_options.hpp"
#include "calib/model/report.hpp"
#include "calib/turntable/turntable_options.hpp"

namespace rangeline::calib {

/// Finds a turntable's axis, the height of its top and its angle for each frame, from the frames of
/// a turn. The result is the options' rig with a new `motion.turntable`.
class TurntableCalibration {
 public:
  /// Throws an Error if the options have no lens, or if `given` contradicts itself.
  TurntableCalibration(const CalibrationOptions& options, const TurntableOptions& given);
  TurntableCalibration(TurntableCalibration&& other) noexcept;
  TurntableCalibration& operator=(TurntableCalibration&& other) noexcept;
  ~TurntableCalibration();

  /// Takes the next shot of the turn. Shots may be left out, because the step is counted by the
  /// frames' numbers. `name` is the shot's name in the report, and by default its number. Throws an
  /// Error if the frame's size is not the rig's.
  void see(const Shot& shot, std::string name = {});

  /// How many shots see() has been given.
  [[nodiscard]] std::size_t frames() const;
  /// Roughly how far the table has turned so far, without a sign. It is 0 until that is known.
  [[nodiscard]] double turned_deg() const;
  /// Whether a full turn has been seen, or as many frames as can be used. A caller that reads a
  /// live source should then call fit(), which it may also do sooner.
  [[nodiscard]] bool has_enough() const;

  /// Fits the shots so far. This takes up to a few seconds. The report has no rows of views: its
  /// figures are in Report::facts.
  [[nodiscard]] Report fit() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rangeline::calib
