#pragma once

#include <optional>

#include "app/ui/model/session.hpp"
#include "app/ui/panels/file_chooser.hpp"

namespace rangeline::ui {

/// The dialog that ViewState::dialog names, in front of everything else.
class Dialogs {
 public:
  void draw(Session& session);

 private:
  void draw_chooser(Session& session, FileChooser::Purpose purpose);

  Dialog open_ = Dialog::none;
  std::optional<FileChooser> chooser_;
};

}  // namespace rangeline::ui
