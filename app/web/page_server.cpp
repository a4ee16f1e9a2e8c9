#include "app/web/page_server.hpp"

#include <fmt/format.h>

#include <optional>

#include "app/web/http/http_server.hpp"
#include "app/web/routes.hpp"
#include "core/sinks/listening_socket.hpp"

namespace rangeline::web {

struct PageServer::State {
  State(const ListenAddress& address, const std::string& token)
      : listener(listen_on(address, "the web page")),
        url(fmt::format("http://{}/?token={}",
                        to_text(reachable_address(address, listener.address)), token)),
        access(token, own_names(address, listener.address)) {}

  ListeningSocket listener;
  std::string url;
  AccessRules access;
  std::shared_ptr<Wakeup> wakeup = std::make_shared<Wakeup>();
  FrameMailbox mailbox{*wakeup};
  std::optional<SessionThread> session_thread;
  std::optional<HttpServer> http;
};

PageServer::PageServer(const ListenAddress& address)
    : state_(std::make_unique<State>(address, draw_token())) {}

PageServer::~PageServer() { stop(); }

std::string PageServer::url() const { return state_->url; }

ui::Wake PageServer::waker() const {
  return [wakeup = state_->wakeup] { wakeup->report_change(); };
}

void PageServer::start(ui::Session& session) {
  State& state = *state_;
  if (!state.listener.socket) throw Error("the web page's server can be started only once");
  SessionThread& thread = state.session_thread.emplace(session, state.mailbox, *state.wakeup);
  state.http.emplace(std::move(state.listener.socket),
                     page_service(state.access, thread, state.mailbox));
}

void PageServer::stop() {
  // The requests that wait for a frame or a job are released first, so that their threads can end.
  state_->mailbox.close();
  if (state_->session_thread) state_->session_thread->stop();
  state_->http.reset();
  state_->session_thread.reset();
  state_->listener.socket = {};
}

}  // namespace rangeline::web
