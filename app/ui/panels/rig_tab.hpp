#pragma once

#include "app/ui/model/session.hpp"
#include "app/ui/panels/tab.hpp"

namespace rangeline::ui {

/// The rig's file, its geometry, and its mounting on a robot.
class RigTab final : public Tab {
 public:
  explicit RigTab(Session& session) : session_(session) {}

  [[nodiscard]] std::string_view title() const override { return "Rig"; }
  void draw_column() override;

 private:
  void draw_file();
  void draw_geometry() const;
  void draw_mounting();

  Session& session_;
};

}  // namespace rangeline::ui
