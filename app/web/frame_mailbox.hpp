#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "app/web/picture_choice.hpp"
#include "app/web/wakeup.hpp"

namespace rangeline::web {

struct EncodedPicture {
  std::int64_t first_number = 0;  ///< The first PublishedFrame that had this picture.
  Size frame_size;
  Region region;  ///< The part of the frame that it shows.
  Size size;
  std::string jpeg;
  std::string spectrum_jpeg;  ///< It is empty except in the focus view.
};

/// A state and the picture that it belongs to. Both are encoded once, for all clients.
struct PublishedFrame {
  std::int64_t number = 0;
  std::int64_t setup_number = 0;
  std::string state_json;
  std::shared_ptr<const EncodedPicture> picture;  ///< Null if there is none, or nobody wants it.
  std::optional<std::string> ranging_problem;
};

/// Where the requests wait for frames, and the session's thread learns what they wait for. It holds
/// only the latest frame, so a slow client skips frames and uses no more memory than a fast one.
class FrameMailbox {
 public:
  using Time = std::chrono::steady_clock::time_point;

  /// A request gets a frame only if it was still the newest this shortly before the request came.
  static constexpr std::chrono::milliseconds max_age{250};

  /// What one request waits for.
  struct Query {
    std::optional<PictureChoice> picture;
    std::optional<std::int64_t> after;  ///< The client has this frame, and would prefer another.
    /// The frame must show the effect of every action so far. A picture, if one is asked for, must
    /// be exactly as chosen, whereas viewers share one that covers all their choices.
    bool is_strict = false;
  };
  /// What all requests together wait for.
  struct Demand {
    std::optional<PictureChoice> picture;
    std::int64_t actions = 0;  ///< How many actions have been carried out.
    friend bool operator==(const Demand&, const Demand&) = default;
  };

  explicit FrameMailbox(Wakeup& wakeup) : wakeup_(wakeup) {}

  /// Waits for a fresh frame. Throws a Refusal if none comes, or the mailbox is closed.
  std::shared_ptr<const PublishedFrame> await(const Query& query);
  /// Ends all waiting, now and later.
  void close();

  void count_action();
  /// Returns nothing while no request is waiting.
  [[nodiscard]] std::optional<Demand> demand();
  /// Says that `frame` was the newest at `time`, and which demand it meets. It may be the same
  /// frame as before.
  void publish(std::shared_ptr<const PublishedFrame> frame, Time time, const Demand& met);
  /// Gives the reason why no frame can be made, for the requests that time out.
  void report_failure(const std::string& reason);

 private:
  /// A request that is waiting, or was until a moment ago.
  struct Waiter {
    Query query;
    std::optional<Time> left;  ///< When it stopped waiting.
  };

  [[nodiscard]] bool fulfils(const Query& query, Time asked, std::int64_t actions) const;

  Wakeup& wakeup_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Waiter> waiters_;
  std::int64_t actions_ = 0;
  std::shared_ptr<const PublishedFrame> latest_;
  Time latest_time_;
  Demand met_;
  std::optional<std::string> failure_;
  bool is_closed_ = false;
};

}  // namespace rangeline::web
