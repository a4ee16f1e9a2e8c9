#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>

#include "core/base/text.hpp"
#include "core/media/convert.hpp"
#include "core/media/file_kind.hpp"
#include "core/media/picture.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/error.hpp"

namespace rangeline {
namespace {

using Path = std::filesystem::path;

/// Returns a key for natural sorting, in which "shot 2" comes before "shot 10". The key is the name
/// in lower case, with each number padded with zeros to the same width.
std::string natural_key(std::string_view name) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::size_t width = 24;
  std::string key;
  while (!name.empty()) {
    const std::size_t run = std::min(name.find_first_not_of(digits), name.size());
    if (run > 0 && run < width) key.append(width - run, '0');
    key += name.substr(0, std::max<std::size_t>(run, 1));
    name.remove_prefix(std::max<std::size_t>(run, 1));
  }
  return to_lower(key);
}

bool has_picture_extension(const Path& path) {
  constexpr std::array<std::string_view, 10> extensions{".jpg",  ".jpeg", ".png", ".bmp", ".tif",
                                                        ".tiff", ".pgm",  ".ppm", ".pnm", ".webp"};
  return std::ranges::count(extensions, to_lower(path.extension().string())) > 0;
}

/// Returns whether the extension is that of a picture format that rangeline cannot read.
bool has_unsupported_extension(const Path& path) {
  constexpr std::array<std::string_view, 14> extensions{".heic", ".heif", ".avif", ".jxl", ".jp2",
                                                        ".gif",  ".exr",  ".cr2",  ".cr3", ".nef",
                                                        ".arw",  ".raf",  ".raw",  ".npy"};
  return std::ranges::count(extensions, to_lower(path.extension().string())) > 0;
}

/// Lists a folder's pictures in natural order, without hidden files. Warns of pictures in
/// unsupported formats, and throws Error if there are no readable ones.
std::vector<Path> pictures_in(const Path& folder, const Warn& warn) {
  std::vector<Path> unsupported;
  std::vector<std::pair<std::string, Path>> found;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const Path& path = entry.path();
    std::error_code ignored;
    if (path.filename().string().starts_with('.')) continue;
    // A broken link keeps its place in the numbering, and is reported when it is read.
    const bool is_broken_link = entry.is_symlink(ignored) && !entry.exists(ignored) &&
                                (has_picture_extension(path) || !path.has_extension());
    if (!is_broken_link && !entry.is_regular_file(ignored)) continue;
    if (is_broken_link || is_meant_as_picture(path)) {
      found.emplace_back(natural_key(path.stem().string()), path);
    } else if (has_unsupported_extension(path)) {
      unsupported.push_back(path.filename());
    }
  }
  if (error) throw Error(fmt::format("cannot read {}: {}", folder.string(), error.message()));
  if (!unsupported.empty()) {
    warn(fmt::format(
        "{} holds {} picture{} in an unsupported format, such as {}: save {} as JPEG or PNG.",
        folder.string(), unsupported.size(), unsupported.size() == 1 ? "" : "s",
        std::ranges::min(unsupported).string(), unsupported.size() == 1 ? "it" : "them"));
  }
  if (found.empty()) {
    throw Error(
        fmt::format("{} holds no JPEG, PNG, BMP, TIFF, PGM/PPM or WebP pictures. For a video, name "
                    "the file itself.",
                    folder.string()));
  }
  std::ranges::sort(found);
  std::vector<Path> paths;
  paths.reserve(found.size());
  for (auto& [key, path] : found) paths.push_back(std::move(path));
  return paths;
}

/// Reads a list of picture files as frames. Several files are decoded at once, and given in order.
/// If there is only one file, each of its pages is a frame.
class PictureReader final : public FrameReader {
 public:
  PictureReader(const std::vector<std::string>& names, const SourceOptions& options)
      : paths_(list_pictures(names, options.warn)), options_(options) {
    if (paths_.size() == 1) paths_.resize(only_file_.emplace(paths_[0]).pages(), Path(paths_[0]));
    const auto count = std::ssize(paths_);
    info_ = {.kind = SourceKind::images,
             .name = names.size() == 1 ? names[0]
                                       : fmt::format("{} and {} more", names[0], names.size() - 1),
             .mode = fmt::format("{}{}", count, count == 1 ? " picture" : " pictures"),
             .frames_per_s = options.camera.frames_per_s.value_or(30),
             .frame_count = count};
  }

  std::optional<ReadResult> read() override {
    if (position_ >= std::ssize(paths_)) return std::nullopt;
    const std::int64_t position = position_++;
    const std::string name = paths_.at(position);
    Picture picture;
    try {
      picture = only_file_ ? decode(*only_file_, position) : take_from_workers(position);
    } catch (const Error& error) {
      if (paths_.size() == 1) throw;
      return ReadResult{.warning = fmt::format("{}. It is skipped.", error.what())};
    }
    ReadResult reading{.frame = std::move(picture.frame)};
    if (picture.holds_several && !only_file_) {
      reading.warning = name +
                        " holds several pictures, and only the first is read. "
                        "To range them all, give this file as the only source.";
    }
    if (options_.fixed_geometry && options_.camera.as_stored != true)
      check_orientation(name, picture.tag, reading);
    reading.frame->stamp.sequence = position;
    reading.frame->stamp.time = std::chrono::microseconds(
        std::llround(static_cast<double>(position) * 1e6 / info_.frames_per_s));
    return reading;
  }

  void seek(std::int64_t position) override {
    started_.clear();
    position_ = std::max<std::int64_t>(position, 0);
  }
  SourceInfo info() const override { return info_; }
  std::string origin(const Frame& frame) const override { return paths_.at(frame.stamp.sequence); }

 private:
  struct Picture {
    std::optional<Frame> frame;
    Orientation tag;
    bool holds_several = false;  ///< The file has further pages, or is an animation.
  };

  struct StartedPicture {
    std::future<Picture> decoded;  ///< Getting it throws an Error if the file cannot be read.
    double budget_share = 0;
  };

  /// Pictures are decoded side by side only as far as they fit into a budget of memory. This
  /// returns the share that a file takes. JPEGs get enough to keep up with an MJPEG video of 12
  /// megapixels. Other formats get less, since libav needs more memory while it decodes them.
  static double budget_share_of(const PictureFile& file) {
    constexpr double jpeg_budget_bytes = 128e6;
    constexpr double other_budget_bytes = 26e6;
    return static_cast<double>(file.memory_bytes()) /
           (file.is_jpeg() ? jpeg_budget_bytes : other_budget_bytes);
  }

  /// Any thread may call it.
  Picture decode(PictureFile& file, std::size_t page) const {
    auto [frame, tag] = file.read(page, options_.camera, options_.pool, jpeg_decoder_);
    return {std::move(frame), tag, file.pages() > 1 || file.is_animation()};
  }

  /// Returns the picture at `position`, after giving the files that follow it to idle workers.
  Picture take_from_workers(std::size_t position) {
    double free_share = 1;
    for (const StartedPicture& started : started_) free_share -= started.budget_share;
    // The next file is likely to need as much as the last.
    while (started_.size() < std::min(jpeg_workers(), paths_.size() - position) &&
           (started_.empty() || started_.back().budget_share <= free_share)) {
      started_.push_back(start(paths_.at(position + started_.size()), free_share));
      free_share -= started_.back().budget_share;
    }
    std::future<Picture> oldest = std::move(started_.front().decoded);
    started_.pop_front();
    return oldest.get();
  }

  /// Reads a file, and starts to decode it on a worker. If it needs more than `free_share`,
  /// it is decoded only when its turn comes.
  [[nodiscard]] StartedPicture start(const Path& path, double free_share) const {
    try {
      auto file = std::make_unique<PictureFile>(path);
      const double share = budget_share_of(*file);
      const auto launch = share <= free_share ? std::launch::async : std::launch::deferred;
      return {std::async(launch, [this, file = std::move(file)] { return decode(*file, 0); }),
              share};
    } catch (const Error&) {
      std::promise<Picture> failed;
      failed.set_exception(std::current_exception());
      return {failed.get_future()};
    }
  }

  /// Warns if the first picture is turned by its EXIF orientation, and throws Error if a later
  /// picture's orientation differs. The tag records how the camera was held, but the laser is fixed
  /// to the camera, so turning only some pictures would invalidate the calibration. The warning is
  /// left out if the user has chosen an orientation, in which case `as_stored` has a value.
  void check_orientation(const std::string& name, Orientation tag, ReadResult& reading) {
    if (!first_tag_ && tag != Orientation{} && !options_.camera.as_stored) {
      reading.warning += (reading.warning.empty() ? "" : "\n") + name +
                         " is turned by its EXIF orientation tag. That must be the same when "
                         "calibrating and when ranging; --orientation stored ignores it.";
    }
    if (!first_tag_) first_tag_.emplace(name, tag);
    if (tag == first_tag_->second) return;
    throw Error(fmt::format(
        "{} and {} have different EXIF orientation tags, which would turn the laser with them.\n"
        "Give --orientation stored to ignore the tags, when calibrating and when ranging.",
        first_tag_->first, name));
  }

  std::vector<Path> paths_;  ///< The file of each frame.
  SourceOptions options_;
  std::optional<PictureFile> only_file_;  ///< Kept open if the source is a single file.
  SourceInfo info_;
  std::int64_t position_ = 0;
  /// The file name and the EXIF orientation of the first picture that was read.
  std::optional<std::pair<std::string, Orientation>> first_tag_;
  JpegDecoder jpeg_decoder_{options_.pool};
  /// The pictures from `position_` on. This is declared last, so that the workers end before the
  /// other members are destroyed.
  std::deque<StartedPicture> started_;
};

}  // namespace

std::vector<Path> list_pictures(const std::vector<std::string>& names, const Warn& warn) {
  std::vector<Path> paths;
  for (const std::string& name : names) {
    std::error_code error;
    const bool is_folder = std::filesystem::is_directory(name, error);
    if (error) throw Error(fmt::format("cannot read {}: {}", name, error.message()));
    const std::vector<Path> more = is_folder ? pictures_in(name, warn) : std::vector<Path>{name};
    paths.insert(paths.end(), more.begin(), more.end());
  }
  return paths;
}

bool is_meant_as_picture(const Path& path) {
  if (has_picture_extension(path)) return true;
  const std::string extension = to_lower(path.extension().string());
  if (extension == ".mjpg" || extension == ".mjpeg") return false;  // A video of bare JPEGs.
  try {
    return holds_picture(path);
  } catch (const Error&) {
    return false;
  }
}

std::unique_ptr<FrameSource> open_pictures(const std::vector<std::string>& names,
                                           const SourceOptions& options) {
  return read_ahead(std::make_unique<PictureReader>(names, options), options.warn);
}

}  // namespace rangeline
