#include "app/web/http/message.hpp"

namespace rangeline::web {
namespace {

std::optional<std::string> only_value(const std::multimap<std::string, std::string>& values,
                                      const std::string& name) {
  if (values.count(name) > 1)
    throw Refusal(HttpStatus::bad_request, "the request gives " + name + " more than once");
  const auto found = values.find(name);
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::optional<std::string> Request::parameter(const std::string& name) const {
  return only_value(parameters, name);
}

std::optional<std::string> Request::header(const std::string& name) const {
  return only_value(headers, name);
}

}  // namespace rangeline::web
