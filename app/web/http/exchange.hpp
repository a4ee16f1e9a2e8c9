#pragma once

#include "app/web/http/connection.hpp"
#include "app/web/http/message.hpp"

namespace rangeline::web {

/// Answers a connection's requests, until the client leaves, passes a limit or is refused.
void serve_connection(Connection& connection, const Service& service);

}  // namespace rangeline::web
