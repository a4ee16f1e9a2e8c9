#include "core/sinks/ros/names.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace rangeline::ros {

std::string parse_namespace(std::string_view text) {
  constexpr std::size_t max_length = 200;  // Leaves room for a topic in DDS's 255 characters.
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789_";
  text = trim(text);
  if (text.starts_with('/')) text.remove_prefix(1);
  if (text.ends_with('/')) text.remove_suffix(1);
  const auto is_token = [&](std::string_view word) {
    return !word.empty() && to_lower(word).find_first_not_of(allowed) == std::string::npos &&
           (word[0] < '0' || word[0] > '9');
  };
  if (text.empty() || (text.size() < max_length && text.find(' ') == std::string_view::npos &&
                       std::ranges::all_of(split(text, '/'), is_token)))
    return std::string(text);
  throw Error(in_quotes(text) +
              " is not a valid ROS namespace: use letters, digits and _, with a letter first");
}

std::string parse_frame_name(std::string_view text) {
  text = trim(text);
  if (text.starts_with('/')) text.remove_prefix(1);
  if (text.empty() || text.find_first_of(" \t\r\n") != std::string_view::npos)
    throw Error(in_quotes(text) + " is not a valid ROS frame name: give a name without spaces");
  return std::string(text);
}

}  // namespace rangeline::ros
