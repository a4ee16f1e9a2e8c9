#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "app/ui/model/session.hpp"
#include "app/ui/panels/tab.hpp"
#include "core/sources/camera/cameras.hpp"

namespace rangeline::ui {

class SourceTab final : public Tab {
 public:
  explicit SourceTab(Session& session) : session_(session) {}

  [[nodiscard]] std::string_view title() const override { return "Source"; }
  void draw_column() override;

 private:
  void find_cameras();
  void draw_choices();
  void draw_mode();
  void draw_controls(CameraControls& controls);

  Session& session_;
  // Asking drivers takes milliseconds, so their answers are kept for a while.
  std::optional<std::vector<CameraInfo>> cameras_;
  std::vector<Control> controls_;
  std::chrono::steady_clock::time_point controls_expire_;
};

}  // namespace rangeline::ui
