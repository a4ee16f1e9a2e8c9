#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "rangeline/error.hpp"

/// Requests and replies as plain values, so that only exchange.cpp depends on cpp-httplib.
namespace rangeline::web {

/// The HTTP status codes that the server uses.
enum class HttpStatus {
  ok = 200,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  length_required = 411,
  content_too_large = 413,
  uri_too_long = 414,
  unsupported_media_type = 415,
  internal_error = 500,
  unavailable = 503,
};

struct Request {
  std::string method;
  std::string path;
  std::multimap<std::string, std::string> parameters;
  std::multimap<std::string, std::string> headers;  ///< Their names are in lower case.
  std::string body;
  std::string local_host;  ///< The numeric address at which the client reached this machine.

  /// These two throw a Refusal if the name occurs more than once.
  [[nodiscard]] std::optional<std::string> parameter(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> header(const std::string& name) const;
};

using HeaderList = std::vector<std::pair<std::string, std::string>>;

struct Reply {
  HttpStatus status = HttpStatus::ok;
  std::string content_type = "application/json";
  std::string body;
  HeaderList headers;
};

/// An error with the status that the client gets. Any other Error gives `bad_request`.
class Refusal : public Error {
 public:
  Refusal(HttpStatus status, const std::string& message) : Error(message), status_(status) {}
  [[nodiscard]] HttpStatus status() const { return status_; }

 private:
  HttpStatus status_;
};

/// What an HttpServer serves. Its functions are called on many threads at once, and may throw.
struct Service {
  /// Sees each request before any of its body is read, and throws to refuse it.
  std::function<void(const Request&)> admit;
  std::function<Reply(const Request&)> answer;
  HeaderList headers;  ///< Every reply has these, even one to a malformed request.
};

}  // namespace rangeline::web
