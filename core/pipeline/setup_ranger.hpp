#pragma once

#include <memory>
#include <string_view>

#include "core/sinks/sink.hpp"
#include "rangeline/ranger.hpp"

namespace rangeline {

/// A Ranger that takes each frame with its Setup, and says exactly what gave each scan. The frames
/// in flight always share one Setup.
class SetupRanger {
 public:
  explicit SetupRanger(std::string_view device) : ranger_({}, device) {}

  [[nodiscard]] const Ranger& ranger() const { return ranger_; }

  /// Whether a frame with this set-up may be submitted before the others are collected.
  [[nodiscard]] bool has_room_for(const std::shared_ptr<const Setup>& setup) const;
  void submit(const Frame& frame, const std::shared_ptr<const Setup>& setup);
  /// The result for the oldest frame in flight, which is `frame`.
  Result collect(const Frame& frame);
  /// Drops the frames in flight unless they went in with this set-up; null drops them anyway.
  void withdraw_unless(const std::shared_ptr<const Setup>& setup);

 private:
  void apply(const std::shared_ptr<const Setup>& setup, const Frame& frame);

  Ranger ranger_;
  std::shared_ptr<const Setup> asked_;
  std::shared_ptr<const Setup> exact_;  ///< `asked_`, with what it leaves open filled in.
};

}  // namespace rangeline
