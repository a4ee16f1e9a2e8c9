#pragma once

#include "app/web/access.hpp"
#include "app/web/frame_mailbox.hpp"
#include "app/web/session_thread.hpp"

namespace rangeline::web {

/// Returns the routes of docs/web-api.md, behind the access rules. The arguments must outlive it.
Service page_service(const AccessRules& access, SessionThread& session, FrameMailbox& mailbox);

}  // namespace rangeline::web
