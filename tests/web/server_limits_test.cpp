// Tests the limits on requests and connections, with a service that has no session behind it.

#include <fcntl.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <list>
#include <nlohmann/json.hpp>

#include "app/web/http/http_server.hpp"
#include "app/web/http/limits.hpp"
#include "app/web/json_text.hpp"
#include "core/sinks/listening_socket.hpp"
#include "tests/support/errors.hpp"
#include "tests/web/server_client.hpp"

namespace rangeline::web {
namespace {

using testing::RawClient;

class HttpLimits : public ::testing::Test {
 protected:
  static constexpr std::string_view small_get = "GET / HTTP/1.1\r\n\r\n";

  /// Echoes a body. The answer to /large is more than the sockets' buffers hold.
  static Reply echo(const Request& request) {
    if (request.path == "/fault") throw std::logic_error("a bug");
    return {.body = request.path == "/large" ? std::string(2 << 20, 'x') : "=" + request.body};
  }
  static void refuse_closed_path(const Request& request) {
    if (request.path == "/closed") throw Refusal(HttpStatus::forbidden, "closed");
  }
  static std::string post(const std::string& headers, const std::string& body) {
    return "POST / HTTP/1.1\r\n" + headers + "\r\n\r\n" + body;
  }
  static std::string sized_post(const std::string& body, const std::string& more_headers = "") {
    return post(fmt::format("{}Content-Length: {}", more_headers, body.size()), body);
  }
  static std::string chunked_post(const std::string& body) {
    return post("Transfer-Encoding: chunked",
                fmt::format("{:x}\r\n{}\r\n0\r\n\r\n", body.size(), body));
  }
  [[nodiscard]] int status_of(std::string_view request) const {
    return RawClient(listener.address).ask(request).status;
  }

  ListeningSocket listener = listen_on({}, "a test");
  int listener_flags = ::fcntl(listener.socket.get(), F_GETFD);
  std::optional<HttpServer> server{std::in_place, std::move(listener.socket),
                                   Service{refuse_closed_path, echo, {{"X-Always", "yes"}}}};
};

TEST_F(HttpLimits, AConnectionTakesSeveralRequestsEvenIfTheyComeTogether) {
  RawClient client(listener.address);
  client.send(sized_post("one") + chunked_post("two") + std::string(small_get));
  for (const char* body : {"=one", "=two", "="}) EXPECT_EQ(client.receive().body, body);
}

TEST_F(HttpLimits, ABodyKeepsToItsLimitHoweverItIsSent) {
  const std::string largest(max_body_bytes, 'x');
  EXPECT_EQ(status_of(sized_post(largest)), 200);
  EXPECT_EQ(status_of(chunked_post(largest)), 200);
  EXPECT_EQ(status_of(sized_post(largest + "x")), 413);
  EXPECT_EQ(status_of(chunked_post(largest + "x")), 413);
  EXPECT_EQ(status_of(sized_post(std::string(4 << 20, 'x'))), 413) << "to a client still sending";
  EXPECT_EQ(status_of(post("Content-Length: 99999999999999999999999", "")), 413);
  EXPECT_EQ(status_of(post("Transfer-Encoding: chunked", std::string(1 << 20, '0'))), 400);
  EXPECT_EQ(status_of(post("Accept: */*", "no length")), 411);
  EXPECT_EQ(status_of(sized_post("x", "Transfer-Encoding: chunked\r\n")), 411);
  EXPECT_EQ(status_of(sized_post("x", "Content-Encoding: gzip\r\n")), 415);
  EXPECT_EQ(status_of(sized_post("x", "Content-Type: multipart/form-data; boundary=b\r\n")), 415);
  EXPECT_EQ(status_of("GET / HTTP/1.1\r\nContent-Length: 1\r\n\r\nx"), 400);
}

TEST_F(HttpLimits, AHeadKeepsToItsLimit) {
  std::string many_headers = "GET / HTTP/1.1\r\n";
  while (many_headers.size() < max_head_bytes) many_headers += "A: b\r\n";
  for (const std::string& request :
       {many_headers + "\r\n", std::string(1 << 20, 'G'), std::string("nonsense\r\n\r\n"),
        "GET /" + std::string(max_target_bytes, 'x') + " HTTP/1.1\r\n\r\n"}) {
    const testing::HttpAnswer answer = RawClient(listener.address).ask(request);
    EXPECT_TRUE(answer.status == 400 || answer.status == 414) << answer.head;
    EXPECT_TRUE(answer.body.starts_with(R"({"error":)")) << answer.body;
    EXPECT_EQ(answer.header("X-Always"), "yes");
  }
}

TEST_F(HttpLimits, RepliesAreNeitherCompressedNorCutIntoRanges) {
  const std::string headers =
      "accept-ENCODING: br, gzip\r\nRange: bytes=0-0,0-0\r\nRange: bytes=0-" +
      std::string(8000, '1') + "\r\n";
  const testing::HttpAnswer answer = RawClient(listener.address).ask(sized_post("text", headers));
  EXPECT_EQ(answer.status, 200);
  EXPECT_EQ(answer.body, "=text");
}

TEST_F(HttpLimits, TheBodyOfARefusedRequestIsNotTakenForAnotherRequest) {
  RawClient client(listener.address);
  client.send(fmt::format("POST /closed HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", small_get.size(),
                          small_get));
  const testing::HttpAnswer refusal = client.receive();
  EXPECT_EQ(refusal.status, 403);
  EXPECT_EQ(refusal.header("Connection"), "close");
  EXPECT_EQ(client.receive().status, 0);
}

TEST_F(HttpLimits, AFaultInARouteEndsOnlyThatRequest) {
  EXPECT_EQ(status_of("GET /fault HTTP/1.1\r\n\r\n"), 500);
  EXPECT_EQ(status_of(small_get), 200);
}

TEST_F(HttpLimits, StalledStrangersGiveWayToNewClientsAndDoNotPushOutViewers) {
  RawClient viewer(listener.address);
  ASSERT_EQ(viewer.ask(small_get).status, 200);
  std::list<RawClient> strangers;
  while (strangers.size() < max_connections - 1)
    strangers.emplace_back(listener.address).send("GET / HT");
  // This is longer than the time for which any new connection keeps its place.
  std::this_thread::sleep_for(std::chrono::milliseconds(400));
  EXPECT_EQ(status_of(small_get), 200);
  EXPECT_EQ(viewer.ask(small_get).status, 200);
}

TEST_F(HttpLimits, StoppingClosesIdleAndStalledConnections) {
  RawClient idle(listener.address);
  RawClient half_asked(listener.address);
  RawClient not_reading(listener.address);
  half_asked.send(post("Content-Length: 10", "half"));
  for (int i = 0; i < 8; ++i) not_reading.send("GET /large HTTP/1.1\r\n\r\n");
  ASSERT_EQ(status_of(small_get), 200);
  server.reset();
  EXPECT_EQ(idle.receive().status, 0);
  EXPECT_NE(half_asked.receive().status, 200);
  EXPECT_TRUE(testing::fails_with([&] { const RawClient late(listener.address); }, {"refused"}));
}

TEST_F(HttpLimits, ChildProcessesDoNotInheritTheSocket) { EXPECT_EQ(listener_flags, FD_CLOEXEC); }

TEST(JsonText, RefusesDeepOrMalformedBodiesAndWritesAnyName) {
  EXPECT_EQ(json_text(parse_json_object(R"({"a": [[1]]})")), R"({"a":[[1]]})");
  EXPECT_TRUE(testing::fails_with([] { parse_json_object("{\"a\":" + std::string(9000, '[')); },
                                  {"nested", "8"}));
  for (const char* body : {"", "[]", "{", "{\"a\":\"\xFF\"}", R"({"a":1e999})"})
    EXPECT_TRUE(testing::fails_with([&] { parse_json_object(body); }, {"JSON object"})) << body;
  EXPECT_EQ(error_json("caf\xE9 <b>"), "{\"error\":\"caf\uFFFD <b>\"}");
}

}  // namespace
}  // namespace rangeline::web
