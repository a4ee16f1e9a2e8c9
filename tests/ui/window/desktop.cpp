#include "tests/ui/window/desktop.hpp"

#include <fmt/format.h>

#include <cstdint>

#include "core/base/text.hpp"
#include "tests/ui/waiting.hpp"

namespace rangeline::testing {

Desktop::Desktop()
    : server_(
          {"sh", "-c",
           R"(exec Xvfb -displayfd 3 -noreset -screen 0 1280x720x24 -fbdir "$0" 3>"$0/display")",
           files_.path()}) {
  if (!eventually([&] { return content_of(files_ / "display").ends_with('\n'); })) {
    throw std::runtime_error("Xvfb did not start");
  }
  display_ = fmt::format(":{}", trim(content_of(files_ / "display")));
}

Desktop::~Desktop() {
  server_.signal(SIGTERM);  // Unlike SIGKILL, this lets Xvfb release its display number.
  server_.wait();
}

std::vector<std::string> Desktop::command(const std::string& folder,
                                          const std::vector<std::string>& words) const {
  // Mesa leaks a few bytes, and is unloaded before exit, so a leak suppression cannot match it.
  std::vector<std::string> all{"env",
                               "-C",
                               folder,
                               "-u",
                               "WAYLAND_DISPLAY",
                               "DISPLAY=" + display_,
                               "LSAN_OPTIONS=detect_leaks=0"};
  all.insert(all.end(), words.begin(), words.end());
  return all;
}

std::string Desktop::xdotool(const std::string& words) const {
  std::vector<std::string> all{"xdotool"};
  for (const std::string_view word : split(words, ' ')) all.emplace_back(word);
  return Process(command(files_.path(), all)).wait().out;
}

/// Xvfb keeps its screen in an XWD file. The file ends with the pixels, at four bytes each: blue,
/// green, red and padding.
std::vector<std::vector<Desktop::Rgb>> Desktop::screenshot() const {
  const std::string file = content_of(files_ / "Xvfb_screen0");
  std::vector rows(720, std::vector<Rgb>(1280));
  std::size_t at = file.size() - 4 * rows.size() * rows[0].size();
  const auto level = [&](std::size_t byte) {
    return static_cast<std::uint8_t>(file.at(at + byte));
  };
  for (auto& row : rows) {
    for (Rgb& pixel : row) {
      pixel = {level(2), level(1), level(0)};
      at += 4;
    }
  }
  return rows;
}

}  // namespace rangeline::testing
