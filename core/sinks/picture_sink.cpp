#include <fmt/format.h>

#include <algorithm>

#include "core/files/atomic_file.hpp"
#include "core/media/picture.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline {
namespace {

/// Replaces the %d, %Nd or %0Nd in a file's name with the frame number, padded with zeros to N
/// digits. Returns nothing if the name has no such field.
std::optional<std::filesystem::path> numbered_path(const std::filesystem::path& path,
                                                   std::int64_t frame) {
  const std::string name = path.filename();
  const std::size_t start = name.rfind('%');
  if (start == std::string::npos) return std::nullopt;
  const std::size_t end = name.find_first_not_of("0123456789", start + 1);
  const std::string digits = name.substr(start + 1, end - start - 1);
  const bool is_field = digits.size() <= 1 || (digits.size() == 2 && digits[0] == '0');
  if (end == std::string::npos || name[end] != 'd' || !is_field) return std::nullopt;
  return path.parent_path() / fmt::format("{}{:0{}}{}", name.substr(0, start), frame,
                                          digits.empty() ? 1 : std::max(digits.back() - '0', 1),
                                          name.substr(end + 1));
}

class PictureSink : public Sink {
 public:
  PictureSink(std::filesystem::path path, Warn warn)
      : path_(std::move(path)), warn_(std::move(warn)), reservation_(path_) {}

  void write(const Result& result) override {
    if (const auto frame_path = numbered_path(path_, result.scan.stamp.sequence)) {
      write_png(annotate(result), *frame_path);
    } else {
      last_ = result;
    }
  }

  void finish() override {
    if (last_) {
      const Frame picture = annotate(*last_);
      reservation_.reset();
      write_png(picture, path_);
    } else if (!numbered_path(path_, 0)) {
      warn_(fmt::format("there was no frame to draw in {}", path_.string()));
    }
  }

 private:
  std::filesystem::path path_;
  Warn warn_;
  /// Never written. Opening it proves at the start that the path is writable, and holding it keeps
  /// other runs from writing the same file.
  std::optional<AtomicFile> reservation_;
  std::optional<Result> last_;
};

}  // namespace

bool is_numbered_by(const std::filesystem::path& pattern, const std::filesystem::path& file) {
  const std::string name = file.filename();
  const std::size_t start = pattern.filename().string().rfind('%');
  // Digits may follow the number in the name, so each length is tried.
  constexpr std::size_t max_digits = 18;
  std::int64_t frame = 0;
  for (std::size_t i = start;
       i < name.size() && i < start + max_digits && name[i] >= '0' && name[i] <= '9'; ++i) {
    frame = 10 * frame + (name[i] - '0');
    if (const auto candidate = numbered_path(pattern, frame);
        candidate && candidate->filename() == name)
      return true;
  }
  return false;
}

std::unique_ptr<Sink> open_picture_sink(const std::filesystem::path& path, const Warn& warn) {
  return std::make_unique<PictureSink>(path, warn);
}

}  // namespace rangeline
