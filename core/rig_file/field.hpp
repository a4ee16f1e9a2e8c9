#pragma once

#include <yaml-cpp/yaml.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rangeline/error.hpp"

namespace rangeline {

/// A value in a rig file that knows where it stands, so that each Error names file, line and key.
class RigField {
 public:
  /// The whole file.
  RigField(const YAML::Node& root, std::string_view origin, Warn warn);

  [[nodiscard]] bool is_map() const { return node_.IsMap(); }
  [[nodiscard]] bool is_list() const { return node_.IsSequence(); }

  /// Requires a map of this section's keys. A key that looks like a slip for one that is absent is
  /// an Error; any other unknown key is the user's own, or a later release's, and is passed over.
  void check_keys() const;
  /// Nothing if the key is absent.
  [[nodiscard]] std::optional<RigField> find(std::string_view key) const;
  [[nodiscard]] RigField at(std::string_view key) const;
  [[nodiscard]] std::vector<std::pair<std::string, RigField>> entries() const;
  [[nodiscard]] std::vector<RigField> items() const;

  [[nodiscard]] std::string text() const;
  /// The text of a single value, or those of a list joined by `separator`.
  [[nodiscard]] std::string joined(char separator) const;
  [[nodiscard]] double number() const;
  /// A list, a list of rows, or a matrix as ROS writes it: {rows, cols, data}.
  [[nodiscard]] std::vector<double> numbers() const;

  /// Runs `parse`, and gives any Error from it this field's place.
  template <typename Parse>
  auto locate(const Parse& parse) const {
    try {
      return parse();
    } catch (const Error& error) {
      fail(error.what());
    }
  }
  /// `parse` of the field's text.
  template <typename Parse>
  auto as(Parse parse) const {
    return locate([&, value = text()] { return parse(value); });
  }

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  RigField(const RigField& parent, const YAML::Node& key, const YAML::Node& value);
  [[nodiscard]] std::string place() const;

  YAML::Node node_;
  std::string origin_;
  Warn warn_;
  std::string key_;
  std::string path_;  ///< The keys that lead here: "angular: fits: ".
  int line_ = 0;
};

/// Throws an Error unless the document is a rig, in a format that this release reads.
void check_is_rig(const YAML::Node& root, std::string_view origin);

}  // namespace rangeline
