#include <future>

#include "core/scan/guard.hpp"
#include "core/sources/source_wrapper.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

/// How often the last shot is repeated while frames are missing.
constexpr std::chrono::milliseconds repeat_interval(100);

/// Keeps a guard's verdicts coming when a live source falls silent, by repeating the last shot with
/// FrameFault::missing. Without a guard it passes shots straight through.
class MissingFrameReporter final : public SourceWrapper {
 public:
  MissingFrameReporter(std::unique_ptr<FrameSource> source, bool guarded)
      : SourceWrapper(std::move(source)), guarded_(guarded) {}
  ~MissingFrameReporter() override { stop(); }

  std::optional<Shot> next_shot() override {
    if (!pending_shot_.valid() && (!guarded_ || !last_)) return remember(inner().next_shot());
    // The inner source's next_shot() has no timeout, so another thread calls it.
    if (!pending_shot_.valid())
      pending_shot_ = std::async(std::launch::async, [this] { return inner().next_shot(); });
    // Always wait a little. If the caller has been busy for long, a new frame may only need
    // decoding.
    const Clock::time_point limit = std::max(due_, Clock::now() + repeat_interval);
    if (!guarded_ || pending_shot_.wait_until(limit) == std::future_status::ready)
      return remember(pending_shot_.get());
    Shot repeated = last_.value();
    repeated.lit.stamp.fault = FrameFault::missing;
    return repeated;
  }

  /// With a guard, another thread may be reading from the inner source.
  std::size_t frames_waiting() const override {
    return guarded_ || pending_shot_.valid() ? 0 : SourceWrapper::frames_waiting();
  }

  /// A guard takes one frame at a time, and that must be the newest.
  void keep_backlog() override {
    if (!guarded_) SourceWrapper::keep_backlog();
  }

  /// This call brings each scan, so it also shows whether a guard has been switched on or off since
  /// the source was opened.
  void steer_exposure(const Shot& shot, const Scan& scan) override {
    guarded_ = scan.guard.has_value();
    if (guarded_ && !last_) remember(shot);
    if (!pending_shot_.valid() && shot.lit.stamp.fault != FrameFault::frozen)
      inner().steer_exposure(shot, scan);
  }

 private:
  std::optional<Shot> remember(std::optional<Shot> shot) {
    last_ = guarded_ ? shot : std::nullopt;
    due_ = Clock::now() + guard_timeout;
    return shot;
  }

  bool guarded_;
  std::optional<Shot> last_;  ///< Kept only while there is a guard.
  Clock::time_point due_;     ///< When the next shot counts as missing.
  /// The pending call of the inner source's next_shot(), if there is one.
  std::future<std::optional<Shot>> pending_shot_;
};

}  // namespace

std::unique_ptr<FrameSource> reporting_missing_frames(std::unique_ptr<FrameSource> source,
                                                      bool guarded) {
  if (!source->info().live) return source;
  return std::make_unique<MissingFrameReporter>(std::move(source), guarded);
}

}  // namespace rangeline
