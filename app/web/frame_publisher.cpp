#include "app/web/frame_publisher.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/web/api/api.hpp"
#include "app/web/json_text.hpp"
#include "core/media/jpeg/rgba_jpeg.hpp"

namespace rangeline::web {
namespace {

using Duration = std::chrono::steady_clock::duration;

/// The time from one frame to the next is this many times what the frame took to make.
constexpr int period_per_cost = 8;
constexpr Duration min_frame_period = std::chrono::milliseconds(30);
constexpr Duration max_frame_period = std::chrono::milliseconds(500);
/// Losing a camera and the expiry of a message send no wake-up, so the session is also polled.
constexpr Duration session_poll_period = std::chrono::milliseconds(200);
static_assert(session_poll_period < FrameMailbox::max_age);
/// How long to wait for a frame that was ranged with an edit.
constexpr Duration max_action_delay = std::chrono::seconds(1);
/// For this long after an edit, no picture is begun of a frame that was ranged without it. Such a
/// picture would only delay the one that the user is waiting for.
constexpr Duration max_edit_hold = std::chrono::milliseconds(100);
constexpr Duration edit_poll_period = std::chrono::milliseconds(2);
/// A camera's controls can change by themselves, but are slow to read.
constexpr Duration setup_poll_period = std::chrono::seconds(1);

constexpr int jpeg_quality = 80;
/// The state comes from an inspection, which always has a picture. A small one costs little.
constexpr PictureChoice unwanted_picture{.width_px = 160};

std::string jpeg_of(const Picture& picture) {
  return encode_rgba_jpeg(picture.rgba, picture.size, jpeg_quality);
}

}  // namespace

bool was_ranged_with(const Result& result, const Rig& rig) {
  Rig used = result.setup->rig;
  Rig asked = rig;
  if (asked.lasers.size() != used.lasers.size()) return false;
  if (asked.settings.lines.kind == ScanLines::Kind::automatic)
    used.settings.lines = asked.settings.lines;
  for (std::size_t i = 0; i < asked.lasers.size(); ++i) {
    if (rig.of_laser(i).settings.lines.kind != ScanLines::Kind::automatic) continue;
    asked.lasers[i].settings.erase("lines");
    used.lasers[i].settings.erase("lines");
  }
  return used == asked;
}

FramePublisher::Time FramePublisher::step() {
  const Time now = std::chrono::steady_clock::now();
  const std::optional<FrameMailbox::Demand> demand = mailbox_.demand();
  try {
    if (demand && demand->actions > actions_shown_) {
      if (!action_pending_since_) action_pending_since_ = now;
      if (!is_making_frame_ && awaits_edited_frame(now)) return now + edit_poll_period;
    }
    if (demand && !is_making_frame_) begin_frame_if_due(*demand, now);
    if (is_making_frame_) {
      finish_frame_if_ready();
    } else {
      session_.update(false);
    }
  } catch (const std::exception& error) {
    is_making_frame_ = false;
    mailbox_.report_failure(error.what());
    return next_allowed_ = now + max_frame_period;
  }
  if (!demand || is_making_frame_) return now + session_poll_period;
  if (has_change_ && demand->actions > actions_shown_) return now;
  if (has_change_ || *demand != demand_ || next_allowed_ > now) return next_allowed_;
  return begun_ + session_poll_period;
}

void FramePublisher::begin_frame_if_due(const FrameMailbox::Demand& demand, Time now) {
  const bool has_new_action = demand.actions > actions_shown_;
  if (now < next_allowed_ && !has_new_action) return;
  has_change_ |= wakeup_.take_change();
  if (!has_change_ && demand == demand_ && now < begun_ + session_poll_period) return;
  is_making_frame_ = true;
  has_change_ = false;
  demand_ = demand;
  begun_ = now;
  request_picture();
}

void FramePublisher::request_picture() {
  show_choice(session_.view.viewport, demand_.picture.value_or(unwanted_picture),
              viewport_frame_size_);
  session_.update();
}

void FramePublisher::finish_frame_if_ready() {
  has_change_ |= wakeup_.take_change();
  if (session_.is_inspecting()) return;
  session_.update(false);
  // The frames' size is known only from the first of them, and changes with the source.
  if (const ui::Inspection* shown = session_.shown()) {
    const Size size = shown->result().shot.lit.size();
    if (std::exchange(viewport_frame_size_, size) != size) {
      begun_ = std::chrono::steady_clock::now();
      wakeup_.signal();
      return request_picture();
    }
  }
  is_making_frame_ = false;
  publish(std::chrono::steady_clock::now());
}

void FramePublisher::publish(Time now) {
  check_setup(now);
  if (demand_.actions > actions_shown_ &&
      (shows_present_rig() || begun_ > *action_pending_since_ + max_action_delay)) {
    actions_shown_ = demand_.actions;
    action_pending_since_.reset();
  }
  PublishedFrame frame{latest_->number + 1, setup_number_, json_text(live_state(session_)),
                       encoded_picture(), session_.ranging_problem()};
  if (frame.picture != latest_->picture || frame.state_json != latest_->state_json ||
      frame.setup_number != latest_->setup_number) {
    latest_ = std::make_shared<const PublishedFrame>(std::move(frame));
    const Duration cost = std::chrono::steady_clock::now() - begun_;
    next_allowed_ = begun_ + std::clamp(period_per_cost * cost, min_frame_period, max_frame_period);
  }
  mailbox_.publish(latest_, begun_, {demand_.picture, actions_shown_});
}

/// Raises the set-up's number if /api/setup would now answer differently.
void FramePublisher::check_setup(Time now) {
  if (!action_pending_since_ && now < setup_checked_ + setup_poll_period &&
      session_.rig() == setup_rig_)
    return;
  setup_checked_ = now;
  setup_rig_ = session_.rig();
  const std::string json = json_text(setup_state(session_));
  if (std::exchange(setup_json_, json) != json) ++setup_number_;
}

bool FramePublisher::awaits_edited_frame(Time now) const {
  const auto newest = session_.player() ? session_.player()->newest() : nullptr;
  return newest && now < *action_pending_since_ + max_edit_hold &&
         !was_ranged_with(*newest, session_.rig());
}

/// Returns false while a frame that was ranged with the latest edit is still to come.
bool FramePublisher::shows_present_rig() const {
  const ui::Inspection* shown = session_.shown();
  return !shown || session_.ranging_problem() || was_ranged_with(shown->result(), session_.rig());
}

std::shared_ptr<const EncodedPicture> FramePublisher::encoded_picture() {
  const ui::Inspection* shown = session_.shown();
  if (!shown || !demand_.picture) return nullptr;
  if (latest_->picture && shown->picture == encoded_from_) return latest_->picture;
  encoded_from_ = shown->picture;
  return std::make_shared<const EncodedPicture>(
      EncodedPicture{.first_number = latest_->number + 1,
                     .frame_size = shown->result().shot.lit.size(),
                     .region = shown->request.framing.region,
                     .size = shown->picture->size,
                     .jpeg = jpeg_of(*shown->picture),
                     .spectrum_jpeg = shown->focus ? jpeg_of(shown->focus->spectrum) : ""});
}

}  // namespace rangeline::web
