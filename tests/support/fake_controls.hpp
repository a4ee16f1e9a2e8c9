#pragma once

#include <linux/videodev2.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>

/// Implements the control ioctls of FakeCamera. Each returns 0 or the errno.
namespace rangeline::testing::fake_controls {

using Values = std::map<std::uint32_t, int>;

/// The controls, sorted by id. Setting the zoom always fails, so that tests can provoke a refusal.
inline constexpr std::array<v4l2_query_ext_ctrl, 8> table{{
    {V4L2_CID_BRIGHTNESS, V4L2_CTRL_TYPE_INTEGER, "Brightness", -64, 64, 1, 0},
    {V4L2_CID_AUTO_WHITE_BALANCE, V4L2_CTRL_TYPE_BOOLEAN, "White Balance, Automatic", 0, 1, 1, 1},
    {V4L2_CID_GAIN, V4L2_CTRL_TYPE_INTEGER, "Gain", 0, 100, 5, 20},
    {V4L2_CID_EXPOSURE_AUTO, V4L2_CTRL_TYPE_MENU, "Auto Exposure", 0, 3, 1, 3},
    {V4L2_CID_EXPOSURE_ABSOLUTE, V4L2_CTRL_TYPE_INTEGER, "Exposure Time, Absolute", 1, 5000, 1,
     156},
    {V4L2_CID_FOCUS_ABSOLUTE, V4L2_CTRL_TYPE_INTEGER, "Focus, Absolute", 0, 250, 5, 35},
    {V4L2_CID_FOCUS_AUTO, V4L2_CTRL_TYPE_BOOLEAN, "Focus, Automatic Continuous", 0, 1, 1, 1},
    {V4L2_CID_ZOOM_ABSOLUTE, V4L2_CTRL_TYPE_INTEGER, "Zoom, Absolute", 0, 9, 1, 0},
}};

inline Values defaults() {
  Values values;
  for (const auto& control : table) values[control.id] = static_cast<int>(control.default_value);
  return values;
}

inline bool inactive(const Values& values, std::uint32_t id) {
  if (id == V4L2_CID_FOCUS_ABSOLUTE) return values.at(V4L2_CID_FOCUS_AUTO) != 0;
  return id == V4L2_CID_EXPOSURE_ABSOLUTE &&
         values.at(V4L2_CID_EXPOSURE_AUTO) != V4L2_EXPOSURE_MANUAL;
}

inline int query(const Values& values, std::uint32_t failing_id, v4l2_query_ext_ctrl& query) {
  const std::uint32_t id = query.id & ~V4L2_CTRL_FLAG_NEXT_CTRL;
  const auto* const found = id == query.id
                                ? std::ranges::find(table, id, &v4l2_query_ext_ctrl::id)
                                : std::ranges::upper_bound(table, id, {}, &v4l2_query_ext_ctrl::id);
  if (found == table.end()) return EINVAL;
  if (found->id == failing_id) return EPIPE;
  query = *found;
  query.flags = inactive(values, query.id) ? V4L2_CTRL_FLAG_INACTIVE : 0;
  return 0;
}

inline int query_menu(v4l2_querymenu& item) {
  if (item.index != 1 && item.index != 3) return EINVAL;
  std::snprintf(reinterpret_cast<char*>(item.name), sizeof item.name, "%s",
                item.index == 1 ? "Manual Mode" : "Aperture Priority Mode");
  return 0;
}

inline int get(const Values& values, v4l2_ext_control& slot) {
  slot.value = values.at(std::uint32_t{slot.id});
  return 0;
}

inline int set(Values& values, v4l2_ext_control& slot) {
  const std::uint32_t id = slot.id;
  if (id == V4L2_CID_ZOOM_ABSOLUTE) return EIO;
  if (inactive(values, id)) return EACCES;
  const auto step = static_cast<int>(std::ranges::find(table, id, &v4l2_query_ext_ctrl::id)->step);
  values[id] = slot.value / step * step;
  return 0;
}

}  // namespace rangeline::testing::fake_controls
