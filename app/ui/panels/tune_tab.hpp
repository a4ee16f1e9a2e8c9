#pragma once

#include "app/ui/model/session.hpp"
#include "app/ui/panels/tab.hpp"

namespace rangeline::ui {

class TuneTab final : public Tab {
 public:
  explicit TuneTab(Session& session) : session_(session) {}

  [[nodiscard]] std::string_view title() const override { return "Tune"; }
  void draw_column() override;
  [[nodiscard]] bool has_strip() const override { return true; }
  void draw_strip() override;
  void draw_over_picture(const PictureCanvas& canvas) override;

 private:
  void draw_commands();

  Session& session_;
};

}  // namespace rangeline::ui
