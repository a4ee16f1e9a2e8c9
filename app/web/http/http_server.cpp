#include "app/web/http/http_server.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <system_error>
#include <tuple>

#include "app/web/http/exchange.hpp"
#include "app/web/http/limits.hpp"

namespace rangeline::web {
namespace {

/// A client keeps its place for at least this long, so that it has time to send its request.
constexpr std::chrono::milliseconds min_client_time{250};
/// The pause while there is no place, descriptor or thread for a new client.
constexpr std::chrono::milliseconds shortage_pause{2};
/// How often the threads and sockets of clients that have left are released.
constexpr int tidying_period_ms = 500;

}  // namespace

HttpServer::Client::Client(Descriptor socket, const Service& service)
    : connection(std::move(socket)), thread([this, &service] {
        serve_connection(connection, service);
        has_left = true;
      }) {}

HttpServer::HttpServer(Descriptor listener, Service service)
    : listener_(std::move(listener)),
      service_(std::move(service)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void HttpServer::run(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { ::shutdown(listener_.get(), SHUT_RDWR); });
  while (!stop.stop_requested()) {
    pollfd watched{listener_.get(), POLLIN, 0};
    const bool has_caller = ::poll(&watched, 1, clients_.empty() ? -1 : tidying_period_ms) > 0;
    clients_.remove_if([](const Client& client) { return client.has_left.load(); });
    if (!has_caller) continue;
    if (clients_.size() < max_connections) {
      accept_client();
    } else {
      close_idlest_connection();
      std::this_thread::sleep_for(shortage_pause);
    }
  }
}

void HttpServer::accept_client() {
  try {
    Descriptor socket(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!socket) throw std::system_error(errno, std::generic_category());
    clients_.emplace_back(std::move(socket), service_);
  } catch (const std::system_error&) {
    std::this_thread::sleep_for(shortage_pause);
  }
}

/// Clients that have never shown the token go first, so that they cannot push out the viewers.
void HttpServer::close_idlest_connection() {
  const Connection::Time grace_start = std::chrono::steady_clock::now() - min_client_time;
  const auto claim_to_stay = [&](const Client& client) {
    const Connection::Time since = client.connection.waiting_since();
    return std::tuple(since > grace_start, client.connection.was_served(), since);
  };
  const Connection& idlest = std::ranges::min_element(clients_, {}, claim_to_stay)->connection;
  if (idlest.waiting_since() <= grace_start) idlest.shut_down();
}

}  // namespace rangeline::web
