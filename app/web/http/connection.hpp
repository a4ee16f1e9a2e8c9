#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include "core/files/descriptor.hpp"

namespace rangeline::web {

/// A client's socket, on which each request has a limit in bytes and in time, and each reply a
/// limit in time. One thread serves it. Others may call only shut_down(), waiting_since() and
/// was_served().
class Connection {
 public:
  using Time = std::chrono::steady_clock::time_point;

  explicit Connection(Descriptor socket);

  /// Waits for the next request's line and headers, for read() to give. Returns false if the client
  /// has gone or is too slow. A head beyond the limit is cut off, so that parsing it fails.
  bool receive_head();
  /// Removes a header from the head that has just been received. `name` is in lower case.
  void remove_header(std::string_view name);
  /// Lets read() go on past the head.
  void allow_body();
  /// Says that the client now waits for the server, and so must keep its place.
  void begin_work();
  void begin_reply(bool is_success);

  /// These two return the number of bytes, or -1 on a failure or when the time is up. At the
  /// limit of bytes, read() returns 0.
  ssize_t read(std::span<char> bytes);
  ssize_t write(std::span<const char> bytes);

  /// Ends the connection, in such a way that a client that is still sending gets the last reply.
  void finish();
  /// Ends the connection at once, and wakes the thread that waits for it.
  void shut_down() const;

  /// Since when the server has been waiting for the client, or Time::max() if it is not.
  [[nodiscard]] Time waiting_since() const { return waiting_since_; }
  /// Whether a request has succeeded, which shows that the client has the token.
  [[nodiscard]] bool was_served() const { return was_served_; }
  [[nodiscard]] int socket() const { return socket_.get(); }
  /// The numeric address at which the client reached this machine.
  [[nodiscard]] std::string local_host() const;

 private:
  void wait_at_most(std::chrono::seconds limit);
  [[nodiscard]] bool await(short event) const;
  bool receive();

  Descriptor socket_;
  std::string received_;
  std::size_t read_position_ = 0;   ///< read() has given the bytes of `received_` before this.
  std::size_t readable_bytes_ = 0;  ///< How many more bytes read() may give for this request.
  Time deadline_;
  std::atomic<Time> waiting_since_ = std::chrono::steady_clock::now();
  std::atomic<bool> was_served_ = false;
};

}  // namespace rangeline::web
