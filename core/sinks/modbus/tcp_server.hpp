#pragma once

#include <modbus.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "core/sinks/listening_socket.hpp"

namespace rangeline::plc {

/// A read-only Modbus TCP server. One thread of its own serves all clients, and waits for none.
class TcpServer {
 public:
  /// A further client takes the place of the one that has been idle longest. If none is idle, it is
  /// turned away.
  static constexpr std::size_t max_clients = 32;
  static constexpr std::chrono::seconds default_idle_time{10};

  /// Returns `count` registers from the address `first` on, or nothing if any does not exist. The
  /// server's thread calls it once for each request.
  using Read = std::function<std::optional<std::vector<std::uint16_t>>(int first, int count)>;

  /// A client is idle if it has completed no request within `idle_time`. Throws Error if it cannot
  /// listen on the address.
  TcpServer(const ListenAddress& address, Read read,
            std::chrono::seconds idle_time = default_idle_time);

  [[nodiscard]] const ListenAddress& address() const { return listener_.address; }

 private:
  struct Client {
    Descriptor socket;
    std::vector<std::uint8_t> received;  ///< The start of a request that is not yet complete.
    /// When it last completed a request, or else when it connected.
    std::chrono::steady_clock::time_point last_active;
    bool has_asked = false;
  };

  void serve(const std::stop_token& stop);
  void accept_client();
  bool make_room();
  /// These two return false if the connection must be closed.
  bool receive(Client& client);
  bool reply(const Client& client, std::span<const std::uint8_t> request);

  Read read_;
  std::chrono::seconds idle_time_;
  ListeningSocket listener_;
  std::unique_ptr<modbus_t, decltype(&modbus_free)> context_;
  Descriptor stop_event_;
  std::vector<Client> clients_;
  std::jthread thread_;  ///< It is last, because it uses the other members.
};

}  // namespace rangeline::plc
