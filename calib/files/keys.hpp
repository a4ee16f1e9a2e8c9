#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Flattens a camera file, whatever its format, into one list of keys and values.
namespace rangeline::calib {

/// A key of a YAML, JSON, XML or ost.txt file, with the words of its value in their written order.
/// Nested lists are flattened, and a matrix of ROS or OpenCV has the words of its `data`.
struct KeyValue {
  std::string key;
  std::vector<std::string> words;
  std::string parent;  ///< The key under which this key is nested, if any.
};

/// Returns the file's keys at every depth, the outermost first. The format is told from the text.
/// Errors name `origin`.
std::vector<KeyValue> keys_of(const std::string& text, std::string_view origin);

}  // namespace rangeline::calib
