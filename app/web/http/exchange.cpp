// cpp-httplib parses the requests and writes the replies, but it does so on our own Connection. On
// its own sockets it bounds neither a line's length, the number of headers, a chunked or compressed
// body, nor the time that a request may take, and a few stalled clients use up its threads.

#include "app/web/http/exchange.hpp"

#include <fmt/format.h>
#include <httplib.h>

#include <cstdlib>
#include <limits>

#include "app/web/http/limits.hpp"
#include "app/web/json_text.hpp"
#include "core/base/text.hpp"

namespace rangeline::web {
namespace {

/// Presents a Connection to cpp-httplib. No function is marked `override`, because the library's
/// versions differ in which of them they declare.
// NOLINTBEGIN(modernize-use-override)
class ConnectionStream : public httplib::Stream {
 public:
  explicit ConnectionStream(Connection& connection) : connection_(connection) {}

  ssize_t read(char* bytes, std::size_t size) { return connection_.read({bytes, size}); }
  ssize_t write(const char* bytes, std::size_t size) { return connection_.write({bytes, size}); }
  socket_t socket() const { return connection_.socket(); }

  // read() and write() do their own waiting, and nothing uses the library's record of the peer.
  bool is_readable() const { return true; }
  bool is_writable() const { return true; }
  bool wait_readable() const { return true; }
  bool wait_writable() const { return true; }
  time_t duration() const { return 0; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}

 private:
  Connection& connection_;
};
// NOLINTEND(modernize-use-override)

Refusal body_too_large() {
  return {HttpStatus::content_too_large,
          fmt::format("a request's body may have at most {} bytes", max_body_bytes)};
}

/// Throws a Refusal unless the request announces no body, or one that can be read within the
/// limits.
void check_announced_body(const Request& request) {
  const auto length = request.header("content-length");
  const auto transfer = request.header("transfer-encoding");
  if (request.method != "POST") {
    if (transfer || length.value_or("0") != "0") throw Error("only a POST may have a body");
    return;
  }
  if (transfer ? length || to_lower(*transfer) != "chunked" : !length)
    throw Refusal(HttpStatus::length_required, "a POST needs Content-Length or a chunked body");
  if (length && std::strtoull(length->c_str(), nullptr, 10) > max_body_bytes)
    throw body_too_large();
  if (request.header("content-encoding") ||
      request.header("content-type").value_or("").starts_with("multipart/"))
    throw Refusal(HttpStatus::unsupported_media_type, "send the body as plain, uncompressed JSON");
}

void fill_response(httplib::Response& response, Reply reply) {
  response.status = static_cast<int>(reply.status);
  response.set_header("Content-Type", reply.content_type);
  response.headers.insert(reply.headers.begin(), reply.headers.end());
  response.body = std::move(reply.body);
}

/// Runs `work`. If it throws, the response is filled with the error and false is returned.
bool try_or_refuse(httplib::Response& response, const std::function<void()>& work) {
  const auto refuse = [&](HttpStatus status, const std::exception& error) {
    fill_response(response, {.status = status, .body = error_json(error.what())});
    if (status == HttpStatus::unauthorized) response.set_header("WWW-Authenticate", "Bearer");
  };
  try {
    work();
    return true;
  } catch (const Refusal& refusal) {
    refuse(refusal.status(), refusal);
  } catch (const Error& error) {
    refuse(HttpStatus::bad_request, error);
  } catch (const std::exception& error) {
    refuse(HttpStatus::internal_error, error);
  }
  return false;
}

/// A cpp-httplib server for one connection. It never listens, and has no threads.
class Exchange : private httplib::Server {
 public:
  Exchange(Connection& connection, const Service& service)
      : connection_(connection), service_(service) {
    set_default_headers({service.headers.begin(), service.headers.end()});
    set_keep_alive_timeout(max_idle_time.count());
    set_keep_alive_max_count(std::numeric_limits<int>::max());
    set_pre_routing_handler(std::bind_front(&Exchange::on_head, this));
    Post(".*", HandlerWithContentReader(std::bind_front(&Exchange::on_body, this)));
    set_error_handler(Handler(explain_malformed_request));
    set_post_routing_handler(std::bind_front(&Exchange::on_reply, this));
  }

  /// Answers one request. Returns whether the connection can take another.
  bool answer_next() {
    if (!connection_.receive_head()) return false;
    // The library would parse Range with a recursive regex, before the token has been checked. It
    // would also compress every reply with Brotli, which costs far more than ranging a frame.
    connection_.remove_header("range");
    connection_.remove_header("accept-encoding");
    ConnectionStream stream(connection_);
    return process(stream) && !is_closing_;
  }

 private:
  /// This is a template so that it compiles with either of the library's signatures.
  template <typename Stream>
  bool process(Stream& stream) {
    if constexpr (requires { process_request(stream, false, is_closing_, nullptr); }) {
      return process_request(stream, false, is_closing_, nullptr);
    } else {
      return process_request(stream, "", 0, "", 0, false, is_closing_, nullptr);
    }
  }

  HandlerResponse on_head(const httplib::Request& head, httplib::Response& response) {
    request_ = {.method = head.method, .path = head.path, .parameters = head.params};
    request_.local_host = connection_.local_host();
    for (const auto& [name, value] : head.headers) request_.headers.emplace(to_lower(name), value);
    const bool is_admitted = try_or_refuse(response, [&] {
      if (head.target.size() > max_target_bytes)
        throw Refusal(HttpStatus::uri_too_long,
                      fmt::format("an address may have at most {} bytes", max_target_bytes));
      service_.admit(request_);
      check_announced_body(request_);
    });
    if (is_admitted && head.method == "POST") {
      connection_.allow_body();
      return HandlerResponse::Unhandled;
    }
    if (is_admitted) answer(response);
    return HandlerResponse::Handled;
  }

  void on_body(const httplib::Request& /*head*/, httplib::Response& response,
               const httplib::ContentReader& read) {
    const bool has_body = try_or_refuse(response, [&] {
      const bool is_whole = read([&](const char* bytes, std::size_t size) {
        return request_.body.append(bytes, size).size() <= max_body_bytes;
      });
      if (request_.body.size() > max_body_bytes) throw body_too_large();
      if (!is_whole) throw Error("the request's body is malformed, or came too slowly");
    });
    if (has_body) answer(response);
  }

  void answer(httplib::Response& response) {
    connection_.begin_work();
    try_or_refuse(response, [&] { fill_response(response, service_.answer(request_)); });
  }

  static void explain_malformed_request(const httplib::Request& /*head*/,
                                        httplib::Response& response) {
    if (!response.body.empty()) return;
    response.set_content(error_json("the request is malformed, or its headers are too long"),
                         "application/json");
  }

  /// A refused request may have left its body unread, so no further request can follow it.
  void on_reply(const httplib::Request& /*head*/, httplib::Response& response) {
    const bool is_success = response.status == static_cast<int>(HttpStatus::ok);
    connection_.begin_reply(is_success);
    if (is_success) return;
    is_closing_ = true;
    response.headers.erase("Keep-Alive");
    if (!response.has_header("Connection")) response.set_header("Connection", "close");
  }

  Connection& connection_;
  const Service& service_;
  Request request_;
  bool is_closing_ = false;
};

}  // namespace

void serve_connection(Connection& connection, const Service& service) {
  try {
    Exchange exchange(connection, service);
    while (exchange.answer_next()) continue;
  } catch (const std::exception&) {
    // A failure within the library ends this connection, and must not end the ranging.
  }
  connection.finish();
}

}  // namespace rangeline::web
