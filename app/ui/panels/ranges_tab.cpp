#include "app/model/actions.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/panels/profile_plot.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"

namespace rangeline::ui {
namespace {

/// The Ranges tab: the view from above in the column, and the profile and the selected scan line's
/// history below the picture.
class RangesTab final : public Tab {
 public:
  RangesTab(Session& session, const RangeColours& range_colours)
      : Tab(session, "Ranges", true), range_colours_(range_colours) {}

  void draw_column() override {
    draw_reading_options(session_);
    if (session_.has_poses()) draw_setting(session_, setting_spec("memory"));

    ImGui::Dummy({0, px(2)});
    top_view_.draw(session_, range_colours_);
  }

  void draw_lower_panel() override {
    Box box = free_box();
    if (session_.laser_rig().settings.shape == Shape::line) {
      const float split = std::round(box.left + 0.58F * box.width());
      card("profile", {box.left, box.top, split, box.bottom}, [&] {
        const Profile profile = profile_of(session_.reading(), session_.gauge().rig());
        profile_.draw(session_, profile, range_colours_,
                      cursors_.figures(session_, profile, profile_), false,
                      [&](const Plot& plot) { cursors_.draw(plot, profile, profile_.across()); });
      });
      box.left = split + px(8);
    }
    card("history", box, [&] { history_.draw(session_); });
  }

 private:
  const RangeColours& range_colours_;
  TopView top_view_;
  ProfilePlot profile_;
  ProfileCursors cursors_;
  HistoryPlot history_;
};

}  // namespace

std::unique_ptr<Tab> make_ranges_tab(Session& session, const RangeColours& range_colours) {
  return std::make_unique<RangesTab>(session, range_colours);
}

}  // namespace rangeline::ui
