#include "python/binding/warnings.hpp"

#include <utility>

#include "python/binding/binding.hpp"

namespace rangeline::python {

void issue_warning(const std::string& message) {
  const py::object category = py::module_::import("rangeline").attr("SourceWarning");
  if (PyErr_WarnFormat(category.ptr(), 1, "%s", message.c_str()) < 0) throw py::error_already_set();
}

void PendingWarnings::add(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  messages_.push_back(message);
}

void PendingWarnings::issue() {
  std::unique_lock lock(mutex_);
  const std::vector<std::string> messages = std::exchange(messages_, {});
  lock.unlock();
  for (const std::string& message : messages) issue_warning(message);
}

}  // namespace rangeline::python
