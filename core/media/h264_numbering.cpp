#include "core/media/h264_numbering.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace rangeline {
namespace {

/// Reads the bits of a NAL unit, skipping its emulation prevention bytes (a 3 after two zero
/// bytes). Reading beyond the end gives zeros.
class NalUnitBits {
 public:
  explicit NalUnitBits(std::span<const std::uint8_t> unit) : unit_(unit) {}

  std::uint32_t read_bits(unsigned count) {
    std::uint32_t value = 0;
    for (; count > 0; --count, ++bit_position_) {
      if (bit_position_ % 8 == 0 && bit_position_ >= 16 && byte(bit_position_ / 8) == 3 &&
          byte(bit_position_ / 8 - 1) + byte(bit_position_ / 8 - 2) == 0)
        bit_position_ += 8;
      value = value << 1 | (byte(bit_position_ / 8) >> (7 - bit_position_ % 8) & 1);
    }
    return value;
  }

  /// Reads an unsigned Exp-Golomb code.
  std::uint32_t read_golomb() {
    unsigned zeros = 0;
    while (zeros < 31 && read_bits(1) == 0) ++zeros;
    return (1U << zeros) - 1 + read_bits(zeros);
  }

 private:
  [[nodiscard]] unsigned byte(std::size_t index) const {
    return index < unit_.size() ? unit_[index] : 0;
  }

  std::span<const std::uint8_t> unit_;
  std::size_t bit_position_ = 0;
};

void skip_scaling_list(NalUnitBits& bits, int count) {
  for (std::uint32_t scale = 8; count > 0 && scale != 0; --count) {
    const std::uint32_t code = bits.read_golomb();
    scale = (scale + (code % 2 == 1 ? (code + 1) / 2 : -(code / 2))) % 256;
  }
}

/// Parses a sequence parameter set (section 7.3.2.1.1 of H.264) as far as the width of `frame_num`,
/// and returns that width in bits. Returns 0 if the colour planes are coded separately, since the
/// slice headers then have another layout.
unsigned frame_number_bits(NalUnitBits& bits) {
  const std::uint32_t profile = bits.read_bits(24) >> 16;
  bits.read_golomb();  // seq_parameter_set_id
  // The Baseline, Main and Extended profiles lack the following fields.
  if (profile != 66 && profile != 77 && profile != 88) {
    const bool full_chroma = bits.read_golomb() == 3;
    if (full_chroma && bits.read_bits(1) != 0) return 0;  // separate_colour_plane_flag
    bits.read_golomb();                                   // bit_depth_luma_minus8
    bits.read_golomb();                                   // bit_depth_chroma_minus8
    const int lists = bits.read_bits(2) % 2 == 0 ? 0 : full_chroma ? 12 : 8;
    for (int i = 0; i < lists; ++i) {
      if (bits.read_bits(1) != 0) skip_scaling_list(bits, i < 6 ? 16 : 64);
    }
  }
  return std::min(bits.read_golomb(), 12U) + 4;  // log2_max_frame_num_minus4
}

}  // namespace

H264Numbering::H264Numbering(std::span<const std::uint8_t> extradata) {
  // MP4 and Matroska have an "avcC" record, which begins with 1 and holds the sequence parameter
  // set at this offset. Any other extradata is a series of units with start codes.
  constexpr std::size_t first_unit_at = 8;
  if (extradata.size() > first_unit_at && extradata[0] == 1) {
    length_bytes_ = extradata[4] % 4 + 1;
    read_unit(extradata.subspan(first_unit_at));
  } else {
    std::ignore = follows_lost_picture(extradata);
  }
}

bool H264Numbering::follows_lost_picture(std::span<const std::uint8_t> packet) {
  constexpr std::array<std::uint8_t, 3> start_code{0, 0, 1};
  bool lost = false;
  while (packet.size() > length_bytes_) {
    std::size_t size = 0;
    for (const std::uint8_t byte : packet.first(length_bytes_)) size = size << 8 | byte;
    const auto find_start_code = [&] {
      return static_cast<std::size_t>(
          std::search(packet.begin(), packet.end(), start_code.begin(), start_code.end()) -
          packet.begin());
    };
    packet = packet.subspan(length_bytes_ > 0
                                ? length_bytes_
                                : std::min(find_start_code() + start_code.size(), packet.size()));
    lost |= read_unit(packet);
    packet = packet.subspan(std::min(size, packet.size()));
  }
  return lost;
}

bool H264Numbering::read_unit(std::span<const std::uint8_t> unit) {
  enum : std::uint32_t { slice = 1, key_slice = 5, sequence_parameters = 7 };
  NalUnitBits bits(unit);
  const bool is_reference = bits.read_bits(3) != 0;
  const std::uint32_t type = bits.read_bits(5);
  if (type == sequence_parameters) number_bits_ = frame_number_bits(bits);
  if (type == key_slice) restart();
  if (type != slice || number_bits_ == 0) return false;
  // Skip first_mb_in_slice, slice_type and pic_parameter_set_id.
  for (int field = 0; field < 3; ++field) bits.read_golomb();
  const std::uint32_t number = bits.read_bits(number_bits_);
  // `frame_num` advances only after a reference picture.
  const bool lost = next_number_.value_or(number) != number;
  next_number_ = is_reference ? std::nullopt : std::optional(number);
  return lost;
}

}  // namespace rangeline
