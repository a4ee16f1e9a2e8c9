#include "core/sources/camera/modes.hpp"

#include <fmt/core.h>
#include <linux/videodev2.h>

#include <algorithm>
#include <tuple>

#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"

namespace rangeline::v4l2 {
namespace {

double rate_of(const v4l2_fract& interval) {
  return interval.numerator == 0 ? 0
                                 : static_cast<double>(interval.denominator) / interval.numerator;
}

Size size_from(std::uint32_t width, std::uint32_t height) {
  return {static_cast<int>(width), static_cast<int>(height)};
}

Size current_size(const Device& device) {
  v4l2_format format{.type = device.buffer_type()};
  device.require(VIDIOC_G_FMT, format, "read its format");
  return device.multiplanar() ? size_from(format.fmt.pix_mp.width, format.fmt.pix_mp.height)
                              : size_from(format.fmt.pix.width, format.fmt.pix.height);
}

/// Lists a format's frame sizes. From a continuous range it takes the current size, three common
/// sizes and the `wanted` one, each clamped to the range.
std::vector<Size> list_sizes(const Device& device, const Format& format,
                             std::optional<Size> wanted) {
  std::vector<Size> sizes;
  const auto add = [&](Size size) {
    if (std::ranges::find(sizes, size) == sizes.end()) sizes.push_back(size);
  };
  v4l2_frmsizeenum entry{.pixel_format = format.fourcc};
  for (; device.attempt(VIDIOC_ENUM_FRAMESIZES, entry) == 0; ++entry.index) {
    if (entry.type == V4L2_FRMSIZE_TYPE_DISCRETE) {
      add(size_from(entry.discrete.width, entry.discrete.height));
      continue;
    }
    const Size least = size_from(entry.stepwise.min_width, entry.stepwise.min_height);
    const Size most = size_from(entry.stepwise.max_width, entry.stepwise.max_height);
    const Size current = current_size(device);
    for (const Size size :
         {current, {640, 480}, {1280, 720}, {1920, 1080}, wanted.value_or(current)}) {
      add({std::min(std::max(size.width, least.width), most.width),
           std::min(std::max(size.height, least.height), most.height)});
    }
    break;
  }
  if (sizes.empty()) add(wanted ? *wanted : current_size(device));
  return sizes;
}

/// Lists the frame rates for a format and size. From a continuous range it takes the one rate that
/// is closest to `wanted`, or to 30. If the driver lists none, the only rate is 0.
std::vector<double> list_rates(const Device& device, const Format& format, Size size,
                               std::optional<double> wanted) {
  std::vector<double> rates;
  v4l2_frmivalenum entry{.pixel_format = format.fourcc,
                         .width = static_cast<std::uint32_t>(size.width),
                         .height = static_cast<std::uint32_t>(size.height)};
  for (; device.attempt(VIDIOC_ENUM_FRAMEINTERVALS, entry) == 0; ++entry.index) {
    if (entry.type != V4L2_FRMIVAL_TYPE_DISCRETE) {
      const double rate = std::max(wanted.value_or(30), rate_of(entry.stepwise.max));
      return {std::min(rate, rate_of(entry.stepwise.min))};
    }
    rates.push_back(rate_of(entry.discrete));
  }
  if (rates.empty()) rates.push_back(0);
  return rates;
}

/// Measures how much two sizes differ, by the logarithms of their ratios. Equal sizes give 0.
double size_distance(Size a, Size b) {
  return std::abs(std::log(1.0 * a.width / b.width)) +
         std::abs(std::log(1.0 * a.height / b.height));
}

/// Requests a frame rate. Returns the rate that the driver has set, or 0 if it does not say.
double set_rate(const Device& device, double frames_per_s) {
  v4l2_streamparm parameters{.type = device.buffer_type()};
  if (frames_per_s > 0) {
    parameters.parm.capture.timeperframe = {
        1000, static_cast<std::uint32_t>(std::lround(1000 * frames_per_s))};
    // This fails on a camera with a fixed rate, which does no harm.
    device.attempt(VIDIOC_S_PARM, parameters);
  }
  if (device.attempt(VIDIOC_G_PARM, parameters) != 0) return 0;
  return rate_of(parameters.parm.capture.timeperframe);
}

std::size_t stride_of(const v4l2_pix_format& pix) { return pix.bytesperline; }
std::size_t stride_of(const v4l2_pix_format_mplane& pix) { return pix.plane_fmt[0].bytesperline; }

/// Sets the size and pixel format, and describes the frames that the driver will deliver. `pix` is
/// the v4l2_pix_format or v4l2_pix_format_mplane in `request`, whose members have the same names.
template <typename Pix>
ActiveMode set_format(const Device& device, const CameraMode& mode, v4l2_format& request,
                      Pix& pix) {
  pix.width = static_cast<std::uint32_t>(mode.size.width);
  pix.height = static_cast<std::uint32_t>(mode.size.height);
  pix.pixelformat = parse_format(mode.pixel_format).fourcc;
  pix.field = V4L2_FIELD_NONE;
  device.require(VIDIOC_S_FMT, request, "set " + to_text(mode));

  const Format* format = find_format(pix.pixelformat);
  if (format == nullptr) throw Error(fmt::format("{} refuses {}.", device.name(), to_text(mode)));
  ActiveMode active{.mode = {std::string(format->name), size_from(pix.width, pix.height)}};
  if (!format->pixels) return active;

  FrameLayout layout = FrameLayout::packed(*format->pixels, active.mode.size, stride_of(pix));
  layout.grey16_bits = format->grey16_bits;
  layout.mosaic = format->mosaic;
  if (is_yuv(layout.format)) {
    const unsigned space = pix.colorspace;
    unsigned matrix = pix.ycbcr_enc;
    unsigned range = pix.quantization;
    if (matrix == V4L2_YCBCR_ENC_DEFAULT) matrix = V4L2_MAP_YCBCR_ENC_DEFAULT(space);
    if (range == V4L2_QUANTIZATION_DEFAULT)
      range = V4L2_MAP_QUANTIZATION_DEFAULT(false, space, matrix);
    const bool bt601 = matrix == V4L2_YCBCR_ENC_601 || matrix == V4L2_YCBCR_ENC_XV601;
    layout.yuv_matrix = bt601 ? YuvMatrix::bt601 : YuvMatrix::bt709;
    layout.yuv_range = range == V4L2_QUANTIZATION_FULL_RANGE ? YuvRange::full : YuvRange::limited;
  }
  active.layout = layout;
  // An analogue frame grabber may deliver interlaced frames whatever it is asked for. If it does
  // not name the field order, the television standard decides: only NTSC has the bottom field
  // first.
  constexpr std::uint32_t ntsc_rows = 480;
  if (pix.field == V4L2_FIELD_INTERLACED_TB) active.first_field = Field::top;
  if (pix.field == V4L2_FIELD_INTERLACED_BT) active.first_field = Field::bottom;
  if (pix.field == V4L2_FIELD_INTERLACED)
    active.first_field = pix.height == ntsc_rows ? Field::bottom : Field::top;
  return active;
}

}  // namespace

std::span<const Format> formats() {
  static constexpr std::array<Format, 29> table{{
      {"yuyv", V4L2_PIX_FMT_YUYV, PixelFormat::yuyv},
      {"uyvy", V4L2_PIX_FMT_UYVY, PixelFormat::uyvy},
      {"yuv422", V4L2_PIX_FMT_YUV422P, PixelFormat::yuv422},
      {"bgr", V4L2_PIX_FMT_BGR24, PixelFormat::bgr},
      {"rgb", V4L2_PIX_FMT_RGB24, PixelFormat::rgb},
      {"nv12", V4L2_PIX_FMT_NV12, PixelFormat::nv12},
      {"yuv420", V4L2_PIX_FMT_YUV420, PixelFormat::yuv420},
      {"mjpeg", V4L2_PIX_FMT_MJPEG, std::nullopt},
      {"jpeg", V4L2_PIX_FMT_JPEG, std::nullopt},
      {"rggb", V4L2_PIX_FMT_SRGGB8, PixelFormat::grey8, 16, Mosaic::rggb},
      {"grbg", V4L2_PIX_FMT_SGRBG8, PixelFormat::grey8, 16, Mosaic::grbg},
      {"gbrg", V4L2_PIX_FMT_SGBRG8, PixelFormat::grey8, 16, Mosaic::gbrg},
      {"bggr", V4L2_PIX_FMT_SBGGR8, PixelFormat::grey8, 16, Mosaic::bggr},
      {"rggb12", V4L2_PIX_FMT_SRGGB12, PixelFormat::grey16, 12, Mosaic::rggb},
      {"grbg12", V4L2_PIX_FMT_SGRBG12, PixelFormat::grey16, 12, Mosaic::grbg},
      {"gbrg12", V4L2_PIX_FMT_SGBRG12, PixelFormat::grey16, 12, Mosaic::gbrg},
      {"bggr12", V4L2_PIX_FMT_SBGGR12, PixelFormat::grey16, 12, Mosaic::bggr},
      {"rggb10", V4L2_PIX_FMT_SRGGB10, PixelFormat::grey16, 10, Mosaic::rggb},
      {"grbg10", V4L2_PIX_FMT_SGRBG10, PixelFormat::grey16, 10, Mosaic::grbg},
      {"gbrg10", V4L2_PIX_FMT_SGBRG10, PixelFormat::grey16, 10, Mosaic::gbrg},
      {"bggr10", V4L2_PIX_FMT_SBGGR10, PixelFormat::grey16, 10, Mosaic::bggr},
      {"rggb16", V4L2_PIX_FMT_SRGGB16, PixelFormat::grey16, 16, Mosaic::rggb},
      {"grbg16", V4L2_PIX_FMT_SGRBG16, PixelFormat::grey16, 16, Mosaic::grbg},
      {"gbrg16", V4L2_PIX_FMT_SGBRG16, PixelFormat::grey16, 16, Mosaic::gbrg},
      {"bggr16", V4L2_PIX_FMT_SBGGR16, PixelFormat::grey16, 16, Mosaic::bggr},
      {"grey", V4L2_PIX_FMT_GREY, PixelFormat::grey8},
      {"grey12", V4L2_PIX_FMT_Y12, PixelFormat::grey16, 12},
      {"grey10", V4L2_PIX_FMT_Y10, PixelFormat::grey16, 10},
      {"grey16", V4L2_PIX_FMT_Y16, PixelFormat::grey16, 16},
  }};
  return table;
}

const Format* find_format(std::uint32_t fourcc) {
  const auto found = std::ranges::find(formats(), fourcc, &Format::fourcc);
  return found == formats().end() ? nullptr : &*found;
}

const Format& parse_format(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Format& format : formats()) {
    std::string code;
    for (const int shift : {0, 8, 16, 24}) code += static_cast<char>(format.fourcc >> shift);
    if (to_lower(trim(code)) == to_lower(name)) return format;
    names.push_back(format.name);
  }
  return formats()[parse_choice(name, names)];
}

std::vector<CameraMode> list_modes(const Device& device, const CameraSettings& wanted) {
  std::vector<CameraMode> modes;
  v4l2_fmtdesc entry{.type = device.buffer_type()};
  for (; device.attempt(VIDIOC_ENUM_FMT, entry) == 0; ++entry.index) {
    const Format* format = find_format(entry.pixelformat);
    if (format == nullptr) continue;
    for (const Size size : list_sizes(device, *format, wanted.size)) {
      for (const double rate : list_rates(device, *format, size, wanted.frames_per_s)) {
        modes.push_back({std::string(format->name), size, rate});
      }
    }
  }
  if (modes.empty()) {
    throw Error(
        fmt::format("{} offers no pixel format that rangeline reads. Pipe its stream in instead: "
                    "'rpicam-vid -t 0 --codec mjpeg -o - | rangeline scan -'.",
                    device.name()));
  }
  return modes;
}

CameraMode choose_mode(std::span<const CameraMode> modes, const CameraSettings& wanted) {
  constexpr double least_default_frames_per_s = 25;
  const Format* wanted_format = wanted.pixel_format ? &parse_format(*wanted.pixel_format) : nullptr;
  // The penalties are compared in order, so each one only breaks the ties of those before it.
  const auto penalties = [&](const CameraMode& mode) {
    const Format& format = parse_format(mode.pixel_format);
    const double least_rate = 0.99 * wanted.frames_per_s.value_or(least_default_frames_per_s);
    return std::tuple(
        wanted.size ? size_distance(mode.size, *wanted.size) : 0,
        wanted_format != nullptr && &format != wanted_format,
        std::max(least_rate - mode.frames_per_s, 0.0),
        format.pixels && is_grey(*format.pixels) && format.mosaic == Mosaic::none,
        wanted.frames_per_s ? std::round(std::abs(mode.frames_per_s - *wanted.frames_per_s)) : 0,
        size_distance(mode.size, {1280, 720}),
        wanted.frames_per_s ? 0 : -std::round(mode.frames_per_s),
        &format);  // formats() is in order of preference.
  };
  return std::ranges::min(modes, {}, penalties);
}

bool satisfies(const CameraMode& mode, const CameraSettings& wanted) {
  const double rate = wanted.frames_per_s.value_or(mode.frames_per_s);
  return wanted.size.value_or(mode.size) == mode.size &&
         parse_format(wanted.pixel_format.value_or(mode.pixel_format)).name == mode.pixel_format &&
         std::abs(mode.frames_per_s - rate) <= 0.01 * rate;
}

ActiveMode set_mode(const Device& device, const CameraSettings& wanted) {
  const std::vector<CameraMode> modes = list_modes(device, wanted);
  const CameraMode mode = choose_mode(modes, wanted);

  v4l2_format request{.type = device.buffer_type()};
  ActiveMode active = device.multiplanar() ? set_format(device, mode, request, request.fmt.pix_mp)
                                           : set_format(device, mode, request, request.fmt.pix);
  active.mode.frames_per_s =
      set_rate(device, mode.frames_per_s > 0 ? mode.frames_per_s : wanted.frames_per_s.value_or(0));
  return active;
}

}  // namespace rangeline::v4l2
