#pragma once

#include <future>
#include <optional>

#include "rangeline/frame.hpp"

namespace rangeline {

/// The bytes of a JPEG that has yet to be decoded.
using Jpeg = std::shared_ptr<const std::vector<std::uint8_t>>;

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

/// A JPEG whose decoding has been started.
struct PendingJpeg {
  Jpeg bytes;
  /// It gives nothing for the rare kinds of JPEG that are left to libav, such as CMYK. It throws
  /// DamagedFrame.
  std::future<std::optional<DecodedJpeg>> decoded;
};

class RowDemand;

/// Decodes the JPEGs of one source with libjpeg-turbo, straight into planes in a pool's buffers.
///
/// It learns which rows of its frames get read, and defers the others until somebody asks for them.
/// The compressed data of all rows is still parsed at once, since damage only shows at its end.
class JpegDecoder {
 public:
  explicit JpegDecoder(FramePool pool = {});

  /// Any thread may call it.
  [[nodiscard]] PendingJpeg start(Jpeg jpeg, Decoding how) const;

 private:
  FramePool pool_;
  std::shared_ptr<RowDemand> demand_;
};

/// How many JPEGs are worth decoding at once.
std::size_t jpeg_workers();

}  // namespace rangeline
