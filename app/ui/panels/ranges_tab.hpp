#pragma once

#include "app/ui/panels/history_plot.hpp"
#include "app/ui/panels/profile_plot.hpp"
#include "app/ui/panels/tab.hpp"
#include "app/ui/panels/top_view.hpp"

namespace rangeline::ui {

class RangesTab final : public Tab {
 public:
  RangesTab(Session& session, const RangeInk& ink) : session_(session), ink_(ink) {}

  [[nodiscard]] std::string_view title() const override { return "Ranges"; }
  void draw_column() override;
  [[nodiscard]] bool has_strip() const override { return true; }
  void draw_strip() override;

 private:
  Session& session_;
  const RangeInk& ink_;
  TopView top_view_;
  ProfilePlot profile_;
  HistoryPlot history_;
};

}  // namespace rangeline::ui
