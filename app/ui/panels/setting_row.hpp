#pragma once

#include "app/ui/model/session.hpp"
#include "core/ranging/setting_table.hpp"

namespace rangeline::ui {

/// A setting's label, tooltip and widget, all from its declaration.
void draw_setting(Session& session, const SettingSpec& spec);

}  // namespace rangeline::ui
