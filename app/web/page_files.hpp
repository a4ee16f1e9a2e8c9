#pragma once

#include <string_view>

namespace rangeline::web {

/// Returns the bytes of a file of app/web/page, which the build has embedded. The path is as in a
/// request, such as "/index.html". The result is empty if there is no such file.
std::string_view page_file(std::string_view path);

}  // namespace rangeline::web
