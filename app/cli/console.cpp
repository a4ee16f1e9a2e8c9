#include "app/cli/console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <mutex>
#include "core/base/text.hpp"

namespace rangeline {
namespace {

constexpr std::chrono::milliseconds redraw_interval{200};

std::mutex console_mutex;
bool bar_is_showing = false;

/// Erases the progress bar if one is showing, and writes `text`.
void put_on_console(const std::string& text, bool is_bar) {
  const std::scoped_lock lock(console_mutex);
  std::fputs(((bar_is_showing ? "\r\033[K" : "") + text).c_str(), stderr);
  bar_is_showing = is_bar;
}

std::size_t terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string minutes_and_seconds(double seconds) {
  const auto rounded_s = std::lround(std::min(seconds, 1e9));
  return fmt::format("{}:{:02}", rounded_s / 60, rounded_s % 60);
}

}  // namespace

void print_message(const std::string& message) { print_with_secrets(without_secrets(message)); }

void print_with_secrets(const std::string& message) {
  // A message may quote a file's name or content, whose control codes must not reach the terminal.
  std::string text = message;
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, '?');
  put_on_console("rangeline: " + text + "\n", false);
}

ProgressBar::ProgressBar(std::string unit, std::optional<std::int64_t> total)
    : unit_(std::move(unit)), total_(total), on_terminal_(::isatty(STDERR_FILENO) == 1) {}

ProgressBar::~ProgressBar() { put_on_console("", false); }

bool ProgressBar::due() const { return on_terminal_ && Clock::now() - drawn_ >= redraw_interval; }

void ProgressBar::update(std::int64_t done, const std::string& note) {
  if (!due()) return;
  if (!total_ || done <= 0) return draw(fmt::format("{} {}", done, unit_), 0, note);
  const std::int64_t total = std::max(*total_, done);
  draw(fmt::format("{}/{} {}", done, total, unit_),
       static_cast<double>(done) / static_cast<double>(total), note);
}

void ProgressBar::update(std::string_view stage, double share, const std::string& note) {
  if (due()) draw(std::string(stage), std::min(share, 1.0), note);
}

void ProgressBar::draw(const std::string& what, double share, const std::string& note) {
  drawn_ = Clock::now();
  std::string line = what;
  if (share > 0) {
    constexpr std::int64_t bar_columns = 20;
    const double elapsed_s = std::chrono::duration<double>(drawn_ - start_).count();
    line = fmt::format("[{:<{}}] {}, {} left",
                       std::string(static_cast<std::size_t>(share * bar_columns), '#'), bar_columns,
                       what, minutes_and_seconds(elapsed_s * (1 - share) / share));
  }
  if (!note.empty()) line += ", " + note;
  put_on_console(line.substr(0, terminal_columns() - 1), true);
}

}  // namespace rangeline
