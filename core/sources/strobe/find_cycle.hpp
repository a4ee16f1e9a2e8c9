#pragma once

#include <optional>
#include <span>

#include "core/sources/strobe/frame_evidence.hpp"

namespace rangeline {

/// What the first frames of a source show about the way its lasers blink.
struct FoundCycle {
  /// What tells the lasers apart.
  enum class Basis {
    pictures,    ///< Their colours, their geometry or the files' names.
    dark_frame,  ///< Only their order, counted from the cycle's dark frame.
    first_frame  ///< Only their order, counted from the source's first frame.
  };
  /// It is empty if the lasers blink together. It begins with the step that starts a scan.
  Cycle cycle;
  std::int64_t start = 0;  ///< The number of a frame at which the cycle starts.
  Basis basis = Basis::pictures;
};

/// Returns how many frames find_cycle() should be given, if the source has that many.
std::size_t frames_to_find_cycle(const StrobePlan& plan);

/// Finds the cycle that successive frames follow, or returns nothing if they do not show one. If
/// the plan states a cycle, only its start is sought. Otherwise the lasers may come in any order,
/// with one dark frame, with a dark frame after each, or with none; or they may blink together.
///
/// Throws an Error if the lasers can only be counted from the first frame, and the first frames do
/// not keep to the cycle.
std::optional<FoundCycle> find_cycle(std::span<const FrameEvidence> frames, const StrobePlan& plan);

}  // namespace rangeline
