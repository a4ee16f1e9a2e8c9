#include "core/poses/pose_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>

#include <thread>

#include "core/base/text.hpp"
#include "core/files/descriptor.hpp"
#include "core/files/line_decoder.hpp"
#include "core/poses/pose_parser.hpp"
#include "core/poses/pose_table.hpp"

namespace rangeline {
namespace {

Error cannot_read_poses(const std::string& name, int error_number) {
  return Error(fmt::format("cannot read the poses in {}: {}", name, errno_text(error_number)));
}

/// Reads a file or a pipe into a PoseTable.
class PoseFile final : public PoseSource {
 public:
  PoseFile(Descriptor file, const PoseTable::Options& options, bool has_motion_option)
      : file_(std::move(file)),
        name_(options.name),
        warn_(options.warn),
        has_motion_option_(has_motion_option),
        is_live_(options.waits_briefly),
        decoder_(name_),
        parser_(name_),
        table_(options) {
    if (is_pipe()) {
      reader_ = std::jthread([this](const std::stop_token& stop) { follow_pipe(stop); });
      return;
    }
    while (read_more()) continue;
    add_lines(decoder_.finish());
    parser_.finish();
    table_.end();
  }
  ~PoseFile() override { table_.stop(); }

  PoseAnswer pose_at(const Stamp& stamp, const Rig& rig) override {
    return table_.pose_at(stamp, rig);
  }
  [[nodiscard]] bool has_one_pose_per_cycle(const Stamp& stamp,
                                            std::int64_t lit_span_frames) const override {
    return table_.has_one_pose_per_cycle(stamp, lit_span_frames);
  }
  [[nodiscard]] bool may_wait() const override { return is_pipe(); }
  void stop() override { table_.stop(); }

 private:
  [[nodiscard]] bool is_pipe() const { return table_.may_wait(); }

  /// Reads once, and adds the rows that are then complete. Returns false at the end of the input.
  bool read_more() {
    std::array<char, 1 << 16> bytes{};
    const ssize_t count = ::read(file_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) throw cannot_read_poses(name_, errno);
    if (count > 0) add_lines(decoder_.add({bytes.data(), static_cast<std::size_t>(count)}));
    return count != 0;
  }

  void add_lines(std::string_view text) {
    while (!text.empty()) {
      const std::optional<PoseRow> row = parser_.parse(take_line(text));
      if (!row) continue;
      if (has_motion_option_ && parser_.kind().values == PoseKind::Values::pose)
        throw Error(name_ + " holds whole poses, so leave out --step and --turntable");
      try {
        table_.add(parser_.kind(), *row);
      } catch (const Error& error) {
        throw Error(parser_.place() + ": " + error.what());
      }
    }
  }

  /// The body of the reading thread.
  void follow_pipe(const std::stop_token& stop) {
    constexpr int stop_check_ms = 50;
    try {
      // A named pipe that has had no writer yet is not ready, although read() would report its end.
      for (bool is_open = true; is_open;) {
        if (stop.stop_requested()) return;
        pollfd ready{.fd = file_.get(), .events = POLLIN};
        if (::poll(&ready, 1, stop_check_ms) > 0) is_open = read_more();
      }
      if (const std::string rest = decoder_.finish(); !trim(rest).empty()) {
        warn_(fmt::format(
            "{} ends without a newline, so its last line may be cut off and is not read: {}", name_,
            abridged(trim(rest))));
      }
      // A live source goes on without poses, for the sake of its guard and its recording.
      if (!is_live_) parser_.finish();
      table_.end();
    } catch (const std::exception&) {
      table_.end(std::current_exception());
    }
  }

  Descriptor file_;
  std::string name_;
  Warn warn_;
  bool has_motion_option_;
  bool is_live_;
  LineDecoder decoder_;
  PoseParser parser_;
  PoseTable table_;
  std::jthread reader_;
};

}  // namespace

std::unique_ptr<PoseSource> open_pose_file(const PipelineOptions& options,
                                           const SourceInfo& source) {
  const std::string& path = options.poses.value();
  PoseTable::Options table{.name = is_standard_input(path) ? "standard input" : path,
                           .waits_briefly = source.live,
                           .warn = options.warn};
  Descriptor file(is_standard_input(path)
                      ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                      : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) throw cannot_read_poses(table.name, errno);
  if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
    table.when_full = PoseTable::WhenFull::wait;
  // A video's rate may vary, so its length gets a wide margin. A recording may have long outages.
  if (source.frame_count && source.frames_per_s > 0 && source.kind != SourceKind::recording)
    table.longest_source_s = 10 * static_cast<double>(*source.frame_count) / source.frames_per_s;
  return std::make_unique<PoseFile>(std::move(file), table, options.step || options.turntable);
}

}  // namespace rangeline
