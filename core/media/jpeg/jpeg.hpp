#pragma once

#include <future>
#include <optional>

#include "rangeline/frame.hpp"

namespace rangeline {

/// The bytes of a JPEG that has yet to be decoded.
using Jpeg = std::shared_ptr<const std::vector<std::uint8_t>>;

struct DecodedJpeg {
  Frame frame;
  /// Data other than padding was left over when the picture was complete. That is the usual sign of
  /// a flipped bit or a lost byte, but a few webcams send such data with every frame.
  bool has_trailing_data = false;
};

/// Chooses when, and on which threads, a JPEG is decoded.
enum class Decoding : std::uint8_t {
  on_demand,  ///< The thread that asks for the result decodes it.
  /// As `on_demand`, but a second core decodes the upper rows. The result comes a third sooner, for
  /// a quarter more work in total.
  on_two_cores,
  on_worker,  ///< A new thread starts to decode it at once.
};

/// A JPEG whose decoding has been started.
struct PendingJpeg {
  Jpeg bytes;
  /// The result is empty for the rare kinds of JPEG that are left to libav, such as CMYK. Getting
  /// it may throw DamagedFrame.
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

  /// Prepares or starts the decoding, as `how` says. Any thread may call it.
  [[nodiscard]] PendingJpeg start(Jpeg jpeg, Decoding how) const;

 private:
  FramePool pool_;
  std::shared_ptr<RowDemand> demand_;
};

/// Returns how many JPEGs are worth decoding at once on this machine.
std::size_t jpeg_workers();

}  // namespace rangeline
