#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "core/files/descriptor.hpp"
#include "core/interfaces/frame_source.hpp"
#include "core/media/decoder.hpp"
#include "core/media/jpeg/jpeg.hpp"
#include "core/media/jpeg_splitter.hpp"
#include "core/media/libav.hpp"

namespace rangeline {

bool is_url(std::string_view name);

using RawPicture = std::variant<Frame, Jpeg>;

/// One connection to a URL, a named pipe or standard input ("-"), as a run of upright pictures.
class StreamReader {
 public:
  struct Picture {
    RawPicture pixels;
    std::optional<double> time_s;  ///< By the stream's clock.
    bool repeats = false;          ///< Its bytes are those of the picture before.
  };

  /// While it waits for data it asks `give_up` ten times a second, and fails if that says so.
  /// Errors begin with `name`.
  StreamReader(const std::string& url, const std::string& name, const SourceOptions& source,
               std::function<bool()> give_up);
  StreamReader(const StreamReader&) = delete;
  StreamReader& operator=(const StreamReader&) = delete;

  /// Nothing at the end. Throws DamagedFrame for each frame that is lost, and then reads on.
  std::optional<Picture> read();

  /// These are known once read() has given a picture. The rate is 0 if the stream has no clock.
  [[nodiscard]] Size size() const { return size_.value_or(Size{}); }
  [[nodiscard]] std::string_view codec() const {
    return avcodec_get_name(video_->codecpar->codec_id);
  }
  [[nodiscard]] double frames_per_s() const;
  /// Whether this is a file of known length rather than a live picture.
  [[nodiscard]] bool is_file() const;
  [[nodiscard]] bool is_recording() const;

 private:
  struct Close {
    void operator()(AVIOContext* connection) const { avio_close(connection); }
  };

  /// The next packet of the first video track. False at the end.
  bool next_packet();

  [[nodiscard]] Picture timed(RawPicture pixels, std::int64_t pts) const;
  void open_pipe(const std::string& path);
  static int read_pipe(void* self, std::uint8_t* bytes, int size_bytes);

  std::string name_;
  FramePool pool_;
  CameraSettings declared_;
  std::function<bool()> give_up_;
  Descriptor descriptor_;
  av::IoPtr pipe_;
  std::unique_ptr<AVIOContext, Close> connection_;
  av::InputPtr input_;
  const AVStream* video_ = nullptr;
  int other_packets_ = 0;
  av::PacketPtr packet_ = av::make_packet();
  av::PacketPtr previous_ = av::make_packet();
  JpegSplitter splitter_;
  std::optional<Decoder> decoder_;
  std::optional<Size> size_;
  bool whole_ = false;   ///< Nothing was damaged since the last key frame.
  bool unsent_ = false;  ///< The first packet, which told what decoder to make.
  bool ended_ = false;
};

}  // namespace rangeline
