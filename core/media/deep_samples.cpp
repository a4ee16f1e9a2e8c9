// Reads samples of more than 8 bits, and converts high-dynamic-range (HDR) video to 8-bit sRGB. The
// detector expects the tone curve and the colours of an ordinary camera.

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "core/image/pixel_format.hpp"
#include "core/media/libav.hpp"

namespace rangeline::av {
namespace {

// These two functions invert the transfer curves of ITU-R BT.2100, PQ and HLG, with that standard's
// constants. They map a signal from 0 to 1 to linear light, in which 1 is the reference white of
// BT.2408: 203 cd/m² for PQ, and a 75% signal for HLG.

double light_from_pq(double signal) {
  const double root = std::pow(signal, 1 / 78.84375);
  const double share = std::max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root);
  return 10'000.0 / 203 * std::pow(share, 1 / 0.1593017578125);
}

double light_from_hlg(double signal) {
  const double share = signal <= 0.5
                           ? signal * signal / 3
                           : (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
  return share / 0.265;
}

double srgb_from_light(double light) {
  return light < 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
}

/// Applies a curve to every sample through a look-up table. Samples are first clamped to [0, 1].
void apply_curve(cv::Mat3f& pixels, double (*curve)(double)) {
  constexpr int last_entry = 16'383;
  std::vector<float> table(last_entry + 1);
  for (int i = 0; i <= last_entry; ++i) table[i] = static_cast<float>(curve(1.0 * i / last_entry));
  for (float& value : std::span(pixels.ptr<float>(), 3 * pixels.total()))
    value = table[std::clamp(cvRound(value * last_entry), 0, last_entry)];
}

}  // namespace

cv::Mat1w samples_of(const AVFrame& frame, int channel) {
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  cv::Mat1w samples(AV_CEIL_RSHIFT(frame.height, channel > 0 ? format.log2_chroma_h : 0),
                    AV_CEIL_RSHIFT(frame.width, channel > 0 ? format.log2_chroma_w : 0));
  const std::uint8_t* planes[] = {frame.data[0], frame.data[1], frame.data[2], frame.data[3]};
  for (int y = 0; y < samples.rows; ++y)
    av_read_image_line(samples[y], planes, frame.linesize, &format, 0, y, channel, samples.cols, 0);
  return samples;
}

std::optional<Frame> from_high_dynamic_range(const AVFrame& frame, const FramePool& pool) {
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  const bool pq = frame.color_trc == AVCOL_TRC_SMPTE2084;
  const int depth = format.comp[0].depth;
  if ((!pq && frame.color_trc != AVCOL_TRC_ARIB_STD_B67) || format.nb_components < 3 || depth < 8 ||
      depth > 16)
    return std::nullopt;
  const bool yuv = (format.flags & AV_PIX_FMT_FLAG_RGB) == 0;
  const bool limited = yuv && frame.color_range != AVCOL_RANGE_JPEG;
  // Normalise each channel, and enlarge subsampled chroma to the full size.
  std::vector<cv::Mat> channels(3);
  for (int c = 0; c < 3; ++c) {
    const double zero = yuv && c > 0 ? 128 : limited ? 16 : 0;
    const double span = !limited ? 255 : c > 0 ? 224 : 219;
    samples_of(frame, c).convertTo(channels[c], CV_32F, std::ldexp(1 / span, 8 - depth),
                                   -zero / span);
    cv::resize(channels[c], channels[c], {frame.width, frame.height});
  }
  cv::Mat3f pixels;
  cv::merge(channels, pixels);
  // HDR video is taken to use the YUV matrix of BT.2020.
  const cv::Matx33d rgb_from_yuv(1, 0, 1.4746, 1, -0.16455, -0.57135, 1, 1.8814, 0);
  const cv::Matx33d bt709_from_bt2020(1.6605, -0.5876, -0.0728, -0.1246, 1.1329, -0.0083, -0.0182,
                                      -0.1006, 1.1187);
  if (yuv) cv::transform(pixels, pixels, rgb_from_yuv);
  apply_curve(pixels, pq ? light_from_pq : light_from_hlg);
  if (frame.color_primaries != AVCOL_PRI_BT709) cv::transform(pixels, pixels, bt709_from_bt2020);
  apply_curve(pixels, srgb_from_light);
  Frame rgb = pooled_frame(layout_like(frame, PixelFormat::rgb), pool);
  pixels.convertTo(as_mat(rgb), CV_8U, 255);
  return rgb;
}

}  // namespace rangeline::av
