// libmodbus builds and sends the replies, but the requests are framed and checked here. Its
// modbus_receive() waits for the rest of a request, and its modbus_reply() sleeps and discards
// input after some bad ones. Either would let one client hold up the others.

#include "core/sinks/modbus/tcp_server.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "rangeline/error.hpp"

namespace rangeline::plc {
namespace {

// The offsets of a request's fields, in bytes. Its length field counts the bytes from the unit on.
constexpr std::size_t protocol_offset = 2;
constexpr std::size_t length_offset = 4;
constexpr std::size_t unit_offset = 6;
constexpr std::size_t function_offset = 7;
constexpr std::size_t first_register_offset = 8;
constexpr std::size_t register_count_offset = 10;
constexpr std::size_t read_request_size = 12;
/// This bit of the function code marks an exception, so no request has it.
constexpr std::uint8_t exception_bit = 0x80;

/// A client that leaves about this many bytes of replies waiting to be sent is dropped.
constexpr int send_buffer_bytes = 64 * 1024;
/// The pause after the system has run out of descriptors or memory, which keeps the thread from
/// spinning.
constexpr std::chrono::milliseconds shortage_pause{10};

int word_at(std::span<const std::uint8_t> bytes, std::size_t offset) {
  return MODBUS_GET_INT16_FROM_INT8(bytes, offset);
}

}  // namespace

TcpServer::TcpServer(const ListenAddress& address, Read read, std::chrono::seconds idle_time)
    : read_(std::move(read)),
      idle_time_(idle_time),
      listener_(listen_on(address, "Modbus")),
      // The context never connects or listens. It only replies on the socket that it is given.
      context_(modbus_new_tcp("127.0.0.1", 0), modbus_free),
      stop_event_(::eventfd(0, EFD_CLOEXEC)) {
  if (!context_ || !stop_event_)
    throw Error("cannot start the Modbus server: " + errno_text(errno));
  thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

void TcpServer::serve(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { ::eventfd_write(stop_event_.get(), 1); });
  std::vector<pollfd> watched;
  while (!stop.stop_requested()) {
    watched.clear();
    for (const Client& client : clients_) watched.push_back({client.socket.get(), POLLIN, 0});
    watched.push_back({stop_event_.get(), POLLIN, 0});
    watched.push_back({listener_.socket.get(), POLLIN, 0});
    if (::poll(watched.data(), watched.size(), -1) < 0) {
      std::this_thread::sleep_for(shortage_pause);
      continue;
    }
    for (std::size_t i = 0; i < clients_.size(); ++i)
      if (watched[i].revents != 0 && !receive(clients_[i])) clients_[i].socket = {};
    std::erase_if(clients_, [](const Client& client) { return !client.socket; });
    if (watched.back().revents != 0) accept_client();
  }
}

void TcpServer::accept_client() {
  Descriptor socket(
      ::accept4(listener_.socket.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket) {
    if (errno != EAGAIN && errno != ECONNABORTED) std::this_thread::sleep_for(shortage_pause);
    return;
  }
  if (!make_room()) return;
  const int on = 1;
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDBUF, &send_buffer_bytes, sizeof send_buffer_bytes);
  clients_.push_back(
      {.socket = std::move(socket), .last_active = std::chrono::steady_clock::now()});
}

/// Returns whether there is room for another client, if need be after closing an idle one.
bool TcpServer::make_room() {
  if (clients_.size() < max_clients) return true;
  const auto now = std::chrono::steady_clock::now();
  const auto is_polling = [&](const Client& client) {
    return client.has_asked && now - client.last_active < idle_time_;
  };
  const auto idlest = std::ranges::min_element(clients_, {}, [&](const Client& client) {
    return std::pair(is_polling(client), client.last_active);
  });
  if (is_polling(*idlest)) return false;
  clients_.erase(idlest);
  return true;
}

bool TcpServer::receive(Client& client) {
  // Each client gets one short read in a round, so one that sends without pause starves no other.
  std::array<std::uint8_t, MODBUS_TCP_MAX_ADU_LENGTH> bytes{};
  const ssize_t count = ::recv(client.socket.get(), bytes.data(), bytes.size(), 0);
  if (count <= 0) return count < 0 && (errno == EAGAIN || errno == EINTR);
  std::vector<std::uint8_t>& received = client.received;
  received.insert(received.end(), bytes.begin(), bytes.begin() + count);

  while (received.size() >= unit_offset) {
    const std::size_t size = unit_offset + word_at(received, length_offset);
    // After a bad header, there is no way to find the start of the next request.
    if (word_at(received, protocol_offset) != 0 || size <= function_offset ||
        size > MODBUS_TCP_MAX_ADU_LENGTH)
      return false;
    if (received.size() < size) break;
    if (!reply(client, std::span(received).first(size))) return false;
    received.erase(received.begin(), received.begin() + size);
    client.last_active = std::chrono::steady_clock::now();
    client.has_asked = true;
  }
  return true;
}

bool TcpServer::reply(const Client& client, std::span<const std::uint8_t> request) {
  // libmodbus sends with MSG_NOSIGNAL. It fails if the socket does not take the whole reply at
  // once.
  modbus_set_socket(context_.get(), client.socket.get());
  const auto refuse = [&](unsigned exception) {
    return modbus_reply_exception(context_.get(), request.data(), exception) > 0;
  };
  const std::uint8_t function = request[function_offset];
  if ((function & exception_bit) != 0) return false;
  if (function != MODBUS_FC_READ_HOLDING_REGISTERS && function != MODBUS_FC_READ_INPUT_REGISTERS)
    return refuse(MODBUS_EXCEPTION_ILLEGAL_FUNCTION);
  if (request.size() != read_request_size) return refuse(MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE);
  const int first = word_at(request, first_register_offset);
  const int count = word_at(request, register_count_offset);
  if (count < 1 || count > MODBUS_MAX_READ_REGISTERS)
    return refuse(MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE);
  std::optional<std::vector<std::uint16_t>> registers = read_(first, count);
  if (!registers) return refuse(MODBUS_EXCEPTION_ILLEGAL_DATA_ADDRESS);

  modbus_mapping_t mapping{};
  mapping.start_registers = mapping.start_input_registers = first;
  mapping.nb_registers = mapping.nb_input_registers = count;
  mapping.tab_registers = mapping.tab_input_registers = registers->data();
  return modbus_reply(context_.get(), request.data(), static_cast<int>(request.size()), &mapping) >
         0;
}

}  // namespace rangeline::plc
