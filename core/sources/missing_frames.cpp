#include <future>

#include "core/scan/guard.hpp"
#include "core/sources/source_wrapper.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

/// How often the last shot is repeated while frames are missing.
constexpr std::chrono::milliseconds repeat_interval(100);

class MissingFrameReporter final : public SourceWrapper {
 public:
  MissingFrameReporter(std::unique_ptr<FrameSource> source, bool guarded)
      : SourceWrapper(std::move(source)), guarded_(guarded) {}
  ~MissingFrameReporter() override { stop(); }

  std::optional<Shot> next_shot() override {
    if (!awaited_.valid() && (!guarded_ || !last_)) return remember(inner().next_shot());
    // A source's wait has no time limit, so another thread does the waiting.
    if (!awaited_.valid())
      awaited_ = std::async(std::launch::async, [this] { return inner().next_shot(); });
    // The caller may have been away for long, while a new frame is only waiting to be decoded.
    const Clock::time_point limit = std::max(due_, Clock::now() + repeat_interval);
    if (!guarded_ || awaited_.wait_until(limit) == std::future_status::ready)
      return remember(awaited_.get());
    Shot repeated = last_.value();
    repeated.lit.stamp.fault = FrameFault::missing;
    return repeated;
  }

  /// The scan also shows whether a guard has been switched on or off since the source was opened.
  void steer_exposure(const Shot& shot, const Scan& scan) override {
    guarded_ = scan.guard.has_value();
    if (guarded_ && !last_) remember(shot);
    if (!awaited_.valid() && shot.lit.stamp.fault != FrameFault::frozen)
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
  std::future<std::optional<Shot>> awaited_;
};

}  // namespace

std::unique_ptr<FrameSource> reporting_missing_frames(std::unique_ptr<FrameSource> source,
                                                      bool guarded) {
  if (!source->info().live) return source;
  return std::make_unique<MissingFrameReporter>(std::move(source), guarded);
}

}  // namespace rangeline
