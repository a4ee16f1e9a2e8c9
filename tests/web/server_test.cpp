// Tests the whole server over loopback, with a session that is attached to a run as with --serve.
// The test takes the command's part, and ranges a frame whenever it wants one.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <list>
#include <nlohmann/json.hpp>

#include "app/web/frame_publisher.hpp"
#include "app/web/page_server.hpp"
#include "core/files/input_file.hpp"
#include "core/media/jpeg/jpeg.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/ui/waiting.hpp"
#include "tests/web/server_client.hpp"

namespace rangeline::web {
namespace {

using testing::HttpAnswer;
using testing::RawClient;

/// The body of /api/frame, taken apart.
struct ReceivedFrame {
  explicit ReceivedFrame(const std::string& body) {
    std::size_t size = 0;
    for (const char byte : body.substr(0, 4)) size = size << 8 | static_cast<std::uint8_t>(byte);
    json = nlohmann::json::parse(body.substr(4, size));
    jpegs = body.substr(4 + size);
  }
  nlohmann::json json;
  std::string jpegs;
};

Size size_of_jpeg(const std::string& bytes) {
  const Jpeg jpeg = std::make_shared<Jpeg::element_type>(bytes.begin(), bytes.end());
  return JpegDecoder().start(jpeg, Decoding::on_demand).decoded.get().value().frame.size();
}

ListenAddress address_in_url(const std::string& url) {
  return parse_listen_address(split(url, '/').at(2));
}

class Served : public ::testing::Test {
 protected:
  void SetUp() override {
    range_frame();
    server.start(session);
  }
  void TearDown() override { server.stop(); }

  /// Returns the frame's sequence number.
  std::int64_t range_frame() {
    const Result result = *source.pipeline->next();
    session.player()->hand_over(result);
    return result.scan.stamp.sequence;
  }

  [[nodiscard]] std::string request(const std::string& start, const std::string& body = "") const {
    return fmt::format(
        "{} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\nContent-Length: "
        "{}\r\n\r\n{}",
        start, token, body.size(), body);
  }
  [[nodiscard]] HttpAnswer get(const std::string& target) const {
    return RawClient(address).ask(request("GET " + target));
  }
  [[nodiscard]] HttpAnswer act(const std::string& body) const {
    return RawClient(address).ask(request("POST /api/action", body));
  }
  /// Asks again while the server has no frame, as when it is still compiling kernels.
  [[nodiscard]] std::string body_of(const std::string& target) const {
    HttpAnswer answer;
    testing::eventually([&] { return (answer = get(target)).status != 503; });
    EXPECT_EQ(answer.status, 200) << answer.body;
    return answer.body;
  }
  [[nodiscard]] nlohmann::json state() const {
    return nlohmann::json::parse(body_of("/api/state"));
  }
  [[nodiscard]] ReceivedFrame frame(const std::string& query) const {
    return ReceivedFrame(body_of("/api/frame?" + query));
  }

  testing::TempFolder folder;
  PageServer server{ListenAddress{}};
  ListenAddress address = address_in_url(server.url());
  std::string token = server.url().substr(server.url().find('=') + 1);
  /// At this low rate, a pause on a busy test machine does not count as a stalled source.
  ui::OpenedSource source =
      ui::open_pipeline({.sources = {"sim"},
                         .camera = {.size = Size{160, 90}, .frames_per_s = 0.1},
                         .endless = true,
                         .warn = [](const std::string&) {}},
                        open_frame_source);
  ui::Session session{
      ui::CommandRun{
          .source = source, .rig = source.pipeline->setup()->rig, .folder = folder.path()},
      server.waker()};
};

TEST_F(Served, ThePrintedAddressGivesThePageAndACookieForTheRest) {
  EXPECT_EQ(server.url(), fmt::format("http://127.0.0.1:{}/?token={}", address.port, token));
  RawClient browser(address);
  const HttpAnswer page =
      browser.ask("GET /?token=" + token + " HTTP/1.1\r\nHost: localhost:9\r\n\r\n");
  EXPECT_EQ(page.status, 200);
  EXPECT_EQ(page.body, read_text_file(RANGELINE_SOURCE_DIR "/app/web/page/index.html"));
  EXPECT_EQ(page.header("Content-Type"), "text/html; charset=utf-8");
  EXPECT_TRUE(testing::mentions(page.head, {"default-src 'none'", "frame-ancestors 'none'",
                                            "nosniff", "no-store", "no-referrer"}));
  const std::string cookie(split(page.header("Set-Cookie"), ';').front());
  EXPECT_EQ(
      browser.ask("GET /api/setup HTTP/1.1\r\nHost: localhost:9\r\nCookie: " + cookie + "\r\n\r\n")
          .status,
      200);
}

TEST_F(Served, EveryAddressIsClosedWithoutTheToken) {
  for (const char* start :
       {"GET /", "GET /index.html", "GET /nothing", "GET /api/state", "GET /api/setup",
        "GET /api/frame", "GET /api/picture.jpg", "POST /api/action", "OPTIONS *"}) {
    const HttpAnswer answer =
        RawClient(address).ask(fmt::format("{} HTTP/1.1\r\nHost: localhost\r\n\r\n", start));
    EXPECT_EQ(answer.status, 401) << start;
    EXPECT_EQ((answer.head + answer.body).find(token), std::string::npos);
  }
}

TEST_F(Served, ABadRequestIsToldWhatIsWrong) {
  EXPECT_EQ(get("/../CMakeLists.txt").status, 404);
  EXPECT_EQ(get("/api/action").header("Allow"), "POST");
  EXPECT_TRUE(
      testing::mentions(get("/api/frame?region=1,2,3").body, {"region", "X,Y,WIDTH,HEIGHT"}));
  EXPECT_TRUE(testing::mentions(get("/api/frame?width=%FF").body, {"width", "whole number"}));
  EXPECT_EQ(act("undo").status, 400);
  EXPECT_EQ(act(R"({"action": 1})").status, 400);
}

TEST_F(Served, ThePortCannotBeShared) {
  EXPECT_TRUE(
      testing::fails_with([&] { const PageServer second(address); }, {"web page", "in use"}));
}

TEST_F(Served, NoPictureIsMadeWhileNobodyWatches) {
  range_frame();
  ASSERT_EQ(get("/").status, 200);
  ASSERT_EQ(get("/api/setup").status, 200);
  server.stop();
  EXPECT_FALSE(session.is_inspecting());
  session.update(false);
  EXPECT_EQ(session.shown(), nullptr);
}

TEST_F(Served, AnEditStartsFromTheSourcesPresentRigEvenIfNobodyWatches) {
  server.stop();
  // This stands in for a recording whose rig changes.
  auto changed = *source.pipeline->setup();
  changed.rig.set("sensitivity", "1.5");
  source.pipeline->replace_setup(std::make_shared<const rangeline::Setup>(changed));
  range_frame();
  session.update(false);
  EXPECT_TRUE(session.rig() == changed.rig);
}

TEST_F(Served, AfterAnIdleSpellTheFirstAnswerShowsTheNewestFrame) {
  ASSERT_EQ(size_of_jpeg(body_of("/api/picture.jpg?width=80")), (Size{80, 45}));
  const auto idle = [&] {
    std::this_thread::sleep_for(FrameMailbox::max_age);
    return range_frame();
  };
  std::int64_t newest = idle();
  EXPECT_EQ(state()["frame"]["number"], newest);
  newest = idle();
  EXPECT_EQ(frame("").json["state"]["frame"]["number"], newest);
  newest = idle();
  EXPECT_EQ(act(R"({"action": "background", "on": true})").status, 200);
  server.stop();
  ASSERT_TRUE(session.background());
  EXPECT_EQ(session.background()->stamp.sequence, newest);
}

TEST_F(Served, APictureIsSentOnlyWhenItIsNew) {
  const ReceivedFrame first = frame("region=40,20,64,32");
  EXPECT_EQ(size_of_jpeg(first.jpegs), (Size{64, 32}));
  EXPECT_EQ(first.json["picture"]["bytes"], first.jpegs.size());
  EXPECT_EQ(first.json["picture"]["region"]["x"], 40);
  const std::string next = "region=40,20,64,32&after=" + first.json["number"].dump();
  EXPECT_EQ(frame(next).jpegs, "");

  ASSERT_EQ(act(R"({"action": "view", "mode": "focus"})").status, 200);
  ASSERT_EQ(state()["view"]["mode"], "focus");
  const ReceivedFrame focus = frame(next);
  EXPECT_EQ(size_of_jpeg(focus.jpegs.substr(focus.json["picture"]["bytes"])), (Size{32, 32}));
}

TEST_F(Served, AScriptGetsExactlyItsPictureWhateverOthersAskFor) {
  RawClient viewer(address);
  viewer.send(request("GET /api/frame?after=" + frame("").json["number"].dump()));
  EXPECT_EQ(size_of_jpeg(body_of("/api/picture.jpg?region=40,20,64,32")), (Size{64, 32}));
  EXPECT_EQ(size_of_jpeg(body_of("/api/picture.jpg?width=80")), (Size{80, 45}));
  EXPECT_EQ(ReceivedFrame(viewer.receive().body).json["picture"]["region"]["width"], 160);
}

TEST_F(Served, TheStateAfterAnEditIsThatOfAFrameRangedWithIt) {
  const ReceivedFrame before = frame("");
  ASSERT_FALSE(before.json["state"]["nearest_m"].is_null());
  ASSERT_EQ(act(R"({"action": "set", "name": "hue", "value": "170:190"})").status, 200);
  range_frame();
  EXPECT_TRUE(state().at("nearest_m").is_null());
  EXPECT_GT(frame("").json["setup_number"], before.json["setup_number"]);
}

TEST_F(Served, NoOldPictureIsGivenOnceRangingHasStopped) {
  ASSERT_FALSE(body_of("/api/picture.jpg").empty());
  session.player()->end_with_command();
  EXPECT_TRUE(testing::eventually([&] { return get("/api/picture.jpg").status == 503; }));
  EXPECT_TRUE(state()["nearest_m"].is_null());
}

TEST_F(Served, StalledViewersHoldUpNeitherTheOthersNorTheEnd) {
  std::list<RawClient> stalled;
  for (int i = 0; i < 5; ++i) {
    stalled.emplace_back(address).send("GET /api/fra");
    stalled.emplace_back(address).send(request("GET /api/frame"));
  }
  std::list<RawClient> viewers;
  while (viewers.size() < 10) viewers.emplace_back(address);
  for (int round = 0; round < 3; ++round) {
    const std::int64_t newest = range_frame();
    ASSERT_TRUE(testing::eventually([&] { return state()["frame"]["number"] == newest; }));
    for (const RawClient& viewer : viewers) viewer.send(request("GET /api/frame"));
    for (RawClient& viewer : viewers)
      EXPECT_EQ(ReceivedFrame(viewer.receive().body).json["state"]["frame"]["number"], newest);
  }
  server.stop();
  EXPECT_EQ(stalled.front().receive().status, 0);
}

TEST(FramePublisher, KnowsTheResultsOfARigWhoseScanLinesAreAutomatic) {
  for (const char* scene : {"sim", "sim:two-colours"}) {
    Pipeline pipeline(PipelineOptions{
        .sources = {scene}, .camera = {.size = Size{160, 90}}, .warn = [](const std::string&) {}});
    Rig rig = pipeline.setup()->rig;
    const Result result = *pipeline.next();
    ASSERT_TRUE(result.setup->rig != rig) << scene;
    EXPECT_TRUE(was_ranged_with(result, rig)) << scene;
    rig.set("hue", "170:190");
    EXPECT_FALSE(was_ranged_with(result, rig)) << scene;
  }
}

TEST(PageServer, PrintsAnIpv6AddressAndLeavesAWakerThatIsSafeToCall) {
  std::optional<PageServer> server;
  const std::string error = testing::error_of([&] { server.emplace(ListenAddress{"::1", 0}); });
  if (!server) GTEST_SKIP() << error;
  EXPECT_TRUE(server->url().starts_with("http://[::1]:"));
  const ui::Wake wake = server->waker();
  server.reset();
  wake();
}

}  // namespace
}  // namespace rangeline::web
