// Tests files that would give a plausible but wrong range if they were decoded naively.

#include "core/base/text.hpp"
#include "core/image/pixel_format.hpp"
#include "core/media/picture.hpp"
#include "core/sources/stream_clock.hpp"
#include "rangeline/ranger.hpp"
#include "tests/sources/played.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/pictures.hpp"

namespace rangeline::testing {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

class FaultyFiles : public ::testing::Test {
 protected:
  static constexpr Size size{160, 120};
  static constexpr double row = 60.3;

  /// Ranges a frame, and returns the point of its middle column.
  static Point middle_point(const Frame& frame) {
    // This is never destroyed, because at exit the OpenCL driver may be unloaded first.
    static Ranger& ranger =
        *new Ranger({.settings = {.lines = {.kind = ScanLines::Kind::columns}}});
    return ranger.measure(frame).points.at(size.width / 2);
  }

  /// Writes thirty pictures, in which the stripe jumps from row 30 to row 80 at frame 8.
  void write_jumping_stripe() const {
    for (int i = 0; i < 30; ++i)
      folder.write(fmt::format("{}.ppm", i), ppm_of(size, red_stripe(i < 8 ? 30 : 80)));
  }

  static std::string pgm16_of(const std::function<int(int x, int y)>& level) {
    std::string file = fmt::format("P5 {} {} 65535\n", size.width, size.height);
    for (int i = 0; i < size.width * size.height; ++i) {
      const int value = level(i % size.width, i / size.width);
      file += {static_cast<char>(value >> 8), static_cast<char>(value)};
    }
    return file;
  }

  TempFolder folder;
  std::string stripe = folder.write("stripe.ppm", ppm_of(size, red_stripe(row)));
};

TEST_F(FaultyFiles, EveryPixelFormatKeepsItsColourFromAFileAndFromAStream) {
  const auto formats = split(
      "nv12 nv21 yuv420p yuv422p yuv444p yuv440p yuv411p yuva420p yuyv422 uyvy422 yvyu422 "
      "yuv420p10le yuv422p10le yuv444p12le yuv420p16be rgb24 bgr24 rgba bgra argb abgr rgb0 bgr0 "
      "gbrp "
      "gbrp10le gbrp16le rgb48le rgb565le",
      ' ');
  std::string outputs;
  for (const std::string_view format : formats)
    outputs += fmt::format(" -pix_fmt {0} -c:v rawvideo {0}.nut", format);
  ffmpeg(folder, "-i stripe.ppm" + outputs);
  for (const std::string_view format : formats) {
    const std::string file = folder / fmt::format("{}.nut", format);
    for (const Frame& frame :
         {Played({file}).frames.at(0), open_stream(file, {})->next().value()}) {
      const Rgb seen = rgb_at(frame, 80, 60);
      EXPECT_GT(seen[0], 180) << format;
      EXPECT_LT(std::max(seen[1], seen[2]), 85) << format;
      EXPECT_NEAR(middle_point(frame).v_px, row, 0.25) << format;
    }
  }
}

TEST_F(FaultyFiles, FramesPredictedFromALostFrameAreSkipped) {
  write_jumping_stripe();
  for (const auto& [ending, codec] :
       {std::pair{"h264", "libx264 -sc_threshold 0 -bf 0"},
        {"h264", "libx264 -sc_threshold 0 -bf 2 -b_strategy 0"},
        {"h264", "libx264 -sc_threshold 0 -x264-params cqm=jvt:b-pyramid=none -bf 2 -b_strategy 0"},
        {"hevc", "libx265 -x265-params log-level=none:scenecut=0:bframes=0:open-gop=0"}}) {
    SCOPED_TRACE(codec);
    ffmpeg(folder, fmt::format("-i %d.ppm -pix_fmt yuv420p -g 20 -c:v {} whole.{}", codec, ending));
    // Each picture has one slice. Cut out the first slice, in decoding order, that shows the jump.
    std::string bytes = content_of(folder / fmt::format("whole.{}", ending));
    std::vector<std::size_t> slices;
    for (std::size_t at = 0; (at = bytes.find("\0\0\1"s, at)) != std::string::npos; at += 3) {
      const bool is_slice =
          ending == "h264"s ? (bytes[at + 3] & 0x1F) <= 5 : (bytes[at + 3] & 0x40) == 0;
      if (is_slice) slices.push_back(at);
    }
    const std::size_t lost = std::string_view(codec).ends_with("strategy 0") ? 7 : 8;
    bytes.erase(slices.at(lost), slices.at(lost + 1) - slices.at(lost));

    EXPECT_EQ(Played({folder / fmt::format("whole.{}", ending)}).frames.size(), 30);
    const std::string bare = folder.write(fmt::format("lost.{}", ending), bytes);
    ffmpeg(folder, "-i " + bare + " -c copy lost.mp4");
    for (const Played& played : {Played({bare}), Played({folder / "lost.mp4"})}) {
      EXPECT_TRUE(mentions(played.warnings, {"lost", "Skipping"}));
      EXPECT_GE(played.frames.size(), 5 + 10);
      for (const Frame& frame : played.frames)
        EXPECT_NEAR(middle_point(frame).v_px, frame.stamp.sequence < 8 ? 30 : 80, 0.5)
            << frame.stamp.sequence;
    }
  }
}

TEST_F(FaultyFiles, AJpegThatHasLostBytesIsRefusedAndAPaddedOneIsNot) {
  ffmpeg(folder, "-i stripe.ppm -vf noise=alls=20 -q:v 2 -pix_fmt yuvj422p good.jpg");
  const std::string good = content_of(folder / "good.jpg");
  for (const std::size_t count : {300, 1000}) {
    const std::string bad =
        folder.write("bad.jpg", std::string(good).erase(good.size() / 3, count));
    EXPECT_TRUE(fails_with([&] { read_picture(bad); }, {"bad.jpg", "damaged"}));
  }
  const std::string padded =
      folder.write("padded.jpg", std::string(good).insert(good.size() - 2, 9, 0));
  EXPECT_EQ(middle_point(read_picture(padded)).v_px,
            middle_point(read_picture(folder / "good.jpg")).v_px);
}

TEST_F(FaultyFiles, TimeKeepsRisingWhereTimestampsGoBack) {
  write_jumping_stripe();
  ffmpeg(folder, "-r 25 -i %d.ppm -bf 0 -output_ts_offset 1000 late.ts -bf 0 early.ts");
  const Played played(
      {folder.write("both.ts", content_of(folder / "late.ts") + content_of(folder / "early.ts"))});
  EXPECT_TRUE(mentions(played.warnings, {"clock goes back"}));
  EXPECT_EQ(played.frames.back().stamp.time, 59 * 40ms);
}

TEST_F(FaultyFiles, ABareStreamTakesTheRateThatIsGiven) {
  write_jumping_stripe();
  ffmpeg(folder, "-i %d.ppm bare.mjpeg bare.h264");
  for (const char* name : {"bare.mjpeg", "bare.h264"})
    EXPECT_EQ(Played({folder / name}, {.frames_per_s = 10}).frames.at(7).stamp.time, 700ms) << name;
}

TEST_F(FaultyFiles, HighDynamicRangeGivesTheCentreOfAnOrdinaryPicture) {
  for (const char* curve : {"smpte2084", "arib-std-b67"}) {
    ffmpeg(folder,
           fmt::format(
               "-i stripe.ppm -vf format=gbrp,zscale=tin=iec61966-2-1:pin=bt709:t={0}:p=bt2020:"
               "m=bt2020nc:npl=203,format=yuv444p10le -color_trc {0} -c:v ffv1 hdr.mkv",
               curve));
    const Frame frame = Played({folder / "hdr.mkv"}).frames.at(0);
    EXPECT_NEAR(middle_point(frame).v_px, row, 0.1) << curve;
    EXPECT_GT(rgb_at(frame, 80, 60)[0], 2 * rgb_at(frame, 80, 60)[1]) << curve;
  }
}

TEST_F(FaultyFiles, EveryPageOfATiffIsAFrame) {
  // Build a TIFF by hand, with three grey pages of 2x2 pixels.
  std::string file = "II*\0\x08\0\0\0"s;
  const auto add = [&](std::size_t value, int bytes) {
    for (int i = 0; i < bytes; ++i) file += static_cast<char>(value >> (8 * i));
  };
  for (const std::size_t level : {10, 20, 30}) {
    const std::size_t pixels_at = file.size() + 2 + 7 * 12 + 4;
    add(7, 2);
    for (const auto& [tag, value] : std::map<int, std::size_t>{
             {256, 2}, {257, 2}, {258, 8}, {262, 1}, {273, pixels_at}, {278, 2}, {279, 4}}) {
      add(tag + (4 << 16), 4);
      add(1, 4);
      add(value, 4);
    }
    add(level == 30 ? 0 : pixels_at + 4, 4);
    file.append(4, static_cast<char>(level));
  }
  const Played stack({folder.write("stack.tif", file)});
  ASSERT_EQ(stack.frames.size(), 3);
  EXPECT_EQ(rgb_at(stack.frames[2], 1, 1)[0], 30);
  EXPECT_TRUE(mentions(Played({folder / "stack.tif", stripe}).warnings, {"only the first"}));
}

TEST_F(FaultyFiles, AFewPixelsNeverDecideTheDepthAndItCanBeDeclared) {
  const auto twelve_bits = [](int x, int y) { return 16 * red_stripe(row)(x, y)[0] + x % 3; };
  const std::string hot = folder.write("hot.pgm", pgm16_of([&](int x, int y) {
                                         return y == 9 && x < 2 ? 65'535 : twelve_bits(x, y);
                                       }));
  const Frame plain = read_picture(folder.write("plain.pgm", pgm16_of(twelve_bits)));
  EXPECT_EQ(read_picture(hot).layout().grey16_bits, 12);
  EXPECT_EQ(middle_point(read_picture(hot)).intensity, middle_point(plain).intensity);

  const std::string dim =
      folder.write("dim.pgm", pgm16_of([&](int x, int y) { return twelve_bits(x, y) / 5; }));
  EXPECT_EQ(Played({hot, dim}).frames.at(1).layout(), read_picture(dim).layout());
  EXPECT_EQ(Played({dim}, {.bit_depth = 12}).frames.at(0).layout().grey16_bits, 12);
}

TEST_F(FaultyFiles, EachMosaicGivesTheCentreOfItsColourPicture) {
  for (const std::string mosaic : {"rggb", "grbg", "gbrg", "bggr"}) {
    const std::string raw = folder.write(
        "raw.pgm", pgm16_of([&](int x, int y) {
          return 257 * red_stripe(row)(x, y).at("rgb"s.find(mosaic[2 * (y % 2) + x % 2]));
        }));
    const Frame frame = Played({raw}, {.pixel_format = mosaic}).frames.at(0);
    EXPECT_NEAR(middle_point(frame).v_px, row, 0.1) << mosaic;
  }
}

TEST_F(FaultyFiles, PicturesWithMixedTagsAreRefusedUnlessTheTagsAreIgnored) {
  ffmpeg(folder, "-i stripe.ppm -q:v 1 plain.jpg");
  // An EXIF segment whose Orientation is 3, a rotation by 180 degrees.
  const std::string half_turn =
      "\xFF\xE1\0\x22"s +
      "Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x03\0\0\0\0\0\0\0"s;
  const std::vector names{
      folder / "plain.jpg",
      folder.write("tagged.jpg", content_of(folder / "plain.jpg").insert(2, half_turn))};
  const auto second = [&](const CameraSettings& camera) {
    const auto source = open_frame_source(names, {.camera = camera, .fixed_geometry = true});
    source->next();
    return source->next().value();
  };
  EXPECT_TRUE(fails_with([&] { second({}); }, {"tagged.jpg", "EXIF", "--orientation stored"}));
  EXPECT_NEAR(middle_point(second({.as_stored = true})).v_px, row, 0.1);
}

TEST_F(FaultyFiles, BagsAndHeicAreRefusedByName) {
  ffmpeg(folder, "-i stripe.ppm a.jpg");
  const std::string jpegs = content_of(folder / "a.jpg") + content_of(folder / "a.jpg");
  for (const auto& [file, kind] :
       {std::pair{folder.write("a.mcap", "\x89MCAP0\r\n" + jpegs), "ROS bag"},
        {folder.write("a.bag", "#ROSBAG V2.0\n" + jpegs), "ROS bag"},
        {folder.write("a.heic", "\0\0\0\x18"s + "ftypheic\0\0\0\0mif1heic"s + jpegs),
         "save it as JPEG"}}) {
    EXPECT_TRUE(fails_with([name = file] { Played({name}); }, {file, kind}));
    EXPECT_TRUE(fails_with([name = file] { open_stream(name, {}); }, {kind}));
  }
  EXPECT_TRUE(mentions(Played({folder.path()}).warnings, {"1 picture", "a.heic"}));
}

TEST(StreamClock, FramesThatWaitedKeepTheTimeAtWhichTheyWereTaken) {
  for (const bool timed : {true, false}) {
    StreamClock clock(0);
    const Clock::time_point start;
    const auto frame = [&](int number, Clock::duration now, bool reader_was_away = false) {
      return clock.next(start + now, timed ? std::optional(0.1 * number) : std::nullopt,
                        reader_was_away);
    };
    for (int i = 0; i < 10; ++i) EXPECT_EQ(frame(i, i * 100ms).taken, start + i * 100ms);
    // The program is suspended for three seconds, and then finds thirty frames in the pipe.
    for (int i = 10; i < 40; ++i) {
      const StreamClock::Times times = frame(i, 3900ms + i * 1ms, i == 10);
      EXPECT_LT(std::chrono::abs(times.taken - (start + i * 100ms)), 1ms) << i;
      EXPECT_NEAR(times.time.count(), 0.1 * i, 0.001);
    }
    frame(40, 4000ms);
    EXPECT_EQ(frame(41, 4100ms).taken, start + 4100ms);
  }
}

TEST_F(FaultyFiles, OnlyTheFirstFieldOfInterlacedVideoIsRanged) {
  folder.write("both.ppm",
               ppm_of(size, [](int x, int y) { return red_stripe(y % 2 == 0 ? 40 : 70)(x, y); }));
  for (const auto& [order, first_row] : {std::pair{"tff", 40}, {"bff", 70}}) {
    for (const char* codec :
         {"ffv1 -pix_fmt yuv444p", "mpeg2video -q:v 2 -pix_fmt yuv422p -flags +ildct+ilme"}) {
      ffmpeg(folder, fmt::format("-i both.ppm -vf setfield={} -field_order {} -c:v {} a.mkv", order,
                                 first_row == 40 ? "tb" : "bt", codec));
      EXPECT_NEAR(middle_point(Played({folder / "a.mkv"}).frames.at(0)).v_px, first_row, 0.2)
          << order << codec;
    }
  }
}

}  // namespace
}  // namespace rangeline::testing
