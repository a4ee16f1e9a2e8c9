#pragma once

#include <unistd.h>

#include <sys/file.h>
#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace rangeline {

/// Owns a file descriptor and closes it. A negative number, as from a failed open(), means that
/// there is no descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  /// Takes an exclusive advisory lock on the file, which lasts until the descriptor is closed.
  /// Returns false only if someone else holds the lock, so a file system without locks passes.
  [[nodiscard]] bool try_lock() const {
    return ::flock(number_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  }

 private:
  int number_ = -1;
};

/// Returns the message for a value of errno. Unlike strerror(), it is thread-safe.
inline std::string errno_text(int error_number) {
  return std::generic_category().message(error_number);
}

}  // namespace rangeline
