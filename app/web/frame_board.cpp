#include "app/web/frame_board.hpp"

#include <algorithm>

#include "app/web/http/limits.hpp"

namespace rangeline::web {
namespace {

/// A viewer is answered after this time even if nothing has changed, so that it can tell a still
/// scene from a lost connection.
constexpr std::chrono::milliseconds long_poll_time{500};
/// The longest wait for a fresh frame. The first picture may have to wait for its kernel to
/// compile.
constexpr std::chrono::seconds max_frame_wait{10};
/// A viewer's choice of picture outlasts its request by this time. Otherwise the picture would
/// alternate between the choices of viewers whose requests do not overlap.
constexpr std::chrono::milliseconds choice_lifetime{500};

}  // namespace

std::shared_ptr<const PublishedFrame> FrameBoard::await(const Order& order) {
  const Time asked = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  const auto is_fulfilled = [&, actions = actions_] { return fulfils(order, asked, actions); };
  const auto is_new = [&] { return is_fulfilled() && latest_->number != order.after; };
  if (!is_new()) alarm_.ring();

  std::erase_if(watchers_, [&](const Watcher& earlier) {
    const bool is_repeated = !order.is_strict && earlier.order.picture == order.picture;
    return earlier.left &&
           (is_repeated || earlier.order.is_strict || watchers_.size() > max_connections);
  });
  Watcher& watcher = watchers_.emplace_back(Watcher{order});
  changed_.wait_until(lock, asked + long_poll_time, [&] { return is_closed_ || is_new(); });
  changed_.wait_until(lock, asked + max_frame_wait, [&] { return is_closed_ || is_fulfilled(); });
  watcher.left = std::chrono::steady_clock::now();

  if (is_closed_) throw Refusal(HttpStatus::unavailable, "rangeline is ending");
  if (!is_fulfilled())
    throw Refusal(HttpStatus::unavailable, failure_.value_or("no new frame has come. Try again."));
  return latest_;
}

bool FrameBoard::fulfils(const Order& order, Time asked, std::int64_t actions) const {
  if (!latest_ || latest_time_ < asked - max_age) return false;
  if (order.is_strict && met_.actions < actions) return false;
  if (!order.picture) return true;
  if (order.is_strict)
    return latest_->ranging_problem || (latest_->picture && met_.picture == order.picture);
  if (!met_.picture) return false;
  return !latest_->picture || join_choices(*met_.picture, *order.picture) == *met_.picture;
}

void FrameBoard::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

void FrameBoard::count_action() {
  const std::scoped_lock lock(mutex_);
  ++actions_;
}

std::optional<FrameBoard::Demand> FrameBoard::demand() {
  const Time now = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  std::erase_if(watchers_, [&](const Watcher& watcher) {
    return watcher.left && *watcher.left + choice_lifetime < now;
  });
  if (std::ranges::all_of(watchers_, [](const Watcher& each) { return each.left.has_value(); }))
    return std::nullopt;
  // A strict order has the picture to itself once it has waited longest, so that nobody starves.
  const auto first = std::ranges::find_if(
      watchers_, [](const Watcher& each) { return !each.left && each.order.picture; });
  if (first != watchers_.end() && first->order.is_strict)
    return Demand{first->order.picture, actions_};
  Demand all{.actions = actions_};
  for (const Watcher& each : watchers_) {
    if (const auto& picture = each.order.picture; picture && !each.order.is_strict)
      all.picture = join_choices(all.picture.value_or(*picture), *picture);
  }
  return all;
}

void FrameBoard::publish(std::shared_ptr<const PublishedFrame> frame, Time time,
                         const Demand& met) {
  const std::scoped_lock lock(mutex_);
  latest_ = std::move(frame);
  latest_time_ = time;
  met_ = met;
  failure_.reset();
  changed_.notify_all();
}

void FrameBoard::report_failure(const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  failure_ = reason;
}

}  // namespace rangeline::web
