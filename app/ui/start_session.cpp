#include "app/ui/start_session.hpp"

#include <cctype>
#include <future>
#include <thread>

#include "app/ui/toolkit/paint.hpp"
#include "core/engine/compile_notice.hpp"

namespace rangeline::ui {
namespace {

void draw_compile_notice(std::string notice) {
  notice.front() = static_cast<char>(std::toupper(notice.front()));
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(size);
  ImGui::Begin(
      "starting", nullptr,
      ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoInputs);
  paint_text({size.x / 2, size.y / 2}, {0.5F, 0.5F}, wrapped(notice, size.x - px(64), Font::medium),
             colour::text, Font::medium);
  ImGui::End();
}

template <typename Future>
bool has_arrived(const Future& future) {
  return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

std::unique_ptr<Session> start_session(const Launch& launch, Window& window) {
  std::promise<std::string> told;
  const std::shared_future<std::string> notice = told.get_future();
  const CompileListener listener([&](const std::string& text) {
    told.set_value(text);
    Window::wake();
  });
  std::packaged_task open([&] { return std::make_unique<Session>(launch, Window::wake); });
  std::future<std::unique_ptr<Session>> opened = open.get_future();
  const std::jthread opener([&] {
    open();
    Window::wake();
  });

  constexpr double redraw_interval_s = 0.5;
  bool closed = false;
  while (!has_arrived(opened)) {
    if (has_arrived(notice) && !closed && window.visible()) {
      closed = window.begin_frame().close;
      draw_compile_notice(notice.get());
      window.end_frame("rangeline");
      if (closed) window.hide();
    }
    window.wait(redraw_interval_s);
  }
  std::unique_ptr<Session> session = opened.get();
  if (closed) session->request_quit();
  return session;
}

}  // namespace rangeline::ui
