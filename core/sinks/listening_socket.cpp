// libmodbus and cpp-httplib each have a function to listen, but neither tells why it failed. Their
// sockets block, and cpp-httplib's lets a second process share the port.

#include "core/sinks/listening_socket.hpp"

#include <fmt/format.h>
#include <netdb.h>
#include <sys/socket.h>

#include <array>
#include <memory>

#include "rangeline/error.hpp"

namespace rangeline {
namespace {

std::string listen_failure_text(int error_number) {
  switch (error_number) {
    case EADDRINUSE:
      return "the port is in use. Stop the program that has it, or give another port.";
    case EACCES:
      return "this port needs the capability CAP_NET_BIND_SERVICE. Give a port above 1023.";
    case EADDRNOTAVAIL:
      return "this machine has no such address. Give one of its own, and not a client's.";
    default: return errno_text(error_number);
  }
}

ListenAddress bound_address_of(const Descriptor& socket) {
  sockaddr_storage storage{};
  auto* const bound = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (::getsockname(socket.get(), bound, &size) != 0 ||
      ::getnameinfo(bound, size, host.data(), host.size(), port.data(), port.size(),
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
    throw Error("cannot find the server's own address: " + errno_text(errno));
  return {host.data(), static_cast<std::uint16_t>(std::stoi(port.data()))};
}

}  // namespace

ListeningSocket listen_on(const ListenAddress& address, std::string_view service) {
  const auto refusal = [&](std::string_view cause) {
    return Error(fmt::format("cannot serve {} on {}: {}", service, to_text(address), cause));
  };
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error =
          ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found))
    throw refusal(fmt::format("{}. Give one of this machine's addresses.", ::gai_strerror(error)));
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(found, ::freeaddrinfo);
  const addrinfo* chosen = found;
  while (chosen && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (!chosen) chosen = found;

  Descriptor socket(::socket(chosen->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  // SO_REUSEADDR lets a restarted program take the port while its old connections time out.
  const int on = 1;
  if (!socket || ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      ::bind(socket.get(), chosen->ai_addr, chosen->ai_addrlen) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0)
    throw refusal(listen_failure_text(errno));
  ListenAddress bound = bound_address_of(socket);
  return {std::move(socket), std::move(bound)};
}

}  // namespace rangeline
