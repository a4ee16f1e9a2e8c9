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

/// Helpers for the tests of cameras, streams and recordings.
namespace rangeline::testing {

using Bytes = std::vector<std::uint8_t>;

/// Polls a condition that another thread will make true. Returns false after a minute.
template <typename Condition>
bool eventually(Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

/// Collects warnings from any thread, one on each line.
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
  /// Waits for a warning that contains these words. Returns false after a minute.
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

/// Returns a frame's samples without its padding.
inline Bytes samples_of(const Frame& frame) {
  return bytes_of(repack(frame, without_padding(frame.layout()), {}));
}

/// Encodes a 4:2:2 frame as a webcam does: as a JPEG with the standard Huffman tables.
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
