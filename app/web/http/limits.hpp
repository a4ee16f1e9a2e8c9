#pragma once

#include <chrono>
#include <cstddef>

/// The limits on requests and connections. docs/web-api.md states them for users.
namespace rangeline::web {

inline constexpr std::size_t max_connections = 64;
inline constexpr std::size_t max_target_bytes = 2048;  ///< The path with its query.
inline constexpr std::size_t max_head_bytes = 16384;   ///< The request line and all headers.
inline constexpr std::size_t max_body_bytes = 16384;
/// A chunked body is larger on the wire than its content.
inline constexpr std::size_t max_encoded_body_bytes = 2 * max_body_bytes;
inline constexpr int max_json_depth = 8;

/// A connection is closed if it starts no request in this time.
inline constexpr std::chrono::seconds max_idle_time{15};
/// The time for a whole request to arrive, however slowly its bytes come.
inline constexpr std::chrono::seconds max_request_time{5};
/// The time for the client to take a whole reply.
inline constexpr std::chrono::seconds max_reply_time{10};

}  // namespace rangeline::web
