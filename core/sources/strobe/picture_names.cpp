#include "core/sources/strobe/picture_names.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/sources/strobe/strobe_plan.hpp"

namespace rangeline {
namespace {

/// Returns where a word stands in a name without being part of a longer word or number. Both must
/// be in lower case.
std::optional<std::size_t> find_whole_word(std::string_view name, std::string_view word) {
  const auto are_joined = [](char a, char b) {
    const auto both_within = [&](char first, char last) {
      return std::min(a, b) >= first && std::max(a, b) <= last;
    };
    return both_within('a', 'z') || both_within('0', '9');
  };
  for (std::size_t at = name.find(word); at != std::string_view::npos;
       at = name.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !are_joined(name[at - 1], word.front())) &&
        (end == name.size() || !are_joined(word.back(), name[end])))
      return at;
  }
  return std::nullopt;
}

NamedStep step_named_by(const std::filesystem::path& picture,
                        const std::vector<std::string>& lasers) {
  const std::string name = to_lower(picture.stem().string());
  const auto named = [&](int step, std::string_view word) -> std::optional<NamedStep> {
    const std::optional<std::size_t> at = find_whole_word(name, to_lower(word));
    if (!at) return std::nullopt;
    return NamedStep{step, picture.parent_path() / std::string(name).erase(*at, word.size())};
  };
  if (const auto dark = named(dark_step, dark_step_name)) return *dark;
  std::vector<NamedStep> found;
  for (int laser = 0; laser < std::ssize(lasers); ++laser) {
    if (const auto lit = named(laser, lasers[laser])) found.push_back(*lit);
  }
  if (found.size() == 1) return found.front();
  const NamedStep unnamed{.rest = picture};
  // A laser may be called "dark", so this word comes last.
  return found.empty() ? named(dark_step, "dark").value_or(unnamed) : unnamed;
}

}  // namespace

std::vector<NamedStep> steps_named_by(const std::vector<std::filesystem::path>& pictures,
                                      const std::vector<std::string>& lasers) {
  std::vector<NamedStep> names;
  std::set<int> lasers_named;
  for (const std::filesystem::path& picture : pictures) {
    names.push_back(step_named_by(picture, lasers));
    if (names.back().step.value_or(dark_step) != dark_step) lasers_named.insert(*names.back().step);
  }
  // A word that all the lit pictures have, as in left_0001.png, may as well name the camera.
  if (lasers_named.size() < 2) names.clear();
  return names;
}

std::vector<std::filesystem::path> in_order_of_cycles(
    const std::vector<std::filesystem::path>& pictures, const std::vector<std::string>& lasers) {
  const std::vector<NamedStep> names = steps_named_by(pictures, lasers);
  if (names.empty()) return pictures;
  std::map<std::string, std::size_t> first_position;
  std::multimap<std::size_t, std::filesystem::path> by_cycle;
  for (std::size_t i = 0; i < pictures.size(); ++i)
    by_cycle.emplace(first_position.emplace(names[i].rest, i).first->second, pictures[i]);
  std::vector<std::filesystem::path> sorted;
  sorted.reserve(pictures.size());
  for (const auto& [cycle, picture] : by_cycle) sorted.push_back(picture);
  return sorted;
}

}  // namespace rangeline
