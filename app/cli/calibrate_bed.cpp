#include <fmt/format.h>
#include "app/cli/calibrate.hpp"
#include "app/cli/console.hpp"
#include "calib/methods/floor_calibration.hpp"
#include "calib/methods/methods.hpp"
#include "core/rig/rig_check.hpp"
#include "core/sources/sources.hpp"

namespace rangeline {
namespace {

/// Shows `see` up to `count` shots, spread over a file's first few hundred.
void sample_shots(FrameSource& source, std::int64_t count,
                  const std::function<void(const Shot&)>& see) {
  const SourceInfo info = source.info();
  const std::int64_t shots =
      std::min<std::int64_t>(info.frame_count.value_or(0), 600) / (info.strobed ? 2 : 1);
  const std::int64_t stride = info.kind == SourceKind::simulator
                                  ? 1
                                  : std::max<std::int64_t>((shots + count - 1) / count, 1);
  for (std::int64_t position = 0; position < count * stride; ++position) {
    const std::optional<Shot> shot = source.next_shot();
    if (!shot) break;
    if (position % stride == 0) see(*shot);
  }
}

/// Goes on until the robot has rolled, for a quarter of a minute at most.
void watch_rolling(FrameSource& source, calib::FloorCalibration& floor) {
  using namespace std::chrono_literals;
  const std::stop_callback on_interrupt(catch_interrupts(), [&] { source.stop(); });
  tell(
      "now roll the robot half a metre over open floor, to show that the stripe is not on a wall. "
      "Ctrl-C fits what there is.");
  const Clock::time_point end = Clock::now() + 15s;
  for (Clock::time_point due; Clock::now() < end && floor.needs_rolling();) {
    const std::optional<Shot> shot = source.next_shot();
    if (!shot) break;
    if (Clock::now() < due) continue;
    floor.see(*shot);
    due = Clock::now() + 200ms;
  }
}

struct FloorRequest {
  std::optional<double> lens_height_m;
  std::shared_ptr<calib::Board> board = std::make_shared<calib::Board>(calib::Board{.square_m = 0});
};

int run_calibrate_floor(const CalibrateRequest& request, const FloorRequest& given) {
  if (given.lens_height_m.has_value() == (given.board->square_m > 0))
    throw UsageError(
        "give either --lens-height, or --board and --square for a board that lies on the floor");
  SetupLayers layers = request.layers();
  const auto source = open_frame_source(
      request.pipeline->sources, {.camera = layers.camera(), .one_geometry = true, .warn = tell});
  using Reference = calib::FloorCalibration::Reference;
  calib::Job job = request.job_for(layers.over(source->setup())->rig);
  const SourceInfo info = source->info();
  if (info.live) refuse_practice_rig(job.rig, "the rig", info.name);
  job.rig.practice |= info.kind == SourceKind::simulator;
  calib::FloorCalibration floor(
      job, given.lens_height_m ? Reference(*given.lens_height_m) : Reference(*given.board));
  sample_shots(*source, static_cast<std::int64_t>(floor.frames_wanted()),
               [&](const Shot& shot) { floor.see(shot); });
  if (info.live && floor.needs_rolling()) watch_rolling(*source, floor);
  return request.conclude(floor.fit());
}

struct BlocksRequest {
  std::vector<std::pair<std::string, double>> heights_m;  ///< By source.
  std::optional<double> width_m;
};

int run_calibrate_blocks(const CalibrateRequest& request, const BlocksRequest& given) {
  constexpr int frames_each = 16;
  SetupLayers layers = request.layers();
  calib::Job job = request.job_for(layers.over(nullptr)->rig);
  job.rig.settings.shape = Shape::line;
  job.block_width_m = given.width_m;
  calib::LaserFinder finder(job.rig.settings, job.device);
  // These are snapshots, whatever strobe the rig ranges with.
  CameraSettings camera = job.rig.camera;
  camera.strobe = request.pipeline->camera.strobe;
  std::vector<calib::BlockView> views;
  for (const auto& [name, height_m] : given.heights_m) {
    calib::BlockView& view = views.emplace_back(
        calib::BlockView{.name = std::filesystem::path(name).filename(), .height_m = height_m});
    const auto source =
        open_frame_source({name}, {.camera = camera, .one_geometry = true, .warn = tell});
    calib::note_source(*source, job.rig, tell);
    camera.controls = job.rig.camera.controls;  // All blocks must be seen at one focus.
    sample_shots(*source, frames_each, [&](const Shot& shot) {
      if (view.frames.empty()) view.size = shot.lit.size();
      if (shot.lit.size() == view.size) view.frames.push_back(finder.find(shot));
    });
    if (view.frames.empty()) throw Error("no frame of " + name + " could be read");
  }
  return request.conclude(calibrate_blocks(views, job));
}

}  // namespace

Command calibrate_floor_command() {
  const auto request = std::make_shared<CalibrateRequest>();
  const auto given = std::make_shared<FloorRequest>();
  Command command{
      .name = "floor",
      .summary =
          "A calibrated rig's mounting, from the stripe on the floor or a board that lies there.",
      .examples = {"rangeline calibrate floor 0 --rig rig.yaml --lens-height 40cm --out rig.yaml",
                   "rangeline calibrate floor bed.png --rig rig.yaml --board 9x6 --square 10mm "
                   "--out rig.yaml"},
      .options = {source_argument(request->pipeline, true),
                  {"--lens-height", "LENGTH", "From the floor to the middle of the lens, by tape.",
                   store(given->lens_height_m, calib::parse_lens_height_m)}},
      .run = [request, given] { return run_calibrate_floor(*request, *given); }};
  command.add(board_options(given->board, "Measure it on the print."));
  command.add(calibrate_options(request));
  std::erase_if(command.options, [](const Option& option) { return option.name == "--camera"; });
  command.add(laser_options(request));
  command.add(camera_options(request->pipeline));
  return command;
}

Command calibrate_blocks_command() {
  const auto request = std::make_shared<CalibrateRequest>();
  const auto given = std::make_shared<BlocksRequest>();
  Command command{
      .name = "blocks",
      .summary = "A rig for true heights above a bed, from blocks of known height.",
      .examples = {"rangeline calibrate blocks a.png=2mm b.png=10mm c.mp4=25mm --block-width 30mm "
                   "--out rig.yaml"},
      .options =
          {{"SOURCE=HEIGHT", "",
            "A picture or a video of the stripe across one block and the bed beside it, and the "
            "block's height. A height of 0 is the bare bed.",
            [given](const std::string& text) {
              const std::size_t equals = text.rfind('=');
              if (equals == std::string::npos)
                throw Error(fmt::format("'{0}' has no height: write it as {0}=5mm", text));
              given->heights_m.emplace_back(text.substr(0, equals),
                                            calib::parse_block_height_m(text.substr(equals + 1)));
            },
            Arity::at_least_one},
           {"--block-width", "LENGTH",
            "The blocks' width along the stripe. It makes widths, angles and radii true too.",
            store(given->width_m, calib::parse_block_width_m)}},
      .run = [request, given] { return run_calibrate_blocks(*request, *given); }};
  command.add(calibrate_options(request));
  command.add(laser_options(request));
  command.add(camera_options(request->pipeline));
  return command;
}

}  // namespace rangeline
