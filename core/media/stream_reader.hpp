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

/// Returns whether a source's name begins with a scheme and "://".
bool is_url(std::string_view name);

/// A decoded frame, or a JPEG that the consumer will decode only if it does not drop the frame.
using RawPicture = std::variant<Frame, Jpeg>;

/// Reads pictures from one connection to a URL, a named pipe or standard input ("-"), and turns
/// them upright. It does not reconnect.
class StreamReader {
 public:
  struct Picture {
    RawPicture pixels;
    std::optional<double> time_s;  ///< The stream's own timestamp, if it has any.
    /// The compressed data is identical to that of the previous picture.
    bool repeats = false;
  };

  /// Opens the stream. Whenever the reader waits for data, it calls `should_abort` ten times a
  /// second, and fails if that returns true. Error messages begin with `name`.
  StreamReader(const std::string& url, const std::string& name, const SourceOptions& source,
               std::function<bool()> should_abort);
  StreamReader(const StreamReader&) = delete;
  StreamReader& operator=(const StreamReader&) = delete;

  /// Returns the next picture, or nothing at the end of the stream. Throws DamagedFrame once for
  /// each frame that is lost, after which reading can continue.
  std::optional<Picture> read();

  /// The size, codec and rate are known once read() has returned a picture. The rate is 0 if the
  /// stream has no timestamps.
  [[nodiscard]] Size size() const { return size_.value_or(Size{}); }
  [[nodiscard]] std::string_view codec() const {
    return avcodec_get_name(video_->codecpar->codec_id);
  }
  [[nodiscard]] double frames_per_s() const;
  /// Returns whether the input is a file of known length rather than live video.
  [[nodiscard]] bool is_file() const;
  /// Returns whether the input has the version tag of a rangeline recording.
  [[nodiscard]] bool is_recording() const;

 private:
  struct Close {
    void operator()(AVIOContext* connection) const { avio_close(connection); }
  };

  /// Reads the next packet of the first video track into `packet_`. Returns false at the end.
  bool next_packet();

  /// Adds the timestamp to a picture, and notes whether its packet repeats the previous one.
  [[nodiscard]] Picture make_picture(RawPicture pixels, std::int64_t pts) const;
  void open_pipe(const std::string& path);
  static int read_pipe(void* self, std::uint8_t* bytes, int size_bytes);

  std::string name_;
  FramePool pool_;
  CameraSettings declared_;
  std::function<bool()> should_abort_;
  Descriptor descriptor_;
  av::IoPtr pipe_;
  std::unique_ptr<AVIOContext, Close> connection_;
  av::InputPtr input_;
  const AVStream* video_ = nullptr;
  int packets_before_video_ = 0;
  av::PacketPtr packet_ = av::make_packet();
  av::PacketPtr previous_packet_ = av::make_packet();
  JpegSplitter splitter_;
  std::optional<Decoder> decoder_;
  std::optional<Size> size_;
  bool references_intact_ = false;  ///< No frame has been damaged since the last key frame.
  /// The first packet was read to choose the decoder, and has yet to be sent to it.
  bool first_packet_unsent_ = false;
  bool ended_ = false;
};

}  // namespace rangeline
