#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/web/http/message.hpp"
#include "core/sinks/listen_address.hpp"

namespace rangeline::web {

/// Returns 128 bits from the system's random generator, in hexadecimal. Throws Error.
std::string draw_token();

/// Returns the names, besides `localhost`, by which a server may be addressed. `given` is what the
/// user asked for, and `bound` is the numeric address that the socket got.
std::vector<std::string> own_names(const ListenAddress& given, const ListenAddress& bound);

/// Returns an address that a browser can open. A wildcard gives one of the machine's addresses.
ListenAddress reachable_address(const ListenAddress& given, const ListenAddress& bound);

/// Decides which requests are answered.
///
/// The token keeps out other users and machines. The check of Host keeps out a web site that has
/// pointed its own name at this machine (DNS rebinding). The check of Origin keeps out any other
/// page in the user's browser, even one from another port of this host, which the cookie would
/// reach.
class AccessRules {
 public:
  AccessRules(std::string token, std::vector<std::string> names)
      : token_(std::move(token)), names_(std::move(names)) {}

  /// Throws a Refusal unless the request may be answered.
  void check(const Request& request) const;
  /// Returns the value for Set-Cookie, if the request has the token in its address.
  [[nodiscard]] std::optional<std::string> cookie_for(const Request& request) const;

 private:
  [[nodiscard]] bool is_token(std::string_view text) const;
  [[nodiscard]] bool has_token(const Request& request, const ListenAddress& host) const;

  std::string token_;
  std::vector<std::string> names_;
};

}  // namespace rangeline::web
