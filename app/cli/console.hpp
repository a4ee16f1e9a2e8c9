#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Output to standard error. Messages and the progress bar both go through here, so that neither
/// garbles the other.
namespace rangeline {

/// Prints "rangeline: MESSAGE" on standard error, with the passwords and parameters of URLs
/// removed. Any thread may call it, and it can be passed as a Warn.
void print_message(const std::string& message);
/// Like print_message(), but keeps the parameters of a URL. It is for the page's own address.
void print_with_secrets(const std::string& message);

/// A line on standard error that is redrawn at most five times a second, and erased by the
/// destructor. It is drawn only if standard error is a terminal.
class ProgressBar {
 public:
  /// `unit` names what is counted, such as "frames". Without a total, only the count is shown.
  ProgressBar(std::string unit, std::optional<std::int64_t> total);
  /// Makes a bar for a job that reports its stage and the share that is done.
  ProgressBar() : ProgressBar("", std::nullopt) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  [[nodiscard]] bool is_visible() const { return on_terminal_; }
  /// Whether update() would redraw now. Ask first if the note is costly to make.
  [[nodiscard]] bool due() const;
  void update(std::int64_t done, const std::string& note = "");
  /// While `share` is 0, only the stage and the note are shown.
  void update(std::string_view stage, double share, const std::string& note = "");

 private:
  using Clock = std::chrono::steady_clock;

  /// Draws the bar and the time left around `what`, or `what` alone if `share` is 0.
  void draw(const std::string& what, double share, const std::string& note);

  std::string unit_;
  std::optional<std::int64_t> total_;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_ = start_;
};

}  // namespace rangeline
