#include "core/files/csv_line.hpp"

#include <csv.h>

#include <array>
#include <utility>

#include "core/base/text.hpp"

namespace rangeline {

std::string with_ascii_signs(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> signs{
      {{"\u00A0", " "}, {"\u202F", " "}, {"\u2212", "-"}}};
  std::string plain(text);
  for (const auto& [sign, ascii] : signs) {
    for (std::size_t at = 0; (at = plain.find(sign, at)) != std::string::npos;)
      plain.replace(at, sign.size(), ascii);
  }
  return plain;
}

std::vector<std::string> split_csv_line(std::string_view line, char separator) {
  std::vector<std::string> cells;
  const auto take = [](void* text, std::size_t size, void* into) {
    static_cast<std::vector<std::string>*>(into)->emplace_back(
        trim({static_cast<char*>(text), size}));
  };
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, separator);
  csv_parse(&parser, line.data(), line.size(), take, nullptr, &cells);
  csv_fini(&parser, take, nullptr, &cells);
  csv_free(&parser);
  return cells;
}

}  // namespace rangeline
