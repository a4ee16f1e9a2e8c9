#include "core/recording/picture_encoder.hpp"

#include "core/base/pixel_format.hpp"
#include "core/base/text.hpp"
#include "core/recording/samples.hpp"
#include "rangeline/error.hpp"

namespace rangeline::recording {
namespace {

/// FFVHuff is fast enough for 1080p on one core, where FFV1 is not, but it does not take
/// subsampled colour at every size.
AVCodecID lossless_codec_for(const FrameLayout& layout) {
  const bool subsampled =
      layout.format == PixelFormat::yuv420 || layout.format == PixelFormat::yuv422;
  const auto [width, height] = layout.size;
  const bool awkward = width % 2 != 0 || height % 2 != 0 || width < 4 || height < 4;
  return subsampled && awkward ? AV_CODEC_ID_FFV1 : AV_CODEC_ID_FFVHUFF;
}

}  // namespace

PictureEncoder::PictureEncoder(const Frame& first) : stored_(stored_layout(first.layout())) {
  if (first.jpeg) return;
  const AVCodecID id = lossless_codec_for(stored_);
  const AVCodec* const encoder = avcodec_find_encoder(id);
  if (encoder == nullptr) throw Error(concat("libav has no encoder for ", avcodec_get_name(id)));
  const av::FramePtr view = av::view_of(first);
  codec_ = av::make_codec(*encoder);
  codec_->width = stored_.size.width;
  codec_->height = stored_.size.height;
  codec_->pix_fmt = av::to_libav(stored_.format);
  codec_->colorspace = view->colorspace;
  codec_->color_range = view->color_range;
  codec_->time_base = {1, 1000};
  codec_->gop_size = 1;
  av::check(avcodec_open2(codec_.get(), nullptr, nullptr), "cannot start the encoder");
}

void PictureEncoder::describe(AVCodecParameters& track) const {
  if (codec_) {
    av::check(avcodec_parameters_from_context(&track, codec_.get()), "cannot describe the track");
    return;
  }
  track.codec_type = AVMEDIA_TYPE_VIDEO;
  track.codec_id = AV_CODEC_ID_MJPEG;
  track.width = stored_.size.width;
  track.height = stored_.size.height;
}

std::span<const std::uint8_t> PictureEncoder::encode(const Frame& frame) {
  if (!codec_ && frame.jpeg) return *frame.jpeg;
  const FrameLayout layout = stored_layout(frame.layout());
  if (!codec_ || layout.size != stored_.size || layout.format != stored_.format) {
    throw Error(concat("the frames changed from ", to_text(stored_.size), " ",
                       codec_ ? name_of(stored_.format) : "mjpeg", " to ", to_text(layout.size),
                       " ", name_of(layout.format), ", and a recording holds one kind"));
  }
  const Frame planar = repack(frame, stored_, pool_);
  const av::FramePtr view = av::view_of(planar);
  av::check(avcodec_send_frame(codec_.get(), view.get()), "cannot encode a frame");
  av::check(avcodec_receive_packet(codec_.get(), packet_.get()), "cannot encode a frame");
  return {packet_->data, static_cast<std::size_t>(packet_->size)};
}

}  // namespace rangeline::recording
