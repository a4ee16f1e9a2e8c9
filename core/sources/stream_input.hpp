#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/files/descriptor.hpp"
#include "core/files/libav.hpp"

namespace rangeline {

bool is_url(std::string_view name);

/// One connection to a URL, a named pipe or standard input ("-"), as a run of video packets.
class StreamInput {
 public:
  /// While it waits for data it asks `give_up` ten times a second, and fails if that says so.
  /// Errors begin with `name`.
  StreamInput(const std::string& url, const std::string& name, std::function<bool()> give_up);
  StreamInput(const StreamInput&) = delete;
  StreamInput& operator=(const StreamInput&) = delete;
  ~StreamInput() = default;

  /// The next packet of the first video track. False at the end; throws Error.
  bool read(AVPacket& packet);

  /// Known once read() has given a packet.
  [[nodiscard]] const AVStream& video() const { return *video_; }
  /// Whether the packets tell when they were taken. For bare JPEGs or H.264, libav makes times up.
  [[nodiscard]] bool has_times() const;
  /// Whether this is a file of known length rather than a live picture.
  [[nodiscard]] bool is_file() const;

 private:
  struct Close {
    void operator()(AVIOContext* connection) const { avio_close(connection); }
  };

  void open_pipe(const std::string& path);
  static int read_pipe(void* self, std::uint8_t* bytes, int size_bytes);

  std::string name_;
  std::function<bool()> give_up_;
  Descriptor descriptor_;
  av::IoPtr pipe_;
  std::unique_ptr<AVIOContext, Close> connection_;
  av::InputPtr input_;
  const AVStream* video_ = nullptr;
  int other_packets_ = 0;
};

}  // namespace rangeline
