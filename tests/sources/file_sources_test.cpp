// Tests reading videos and folders of pictures. The videos are made with the ffmpeg program.

#include "core/image/deferred_rows.hpp"
#include "core/image/pixel_format.hpp"
#include "core/media/picture.hpp"
#include "core/sources/sources.hpp"
#include "tests/sources/played.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/live_support.hpp"
#include "tests/support/pictures.hpp"

namespace rangeline::testing {
namespace {

using namespace std::chrono_literals;

constexpr int clip_frames = 40;

/// Paints a frame whose red level encodes its number. A blue top left corner shows its orientation.
Painter numbered(int frame) {
  return [frame](int x, int y) {
    return x < 16 && y < 16 ? Rgb{20, 20, 220} : Rgb{20 + 5 * frame, 160, 60};
  };
}

int number_of(const Frame& frame) {
  return static_cast<int>(std::lround((rgb_at(frame, 24, 24)[0] - 20) / 5.0));
}

/// Returns a folder with the same 40 frames in many containers and codecs. It is made at first use.
const TempFolder& sample_clips() {
  static const TempFolder folder;
  if (!std::filesystem::is_empty(folder.path())) return folder;
  for (int i = 0; i < clip_frames; ++i)
    folder.write(fmt::format("{}.ppm", i), ppm_of({64, 48}, numbered(i)));
  const std::string colours = " -sws_flags accurate_rnd+full_chroma_int";
  const std::string h264 =
      colours + " -c:v libx264 -crf 4 -g 12 -bf 2 -b_strategy 0 -sc_threshold 0 -pix_fmt yuv420p ";
  ffmpeg(folder, "-r 25 -i %d.ppm -f lavfi -i sine=d=2" + h264 + "-movflags faststart sound.mp4" +
                     h264 + "sound.mkv" + h264 + "-an clip.ts" + h264 + "-an clip.h264" + h264 +
                     "-an clip.avi" + h264 + "-an -x264-params open-gop=1 open-gop.mp4" + h264 +
                     "-an -vf scale=out_color_matrix=bt709 -colorspace bt709 709.mp4" + h264 +
                     "-an -vf scale=out_color_matrix=bt709:out_range=pc -colorspace bt709 "
                     "-color_range pc 709-full.mkv" +
                     h264 + "-an -pix_fmt yuv420p10le 10-bit.mkv" + h264 +
                     "-an -vf settb=1/1000,setpts=N*N*2+N*10" + keep_times +
                     "-enc_time_base "
                     "1/1000 variable.mkv" +
                     h264 + "-an -vf format=gray grey.mp4" + colours +
                     " -an -c:v mjpeg -q:v 1 mjpeg.avi" + colours + " -an -q:v 1 bare.mjpeg" +
                     " -an -c:v rawvideo -pix_fmt bgr24 raw.avi -vn sound.wav" + colours +
                     " -an -pix_fmt yuv420p raw.y4m");
  ffmpeg(folder,
         "-i sound.mp4 -c copy -metadata:s:v rotate=90 90.mp4 -c copy -metadata:s:v rotate=180 "
         "180.mp4 "
         "-c copy -metadata:s:v rotate=270 270.mp4");
  return folder;
}

TEST(Video, GivesEveryFrameWithItsTimeAndColour) {
  for (const char* name :
       {"sound.mp4", "sound.mkv", "clip.ts", "clip.h264", "clip.avi", "open-gop.mp4", "709.mp4",
        "709-full.mkv", "10-bit.mkv", "mjpeg.avi", "bare.mjpeg", "raw.avi", "raw.y4m"}) {
    SCOPED_TRACE(name);
    const Played played({sample_clips() / name});
    ASSERT_EQ(played.frames.size(), clip_frames);
    EXPECT_EQ(played.warnings, "");
    for (int i = 0; i < clip_frames; ++i) {
      const Frame& frame = played.frames[i];
      ASSERT_EQ(frame.stamp.sequence, i);
      ASSERT_EQ(frame.stamp.time.count(), i * 40'000);
      for (int c = 0; c < 3; ++c) ASSERT_NEAR(rgb_at(frame, 40, 40)[c], numbered(i)(40, 40)[c], 4);
    }
  }
}

TEST(Video, KeepsAVariableRate) {
  const Played played({sample_clips() / "variable.mkv"});
  ASSERT_EQ(played.frames.size(), clip_frames);
  for (int i = 0; i < clip_frames; ++i)
    EXPECT_EQ(played.frames[i].stamp.time, 1ms * (2 * i * i + 10 * i));
}

TEST(Video, SeeksExactly) {
  for (const char* name : {"sound.mp4", "variable.mkv", "clip.ts", "clip.h264", "clip.avi",
                           "open-gop.mp4", "mjpeg.avi"}) {
    SCOPED_TRACE(name);
    const Played played({sample_clips() / name});
    const auto source = open_frame_source({sample_clips() / name}, {});
    EXPECT_EQ(source->info().frame_count, clip_frames);
    for (const int position : {30, 29, 39, 0, 12, 11, 23, 24, 40, 1, 999, 36}) {
      source->seek(position);
      const auto frame = source->next();
      ASSERT_EQ(frame.has_value(), position < clip_frames) << position;
      if (!frame) continue;
      EXPECT_EQ(frame->stamp.sequence, position);
      EXPECT_EQ(frame->stamp.time.count(), played.frames.at(position).stamp.time.count())
          << position;
      EXPECT_EQ(number_of(*frame), position);
    }
    EXPECT_EQ(source->health().damaged, 0);
  }
}

TEST(Video, IsRotatedAsByFfmpegFromAFileOrAStream) {
  for (const std::string angle : {"90", "180", "270"}) {
    const TempFolder folder;
    ffmpeg(folder, "-i " + sample_clips() / (angle + ".mp4") + " -frames:v 1 shown.ppm");
    const Frame shown = Played({folder / "shown.ppm"}).frames.at(0);
    const std::string clip = sample_clips() / (angle + ".mp4");
    for (const Frame& ours : {Played({clip}).frames.at(0), open_stream(clip, {})->next().value()}) {
      ASSERT_EQ(ours.size(), shown.size());
      for (const int x : {4, ours.size().width - 5}) {
        for (const int y : {4, ours.size().height - 5})
          EXPECT_NEAR(rgb_at(ours, x, y)[2], rgb_at(shown, x, y)[2], 9) << angle;
      }
    }
  }
}

TEST(Video, KeepsOneFormatThroughFadesFromAndToBlack) {
  const TempFolder folder;
  for (const std::string name : {"sound.mp4", "grey.mp4"}) {
    ffmpeg(folder, fmt::format("-i {} -an -vf fade=in:3:5,fade=out:30:5 -crf 4 {}",
                               sample_clips() / name, name));
    const Played played({folder / name});
    ASSERT_EQ(played.frames.size(), clip_frames);
    EXPECT_EQ(played.frames.front().stamp.sequence, 0);
    for (const Frame& frame : played.frames)
      EXPECT_EQ(is_grey(frame.layout().format), name == "grey.mp4")
          << name << ", frame " << frame.stamp.sequence;
  }
}

TEST(Video, IsGreyIfItHasNoColour) {
  const Frame frame = Played({sample_clips() / "grey.mp4"}).frames.at(0);
  EXPECT_TRUE(is_grey(frame.layout().format));
  EXPECT_NEAR(rgb_at(frame, 40, 40)[0], 0.299 * 20 + 0.587 * 160 + 0.114 * 60, 2);
}

TEST(Video, GivesTheIntactFramesOfACutOffFileAndWarns) {
  const TempFolder folder;
  for (const char* name : {"sound.mp4", "sound.mkv", "mjpeg.avi", "raw.avi", "raw.y4m"}) {
    SCOPED_TRACE(name);
    const std::string whole = content_of(sample_clips() / name);
    const Played played({folder.write(name, whole.substr(0, whole.size() * 2 / 3))});
    EXPECT_GT(played.frames.size(), 5);
    EXPECT_LT(played.frames.size(), clip_frames);
    EXPECT_TRUE(mentions(played.warnings, {name, "cut off"}));
    EXPECT_GT(played.health.damaged, 0);
    for (const Frame& frame : played.frames) EXPECT_EQ(frame.stamp.time, 40ms * number_of(frame));
  }
}

TEST(Video, SkipsADamagedFrameAndKeepsTheNumbering) {
  const TempFolder folder;
  std::string file = content_of(sample_clips() / "mjpeg.avi");
  std::size_t scan = 0;
  for (int i = 0; i <= 5; ++i) scan = file.find("\xFF\xDA", scan + 1);
  const Played played({folder.write("bad.avi", file.replace(scan + 20, 2, "\xFF\xD9"))});
  ASSERT_EQ(played.frames.size(), clip_frames - 1);
  EXPECT_TRUE(mentions(played.warnings, {"bad.avi, frame 5"}));
  for (const Frame& frame : played.frames) EXPECT_EQ(frame.stamp.sequence, number_of(frame));
}

TEST(Sources, ErrorsNameTheFileAndTheCause) {
  const TempFolder folder;
  const std::string indexless = content_of(sample_clips() / "709.mp4").substr(0, 2000);
  const std::pair<std::string, std::string_view> cases[] = {
      {folder / "missing.mp4", "No such file"},
      {folder.write("void.mp4", ""), "is empty"},
      {folder.write("notes.txt", std::string(5000, 'a')),
       "is not a picture, a video or a recording"},
      {folder.write("notes.mp4", "some words"), "no video"},
      {folder.write("half.mp4", indexless), "cut off"},
      {folder.write("wide.y4m",
                    "YUV4MPEG2 W16386 H2 F25:1 Cmono\nFRAME\n" + std::string(32772, 'x')),
       "limit of 16384"},
      {folder.write("vast.y4m", "YUV4MPEG2 W60000 H60000 F25:1 C420\nFRAME\n"), "limit of 16384"},
      {sample_clips() / "sound.wav", "holds no video"},
      {folder.path(), "holds no JPEG"}};
  for (const auto& test : cases) {
    EXPECT_TRUE(mentions(error_of([&] { Played({test.first}); }), {test.first, test.second}));
  }
  EXPECT_TRUE(mentions(error_of([&] {
                         Played({sample_clips() / "0.ppm", sample_clips() / "clip.ts"});
                       }),
                       {"clip.ts is not a picture"}));
}

TEST(Pictures, ComeInNaturalOrderPastStrayAndBadFiles) {
  const TempFolder folder;
  const char* const names[] = {"Shot 1.PPM", "shot 2.ppm",  "shot 03",
                               "shot 9.png", "shot 10.ppm", "shot 10 é.ppm"};
  for (int i = 0; i < 6; ++i) folder.write(names[i], i == 3 ? "" : ppm_of({64, 48}, numbered(i)));
  for (const char* stray : {"._shot 2.ppm", "Thumbs.db", "rig.yaml"}) folder.write(stray, "stray");
  std::filesystem::create_directory(folder / "more.png");

  const Played played({folder.path()}, {.frames_per_s = 10});
  ASSERT_EQ(played.frames.size(), 5);
  for (const Frame& frame : played.frames) {
    EXPECT_EQ(frame.stamp.sequence, number_of(frame));
    EXPECT_EQ(frame.stamp.time, 100ms * number_of(frame));
  }
  EXPECT_TRUE(mentions(played.warnings, {"shot 9.png is empty"}));
  EXPECT_EQ(played.health.damaged, 1);
}

TEST(Pictures, JpegsKeepTheirOrderPixelsAndErrorsOnTheWorkers) {
  const TempFolder folder;
  constexpr int count = 20;
  constexpr int cut_off = 7;
  const auto name = [](int i) { return fmt::format("{}.jpg", i); };
  for (int i = 0; i < count; ++i) {
    const std::string jpeg =
        encode_jpeg(read_picture(folder.write(".ppm", ppm_of({64, 48}, numbered(i)))), 95);
    folder.write(name(i), i == cut_off ? jpeg.substr(0, jpeg.size() - 30) : jpeg);
  }
  const Played played({folder.path()});
  ASSERT_EQ(played.frames.size(), count - 1);
  for (int i = 0; i < count - 1; ++i) {
    const int number = i < cut_off ? i : i + 1;
    EXPECT_EQ(played.frames[i].stamp.sequence, number);
    EXPECT_TRUE(samples_of(played.frames[i]) == samples_of(read_picture(folder / name(number))));
  }
  EXPECT_TRUE(mentions(played.warnings, {"7.jpg", "damaged or cut off"}));

  const auto source = open_frame_source({folder.path()}, {});
  for (const int position : {15, 2, count - 1, 0}) {
    source->seek(position);
    EXPECT_EQ(number_of(source->next().value()), position);
  }
}

TEST(Pictures, AJpegIsInColourEvenIfTheRowsThatAreRangedHaveNone) {
  const TempFolder folder;
  const auto red_at_the_top = [](int, int y) { return y < 8 ? Rgb{200, 40, 40} : Rgb{90, 90, 90}; };
  const std::string jpeg =
      encode_jpeg(read_picture(folder.write("a.ppm", ppm_of({64, 96}, red_at_the_top))), 95);
  PictureFile file(folder.write("a.jpg", jpeg));
  const JpegDecoder decoder;
  const Frame first = file.read(0, {}, {}, decoder).frame;
  valid_in_rows(first, {48, 96});
  const Frame second = file.read(0, {}, {}, decoder).frame;
  EXPECT_EQ(rows_at_hand(second).first, 48);
  EXPECT_TRUE(samples_of(second) == samples_of(first));
}

TEST(Sources, CountTheIntactFramesThatWait) {
  const TempFolder folder;
  for (int i = 0; i < 12; ++i)
    folder.write(fmt::format("{}.ppm", i), i == 3 ? "" : ppm_of({64, 48}, numbered(i)));
  const auto source = open_frame_source({folder.path()}, {});
  ASSERT_TRUE(eventually([&] { return source->frames_waiting() == 11; }));
  for (std::size_t left = 11; left > 0; --left) {
    EXPECT_EQ(source->frames_waiting(), left);
    EXPECT_TRUE(source->next());
  }
  source->seek(8);
  ASSERT_TRUE(eventually([&] { return source->frames_waiting() == 4; }));
  source->stop();
  EXPECT_EQ(source->frames_waiting(), 0);
}

TEST(Pictures, EndOnStop) {
  const auto source = open_source(sample_clips().path());
  EXPECT_TRUE(source->next());
  source->stop();
  EXPECT_FALSE(source->next());
}

}  // namespace
}  // namespace rangeline::testing
