#pragma once

#include <mutex>

#include "app/cli/console.hpp"
#include "app/model/notices.hpp"
#include "core/base/text.hpp"

namespace rangeline {

/// Prints the run's messages, and also shows them on the page while there is one. The source's
/// threads send messages before the page's session exists, and after it is gone.
class MessageRelay {
 public:
  void connect(ui::Notices* notices) {
    const std::scoped_lock lock(mutex_);
    notices_ = notices;
  }

  [[nodiscard]] Warn sender(ui::Severity severity) {
    return [this, severity](const std::string& message) {
      const std::scoped_lock lock(mutex_);
      notices_ != nullptr ? notices_->post(severity, without_secrets(message))
                          : print_message(message);
    };
  }

 private:
  std::mutex mutex_;
  ui::Notices* notices_ = nullptr;
};

}  // namespace rangeline
