#pragma once

#include <memory>
#include <string>

#include "app/model/session.hpp"
#include "core/sinks/listen_address.hpp"

namespace rangeline::web {

/// Serves the web page of a Session. It does for browsers what the window's event loop does for the
/// screen: a thread of its own updates the session, carries out the users' actions, and publishes
/// the state and the picture. It does no work for a frame while nobody is watching.
class PageServer {
 public:
  /// Takes the port and draws a random token. Throws Error.
  explicit PageServer(const ListenAddress& address);
  PageServer(const PageServer&) = delete;
  PageServer& operator=(const PageServer&) = delete;
  ~PageServer();

  /// The address to open in a browser, with the token.
  [[nodiscard]] std::string url() const;
  /// The function to give to the session. It stays safe to call after this object is destroyed.
  [[nodiscard]] ui::Wake waker() const;

  /// Starts to answer requests. Until stop() returns, only the server's thread may use the session.
  void start(ui::Session& session);
  /// Closes all connections, without waiting for a stalled one. The destructor calls it too.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rangeline::web
