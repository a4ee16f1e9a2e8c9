#include "app/ui/model/rig_document.hpp"

#include <utility>

namespace rangeline::ui {

void RigDocument::edit(const Rig& rig) {
  constexpr std::size_t most_steps = 200;
  if (rig == rig_) return;
  if (!editing_) {
    if (past_.size() == most_steps) past_.erase(past_.begin());
    past_.push_back(rig_);
    future_.clear();
  }
  editing_ = true;
  rig_ = rig;
}

void RigDocument::travel(std::vector<Rig>& from, std::vector<Rig>& to) {
  if (from.empty()) return;
  from.back().camera = rig_.camera;
  to.push_back(std::exchange(rig_, std::move(from.back())));
  from.pop_back();
  settle();
}

void RigDocument::save_as(const std::filesystem::path& file) {
  save_rig(rig_, file);
  saved_ = rig_;
  file_ = file;
}

}  // namespace rangeline::ui
