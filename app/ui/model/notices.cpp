#include "app/ui/model/notices.hpp"

#include <algorithm>

namespace rangeline::ui {

void Notices::post(Severity severity, const std::string& text) {
  constexpr std::size_t most = 3;
  echo_(text);
  dismiss(text);
  {
    const std::scoped_lock lock(mutex_);
    if (notices_.size() == most) {
      notices_.erase(std::ranges::min_element(notices_, {}, &Notice::severity));
    }
    notices_.push_back({severity, text, std::chrono::steady_clock::now()});
  }
  wake_();
}

void Notices::dismiss(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(notices_, [&](const Notice& notice) { return notice.text == text; });
}

std::vector<Notice> Notices::current(std::chrono::steady_clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(notices_, [&](const Notice& notice) {
    const std::chrono::seconds life(notice.severity == Severity::info ? 5 : 10);
    return notice.severity != Severity::error && now - notice.posted > life;
  });
  return notices_;
}

}  // namespace rangeline::ui
