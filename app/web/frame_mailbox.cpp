#include "app/web/frame_mailbox.hpp"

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

std::shared_ptr<const PublishedFrame> FrameMailbox::await(const Query& query) {
  const Time asked = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  const auto is_fulfilled = [&, actions = actions_] { return fulfils(query, asked, actions); };
  const auto is_new = [&] { return is_fulfilled() && latest_->number != query.after; };
  if (!is_new()) wakeup_.signal();

  std::erase_if(waiters_, [&](const Waiter& earlier) {
    const bool is_repeated = !query.is_strict && earlier.query.picture == query.picture;
    return earlier.left &&
           (is_repeated || earlier.query.is_strict || waiters_.size() > max_connections);
  });
  Waiter& waiter = waiters_.emplace_back(Waiter{query});
  changed_.wait_until(lock, asked + long_poll_time, [&] { return is_closed_ || is_new(); });
  changed_.wait_until(lock, asked + max_frame_wait, [&] { return is_closed_ || is_fulfilled(); });
  waiter.left = std::chrono::steady_clock::now();

  if (is_closed_) throw Refusal(HttpStatus::unavailable, "rangeline is ending");
  if (!is_fulfilled())
    throw Refusal(HttpStatus::unavailable, failure_.value_or("no new frame has come. Try again."));
  return latest_;
}

bool FrameMailbox::fulfils(const Query& query, Time asked, std::int64_t actions) const {
  if (!latest_ || latest_time_ < asked - max_age) return false;
  if (query.is_strict && met_.actions < actions) return false;
  if (!query.picture) return true;
  if (query.is_strict)
    return latest_->ranging_problem || (latest_->picture && met_.picture == query.picture);
  if (!met_.picture) return false;
  return !latest_->picture || join_choices(*met_.picture, *query.picture) == *met_.picture;
}

void FrameMailbox::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

void FrameMailbox::count_action() {
  const std::scoped_lock lock(mutex_);
  ++actions_;
}

std::optional<FrameMailbox::Demand> FrameMailbox::demand() {
  const Time now = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  std::erase_if(waiters_, [&](const Waiter& waiter) {
    return waiter.left && *waiter.left + choice_lifetime < now;
  });
  if (std::ranges::all_of(waiters_, [](const Waiter& each) { return each.left.has_value(); }))
    return std::nullopt;
  // A strict query has the picture to itself once it has waited longest, so that nobody starves.
  const auto first = std::ranges::find_if(
      waiters_, [](const Waiter& each) { return !each.left && each.query.picture; });
  if (first != waiters_.end() && first->query.is_strict)
    return Demand{first->query.picture, actions_};
  Demand all{.actions = actions_};
  for (const Waiter& each : waiters_) {
    if (const auto& picture = each.query.picture; picture && !each.query.is_strict)
      all.picture = join_choices(all.picture.value_or(*picture), *picture);
  }
  return all;
}

void FrameMailbox::publish(std::shared_ptr<const PublishedFrame> frame, Time time,
                           const Demand& met) {
  const std::scoped_lock lock(mutex_);
  latest_ = std::move(frame);
  latest_time_ = time;
  met_ = met;
  failure_.reset();
  changed_.notify_all();
}

void FrameMailbox::report_failure(const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  failure_ = reason;
}

}  // namespace rangeline::web
