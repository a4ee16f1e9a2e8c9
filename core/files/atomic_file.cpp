#include "core/files/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <optional>
#include <tuple>

namespace rangeline {
namespace {

namespace fs = std::filesystem;

/// After abandon_stalled_pipes(), a pipe that accepts no data for this long counts as closed.
constexpr int pipe_stall_ms = 1000;
std::atomic<bool> wait_for_stalled_pipes = true;

/// Makes a pipe non-blocking, so that a write can give up on a stalled reader. The pipe is
/// reopened, because setting O_NONBLOCK would also affect other processes that share the open file.
Descriptor non_blocking_if_pipe(Descriptor file) {
  struct stat status {};
  if (::fstat(file.get(), &status) != 0 || !S_ISFIFO(status.st_mode)) return file;
  Descriptor reopened(::open(fmt::format("/proc/self/fd/{}", file.get()).c_str(),
                             O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  return reopened ? std::move(reopened) : std::move(file);
}

/// Returns the path at the end of a chain of symbolic links, whether or not a file exists there.
/// Returns nothing if the chain leads to an open descriptor, as /dev/stdout does, because the file
/// behind a descriptor must be written and not replaced.
std::optional<fs::path> final_target(fs::path path) {
  constexpr int max_links = 40;  // Linux's own limit.
  std::error_code error;
  for (int links = 0; links < max_links && fs::is_symlink(path, error); ++links) {
    const fs::path folder = fs::canonical(fs::absolute(path).parent_path(), error);
    if (folder.string().starts_with("/proc/")) return std::nullopt;
    path = folder / fs::read_symlink(path, error);
  }
  return path;
}

/// Returns the name of the temporary file. It is a hidden file in the target's folder, since a
/// rename is atomic only within one file system. Every run uses the same name, so that a second run
/// finds the lock that the first one holds.
fs::path temporary_beside(const fs::path& target) {
  constexpr std::size_t max_stem_bytes = 200;  // The whole name may have 255 bytes.
  const std::string name = target.filename();
  return target.parent_path() / fmt::format(".{}.{:x}.tmp", name.substr(0, max_stem_bytes),
                                            std::hash<std::string>()(name));
}

/// Makes a rename survive a power cut. A failure is ignored: not every file system can do this, and
/// the path holds a complete file either way.
void sync_folder_of(const fs::path& file) {
  const Descriptor folder(::open(fs::absolute(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder) ::fsync(folder.get());
}

}  // namespace

AtomicFile::AtomicFile(const fs::path& path) : name_(path == "-" ? "standard output" : path) {
  if (path == "-") {
    descriptor_ = Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    if (!descriptor_) fail(errno);
    descriptor_ = non_blocking_if_pipe(std::move(descriptor_));
    return;
  }
  struct stat old {};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || !path.has_filename())) fail(errno);
  const auto target = final_target(path);
  if (!target || (exists && !S_ISREG(old.st_mode))) {
    descriptor_ = Descriptor(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!descriptor_) fail(errno);
    descriptor_ = non_blocking_if_pipe(std::move(descriptor_));
    return;
  }
  // A rename ignores the write protection of the file that it replaces, so that is checked here.
  if (exists && ::access(path.c_str(), W_OK) != 0) fail(errno);
  target_ = *target;
  refuse_if_in_use();
  const mode_t mode = exists ? old.st_mode & 0777 : 0666;
  create_temporary(mode);
  if (exists) {
    // Only root may keep another user's ownership, and not every file system has permissions.
    std::ignore = ::fchown(descriptor_.get(), old.st_uid, old.st_gid);
    std::ignore = ::fchmod(descriptor_.get(), mode);
  }
}

void AtomicFile::create_temporary(mode_t mode) {
  const fs::path temporary = temporary_beside(target_);
  // Another run may rename or delete the file between open() and the lock. So this also checks that
  // the name still belongs to the locked file.
  const auto lock_and_verify = [&](const Descriptor& file) {
    struct stat opened {};
    struct stat named {};
    return file.try_lock() && ::fstat(file.get(), &opened) == 0 &&
           ::stat(temporary.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
  };
  if (const Descriptor old(::open(temporary.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)); old) {
    if (!lock_and_verify(old)) fail(EBUSY);
    ::unlink(temporary.c_str());  // A run that was killed has left it behind.
  }
  descriptor_ =
      Descriptor(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!descriptor_) fail(errno == EEXIST ? EBUSY : errno);
  if (!lock_and_verify(descriptor_)) fail(EBUSY);
  temporary_ = temporary;
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_.get(), text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd output{.fd = descriptor_.get(), .events = POLLOUT};
      if (::poll(&output, 1, pipe_stall_ms) == 0 && !wait_for_stalled_pipes) fail(EPIPE);
    } else if (errno != EINTR) {
      fail(errno);
    }
  }
}

void AtomicFile::write(std::span<const std::uint8_t> bytes) {
  write(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

void AtomicFile::append_records(std::string_view records, std::string_view trailer) {
  if (!seekable()) return write(records);
  try {
    seek(record_bytes_);
    trailer.empty() ? write(records) : write(std::string(records).append(trailer));
  } catch (const Error& error) {
    if (record_bytes_ == 0) throw;
    // Restore the file to how the previous call left it, and keep that.
    overwrite(record_bytes_, trailer_);
    std::ignore =
        ::ftruncate(descriptor_.get(), static_cast<off_t>(record_bytes_ + trailer_.size()));
    commit();
    throw Error(fmt::format("{}. It holds what was ranged until then.", error.what()));
  }
  record_bytes_ += records.size();
  trailer_ = trailer;
}

bool AtomicFile::has_unread_bytes() const {
  const int file = descriptor_.get();
  struct stat status {};
  pollfd reader{.fd = file};
  // With no events requested, poll() only reports that the reader has gone.
  if (seekable() || ::fstat(file, &status) != 0 || ::poll(&reader, 1, 0) != 0) return false;
  // Some launchers connect a child's output through a local socket instead of a pipe.
  int domain = 0;
  socklen_t size = sizeof domain;
  const bool local =
      ::getsockopt(file, SOL_SOCKET, SO_DOMAIN, &domain, &size) == 0 && domain == AF_UNIX;
  int unread = 0;
  if (local || S_ISFIFO(status.st_mode)) ::ioctl(file, local ? TIOCOUTQ : FIONREAD, &unread);
  return unread > 0;
}

void AtomicFile::seek(std::uint64_t offset_bytes) const {
  if (::lseek(descriptor_.get(), static_cast<off_t>(offset_bytes), SEEK_SET) < 0) fail(errno);
}

void AtomicFile::overwrite(std::uint64_t offset_bytes, std::string_view text) {
  if (!seekable()) fail(ESPIPE);
  seek(offset_bytes);
  write(text);
  if (::lseek(descriptor_.get(), 0, SEEK_END) < 0) fail(errno);
}

void AtomicFile::refuse_if_in_use() const {
  const Descriptor old(::open(target_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (old && !old.try_lock()) fail(EBUSY);
}

void AtomicFile::publish() {
  if (temporary_.empty()) return;
  refuse_if_in_use();
  if (::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  temporary_.clear();
}

void AtomicFile::commit() {
  if (!target_.empty()) {
    if (::fsync(descriptor_.get()) != 0 && errno != EINVAL) fail(errno);
    publish();
    sync_folder_of(target_);
  }
  descriptor_ = {};
}

void AtomicFile::fail(int error_number) const {
  if (error_number == EPIPE) throw ClosedPipe(fmt::format("the reader of {} has gone", name_));
  if (error_number == EBUSY && seekable())
    throw Error(fmt::format("cannot write {}: another run is writing it", name_));
  throw Error(
      fmt::format("cannot write {}: {}", name_,
                  error_number == ENOENT ? "its folder does not exist" : errno_text(error_number)));
}

void abandon_stalled_pipes() { wait_for_stalled_pipes = false; }

void write_file(const fs::path& path, std::string_view content) {
  AtomicFile file(path);
  file.write(content);
  file.commit();
}

}  // namespace rangeline
