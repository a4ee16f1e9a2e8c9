#pragma once

#include <atomic>
#include <list>
#include <thread>

#include "app/web/http/connection.hpp"
#include "app/web/http/message.hpp"

namespace rangeline::web {

/// Accepts connections, and serves each on a thread of its own, so that a stalled client holds up
/// no other. At the limit of connections, a new one takes the place of one that is idle or stalled.
class HttpServer {
 public:
  /// `listener` is a non-blocking socket that listens.
  HttpServer(Descriptor listener, Service service);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  /// Closes all connections. It waits for calls of the service, but for no client.
  ~HttpServer() = default;

 private:
  struct Client {
    Client(Descriptor socket, const Service& service);
    ~Client() { connection.shut_down(); }

    Connection connection;
    std::atomic<bool> has_left = false;
    std::jthread thread;
  };

  void run(const std::stop_token& stop);
  void accept_client();
  void close_idlest_connection();

  Descriptor listener_;
  Service service_;
  std::list<Client> clients_;
  std::jthread thread_;  ///< It is last, because it uses the other members.
};

}  // namespace rangeline::web
