#pragma once

#include <netdb.h>
#include <sys/socket.h>

#include <array>
#include <memory>
#include <string>

#include "core/base/text.hpp"
#include "core/files/descriptor.hpp"
#include "core/sinks/listen_address.hpp"

namespace rangeline::testing {

struct HttpAnswer {
  int status = 0;  ///< It is 0 if the connection ended without an answer.
  std::string head;
  std::string body;

  [[nodiscard]] std::string header(const std::string& name) const {
    const std::size_t at = head.find("\r\n" + name + ": ");
    if (at == std::string::npos) return "";
    const std::size_t start = head.find(' ', at) + 1;
    return head.substr(start, head.find('\r', start) - start);
  }
};

/// A connection that sends exactly the bytes that it is given, so that it can also break the rules.
class RawClient {
 public:
  explicit RawClient(const ListenAddress& server) {
    const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (::getaddrinfo(server.host.c_str(), std::to_string(server.port).c_str(), &hints, &found) !=
        0)
      throw Error("not an address: " + server.host);
    const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(found, ::freeaddrinfo);
    socket_ = Descriptor(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (::connect(socket_.get(), found->ai_addr, found->ai_addrlen) != 0)
      throw Error("cannot connect: " + errno_text(errno));
  }

  void send(std::string_view bytes) const {
    ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  HttpAnswer receive() {
    while (received_.find("\r\n\r\n") == std::string::npos) {
      if (!receive_more()) return {};
    }
    HttpAnswer answer{.head = received_.substr(0, received_.find("\r\n\r\n") + 4)};
    const std::size_t size = std::stoul(answer.header("Content-Length"));
    while (received_.size() < answer.head.size() + size) {
      if (!receive_more()) return {};
    }
    answer.status = std::stoi(answer.head.substr(answer.head.find(' ')));
    answer.body = received_.substr(answer.head.size(), size);
    received_.erase(0, answer.head.size() + size);
    return answer;
  }

  HttpAnswer ask(std::string_view request) {
    send(request);
    return receive();
  }

 private:
  bool receive_more() {
    std::array<char, 16384> bytes{};
    const ssize_t count = ::recv(socket_.get(), bytes.data(), bytes.size(), 0);
    if (count > 0) received_.append(bytes.data(), count);
    return count > 0;
  }

  Descriptor socket_;
  std::string received_;
};

}  // namespace rangeline::testing
