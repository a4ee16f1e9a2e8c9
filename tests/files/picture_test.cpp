extern "C" {
#include <libavutil/crc.h>
}

#include <map>

#include "core/image/pixel_format.hpp"
#include "core/media/decoder.hpp"
#include "core/media/picture.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/pictures.hpp"

namespace rangeline::testing {
namespace {

using namespace std::string_literals;

constexpr Size picture_size{66, 42};

Rgb colour_ramp(int x, int y) { return {40 + 2 * x, 30 + 3 * y, 200 - x - y}; }
Rgb grey_ramp(int x, int y) { return {2 * x + 3 * y, 2 * x + 3 * y, 2 * x + 3 * y}; }

/// Returns a folder that holds the colour ramp and the grey ramp in many formats. It is made once.
const TempFolder& sample_pictures() {
  static const TempFolder folder;
  if (!std::filesystem::is_empty(folder.path())) return folder;
  folder.write("c.ppm", ppm_of(picture_size, colour_ramp));
  folder.write("g.ppm", ppm_of(picture_size, grey_ramp));
  ffmpeg(
      folder,
      "-i c.ppm -sws_flags accurate_rnd c.png c.bmp c.tiff -pix_fmt rgba rgba.png -pix_fmt bgra "
      "rgba.bmp "
      "-lossless 1 -pix_fmt bgra lossless.webp -quality 100 -pix_fmt yuv420p lossy.webp "
      "-q:v 1 -pix_fmt yuvj420p 420.jpg -q:v 1 -pix_fmt yuvj422p 422.jpg -qmin 1 -q:v 1 -pix_fmt "
      "yuvj444p "
      "444.jpg "
      "-pix_fmt rgb48be 48.png -vf split[a][b]\\;[a]palettegen[p]\\;[b][p]paletteuse palette.png");
  ffmpeg(folder,
         "-i g.ppm g.png -pix_fmt rgba g-rgba.png -pix_fmt gray g.pgm -pix_fmt ya8 g-alpha.png "
         "-q:v 1 -pix_fmt yuvj420p g.jpg -pix_fmt gray16be g16.png -pix_fmt gray16le g16.tiff "
         "-pix_fmt rgb48be g48.png -quality 100 -pix_fmt yuv420p g.webp");
  return folder;
}

TEST(Picture, ReadsEveryColourFormat) {
  const std::pair<const char*, int> tolerances[] = {
      {"c.ppm", 0},    {"c.png", 0},   {"c.bmp", 0},         {"c.tiff", 0},     {"rgba.png", 0},
      {"rgba.bmp", 0}, {"48.png", 3},  {"lossless.webp", 0}, {"lossy.webp", 9}, {"420.jpg", 7},
      {"422.jpg", 7},  {"444.jpg", 5}, {"palette.png", 24}};
  for (const auto& [name, tolerance] : tolerances) {
    const Frame frame = read_picture(sample_pictures() / name);
    ASSERT_EQ(frame.size(), picture_size) << name;
    EXPECT_LE(worst_difference(frame, colour_ramp), tolerance) << name;
  }
  const FrameLayout jpeg = read_picture(sample_pictures() / "422.jpg").layout();
  EXPECT_EQ(jpeg.format, PixelFormat::yuv422);
  EXPECT_EQ(jpeg.yuv_range, YuvRange::full);
}

TEST(Picture, IsGreyWheneverItsPixelsAre) {
  for (const char* name : {"g.ppm", "g.png", "g-rgba.png", "g.pgm", "g-alpha.png", "g.jpg",
                           "g16.png", "g16.tiff", "g48.png", "g.webp"}) {
    const Frame frame = read_picture(sample_pictures() / name);
    EXPECT_TRUE(is_grey(frame.layout().format)) << name;
    EXPECT_LE(worst_difference(frame, grey_ramp), 3) << name;
  }
}

TEST(Picture, FindsHowManyOfSixteenBitsAreInUse) {
  const TempFolder folder;
  for (const int bits : {10, 12, 16}) {
    for (const int channels : {1, 3}) {
      const Painter paint = channels == 1 ? grey_ramp : colour_ramp;
      std::string file = fmt::format("{} 67 41 65535\n", channels == 1 ? "P5" : "P6");
      for (int i = 0; i < 67 * 41 * channels; ++i) {
        const int level = paint(i / channels % 67, i / channels / 67)[i % channels];
        const int sample = (level * ((1 << bits) - 1) + 127) / 255;
        file += {static_cast<char>(sample >> 8), static_cast<char>(sample)};
      }
      const Frame frame = read_picture(folder.write("deep.pnm", file));
      EXPECT_EQ(worst_difference(frame, paint), 0) << bits << " bits, " << channels;
      write_png(frame, folder / "again.png");
      EXPECT_EQ(worst_difference(read_picture(folder / "again.png"), paint), 0) << bits;
    }
  }
  // These values are small, but each repeats its byte, so they are 8-bit values scaled to 16 bits.
  const cv::Mat1w dark_but_scaled{0x0101, 0x0303};
  EXPECT_EQ(bits_in_use(dark_but_scaled), 16);
}

std::string little_endian(std::size_t number, int size_bytes) {
  std::string bytes;
  for (int i = 0; i < size_bytes; ++i) bytes += static_cast<char>(number >> 8 * i);
  return bytes;
}

using TiffTags = std::map<int, std::vector<int>>;

/// Returns a little-endian TIFF file with these tags, all as 16-bit values. `pixels` start at
/// byte 8.
std::string tiff_of(const TiffTags& tags, const std::string& pixels = "") {
  std::string data = pixels;
  std::string directory = little_endian(tags.size(), 2);
  for (const auto& [tag, values] : tags) {
    std::string bytes;
    for (const int value : values) bytes += little_endian(value, 2);
    directory += little_endian(tag, 2) + little_endian(3, 2) + little_endian(values.size(), 4);
    directory +=
        bytes.size() > 4 ? little_endian(8 + data.size(), 4) : (bytes + "\0\0"s).substr(0, 4);
    if (bytes.size() > 4) data += bytes;
  }
  return "II*\0"s + little_endian(8 + data.size(), 4) + data + directory + little_endian(0, 4);
}

/// Returns the colour ramp as an uncompressed TIFF, in which `tags` override or add to the usual
/// ones.
std::string ramp_tiff(TiffTags tags) {
  const auto [w, h] = picture_size;
  const std::string ppm = ppm_of(picture_size, colour_ramp);
  // Width, height, bits per sample, no compression, RGB, the offset of the pixels, samples per
  // pixel, rows per strip and bytes per strip.
  tags.merge(TiffTags{{256, {w}},
                      {257, {h}},
                      {258, {8, 8, 8}},
                      {259, {1}},
                      {262, {2}},
                      {273, {8}},
                      {277, {3}},
                      {278, {h}},
                      {279, {3 * w * h}}});
  return tiff_of(tags, ppm.substr(ppm.size() - 3 * w * h));
}

/// Returns the colour ramp as a lossless WebP, with one more chunk at its end.
std::string ramp_webp(const std::string& name, const std::string& body) {
  const std::string chunks = content_of(sample_pictures() / "lossless.webp").substr(8) + name +
                             little_endian(body.size(), 4) + body;
  return "RIFF" + little_endian(chunks.size(), 4) + chunks;
}

/// Returns the colour ramp as a PNG, with one more chunk after its header.
std::string ramp_png(const std::string& name, const std::string& body) {
  const auto big_endian = [](std::size_t number) {
    const std::string bytes = little_endian(number, 4);
    return std::string(bytes.rbegin(), bytes.rend());
  };
  const std::string chunk = name + body;
  const std::uint32_t crc =
      ~av_crc(av_crc_get_table(AV_CRC_32_IEEE_LE), ~0U,
              reinterpret_cast<const std::uint8_t*>(chunk.data()), chunk.size());
  constexpr std::size_t header_bytes = 33;
  return content_of(sample_pictures() / "c.png")
      .insert(header_bytes, big_endian(body.size()) + chunk + big_endian(crc));
}

TEST(Picture, AppliesTheExifOrientationToPngWebpAndTiff) {
  const TempFolder folder;
  const TiffTags quarter_turn{{274, {6}}};  // Tag 274 is the EXIF orientation.
  const Painter upright = [](int x, int y) { return colour_ramp(y, picture_size.height - 1 - x); };
  for (const std::string& file :
       {ramp_png("eXIf", tiff_of(quarter_turn)), ramp_webp("EXIF", tiff_of(quarter_turn)),
        ramp_tiff(quarter_turn)}) {
    const Frame frame = read_picture(folder.write("turned", file));
    ASSERT_EQ(frame.size(), (Size{picture_size.height, picture_size.width})) << file.substr(0, 4);
    EXPECT_EQ(worst_difference(frame, upright), 0) << file.substr(0, 4);
  }
}

TEST(Picture, AppliesEveryExifOrientationToAJpeg) {
  const TempFolder folder;
  const auto [w, h] = picture_size;
  // For each EXIF orientation, the stored corner (x, y) that ends up at the top left, and then the
  // one that ends up at the top right.
  const int corners[8][4] = {{0, 0, 1, 0}, {1, 0, 0, 0}, {1, 1, 0, 1}, {0, 1, 1, 1},
                             {0, 0, 0, 1}, {0, 1, 0, 0}, {1, 1, 1, 0}, {1, 0, 1, 1}};
  for (int value = 1; value <= 8; ++value) {
    const std::string exif =
        "\xFF\xE1\0\x22"
        "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s +
        static_cast<char>(value) + "\0\0\0\0\0\0"s;
    const std::string jpeg = content_of(sample_pictures() / "422.jpg").insert(2, exif);
    const Frame frame = read_picture(folder.write("turned.jpg", jpeg));
    ASSERT_EQ(frame.size(), value <= 4 ? picture_size : (Size{h, w}));
    const int* const c = corners[value - 1];
    for (int channel = 0; channel < 3; ++channel) {
      EXPECT_NEAR(rgb_at(frame, 0, 0)[channel],
                  colour_ramp(c[0] * (w - 1), c[1] * (h - 1))[channel], 7)
          << value;
      EXPECT_NEAR(rgb_at(frame, frame.size().width - 1, 0)[channel],
                  colour_ramp(c[2] * (w - 1), c[3] * (h - 1))[channel], 7)
          << value;
    }
  }
}

TEST(Picture, DetectsTheFormatFromTheContentNotTheName) {
  const TempFolder folder;
  const std::string path =
      folder.write("vraiment un PNG é.JPG", content_of(sample_pictures() / "c.png"));
  EXPECT_EQ(worst_difference(read_picture(path), colour_ramp), 0);
  EXPECT_TRUE(
      mentions(error_of([&] { read_picture(folder.write("a.png", "BMW cars, listed by year")); }),
               {"a.png is not a"}));
}

TEST(Picture, RefusesATruncatedFileOfAnyFormat) {
  const TempFolder folder;
  for (const auto& entry : std::filesystem::directory_iterator(sample_pictures().path())) {
    const std::string whole = content_of(entry.path());
    const std::string name = entry.path().filename();
    for (const std::size_t kept : {std::size_t{40}, whole.size() / 2, whole.size() * 3 / 4}) {
      const std::string path = folder.write(name, whole.substr(0, kept));
      EXPECT_TRUE(mentions(error_of([&] { read_picture(path); }), {name, "cut off"}))
          << name << kept;
    }
  }
}

TEST(Picture, NamesTheVariantsThatItCannotRead) {
  const TempFolder folder;
  const std::pair<std::string, std::string_view> cases[] = {
      {ramp_tiff({{259, {7}}}), "JPEG compression"},
      {ramp_tiff({{259, {50000}}}), "another compression"},
      {ramp_tiff({{322, {16}}}), "tiles"},
      {ramp_tiff({{339, {3, 3, 3}}}), "floating point"},
      {ramp_tiff({{258, {12}}, {262, {1}}, {277, {1}}}), "neither 8 nor 16 bits"},
      {ramp_tiff({{258, {32, 32, 32}}}), "neither 8 nor 16 bits"},
      {ramp_tiff({{262, {8}}}), "Lab"},
      {ramp_tiff({{254, {1}}}), "raw file"},
      {ramp_tiff({}).replace(2, 1, "+"), "BigTIFF"},
      {ramp_webp("ANIM", "loops."), "animated WebP"}};
  for (const auto& test : cases) {
    const std::string path = folder.write("odd", test.first);
    EXPECT_TRUE(fails_with([&] { read_picture(path); }, {path, test.second, "save it as PNG"}));
  }
}

TEST(Picture, RefusesASizeBeyondTheLimit) {
  const TempFolder folder;
  for (const std::string& file :
       {"P5 20000 1 255\n" + std::string(20000, 'x'), "P5 60000 60000 255\nxx"s}) {
    EXPECT_TRUE(mentions(error_of([&] { read_picture(folder.write("vast.pgm", file)); }),
                         {"vast.pgm", "16384"}));
  }
}

TEST(Decoder, NeverGivesAnOldPictureForADamagedOne) {
  const std::string jpeg = content_of(sample_pictures() / "420.jpg") + "padding from a webcam";
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(jpeg.data()), jpeg.size());
  Decoder decoder({});
  EXPECT_LE(worst_difference(decoder.decode(bytes), colour_ramp), 7);
  EXPECT_THROW(decoder.decode(bytes.first(bytes.size() * 3 / 4)), DamagedFrame);
  EXPECT_THROW(decoder.decode(bytes.last(30)), DamagedFrame);
  EXPECT_LE(worst_difference(decoder.decode(bytes), colour_ramp), 7);
}

TEST(Convert, HonoursTheYuvMatrixAndRange) {
  // (Y, U, V) = (100, 110, 180), worked by hand from the standards' coefficients.
  const std::tuple<YuvMatrix, YuvRange, Rgb> cases[] = {
      {YuvMatrix::bt601, YuvRange::full, {173, 69, 68}},
      {YuvMatrix::bt601, YuvRange::limited, {181, 63, 61}},
      {YuvMatrix::bt709, YuvRange::full, {182, 79, 67}},
      {YuvMatrix::bt709, YuvRange::limited, {191, 74, 60}}};
  std::vector<std::uint8_t> yuyv;
  for (int i = 0; i < 64; ++i) yuyv.insert(yuyv.end(), {100, 110, 100, 180});
  const TempFolder folder;
  for (const auto& test : cases) {
    FrameLayout layout = FrameLayout::packed(PixelFormat::yuyv, {16, 4});
    std::tie(layout.yuv_matrix, layout.yuv_range, std::ignore) = test;
    const Painter expected = [&](int, int) { return std::get<Rgb>(test); };
    EXPECT_LE(worst_difference(Frame(layout, yuyv), expected), 1);
    write_png(Frame(layout, yuyv), folder / "yuyv.png");
    EXPECT_LE(worst_difference(read_picture(folder / "yuyv.png"), expected), 1);
  }
}

}  // namespace
}  // namespace rangeline::testing
