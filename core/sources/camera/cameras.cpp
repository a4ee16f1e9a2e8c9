#include "core/sources/camera/cameras.hpp"

#include <algorithm>

#include "core/sources/camera/controls.hpp"
#include "core/sources/camera/device.hpp"
#include "core/sources/camera/modes.hpp"

namespace rangeline {
namespace {

constexpr std::string_view node_prefix = "/dev/video";

bool is_camera_number(std::string_view text) {
  return !text.empty() && text.size() <= 3 &&
         text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_video_node(std::string_view path) {
  return path.starts_with(node_prefix) && is_camera_number(path.substr(node_prefix.size()));
}

}  // namespace

std::vector<CameraInfo> list_cameras(SystemCalls& system) {
  std::vector<std::string> nodes = system.list("/dev");
  std::erase_if(nodes, [](const std::string& path) { return !is_video_node(path); });
  std::ranges::sort(nodes, {},
                    [](const std::string& node) { return std::pair(node.size(), node); });

  std::vector<CameraInfo> cameras;
  for (const std::string& node : nodes) {
    CameraInfo camera{.path = v4l2::stable_path(system, node), .node = node};
    try {
      const v4l2::Device device(system, node, node);
      camera.name = device.model();
      camera.driver = device.driver();
      if (device.needs_pipeline()) {
        // A chip has a dozen such nodes, so list only the first.
        if (std::ranges::count(cameras, true, &CameraInfo::needs_pipeline) > 0) continue;
        camera.needs_pipeline = true;
        throw Error(node + " " + std::string(v4l2::pipeline_advice));
      }
      camera.controls = v4l2::list_controls(device);
      camera.modes = v4l2::list_modes(device);
    } catch (const v4l2::NotACamera&) {
      continue;
    } catch (const Error& error) {
      // A webcam's second node carries only metadata. If it cannot be opened, udev's name for it is
      // the only way to tell.
      if (camera.name.empty() && camera.path.ends_with("-video-index1")) continue;
      camera.problem = error.what();
    }
    cameras.push_back(std::move(camera));
  }
  return cameras;
}

bool is_camera_name(std::string_view name) {
  // A folder of pictures may be called "1".
  std::error_code ignored;
  if (is_camera_number(name)) return !std::filesystem::exists(name, ignored);
  return name.starts_with("/dev/v4l/") ||
         is_video_node(linux_system_calls().resolve(std::string(name)));
}

std::string camera_path(const std::string& name) {
  return is_camera_number(name) ? std::string(node_prefix) + name : name;
}

}  // namespace rangeline
