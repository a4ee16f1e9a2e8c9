#pragma once

#include "calib/turntable/first_guess.hpp"
#include "calib/turntable/mark_bundle.hpp"
#include "calib/turntable/step_fit.hpp"

namespace rangeline::calib {

/// Follows marks outwards from the pictures of a first guess, and refines the guess as their arcs
/// grow. The pictures must outlive the tracker.
class MarkTracker {
 public:
  MarkTracker(const TurnPictures& pictures, const FirstGuess& guess);

  /// Follows the marks a short way in both directions, which is enough to test the guess.
  void follow_briefly();
  /// Follows the marks through all pictures, closes a full turn, and measures every match again
  /// under the final axis.
  void follow_to_the_ends();

  [[nodiscard]] const MarkBundle& bundle() const { return bundle_; }
  [[nodiscard]] const FirstGuess& guess() const { return guess_; }
  [[nodiscard]] double step_rad() const { return step_rad_; }
  /// The mean number of lasting tracks in each picture that was tried.
  [[nodiscard]] double support() const;
  /// The share of the pictures that were tried in which the table's angle was found.
  [[nodiscard]] double found_share() const;

 private:
  /// One end of the stretch of pictures that has been followed. Its members are indices of
  /// pictures.
  struct End {
    int direction = 1;
    std::size_t tried = 0;   ///< The outermost picture that was tried.
    std::size_t found = 0;   ///< The outermost picture that has an angle.
    std::size_t seeded = 0;  ///< The outermost picture in which new tracks were started.
  };

  [[nodiscard]] double turn_between(std::size_t from, std::size_t to) const;
  bool advance(End& end);
  bool add_picture(std::size_t picture, double angle_rad, std::size_t least_marks);
  void add_tracks(std::size_t picture);
  void refine(int most_steps);
  void close_the_turn();
  void rematch_all_marks();

  const TurnPictures* pictures_;
  FirstGuess guess_;
  MarkBundle bundle_;
  std::array<End, 2> ends_;
  double step_rad_;
  std::size_t tried_ = 3;
  std::size_t refined_at_ = 0;  ///< How many pictures had an angle at the last refinement.
};

/// The angle of each frame that has one in the bundle.
std::vector<FrameAngle> frame_angles(const TurnPictures& pictures, const MarkBundle& bundle);

}  // namespace rangeline::calib
