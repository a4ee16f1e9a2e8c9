#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rangeline::calib {

/// A key of a YAML, JSON or XML file, with the words of its value in the order written. Lists are
/// flattened, and a matrix of ROS or OpenCV has the words of its `data`.
struct KeyValue {
  std::string key;
  std::vector<std::string> words;
};

/// All keys at any depth, the outermost first. Errors name `origin`.
std::vector<KeyValue> keys_of(const std::string& text, std::string_view origin);

}  // namespace rangeline::calib
