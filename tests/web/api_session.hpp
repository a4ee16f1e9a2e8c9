#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "app/web/api/api.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/ui/waiting.hpp"

namespace rangeline::web {

/// A simulated scene that passes for a camera. A test can lose it, delay its frames, and see which
/// of its controls were set. One control takes a text, as some drivers' do.
class StagedCamera final : public FrameSource, public CameraControls {
 public:
  explicit StagedCamera(std::unique_ptr<FrameSource> scene) : scene_(std::move(scene)) {}

  std::optional<Frame> next() override {
    std::optional<Frame> frame = scene_->next();
    frame->stamp.arrival = Clock::now() - delay.value_or(Clock::duration());
    return frame;
  }
  void stop() override { scene_->stop(); }
  SharedSetup setup() const override { return scene_->setup(); }
  SourceInfo info() const override {
    SourceInfo info = scene_->info();
    info.live = delay.has_value();
    info.frames_per_s = 0.01;  // No pause of a busy machine is then taken for a stall.
    return info;
  }
  SourceHealth health() const override { return {.lost = lost}; }
  CameraControls* controls() override { return this; }

  std::vector<Control> list() const override {
    return {{.name = "gain", .label = "Gain", .max = 255},
            {.name = "firmware", .label = "Firmware", .kind = Control::Kind::text},
            {.name = "temperature", .label = "Temperature", .max = 99, .read_only = true}};
  }
  std::string set(std::string_view name, std::string_view value) override {
    if (value == "13") throw Error("the driver is busy");
    return values[std::string(name)] = value;
  }
  std::map<std::string, std::string> chosen() const override { return values; }

  std::optional<std::string> lost;
  std::optional<Clock::duration> delay;  ///< If set, the source is live and its frames this late.
  std::map<std::string, std::string> values;

 private:
  std::unique_ptr<FrameSource> scene_;
};

/// A session that is attached to a run, as with --serve. The test takes the command's part.
class ApiSession : public ::testing::Test {
 protected:
  void start(const std::string& scene = "sim", Size size = {160, 90},
             const std::optional<std::filesystem::path>& rig_file = {}) {
    session.reset();
    const ui::OpenedSource source = ui::open_pipeline(
        {.sources = {scene}, .camera = {.size = size}, .endless = true, .warn = [](const auto&) {}},
        [this](const std::vector<std::string>& names, const SourceOptions& options) {
          auto staged = std::make_unique<StagedCamera>(open_frame_source(names, options));
          camera = staged.get();
          return staged;
        });
    pipeline = source.pipeline;
    session = std::make_unique<ui::Session>(ui::CommandRun{.source = source,
                                                           .rig = pipeline->setup()->rig,
                                                           .rig_file = rig_file,
                                                           .folder = folder.path(),
                                                           .inspects_parts = inspects_parts},
                                            [] {});
  }

  /// Ranges a frame, and returns the state once that frame is shown.
  nlohmann::json next_state() {
    const Result result = *pipeline->next();
    session->player()->hand_over(result);
    EXPECT_TRUE(testing::eventually([&] {
      session->update();
      return session->shown() != nullptr &&
             session->shown()->result().scan.stamp.sequence == result.scan.stamp.sequence;
    }));
    return state();
  }

  /// Returns the state as a client reads it.
  nlohmann::json state() { return nlohmann::json::parse(live_state(*session).dump()); }

  void act(const std::string& request) { perform_action(*session, nlohmann::json::parse(request)); }
  ::testing::AssertionResult refuses(const std::string& request, std::string_view reason) {
    return testing::fails_with([&] { act(request); }, {reason}) << " for " << request;
  }

  testing::TempFolder folder;
  bool inspects_parts = true;  ///< Whether the command is `measure --parts`. start() reads it.
  StagedCamera* camera = nullptr;
  std::shared_ptr<Pipeline> pipeline;
  std::unique_ptr<ui::Session> session;
};

}  // namespace rangeline::web
