#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "rangeline/frame.hpp"

namespace rangeline {

/// Holds the idle buffers of a FramePool, and allocates more when they run out. It is thread-safe.
class FramePool::FreeList {
 public:
  using Memory = std::shared_ptr<std::uint8_t>;
  using Allocate = std::function<Memory(std::size_t size_bytes)>;

  explicit FreeList(Allocate allocate) : allocate_(std::move(allocate)) {}

  /// Returns an idle buffer of exactly this size, or else a new buffer.
  Memory take(std::size_t size_bytes);
  void put_back(Memory memory, std::size_t size_bytes);
  /// Returns whether an address lies in one of this list's buffers, idle or not.
  [[nodiscard]] bool holds(const std::uint8_t* address);

 private:
  struct Idle {
    Memory memory;
    std::size_t size_bytes;
  };
  Allocate allocate_;
  std::mutex mutex_;
  std::vector<Idle> idle_;
  std::map<const std::uint8_t*, const std::uint8_t*> starts_by_end_;  ///< Of all the buffers.
};

}  // namespace rangeline
