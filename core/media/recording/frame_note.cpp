#include "core/media/recording/frame_note.hpp"

extern "C" {
#include <libavutil/adler32.h>
#include <libavutil/base64.h>
}

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"
#include "core/media/convert.hpp"
#include "rangeline/error.hpp"

namespace rangeline::recording {
namespace {

// These words are part of the file format. Each array is in the order of its enumeration.
constexpr std::array<std::string_view, 2> matrix_words{"bt601", "bt709"};
constexpr std::array<std::string_view, 2> range_words{"limited", "full"};
constexpr std::array<std::string_view, 4> fault_words{"none", "frozen", "missing", "not_blinking"};
constexpr std::string_view background_mark = "background ";
constexpr std::string_view shot_mark = "shot ";
constexpr std::string_view rig_mark = "rig\n";

/// Returns a note's first field, such as "check=123456 ", given the text that follows the field.
std::string check_field(std::string_view text) {
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
  return fmt::format("check={} ", checksum(bytes));
}

/// Parses a line of key=value pairs. Unknown keys are ignored, so a later release may add some.
class NoteFields {
 public:
  explicit NoteFields(std::string_view line) {
    for (const std::string_view pair : split(line, ' ')) {
      const std::size_t equals = pair.find('=');
      if (equals != std::string_view::npos)
        values_[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
  }

  [[nodiscard]] bool has(std::string_view key) const { return values_.contains(key); }

  [[nodiscard]] std::string_view text(std::string_view key) const {
    if (!has(key)) throw Error(fmt::format("its metadata lacks '{}'", key));
    return values_.at(key);
  }

  [[nodiscard]] std::int64_t number(std::string_view key) const {
    // This limit lets microseconds be converted to nanoseconds without overflow.
    constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max() / 1000;
    return parse_integer(text(key), -most, most);
  }

  [[nodiscard]] FrameLayout layout() const {
    const auto format = static_cast<PixelFormat>(parse_choice(text("format"), pixel_format_names));
    FrameLayout layout = FrameLayout::packed(format, parse_size(text("size")));
    layout.yuv_matrix = static_cast<YuvMatrix>(parse_choice(text("matrix"), matrix_words));
    layout.yuv_range = static_cast<YuvRange>(parse_choice(text("range"), range_words));
    layout.grey16_bits = static_cast<int>(parse_integer(text("bits"), 8, 16));
    if (has("mosaic")) layout.mosaic = one_of<Mosaic>(mosaic_names)(text("mosaic"));
    return layout;
  }

  [[nodiscard]] Stamp stamp() const {
    Stamp stamp{.sequence = number("frame"),
                .time = std::chrono::microseconds(number("time_us")),
                .unix_time = std::chrono::microseconds(number("unix_time_us"))};
    if (has("age_us")) stamp.age = std::chrono::microseconds(number("age_us"));
    if (has("fault")) stamp.fault = one_of<FrameFault>(fault_words)(text("fault"));
    if (has("position_m")) stamp.pose = {numbers<3>("position_m"), numbers<4>("quaternion")};
    return stamp;
  }

 private:
  template <std::size_t count>
  [[nodiscard]] std::array<double, count> numbers(std::string_view key) const {
    const std::vector<std::string_view> words = split(text(key), ',');
    if (words.size() != count) throw Error(fmt::format("its '{}' needs {} numbers", key, count));
    std::array<double, count> values{};
    std::ranges::transform(words, values.begin(), parse_number);
    return values;
  }

  std::map<std::string_view, std::string_view> values_;
};

std::string stamp_fields(const Stamp& stamp) {
  std::string text = fmt::format("frame={} time_us={} unix_time_us={}", stamp.sequence,
                                 stamp.time.count(), stamp.unix_time.count());
  if (stamp.age) text += fmt::format(" age_us={}", stamp.age->count());
  if (stamp.fault != FrameFault::none)
    text += fmt::format(" fault={}", fault_words.at(static_cast<std::size_t>(stamp.fault)));
  // fmt writes the shortest number that reads back as the same value.
  if (stamp.pose) {
    text += fmt::format(" position_m={} quaternion={}", fmt::join(stamp.pose->position_m, ","),
                        fmt::join(stamp.pose->quaternion, ","));
  }
  return text;
}

ShotNote read_shot(const NoteFields& fields) {
  const std::vector<std::string_view> pictures = split(fields.text("pictures"), ',');
  return {.pictures = {pictures.begin(), pictures.end()},
          .lit = static_cast<std::size_t>(
              parse_integer(fields.text("lit"), 0, std::ssize(pictures) - 1)),
          .stamp = fields.stamp()};
}

std::string layout_fields(const FrameLayout& layout) {
  return fmt::format(
      "size={} format={} matrix={} range={} bits={}{}", to_text(layout.size),
      name_of(layout.format), matrix_words.at(static_cast<std::size_t>(layout.yuv_matrix)),
      range_words.at(static_cast<std::size_t>(layout.yuv_range)), layout.grey16_bits,
      layout.mosaic == Mosaic::none
          ? ""
          : fmt::format(" mosaic={}", mosaic_names.at(static_cast<std::size_t>(layout.mosaic))));
}

/// Formats the background frame as one line, with its pixels in Base64.
std::string write_background(const Frame& background) {
  const Frame packed = repack(background, without_padding(background.layout()), FramePool());
  const std::span<const std::uint8_t> bytes = packed.bytes();
  std::string base64(AV_BASE64_SIZE(bytes.size()), '\0');
  av_base64_encode(base64.data(), static_cast<int>(base64.size()), bytes.data(),
                   static_cast<int>(bytes.size()));
  base64.pop_back();
  return fmt::format("{}{} bytes={}\n", background_mark, layout_fields(packed.layout()), base64);
}

Frame read_background(const NoteFields& fields) {
  const std::string base64(fields.text("bytes"));
  const auto bytes = std::make_shared<std::vector<std::uint8_t>>(base64.size() / 4 * 3);
  const int count =
      av_base64_decode(bytes->data(), base64.c_str(), static_cast<int>(bytes->size()));
  bytes->resize(static_cast<std::size_t>(std::max(count, 0)));
  return Frame(fields.layout(), *bytes, bytes);
}

}  // namespace

std::uint32_t checksum(std::span<const std::uint8_t> bytes) {
  return static_cast<std::uint32_t>(
      av_adler32_update(1, bytes.data(), static_cast<unsigned>(bytes.size())));
}

std::string write_note(const FrameNote& note) {
  std::string text = fmt::format("{} {} picture_check={} rig_at_ms={}", stamp_fields(note.stamp),
                                 layout_fields(note.layout), note.picture_checksum, note.rig_at_ms);
  if (note.background_at_ms) text += fmt::format(" background_at_ms={}", *note.background_at_ms);
  text += '\n';
  if (note.shot) {
    text += fmt::format("{}pictures={} lit={} {}\n", shot_mark, fmt::join(note.shot->pictures, ","),
                        note.shot->lit, stamp_fields(note.shot->stamp));
  }
  if (note.background) text += write_background(*note.background);
  if (note.rig_text) text += fmt::format("{}{}", rig_mark, *note.rig_text);
  return check_field(text) + text;
}

FrameNote read_note(std::string_view text) {
  const std::string_view check = text.substr(0, text.find(' ') + 1);
  text.remove_prefix(check.size());
  if (check != check_field(text)) throw Error("its metadata is damaged");

  const NoteFields fields(take_line(text));
  FrameNote note{.stamp = fields.stamp(),
                 .layout = fields.layout(),
                 .picture_checksum = static_cast<std::uint32_t>(fields.number("picture_check")),
                 .rig_at_ms = fields.number("rig_at_ms")};
  if (fields.has("background_at_ms")) note.background_at_ms = fields.number("background_at_ms");
  while (!text.empty() && !text.starts_with(rig_mark)) {
    const std::string_view line = take_line(text);
    if (line.starts_with(background_mark)) note.background = read_background(NoteFields(line));
    if (line.starts_with(shot_mark)) note.shot = read_shot(NoteFields(line));
  }
  if (!text.empty()) note.rig_text = text.substr(rig_mark.size());
  return note;
}

}  // namespace rangeline::recording
