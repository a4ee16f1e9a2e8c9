#include "app/web/routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <nlohmann/json.hpp>

#include "app/web/api/api.hpp"
#include "app/web/json_text.hpp"
#include "app/web/page_files.hpp"
#include "core/base/text.hpp"

namespace rangeline::web {
namespace {

/// Tells browsers to run only the server's own files, to store nothing, and to let no other page
/// frame or embed a reply, or learn the address with its token.
HeaderList security_headers() {
  return {{"Content-Security-Policy",
           "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
           "img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; "
           "frame-ancestors 'none'"},
          {"X-Content-Type-Options", "nosniff"},
          {"X-Frame-Options", "DENY"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"Referrer-Policy", "no-referrer"},
          {"Cache-Control", "no-store"}};
}

Reply get_page_file(const Request& request) {
  static const std::map<std::string, std::string> content_types{
      {".html", "text/html; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"}};
  const std::string path = request.path == "/" ? "/index.html" : request.path;
  const std::string_view bytes = page_file(path);
  if (bytes.empty())
    throw Refusal(HttpStatus::not_found, "there is no such address. docs/web-api.md lists them.");
  return {.content_type = content_types.at(std::filesystem::path(path).extension()),
          .body = std::string(bytes)};
}

Reply get_state(FrameMailbox& mailbox) {
  return {.body = mailbox.await({.is_strict = true})->state_json};
}

Reply get_setup(SessionThread& thread) {
  Reply reply;
  thread.call([&](ui::Session& session) { reply.body = json_text(setup_state(session)); });
  return reply;
}

/// Returns false for the actions that a slider or a switch sends. They must not wait for a frame.
bool may_use_shown_frame(const nlohmann::json& request) {
  constexpr std::array immediate_actions{"set", "control", "undo", "redo", "view"};
  const auto name = request.find("action");
  return name != request.end() &&
         std::ranges::none_of(immediate_actions, [&](const char* each) { return *name == each; });
}

Reply post_action(const Request& request, SessionThread& thread, FrameMailbox& mailbox) {
  const nlohmann::json action = parse_json_object(request.body);
  try {
    // While nobody watches, the session's frame is an old one, which a snapshot or Auto would use.
    if (may_use_shown_frame(action)) mailbox.await({.is_strict = true});
  } catch (const Refusal&) {
    // Saving, or stopping a recording, must work even then. The other actions refuse by themselves.
  }
  thread.call([&](ui::Session& session) {
    perform_action(session, action);
    mailbox.count_action();
  });
  return {.body = R"({"ok":true})"};
}

Reply get_picture(const Request& request, FrameMailbox& mailbox) {
  const auto frame = mailbox.await({.picture = parse_picture_choice(request), .is_strict = true});
  // A bare picture cannot say that it is old, so a lost camera's last one is not given.
  if (frame->ranging_problem) throw Refusal(HttpStatus::unavailable, *frame->ranging_problem);
  return {.content_type = "image/jpeg", .body = frame->picture->jpeg};
}

nlohmann::json describe_picture(const EncodedPicture& picture, bool is_sent) {
  const auto [x, y, width, height] = picture.region;
  return {{"width", picture.size.width},
          {"height", picture.size.height},
          {"frame_width", picture.frame_size.width},
          {"frame_height", picture.frame_size.height},
          {"region", {{"x", x}, {"y", y}, {"width", width}, {"height", height}}},
          {"bytes", is_sent ? picture.jpeg.size() : 0},
          {"spectrum_bytes", is_sent ? picture.spectrum_jpeg.size() : 0}};
}

Reply get_frame(const Request& request, FrameMailbox& mailbox) {
  PictureChoice choice = parse_picture_choice(request);
  choice.width_px = std::min(choice.width_px, preview_width_px);
  const std::int64_t after = in_context("after", [&] {
    return parse_integer(request.parameter("after").value_or("0"), -1,
                         std::numeric_limits<std::int64_t>::max());
  });
  const auto frame = mailbox.await({.picture = choice, .after = after});

  const EncodedPicture* picture = frame->picture.get();
  const bool sends_picture = picture && (after < picture->first_number || after > frame->number);
  const std::string head = fmt::format(
      R"({{"number":{},"setup_number":{},"picture":{},"state":{}}})", frame->number,
      frame->setup_number, picture ? json_text(describe_picture(*picture, sends_picture)) : "null",
      frame->state_json);
  Reply reply{.content_type = "application/octet-stream"};
  for (const int shift : {24, 16, 8, 0}) reply.body += static_cast<char>(head.size() >> shift);
  reply.body += head;
  if (sends_picture) reply.body.append(picture->jpeg).append(picture->spectrum_jpeg);
  return reply;
}

Reply route_request(const Request& request, SessionThread& session, FrameMailbox& mailbox) {
  const bool is_action = request.path == "/api/action";
  if (is_action ? request.method != "POST" : request.method != "GET" && request.method != "HEAD") {
    return {.status = HttpStatus::method_not_allowed,
            .body = error_json("use POST for /api/action, and GET for all other addresses"),
            .headers = {{"Allow", is_action ? "POST" : "GET, HEAD"}}};
  }
  if (is_action) return post_action(request, session, mailbox);
  if (request.path == "/api/state") return get_state(mailbox);
  if (request.path == "/api/setup") return get_setup(session);
  if (request.path == "/api/frame") return get_frame(request, mailbox);
  if (request.path == "/api/picture.jpg") return get_picture(request, mailbox);
  return get_page_file(request);
}

}  // namespace

Service page_service(const AccessRules& access, SessionThread& session, FrameMailbox& mailbox) {
  const auto answer = [&](const Request& request) {
    const auto cookie = access.cookie_for(request);
    Reply reply = route_request(request, session, mailbox);
    if (cookie) reply.headers.emplace_back("Set-Cookie", *cookie);
    return reply;
  };
  return {[&](const Request& request) { access.check(request); }, answer, security_headers()};
}

}  // namespace rangeline::web
