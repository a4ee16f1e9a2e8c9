#include "core/image/deferred_rows.hpp"

#include "core/image/frame_internals.hpp"

namespace rangeline {
namespace {

/// A frame's owner is a pointer to void. Storing the DeferredRows in the owner's deleter lets
/// std::get_deleter find it again, and so distinguishes a frame with deferred rows from any other.
struct DeferredRowsHolder {
  std::shared_ptr<DeferredRows> rows;
  void operator()(const void* /*unused*/) { rows.reset(); }
};

DeferredRows* deferred_rows_of(const Frame& frame) {
  const auto* const holder = std::get_deleter<DeferredRowsHolder>(FrameInternals::owner(frame));
  return holder == nullptr ? nullptr : holder->rows.get();
}

}  // namespace

std::span<const std::uint8_t> Frame::bytes() const {
  if (DeferredRows* const deferred = deferred_rows_of(*this)) deferred->provide({});
  return bytes_;
}

Frame deferred_frame(const FrameLayout& layout, std::span<const std::uint8_t> bytes,
                     std::shared_ptr<DeferredRows> rows) {
  return {layout, bytes,
          std::shared_ptr<const void>(bytes.data(), DeferredRowsHolder{std::move(rows)})};
}

RowRange rows_at_hand(const Frame& frame) {
  const DeferredRows* const deferred = deferred_rows_of(frame);
  return deferred == nullptr ? RowRange{} : deferred->first_rows();
}

Frame valid_in_rows(const Frame& frame, RowRange rows) {
  DeferredRows* const deferred = deferred_rows_of(frame);
  if (deferred == nullptr) return frame;
  deferred->provide(rows);
  Frame plain(frame.layout(), FrameInternals::stored_bytes(frame), std::make_shared<Frame>(frame));
  plain.stamp = frame.stamp;
  return plain;
}

}  // namespace rangeline
