#include <sys/socket.h>

#include <array>
#include <nlohmann/json.hpp>
#include <thread>

#include "app/web/access.hpp"
#include "app/web/api/api.hpp"
#include "app/web/http/exchange.hpp"
#include "app/web/http/limits.hpp"
#include "app/web/json_text.hpp"
#include "app/web/picture_choice.hpp"
#include "core/base/text.hpp"
#include "core/rig/rig_check.hpp"
#include "tests/fuzz/targets/targets.hpp"
#include "tests/support/temp_folder.hpp"

namespace rangeline::fuzz {
namespace {

/// Serves the bytes as all that one client sends, and returns the replies.
std::string replies_to(const std::string& bytes, const web::Service& service) {
  std::array<int, 2> ends{};
  require(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "there is a pair of sockets");
  const Descriptor client(ends[0]);
  web::Connection connection{Descriptor(ends[1])};
  ::send(client.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  ::shutdown(client.get(), SHUT_WR);
  const std::jthread server([&] { web::serve_connection(connection, service); });
  std::string replies;
  std::array<char, 4096> part{};
  for (ssize_t count = 0; (count = ::recv(client.get(), part.data(), part.size(), 0)) > 0;)
    replies.append(part.data(), count);
  return replies;
}

void run_web_request(const std::string& bytes) {
  const web::AccessRules access("70ce", {"robot"});
  const auto answer = [&](const web::Request& request) {
    // Only a percent sign could spell the token in another way.
    require(bytes.find("70ce") != std::string::npos || bytes.find('%') != std::string::npos,
            "a request needs the token");
    require(request.body.size() <= web::max_body_bytes, "a body keeps to its limit");
    ui::Viewport viewport;
    web::show_choice(viewport, web::parse_picture_choice(request), {1920, 1080});
    const auto [x, y, width, height] = viewport.region_in_view();
    require(x >= 0 && y >= 0 && x + width <= 1920 && y + height <= 1080,
            "a region is in the frame");
    const std::string body = request.method == "POST" ? request.body : "{}";
    return web::Reply{.body = web::json_text(web::parse_json_object(body)),
                      .headers = {{"Set-Cookie", access.cookie_for(request).value_or("none")}}};
  };
  // The server answers a broken property, like any unexpected exception, with status 500.
  const std::string replies =
      replies_to(bytes, {[&](const web::Request& request) { access.check(request); }, answer});
  require(replies.find("HTTP/1.1 500 Internal Server Error\r\n") == std::string::npos, replies);
}

/// A session that is attached to a run of the simulator, as with `scan --serve`.
struct AttachedSession {
  AttachedSession() {
    while (!session.shown()) {
      session.player()->hand_over(result);
      session.update();
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }

  testing::TempFolder folder;
  ui::OpenedSource source = ui::open_pipeline(
      {.sources = {"sim"}, .camera = {.size = Size{160, 90}}, .warn = [](const std::string&) {}},
      open_frame_source);
  Result result = *source.pipeline->next();
  ui::Session session{
      ui::CommandRun{.source = source, .rig = result.setup->rig, .folder = folder.path()}, [] {}};
};

void run_web_action(const std::string& bytes) {
  const nlohmann::json request = web::parse_json_object(bytes);
  static AttachedSession run;
  ui::Session& session = run.session;
  session.player()->hand_over(run.result);
  session.update(false);
  const Rig before = session.rig();
  try {
    web::perform_action(session, request);
  } catch (const Error&) {
    require(session.rig() == before, "a refused action leaves the rig as it was");
    throw;
  }
  try {
    check_rig(session.rig());
    web::json_text(web::live_state(session));
    web::json_text(web::setup_state(session));
  } catch (const Error& error) {
    require(false, std::string("an action leaves the session usable: ") + error.what());
  }
  session.apply(run.result.setup->rig);
}

}  // namespace

Target web_request_target() {
  return {"web-request",
          run_web_request,
          {"GET /api/frame?token=70ce&width=640&region=100,200,320,180 HTTP/1.1\r\nHost: "
           "[::1]:8080\r\nRange: bytes=0-9\r\nAccept-Encoding: br\r\n\r\n",
           "POST /api/action HTTP/1.1\r\nHost: robot:80\r\nOrigin: http://robot:80\r\nCookie: a=b; "
           "rangeline_80=70ce\r\nContent-Length: 17\r\n\r\n{\"action\":\"undo\"}"
           "GET / HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n",
           "POST /api/action HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer "
           "70ce\r\nTransfer-Encoding: chunked\r\n\r\n5\r\n{\"a\":\r\n6\r\n[[1]]}\r\n0\r\n\r\n"}};
}

Target web_action_target() {
  return {"web-action",
          run_web_action,
          {R"({"action":"set","name":"hue","value":"330:20","drag":"1"})",
           R"({"action":"set","name":"roi","value":"10,10,100,60"})",
           R"({"action":"set","name":"sensitivity","value":1.5})",
           R"({"action":"view","mode":"mask","unit":"mm","tab":"tune"})",
           R"({"action":"select","x":80,"y":45,"reach_px":10})",
           R"({"action":"average","frames":4})", R"({"action":"undo"})"}};
}

}  // namespace rangeline::fuzz
