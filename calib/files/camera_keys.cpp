#include "calib/files/camera_keys.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "rangeline/error.hpp"

namespace rangeline::calib {

std::string normalised_key(std::string_view key) {
  std::string plain = to_lower(key.substr(key.rfind('.') + 1));
  std::erase_if(plain, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return plain;
}

std::vector<double> numbers_of(const KeyValue& entry, std::initializer_list<std::size_t> counts) {
  std::vector<double> numbers;
  for (const std::string& word : entry.words)
    numbers.push_back(in_context(entry.key, [&] { return parse_number(word); }));
  if (std::ranges::count(counts, numbers.size()) == 0) {
    std::string allowed;
    for (const std::size_t count : counts)
      allowed += fmt::format("{}{}", allowed.empty() ? "" : " or ", count);
    throw Error(fmt::format("{} has {} numbers, but needs {}", entry.key, numbers.size(), allowed));
  }
  return numbers;
}

double number_or(const KeyValue* entry, double otherwise) {
  return entry == nullptr ? otherwise : numbers_of(*entry, {1}).front();
}

const KeyValue* CameraKeys::find(KeyNames names, bool in_roi) const {
  for (const std::string_view name : names) {
    const std::string wanted = normalised_key(name);
    for (const KeyValue& entry : keys_) {
      if (!entry.words.empty() && normalised_key(entry.key) == wanted &&
          (normalised_key(entry.parent) == "roi") == in_roi)
        return &entry;
    }
  }
  return nullptr;
}

void CameraKeys::refuse_second_camera(const KeyValue& entry) const {
  std::string name = normalised_key(entry.key);
  const std::string second = name.ends_with('1') ? name.substr(0, name.size() - 1) + '2' : name;
  for (const KeyValue& other : keys_) {
    const std::string key = normalised_key(other.key);
    if ((key != name && key != second) || other.words.size() != entry.words.size() ||
        other.words == entry.words)
      continue;
    throw Error(fmt::format("it holds more than one camera, in '{}' and '{}'. Keep one of them",
                            trim(entry.parent + " " + entry.key),
                            trim(other.parent + " " + other.key)));
  }
}

const KeyValue* CameraKeys::find_matrix(KeyNames names) const {
  if (const KeyValue* entry = find(names)) return entry;
  for (const KeyValue& entry : keys_) {
    if (std::ranges::count(names, normalised_key(entry.key), normalised_key) == 0) continue;
    refuse_misspellings_of({"data"});
    break;
  }
  return nullptr;
}

double CameraKeys::number(KeyNames names) const {
  const KeyValue* entry = find(names);
  if (entry == nullptr) throw Error(fmt::format("{} is missing", *names.begin()));
  return numbers_of(*entry, {1}).front();
}

void CameraKeys::refuse_misspellings_of(KeyNames names) const {
  for (const KeyValue& entry : keys_) {
    const auto meant = nearest_word(entry.key, names);
    if (meant && normalised_key(*meant) != normalised_key(entry.key)) {
      throw Error(
          fmt::format("'{}' is not a known key.{}", entry.key, did_you_mean(entry.key, names)));
    }
  }
}

}  // namespace rangeline::calib
