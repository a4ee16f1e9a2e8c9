#include <algorithm>
#include <new>

#include "core/image/frame_internals.hpp"
#include "core/image/free_list.hpp"

namespace rangeline {
namespace {

// Buffers are whole, aligned pages, because an integrated GPU can use only those without a copy.
constexpr std::size_t page_bytes = 4096;

FramePool::FreeList::Memory allocate_pages(std::size_t size_bytes) {
  static constexpr std::align_val_t alignment{page_bytes};
  return {static_cast<std::uint8_t*>(::operator new(size_bytes, alignment)),
          [](std::uint8_t* memory) { ::operator delete(memory, alignment); }};
}

}  // namespace

FramePool::FreeList::Memory FramePool::FreeList::take(std::size_t size_bytes) {
  {
    const std::scoped_lock lock(mutex_);
    // The buffer that was used last is the likeliest to be in the cache.
    const auto found =
        std::ranges::find(idle_.rbegin(), idle_.rend(), size_bytes, &Idle::size_bytes);
    if (found != idle_.rend()) {
      Memory memory = std::move(found->memory);
      idle_.erase(std::next(found).base());
      return memory;
    }
    // Free the oldest idle buffer, so that buffers of sizes that are no longer used do not pile up.
    if (!idle_.empty()) {
      starts_by_end_.erase(idle_.front().memory.get() + idle_.front().size_bytes);
      idle_.erase(idle_.begin());
    }
  }
  Memory memory = allocate_(size_bytes);
  const std::scoped_lock lock(mutex_);
  starts_by_end_.emplace(memory.get() + size_bytes, memory.get());
  return memory;
}

bool FramePool::FreeList::holds(const std::uint8_t* address) {
  const std::scoped_lock lock(mutex_);
  const auto found = starts_by_end_.upper_bound(address);
  return found != starts_by_end_.end() && std::less_equal()(found->second, address);
}

void FramePool::FreeList::put_back(Memory memory, std::size_t size_bytes) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back({std::move(memory), size_bytes});
}

FramePool::FramePool() : buffers_(std::make_shared<FreeList>(allocate_pages)) {}

FramePool::FramePool(std::shared_ptr<FreeList> buffers) : buffers_(std::move(buffers)) {}

bool FramePool::holds(const Frame& frame) const {
  return buffers_->holds(FrameInternals::stored_bytes(frame).data());
}

FramePool::Buffer FramePool::acquire(std::size_t size_bytes) const {
  const std::size_t capacity = (size_bytes / page_bytes + 1) * page_bytes;
  FreeList::Memory memory = buffers_->take(capacity);
  std::uint8_t* const start = memory.get();
  auto give_back = [buffers = buffers_, memory = std::move(memory), capacity](void*) mutable {
    buffers->put_back(std::move(memory), capacity);
  };
  return {{start, size_bytes}, std::shared_ptr<void>(start, std::move(give_back))};
}

}  // namespace rangeline
