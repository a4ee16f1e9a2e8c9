// Tests the stream source against servers that the tests run on the loopback interface.

#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <future>

#include "core/files/descriptor.hpp"
#include "core/sources/sources.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/live_support.hpp"

namespace rangeline::testing {
namespace {

using namespace std::chrono_literals;

/// A TCP port on the loopback interface. It refuses connections until listen() is called.
class LoopbackServer {
 public:
  LoopbackServer() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    EXPECT_EQ(::bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
    ::getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&address), &size);
    host = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  }
  void listen() const { ::listen(socket_.get(), 1); }
  [[nodiscard]] Descriptor accept() const {
    return Descriptor(::accept(socket_.get(), nullptr, nullptr));
  }

  std::string host;

 private:
  Descriptor socket_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
};

Bytes streamed_jpeg(unsigned seed) {
  return jpeg_of(random_frame(FrameLayout::packed(PixelFormat::yuyv, {256, 128}), seed));
}

void send_all(const Descriptor& client, std::span<const std::uint8_t> bytes) {
  ASSERT_EQ(::send(client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
}

/// Sends the same JPEG repeatedly, until a stop is requested.
void serve_until(const std::stop_token& stop, const Descriptor& client, const Bytes& jpeg) {
  while (!stop.stop_requested()) {
    ::send(client.get(), jpeg.data(), jpeg.size(), MSG_NOSIGNAL);
    std::this_thread::sleep_for(10ms);  // The exact frame rate does not matter.
  }
}

TEST(Stream, IsOpenedAgainWhenItsServerReturns) {
  LoopbackServer server;
  server.listen();
  const Bytes before = streamed_jpeg(1);
  const Bytes after = streamed_jpeg(2);
  std::jthread serving(
      [&](const std::stop_token& stop) { serve_until(stop, server.accept(), before); });
  WarningLog log;
  const auto source = open_stream("tcp://" + server.host, {.warn = log.warn()});
  EXPECT_EQ(source->info().mode, "256x128 mjpeg");
  const Frame first = source->next().value();
  EXPECT_EQ(*first.jpeg, before);
  EXPECT_EQ(first.stamp.sequence, 0);

  serving = {};
  EXPECT_TRUE(log.awaits("Waiting for it"));
  serving =
      std::jthread([&](const std::stop_token& stop) { serve_until(stop, server.accept(), after); });
  Frame frame = first;
  while (*frame.jpeg != after) frame = source->next().value();
  EXPECT_GT(frame.stamp.sequence, 0);
  EXPECT_GT(frame.stamp.time, 0us);
  EXPECT_TRUE(log.awaits("is back"));
}

TEST(Stream, ReportsAStallAndCanBeStoppedWhileStalled) {
  LoopbackServer server;
  server.listen();
  [[maybe_unused]] auto client = std::async(std::launch::async, [&] {
    Descriptor connection = server.accept();
    for (unsigned seed = 0; seed < 3; ++seed) send_all(connection, streamed_jpeg(seed));
    return connection;
  });
  WarningLog log;
  const auto source = open_stream("tcp://" + server.host, {.warn = log.warn()});
  EXPECT_TRUE(log.awaits("has stalled"));
  auto frame = std::async(std::launch::async, [&] { return source->next(); });
  source->stop();
  EXPECT_FALSE(frame.get());
}

TEST(Stream, GivesEveryFrameOfAFileAndEnds) {
  LoopbackServer server;
  server.listen();
  Bytes file;
  for (unsigned seed = 0; seed < 8; ++seed)
    std::ranges::copy(streamed_jpeg(seed), std::back_inserter(file));
  const std::jthread serving([&] {
    const Descriptor client = server.accept();
    std::array<char, 4096> request{};
    EXPECT_GT(::recv(client.get(), request.data(), request.size(), 0), 0);
    const std::string head =
        "HTTP/1.1 200 OK\r\nContent-Length: " + std::to_string(file.size()) + "\r\n\r\n";
    send_all(client, Bytes(head.begin(), head.end()));
    send_all(client, file);
  });
  const auto source =
      open_stream("http://" + server.host + "/clip", {.camera = {.frames_per_s = 50}});
  for (unsigned seed = 0; seed < 8; ++seed) {
    const Frame frame = source->next().value();
    EXPECT_EQ(*frame.jpeg, streamed_jpeg(seed));
    EXPECT_EQ(frame.stamp.time, seed * 20ms);
  }
  EXPECT_FALSE(source->next());
}

TEST(Stream, ARefusalIsAnErrorThatKeepsThePasswordSecret) {
  const LoopbackServer server;
  const std::string message =
      error_of([&] { open_stream("http://me:secret@" + server.host + "/video", {}); });
  EXPECT_TRUE(mentions(message, {"http://" + server.host + "/video", "refused"}));
  EXPECT_FALSE(mentions(message, {"secret"}));
}

TEST(Stream, UrlsAndStandardInputAreStreamNames) {
  for (const char* name : {"-", "rtsp://127.0.0.1/live"}) EXPECT_TRUE(is_stream_name(name));
  for (const char* name : {"clip.mkv", "sim:room", "a/b://c", "://"})
    EXPECT_FALSE(is_stream_name(name));
}

}  // namespace
}  // namespace rangeline::testing
