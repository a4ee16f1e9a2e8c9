#pragma once

#include <initializer_list>
#include <utility>

#include "calib/files/keys.hpp"

namespace rangeline::calib {

using KeyNames = std::initializer_list<std::string_view>;

/// Gives camera_matrix, cameraMatrix and Camera_Matrix the same spelling, and also fx and
/// Camera.fx.
std::string normalised_key(std::string_view key);

/// The entry's value as numbers. Throws an Error unless their count is one of `counts`.
std::vector<double> numbers_of(const KeyValue& entry, std::initializer_list<std::size_t> counts);

/// The entry's single number, or `otherwise` if `entry` is null.
double number_or(const KeyValue* entry, double otherwise);

/// The keys of a camera file, to be looked up regardless of their case, punctuation and nesting.
class CameraKeys {
 public:
  explicit CameraKeys(std::vector<KeyValue> keys) : keys_(std::move(keys)) {}

  /// Returns the entry for the first of these names that has a value, or null. Keys under `roi` are
  /// found only with `in_roi`, since a region of interest has a width and a height of its own.
  [[nodiscard]] const KeyValue* find(KeyNames names, bool in_roi = false) const;

  [[nodiscard]] const std::vector<KeyValue>& all() const { return keys_; }

  /// Throws an Error if the file has the same key again with other values, or has a key such as M2
  /// beside this M1. A stereo pair's file does.
  void refuse_second_camera(const KeyValue& entry) const;

  /// As find(). If one of the names is there without numbers, it throws an Error for a key that
  /// looks like a misspelling of the matrix's `data`.
  [[nodiscard]] const KeyValue* find_matrix(KeyNames names) const;

  /// Returns the single number of a required entry. Throws an Error if the entry is missing.
  [[nodiscard]] double number(KeyNames names) const;

  /// Throws an Error if some key looks like a misspelling of one of these names.
  void refuse_misspellings_of(KeyNames names) const;

 private:
  std::vector<KeyValue> keys_;
};

}  // namespace rangeline::calib
