#include "core/files/picture.hpp"

#include "core/base/pixel_format.hpp"
#include "core/files/decoder.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/pictures.hpp"

namespace rangeline::testing {
namespace {

using namespace std::string_literals;

constexpr Size picture_size{66, 42};

Rgb colour_ramp(int x, int y) { return {40 + 2 * x, 30 + 3 * y, 200 - x - y}; }
Rgb grey_ramp(int x, int y) { return {2 * x + 3 * y, 2 * x + 3 * y, 2 * x + 3 * y}; }

/// The two ramps in many formats, made once.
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
      "-q:v 1 -pix_fmt yuvj420p 420.jpg -q:v 1 -pix_fmt yuvj422p 422.jpg -q:v 1 -pix_fmt yuvj444p "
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
      std::string file = concat(channels == 1 ? "P5" : "P6", " 67 41 65535\n");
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
  const std::uint16_t dark_but_scaled[] = {0x0101, 0x0303};
  EXPECT_EQ(bits_in_use(dark_but_scaled), 16);
}

TEST(Picture, TurnsAsExifSays) {
  const TempFolder folder;
  const auto [w, h] = picture_size;
  // For each EXIF value, the stored pixel that ends up at the top left and the one at the top
  // right.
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

TEST(Picture, GoesByContentNotByEnding) {
  const TempFolder folder;
  const std::string path =
      folder.write("vraiment un PNG é.JPG", content_of(sample_pictures() / "c.png"));
  EXPECT_EQ(worst_difference(read_picture(path), colour_ramp), 0);
  EXPECT_TRUE(
      mentions(error_of([&] { read_picture(folder.write("a.png", "BMW cars, listed by year")); }),
               {"a.png is not a"}));
}

TEST(Picture, RefusesHalfOfAnyFormat) {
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

TEST(Picture, RefusesATiffThatWouldComeOutBlank) {
  const TempFolder folder;
  const std::string plain = content_of(sample_pictures() / "c.tiff");
  // The entry for the compression becomes JPEG, or an entry for a tile's width.
  const std::size_t entry = plain.rfind("\x03\x01\x03\0\x01\0\0\0"s);
  for (const std::string& other :
       {"\x03\x01\x03\0\x01\0\0\0\x07\0"s, "\x42\x01\x03\0\x01\0\0\0\x10\0"s}) {
    const std::string path = folder.write("odd.tif", std::string(plain).replace(entry, 10, other));
    EXPECT_TRUE(mentions(error_of([&] { read_picture(path); }), {"odd.tif", "save it as PNG"}));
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
  Decoder decoder(AV_CODEC_ID_MJPEG, {});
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
