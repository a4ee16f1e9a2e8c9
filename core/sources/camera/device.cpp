#include "core/sources/camera/device.hpp"

#include <fmt/format.h>
#include <linux/videodev2.h>

#include <algorithm>
#include <cerrno>

#include "core/files/descriptor.hpp"

namespace rangeline::v4l2 {

Device::Device(SystemCalls& system, const std::string& path, std::string name)
    : name_(std::move(name)) {
  try {
    file_ = system.open(path);
  } catch (const std::system_error& error) {
    fail(error.code().value(), "open it");
  }
  v4l2_capability description{};
  const int error = attempt(VIDIOC_QUERYCAP, description);
  if (error != 0 && error != ENOTTY && error != EINVAL) fail(error, "query its capabilities");

  // `capabilities` covers all nodes of the hardware, whereas `device_caps` describes this node.
  const std::uint32_t capabilities = (description.capabilities & V4L2_CAP_DEVICE_CAPS) != 0
                                         ? description.device_caps
                                         : description.capabilities;
  const bool captures =
      (capabilities & (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE)) != 0;
  const bool converts = (capabilities & (V4L2_CAP_VIDEO_M2M | V4L2_CAP_VIDEO_M2M_MPLANE)) != 0;
  if (!captures || converts || (capabilities & V4L2_CAP_STREAMING) == 0) {
    const bool metadata = (capabilities & V4L2_CAP_META_CAPTURE) != 0;
    throw NotACamera(fmt::format(
        "{}{} 'rangeline devices' lists the cameras.", name_,
        metadata ? " gives a camera's metadata, not its pictures." : " is not a camera."));
  }
  multiplanar_ = (capabilities & V4L2_CAP_VIDEO_CAPTURE) == 0;
  model_ = text_of(description.card);
  driver_ = text_of(description.driver);
  // The older drivers for Raspberry Pi and Rockchip do not set the media controller flag.
  needs_pipeline_ = (capabilities & V4L2_CAP_IO_MC) != 0 || driver_ == "bcm2835-isp" ||
                    driver_ == "pispbe" || driver_.starts_with("rkisp") || driver_ == "rkcif";
}

std::uint32_t Device::buffer_type() const {
  return multiplanar_ ? V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE : V4L2_BUF_TYPE_VIDEO_CAPTURE;
}

void Device::fail(int error, std::string_view purpose) const {
  switch (error) {
    case ENOENT:
      throw Error(fmt::format(
          "{}: no such camera. Plug it in; 'rangeline devices' lists the cameras that there are.",
          name_));
    case ENODEV:
    case ENXIO: throw Error(fmt::format("{} is unplugged.", name_));
    case EBUSY:
      throw Error(fmt::format("{} is busy. Close the program that uses it; 'fuser -v {}' names it.",
                              name_, name_));
    case EACCES:
    case EPERM:
      throw Error(
          fmt::format("{}: permission denied. Join the group 'video' with 'sudo usermod -aG video "
                      "$USER', then log in again.",
                      name_));
    case ENOSPC:
      throw Error(
          fmt::format("{}: its USB bus has no bandwidth left. Ask for --pixel-format mjpeg or a "
                      "smaller --size, or use another port.",
                      name_));
    default: throw Error(fmt::format("{}: cannot {}: {}.", name_, purpose, errno_text(error)));
  }
}

std::string stable_path(SystemCalls& system, const std::string& node) {
  for (const char* folder : {"/dev/v4l/by-id", "/dev/v4l/by-path"}) {
    std::vector<std::string> links = system.list(folder);
    std::ranges::sort(links);
    for (const std::string& link : links) {
      if (system.resolve(link) == node) return link;
    }
  }
  return node;
}

}  // namespace rangeline::v4l2
