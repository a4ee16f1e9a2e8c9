#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "app/model/launch.hpp"
#include "app/model/session.hpp"
#include "app/ui/panels/belt_panels.hpp"
#include "app/ui/panels/dialogs.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/panels/range_colours.hpp"
#include "app/ui/panels/scan_view.hpp"
#include "app/ui/panels/tab.hpp"

namespace rangeline::ui {

/// Divides the window among the panels, and has each panel draw itself.
class Screen {
 public:
  explicit Screen(Session& session);

  void draw();
  /// Whether the 3D view shows a quick draft, which a later draw() will replace without any input.
  [[nodiscard]] bool shows_draft() const {
    return session_.view.page == Page::scan && scan_view_.awaits_full_picture();
  }

 private:
  Tab& open_tab();
  void pass_on_result();
  void draw_picture_side(Box box);
  void draw_column_side(const Box& box);
  void draw_tab_bar(const Box& box);

  Session& session_;
  RangeColours range_colours_;
  PicturePanel picture_;
  ScanView scan_view_;
  BeltView belt_view_;
  StatusBar status_bar_;
  Dialogs dialogs_;
  std::vector<std::unique_ptr<Tab>> tabs_;  ///< In the order of Page.
  // The result that pass_on_result() handled last.
  std::weak_ptr<const Result> passed_on_;
};

/// Shows the window until the user quits or `stop` is requested. Returns false if writing an output
/// file failed. Throws Error if the window or the first source cannot be opened.
bool run_window(const Launch& launch, const std::stop_token& stop);

}  // namespace rangeline::ui
