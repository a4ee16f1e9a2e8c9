// The library's open_source(). It is a Pipeline without the Ranger: the same Feed reads the frames,
// and the same ScanChecks see the scans, which the user's Ranger hands back through FrameOrigin.

#include <mutex>
#include <utility>

#include "core/image/frame_internals.hpp"
#include "core/interfaces/frame_origin.hpp"
#include "core/pipeline/feed.hpp"
#include "core/pipeline/scan_checks.hpp"
#include "core/sources/sources.hpp"
#include "rangeline/source.hpp"

namespace rangeline {
namespace {

/// Receives the scans that the user's Ranger makes of a source's frames. It checks them, and keeps
/// the latest for the automatic exposure. The Ranger may run on another thread than the one that
/// reads the source, so any thread may call these functions.
class ScanReturn {
 public:
  explicit ScanReturn(const Warn& warn) : warn_(warn), checks_(warn) {}

  void warn(const std::string& message) const { warn_(message); }

  void check(const Shot& shot, const Scan& scan, const Rig& rig) {
    const std::scoped_lock lock(mutex_);
    checks_.check(scan, rig, shot.lit.size());
  }

  void keep_for_exposure(const Shot& shot, const Scan& scan) {
    const std::scoped_lock lock(mutex_);
    latest_.emplace(shot, scan);
  }

  /// The latest shot and scan that were kept, if they have not been taken yet.
  std::optional<std::pair<Shot, Scan>> take_for_exposure() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(latest_, std::nullopt);
  }

 private:
  const Warn warn_;
  std::mutex mutex_;
  ScanChecks checks_;
  std::optional<std::pair<Shot, Scan>> latest_;
};

class FeedSource final : public Source {
 public:
  FeedSource(const PipelineOptions& options, const FramePool& pool)
      : feed_(options, SetupLayers(options), pool, open_frame_source),
        returns_(std::make_shared<ScanReturn>(options.warn)) {}

  std::optional<Frame> next() override { return lit_frame_of(next_shot()); }

  std::optional<Shot> next_shot() override {
    if (const auto latest = returns_->take_for_exposure())
      feed_.source().steer_exposure(latest->first, latest->second);
    std::optional<Feed::Item> item = feed_.read(nullptr);
    if (!item) return std::nullopt;
    FrameInternals::set_origin(item->shot.lit, origin_of(*item));
    return std::move(item->shot);
  }

  void steer_exposure(const Shot& shot, const Scan& scan) override {
    returns_->keep_for_exposure(shot, scan);
  }

  [[nodiscard]] std::optional<Rig> own_rig() const override {
    const SharedSetup own = feed_.source().setup();
    return own ? std::optional(own->rig) : std::nullopt;
  }

  [[nodiscard]] std::optional<Frame> own_background() const override {
    const SharedSetup own = feed_.source().setup();
    return own ? own->background : std::nullopt;
  }

  void stop() override { feed_.stop(); }
  [[nodiscard]] SourceInfo info() const override { return feed_.info(); }
  [[nodiscard]] SourceHealth health() const override { return feed_.health(); }
  [[nodiscard]] CameraControls* controls() override { return feed_.controls(); }

 private:
  /// A frame may outlive its source, so it refers to `returns_` only weakly.
  [[nodiscard]] std::shared_ptr<const FrameOrigin> origin_of(const Feed::Item& item) const {
    const std::weak_ptr<ScanReturn> weak = returns_;
    FrameOrigin origin{.dark = item.shot.dark,
                       .own_setup = item.own_setup,
                       .turns = item.shot.turns,
                       .lacks_pose = item.lacks_pose};
    origin.review = [weak, steers = feed_.steers_exposure()](const Shot& ranged, const Scan& scan,
                                                             const Rig& rig) {
      const auto returns = weak.lock();
      if (!returns) return;
      returns->check(ranged, scan, rig);
      if (steers) returns->keep_for_exposure(ranged, scan);
    };
    origin.warn = [weak](const std::string& message) {
      if (const auto returns = weak.lock()) returns->warn(message);
    };
    return std::make_shared<const FrameOrigin>(std::move(origin));
  }

  Feed feed_;
  std::shared_ptr<ScanReturn> returns_;
};

}  // namespace

std::unique_ptr<Source> open_source(const std::string& name, const Rig& rig, const FramePool& pool,
                                    const Warn& warn) {
  return std::make_unique<FeedSource>(
      PipelineOptions{.sources = {name}, .rig = rig, .warn = warn ? warn : print_warning}, pool);
}

}  // namespace rangeline
