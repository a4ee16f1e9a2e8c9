#pragma once

extern "C" {
#include <libavutil/opt.h>
}

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "core/image/pixel_format.hpp"
#include "core/media/convert.hpp"
#include "core/media/libav.hpp"
#include "rangeline/error.hpp"

/// What the tests of cameras, streams and recordings share.
namespace rangeline::testing {

using Bytes = std::vector<std::uint8_t>;

/// Waits for another thread to make something true. False if it has not within a minute.
template <typename Condition>
bool eventually(Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

/// Keeps the warnings of any thread, a line each.
class WarningLog {
 public:
  Warn warn() {
    return [this](const std::string& message) {
      const std::scoped_lock lock(mutex_);
      text_ += message + "\n";
    };
  }
  std::string text() const {
    const std::scoped_lock lock(mutex_);
    return text_;
  }
  /// Whether a warning with these words comes.
  bool awaits(const std::string& words) const {
    return eventually([&] { return text().find(words) != std::string::npos; });
  }

 private:
  mutable std::mutex mutex_;
  std::string text_;
};

inline Frame random_frame(const FrameLayout& layout, unsigned seed) {
  std::minstd_rand random(seed + 1);
  const auto bytes = std::make_shared<Bytes>(layout.size_bytes());
  for (std::uint8_t& byte : *bytes) byte = static_cast<std::uint8_t>(random() >> 8);
  return {layout, *bytes, bytes};
}

inline Bytes bytes_of(const Frame& frame) { return {frame.bytes().begin(), frame.bytes().end()}; }

/// A frame's samples without its padding.
inline Bytes samples_of(const Frame& frame) {
  return bytes_of(repack(frame, without_padding(frame.layout()), {}));
}

/// A JPEG of a frame in 4:2:2, with the standard Huffman tables, as a webcam makes it.
inline Bytes jpeg_of(const Frame& frame) {
  const Frame planar = repack(frame, stored_layout(frame.layout()), {});
  const av::FramePtr view = av::view_of(planar);
  const av::CodecPtr codec = av::make_codec(*avcodec_find_encoder(AV_CODEC_ID_MJPEG));
  codec->width = view->width;
  codec->height = view->height;
  codec->pix_fmt = AV_PIX_FMT_YUVJ422P;
  codec->time_base = {1, 30};
  codec->flags |= AV_CODEC_FLAG_QSCALE;
  view->format = codec->pix_fmt;
  view->quality = 3 * FF_QP2LAMBDA;
  av_opt_set(codec->priv_data, "huffman", "default", 0);
  const av::PacketPtr packet = av::make_packet();
  av::check(avcodec_open2(codec.get(), nullptr, nullptr), "no JPEG encoder");
  av::check(avcodec_send_frame(codec.get(), view.get()), "cannot encode");
  av::check(avcodec_receive_packet(codec.get(), packet.get()), "cannot encode");
  return {packet->data, packet->data + packet->size};
}

}  // namespace rangeline::testing
