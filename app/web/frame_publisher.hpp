#pragma once

#include "app/model/session.hpp"
#include "app/web/frame_mailbox.hpp"

namespace rangeline::web {

/// Whether a result is from this rig. The result's own rig differs from it in that automatic scan
/// lines have been resolved to rows or columns.
bool was_ranged_with(const Result& result, const Rig& rig);

/// Updates a session, and publishes its state and picture while a request waits for them. Only the
/// session's thread uses it.
///
/// It makes frames at a rate that follows from their measured cost, so that the preview leaves most
/// of the processor to the ranging. After an action it does not wait, until the effect is shown.
class FramePublisher {
 public:
  using Time = FrameMailbox::Time;

  FramePublisher(ui::Session& session, FrameMailbox& mailbox, Wakeup& wakeup)
      : session_(session), mailbox_(mailbox), wakeup_(wakeup) {}

  /// Does the work that is due, without waiting for anything. Returns when to call it again, unless
  /// the wake-up is signalled before that.
  Time step();

 private:
  void begin_frame_if_due(const FrameMailbox::Demand& demand, Time now);
  void request_picture();
  void finish_frame_if_ready();
  void publish(Time now);
  void check_setup(Time now);
  [[nodiscard]] bool awaits_edited_frame(Time now) const;
  [[nodiscard]] bool shows_present_rig() const;
  [[nodiscard]] std::shared_ptr<const EncodedPicture> encoded_picture();

  ui::Session& session_;
  FrameMailbox& mailbox_;
  Wakeup& wakeup_;

  bool is_making_frame_ = false;
  bool has_change_ = false;      ///< The session has changed since the last frame was begun.
  FrameMailbox::Demand demand_;  ///< What the last frame was begun for.
  Time begun_;
  Time next_allowed_;
  Size viewport_frame_size_{1, 1};  ///< The size of frame that the viewport is set for.

  std::int64_t actions_shown_ = 0;
  /// Since when a request has been waiting after an action whose effect has not been shown yet.
  std::optional<Time> action_pending_since_;

  std::shared_ptr<const PublishedFrame> latest_ = std::make_shared<PublishedFrame>();
  std::shared_ptr<const Picture> encoded_from_;  ///< The source of the latest frame's JPEG.

  std::int64_t setup_number_ = 0;
  std::string setup_json_;
  Rig setup_rig_;
  Time setup_checked_;
};

}  // namespace rangeline::web
