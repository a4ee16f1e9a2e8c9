#include "app/web/http/connection.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "app/web/http/limits.hpp"
#include "core/base/text.hpp"

namespace rangeline::web {
namespace {

/// Without this limit, the kernel would hold megabytes for each client that does not read.
constexpr int send_buffer_bytes = 256 * 1024;
/// How long the rest of a refused request is read and discarded.
constexpr std::chrono::seconds max_linger_time{2};

}  // namespace

Connection::Connection(Descriptor socket) : socket_(std::move(socket)) {
  // A reply's head and body are separate writes, which Nagle's algorithm would hold 40 ms apart.
  const int on = 1;
  ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  ::setsockopt(socket_.get(), SOL_SOCKET, SO_SNDBUF, &send_buffer_bytes, sizeof send_buffer_bytes);
}

void Connection::wait_at_most(std::chrono::seconds limit) {
  const Time now = std::chrono::steady_clock::now();
  waiting_since_ = now;
  deadline_ = now + limit;
}

/// Waits until the socket is ready for a poll() event. Returns false once the deadline has passed.
bool Connection::await(short event) const {
  for (;;) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
    if (left.count() <= 0) return false;
    pollfd watched{socket_.get(), event, 0};
    const int ready = ::poll(&watched, 1, static_cast<int>(left.count()));
    if (ready >= 0 || errno != EINTR) return ready > 0;
  }
}

/// Drops the bytes that have been read, and waits for more. Returns false if none come.
bool Connection::receive() {
  received_.erase(0, std::exchange(read_position_, 0));
  std::array<char, 4096> bytes{};
  while (await(POLLIN)) {
    const ssize_t count = ::recv(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count > 0) received_.append(bytes.data(), count);
    if (count >= 0 || errno != EAGAIN) return count > 0;
  }
  return false;
}

bool Connection::receive_head() {
  constexpr std::string_view end_of_head = "\n\r\n";
  received_.erase(0, std::exchange(read_position_, 0));
  wait_at_most(max_idle_time);
  if (received_.empty() && !receive()) return false;
  wait_at_most(max_request_time);
  while (received_.find(end_of_head) == std::string::npos && received_.size() < max_head_bytes) {
    if (!receive()) return false;
  }
  const std::size_t end = std::min(received_.find(end_of_head), max_head_bytes);
  readable_bytes_ = std::min(end + end_of_head.size(), max_head_bytes);
  return true;
}

void Connection::remove_header(std::string_view name) {
  const std::string start = "\n" + std::string(name) + ":";
  const std::string head = to_lower(std::string_view(received_).substr(0, readable_bytes_));
  // Going backwards keeps the positions in `head` valid.
  for (std::size_t at = head.rfind(start); at != std::string::npos && at > 0;
       at = head.rfind(start, at - 1)) {
    const std::size_t length = std::min(head.find('\n', at + 1), head.size()) - at;
    received_.erase(at, length);
    readable_bytes_ -= length;
  }
}

void Connection::allow_body() { readable_bytes_ = max_encoded_body_bytes; }

void Connection::begin_work() { waiting_since_ = Time::max(); }

void Connection::begin_reply(bool is_success) {
  if (is_success) was_served_ = true;
  wait_at_most(max_reply_time);
}

ssize_t Connection::read(std::span<char> bytes) {
  if (readable_bytes_ == 0) return 0;
  if (read_position_ == received_.size() && !receive()) return -1;
  const std::size_t count =
      received_.copy(bytes.data(), std::min(bytes.size(), readable_bytes_), read_position_);
  read_position_ += count;
  readable_bytes_ -= count;
  return static_cast<ssize_t>(count);
}

ssize_t Connection::write(std::span<const char> bytes) {
  while (await(POLLOUT)) {
    const ssize_t count =
        ::send(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count >= 0 || errno != EAGAIN) return count;
  }
  return -1;
}

void Connection::finish() {
  // Closing a socket that has unread input resets the connection, and the client loses the reply.
  ::shutdown(socket_.get(), SHUT_WR);
  deadline_ = std::chrono::steady_clock::now() + max_linger_time;
  while (receive()) received_.clear();
  shut_down();
}

void Connection::shut_down() const { ::shutdown(socket_.get(), SHUT_RDWR); }

std::string Connection::local_host() const {
  sockaddr_storage storage{};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  if (::getsockname(socket_.get(), address, &size) == 0)
    ::getnameinfo(address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return host.data();
}

}  // namespace rangeline::web
