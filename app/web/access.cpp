#include "app/web/access.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <memory>

#include "core/base/text.hpp"
#include "core/files/descriptor.hpp"

namespace rangeline::web {
namespace {

/// Returns one spelling for each IP address, or nothing if `host` is a name.
std::optional<std::string> canonical_ip(const std::string& host) {
  in6_addr bytes{};
  if (::inet_pton(AF_INET, host.c_str(), &bytes) == 1) return host;
  if (::inet_pton(AF_INET6, host.substr(0, host.find('%')).c_str(), &bytes) != 1)
    return std::nullopt;
  std::array<char, INET6_ADDRSTRLEN> text{};
  const std::string ip = ::inet_ntop(AF_INET6, &bytes, text.data(), text.size());
  // A socket on [::] sees an IPv4 address as ::ffff:192.168.0.5.
  return IN6_IS_ADDR_V4MAPPED(&bytes) ? ip.substr(ip.rfind(':') + 1) : ip;
}

bool is_loopback(const std::string& host) {
  const auto ip = canonical_ip(host);
  return ip ? ip->starts_with("127.") || ip == "::1" : host == "localhost";
}

bool is_wildcard(const std::string& ip) { return ip == "0.0.0.0" || ip == "::"; }

/// Returns the first address of this family that other machines can reach.
std::optional<std::string> first_network_address(sa_family_t family) {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return std::nullopt;
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> owner(first, ::freeifaddrs);
  for (const ifaddrs* entry = first; entry; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != family) continue;
    if ((entry->ifa_flags & IFF_RUNNING) == 0) continue;
    if ((entry->ifa_flags & IFF_LOOPBACK) != 0) continue;
    const void* bytes = &reinterpret_cast<const sockaddr_in*>(entry->ifa_addr)->sin_addr;
    if (family == AF_INET6) {
      bytes = &reinterpret_cast<const sockaddr_in6*>(entry->ifa_addr)->sin6_addr;
      if (IN6_IS_ADDR_LINKLOCAL(static_cast<const in6_addr*>(bytes))) continue;
    }
    std::array<char, INET6_ADDRSTRLEN> text{};
    return ::inet_ntop(family, bytes, text.data(), text.size());
  }
  return std::nullopt;
}

/// Returns the host and port by which the client addressed the server. Behind a tunnel, the port is
/// not the one that the server listens on.
ListenAddress addressed_host(const Request& request) {
  const std::string host = to_lower(request.header("host").value_or(""));
  const bool has_port = host.find(':') != std::string::npos && !host.ends_with(']');
  try {
    return parse_listen_address(has_port ? host : host + ":80");
  } catch (const Error&) {
    throw Refusal(HttpStatus::bad_request, "the request needs a Host header of the form HOST:PORT");
  }
}

/// Browsers keep cookies by host alone. The port in the name keeps those of two servers apart.
std::string cookie_name(const ListenAddress& host) {
  return fmt::format("rangeline_{}", host.port);
}

}  // namespace

std::string draw_token() {
  std::array<std::uint64_t, 2> bits{};
  if (::getentropy(bits.data(), sizeof bits) != 0)
    throw Error("cannot draw the web page's token: " + errno_text(errno));
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

std::vector<std::string> own_names(const ListenAddress& given, const ListenAddress& bound) {
  std::vector<std::string> names{to_lower(given.host)};
  std::array<char, HOST_NAME_MAX + 1> machine{};
  if (!is_loopback(bound.host) && ::gethostname(machine.data(), HOST_NAME_MAX) == 0) {
    const std::string name = to_lower(machine.data());
    const std::string short_name = name.substr(0, name.find('.'));
    names.insert(names.end(), {name, short_name, short_name + ".local"});
  }
  return names;
}

ListenAddress reachable_address(const ListenAddress& given, const ListenAddress& bound) {
  if (!is_wildcard(bound.host)) return {given.host, bound.port};
  const bool takes_ipv6 = bound.host == "::";
  std::optional<std::string> host = first_network_address(AF_INET);
  if (!host && takes_ipv6) host = first_network_address(AF_INET6);
  return {host.value_or(takes_ipv6 ? "::1" : "127.0.0.1"), bound.port};
}

void AccessRules::check(const Request& request) const {
  const ListenAddress host = addressed_host(request);
  const auto ip = canonical_ip(host.host);
  if (!is_loopback(host.host) && !(ip && ip == canonical_ip(request.local_host)) &&
      std::ranges::count(names_, host.host) == 0)
    throw Refusal(HttpStatus::forbidden,
                  "this server does not go by the name in the Host header. Open the address that "
                  "rangeline printed, or use localhost through an SSH tunnel.");
  if (const auto origin = request.header("origin");
      origin && to_lower(*origin) != "http://" + to_lower(*request.header("host")))
    throw Refusal(HttpStatus::forbidden, "requests from other web pages are not allowed");
  if (!has_token(request, host))
    throw Refusal(HttpStatus::unauthorized,
                  "the token is missing or wrong. Open the whole address that rangeline printed. "
                  "The token is new at each start.");
}

std::optional<std::string> AccessRules::cookie_for(const Request& request) const {
  if (!is_token(request.parameter("token").value_or(""))) return std::nullopt;
  return fmt::format("{}={}; Path=/; HttpOnly; SameSite=Strict",
                     cookie_name(addressed_host(request)), token_);
}

/// The time that this takes does not depend on how much of the text is right.
bool AccessRules::is_token(std::string_view text) const {
  if (text.size() != token_.size()) return false;
  volatile int difference = 0;  // Being volatile keeps the compiler from leaving the loop early.
  for (std::size_t i = 0; i < text.size(); ++i) difference = difference | (text[i] ^ token_[i]);
  return difference == 0;
}

bool AccessRules::has_token(const Request& request, const ListenAddress& host) const {
  const auto has_token_after = [&](std::string_view text, std::string_view prefix) {
    return to_lower(text.substr(0, prefix.size())) == prefix &&
           is_token(text.substr(prefix.size()));
  };
  const std::string cookies = request.header("cookie").value_or("");
  const std::string cookie_start = cookie_name(host) + "=";
  return is_token(request.parameter("token").value_or("")) ||
         has_token_after(request.header("authorization").value_or(""), "bearer ") ||
         std::ranges::any_of(split(cookies, ';'), [&](std::string_view cookie) {
           return has_token_after(cookie, cookie_start);
         });
}

}  // namespace rangeline::web
