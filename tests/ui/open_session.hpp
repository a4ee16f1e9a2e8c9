#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "app/model/actions.hpp"
#include "app/model/banners.hpp"
#include "core/gauge/scan_queries.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/ui/waiting.hpp"

namespace rangeline::ui {

/// A fixture with a Session but no window. Its waiting helpers update the session as the window's
/// loop would.
class OpenSession : public ::testing::Test {
 protected:
  static constexpr Size frame_size{320, 180};

  static Launch launch_of(const std::string& source) {
    return {.pipeline = {.sources = {source}, .camera = {.size = frame_size}}};
  }

  void start(const Launch& launch, const Pipeline::OpenSource& open = open_frame_source) {
    session.reset();
    session = std::make_unique<Session>(
        launch, [] {}, open);
  }

  /// Starts a session, by default on the simulated room, and pauses it at its first frame.
  void start_still(const Launch& launch = launch_of("sim")) {
    start(launch);
    press_key(*session, "Space");
    press_key(*session, "Home");
    ASSERT_TRUE(shows_frame(0));
  }

  /// Updates the session until the condition holds. Returns false on a timeout.
  [[nodiscard]] bool update_until(const std::function<bool()>& condition) const {
    return testing::eventually([&] {
      session->update();
      return condition();
    });
  }

  /// Waits until the result on the screen meets the condition.
  [[nodiscard]] bool shows(const std::function<bool(const Result&)>& condition) const {
    return update_until(
        [&] { return session->shown() != nullptr && condition(session->shown()->result()); });
  }

  [[nodiscard]] bool shows_frame(std::int64_t frame) const {
    return shows([&](const Result& result) { return result.scan.stamp.sequence == frame; });
  }

  [[nodiscard]] bool has_banner(std::string_view start) const {
    return std::ranges::any_of(
        banners_of(*session), [&](const Banner& banner) { return banner.text.starts_with(start); });
  }

  /// Waits for a notice of this severity that contains `part`.
  [[nodiscard]] bool has_notice(Severity severity, const std::string& part) const {
    return update_until([&] {
      return std::ranges::any_of(session->notices.current(), [&](const Notice& notice) {
        return notice.severity == severity && notice.text.find(part) != std::string::npos;
      });
    });
  }

  /// Returns the paths of the files in the temporary folder whose names have this ending.
  [[nodiscard]] std::vector<std::string> files_ending(std::string_view ending) const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      if (entry.path().string().ends_with(ending)) names.push_back(entry.path());
    }
    return names;
  }

  testing::TempFolder folder;
  std::unique_ptr<Session> session;
};

inline bool sees_stripe(const Result& result) { return share_found(result.scan) > 0.6; }
inline bool sees_nothing(const Result& result) { return share_found(result.scan) == 0; }

}  // namespace rangeline::ui
