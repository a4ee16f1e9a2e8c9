#pragma once

#include <future>
#include <optional>

#include "core/model/frame_part.hpp"

namespace rangeline {

struct DecodedJpeg {
  Frame frame;
  /// Data that is no padding was left when the picture was complete. That is how a flipped bit or a
  /// lost byte mostly shows, but a few webcams always send some.
  bool has_leftovers = false;
};

enum class Decoding : std::uint8_t {
  on_demand,  ///< By whoever asks for the result.
  hurried,    ///< The same with a second core's help: a third sooner, for a quarter more work.
  on_worker,  ///< From now on, by a thread of its own.
};

/// A JPEG on its way through libjpeg-turbo, straight into planes in the pool.
struct PendingJpeg {
  /// Rows that are not `wanted` get no pixels, but their data is still read: damage shows at its
  /// end.
  PendingJpeg(Jpeg jpeg, const FramePool& pool, const SharedWantedRows& wanted, Decoding how);

  Jpeg bytes;
  /// Nothing for the rare kinds that are left to libav, such as CMYK. Throws DamagedFrame.
  std::future<std::optional<DecodedJpeg>> decoded;
};

/// How many JPEGs are worth decoding at once.
std::size_t jpeg_workers();

/// The frame with all its rows.
Frame whole(const Frame& frame, const FramePool& pool = {});

}  // namespace rangeline
