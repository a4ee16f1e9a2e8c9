#include "app/model/actions.hpp"

#include <fmt/core.h>

#include <ctime>

#include "app/model/tool_edits.hpp"
#include "core/base/text.hpp"
#include "core/gauge/profile.hpp"
#include "core/gauge/scan_queries.hpp"
#include "core/image/pixel_format.hpp"
#include "core/media/picture.hpp"
#include "core/settings/tool_text.hpp"
#include "core/sinks/sinks.hpp"

namespace rangeline::ui {

void select_laser(Session& session, std::size_t laser) {
  if (std::exchange(session.view.laser, laser) != laser) session.view.new_tool.reset();
}

std::string selected_laser_name(const Session& session) {
  return session.has_several_lasers() ? session.rig().lasers.at(session.laser()).name : "";
}

bool& edits_all_lasers(ViewState& view) {
  return view.page == Page::rig ? view.guards_all_lasers : view.tunes_all_lasers;
}

void toggle_pause(Session& session) {
  if (Player* player = session.player()) player->set_playing(!player->playback().playing);
}

void step_frames(Session& session, int frames) {
  if (Player* player = session.player()) player->step(frames);
}

void toggle_zero(Session& session) {
  Rig rig = session.rig();
  std::optional<Zero>& zero = zero_of_laser(rig, session.laser());
  if (!std::exchange(zero, std::nullopt)) {
    zero = zero_at(session.reading(), session.gauge().rig());
    if (!zero)
      return session.notices.post(Severity::warning, "There is no reading to take as zero.");
  }
  session.apply(rig);
}

void toggle_comparison(Session& session) {
  SharedSetup& reference = session.view.reference_setup;
  if (std::exchange(reference, nullptr) || session.shown() == nullptr) return;
  reference = session.shown()->result().setup;
}

void toggle_large_profile(Session& session) {
  ViewState& view = session.view;
  view.large_profile = !view.large_profile || view.page != Page::measure;
  view.page = Page::measure;
}

void begin_tool(Session& session, Tool::Kind kind) {
  session.view.new_tool = named_tool(session, kind);
}

void add_tool_window(Session& session, const Tool::Window& window) {
  Tool& tool = session.view.new_tool.value();
  tool.windows.push_back(window);
  // The optional third window of a step tool cannot be dragged out.
  if (tool.windows.size() < std::min<std::size_t>(spec_of(tool.kind).max_windows, 2)) return;
  Rig rig = session.rig();
  rig.measuring.tools.push_back(tool);
  session.apply(rig);
  session.view.new_tool.reset();
}

void select_line(Session& session, int line) {
  if (session.shown() == nullptr) return;
  const auto count = static_cast<int>(session.shown()->laser_result().scan.points.size());
  session.view.line = std::max(0, std::min(line, count - 1));
}

void select_at(Session& session, PixelAt pixel, float reach_px) {
  if (session.shown() == nullptr) return;
  const auto u_px = static_cast<float>(pixel.x);
  const auto v_px = static_cast<float>(pixel.y);
  std::size_t laser = std::min(session.laser(), session.shown()->by_laser->size() - 1);
  for (const Point& point : session.shown()->result().scan.points) {
    if (const float away_px = std::hypot(point.u_px - u_px, point.v_px - v_px);
        away_px < reach_px) {
      reach_px = away_px;
      laser = point.laser;
    }
  }
  select_laser(session, laser);
  session.view.line = line_near(session.shown()->by_laser->at(laser).scan, u_px, v_px);
}

std::string unused_file_stem(const std::filesystem::path& folder,
                             std::initializer_list<std::string_view> endings) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  std::array<char, 64> stem{};
  std::strftime(stem.data(), stem.size(), "rangeline-%Y-%m-%d-%H%M%S", &local);
  for (int number = 1;; ++number) {
    std::string name =
        (folder / stem.data()).string() + (number > 1 ? fmt::format("-{}", number) : "");
    const auto is_taken = [&](std::string_view ending) {
      std::error_code ignored;
      return exists(std::filesystem::symlink_status(name + std::string(ending), ignored));
    };
    if (std::ranges::none_of(endings, is_taken)) return name;
  }
}

void take_snapshot(Session& session, const std::filesystem::path& folder) {
  const std::string label = "Writing the snapshot";
  if (session.shown() == nullptr || session.tasks.running(label)) return;
  session.tasks.start(
      label,
      [&session, folder = session.output_folder() / folder, result = session.shown()->result(),
       frame = session.shown()->laser_result().shot.lit]() -> Tasks::Completion {
        const std::string name = unused_file_stem(folder, {".png", "-annotated.png", ".csv"});
        write_png(frame, name + ".png");
        write_png(annotate(result), name + "-annotated.png");
        const auto csv = open_csv_sink(name + ".csv", false);
        csv->write(result);
        csv->finish();
        return [&session, name] {
          session.notify(fmt::format("Saved {}.png, with -annotated.png and .csv", name));
        };
      });
}

void start_recording(Session& session, const std::filesystem::path& folder) {
  if (session.outputs.recording()) return;
  session.attempt([&] {
    const std::string stem = unused_file_stem(session.output_folder() / folder, {".mkv"});
    session.outputs.open({.recording = stem + ".mkv"}, session.source(), session.rig());
  });
}

void toggle_recording(Session& session, const std::filesystem::path& folder) {
  if (session.outputs.recording()) {
    session.outputs.finish(OutputKind::recording);
  } else if (session.player() != nullptr) {
    start_recording(session, folder);
  }
}

bool is_rig_file(const std::filesystem::path& path) {
  const std::string ending = to_lower(path.extension().string());
  return ending == ".yaml" || ending == ".yml";
}

void open_files(Session& session, const std::vector<std::string>& names) {
  std::optional<std::string> rig_file;
  std::vector<std::string> source;
  for (const std::string& name : names) {
    if (is_rig_file(name)) {
      rig_file = name;
    } else {
      source.push_back(name);
    }
  }
  const auto open_source = [&session, source] {
    if (!source.empty()) session.open(source);
  };
  if (rig_file) {
    session.load(*rig_file, open_source);
  } else {
    open_source();
  }
}

void set_camera_mode(Session& session, const CameraMode& mode) {
  CameraSettings camera = session.rig().camera;
  camera.size = mode.size;
  camera.pixel_format = mode.pixel_format;
  camera.frames_per_s = mode.frames_per_s > 0 ? std::optional(mode.frames_per_s) : std::nullopt;
  session.reopen_with(camera);
}

bool set_camera_control(Session& session, std::string_view name, std::string_view value) {
  if (session.player() == nullptr) return false;
  CameraControls* controls = session.player()->pipeline().source().controls();
  if (controls == nullptr) return false;
  // The rig's own choice of exposure would overrule the control.
  if (CameraSettings camera = session.camera(); session.is_attached() &&
                                                camera.exposure.value_or("camera") != "camera" &&
                                                is_exposure_control(name)) {
    camera.exposure = "camera";
    session.reopen_with(camera);
  }
  return session.attempt([&] {
    controls->set(name, value);
    // The simulator's controls belong to no real camera, so they are not kept in the rig.
    if (session.source().kind == SourceKind::simulator) return;
    CameraSettings camera = session.rig().camera;
    camera.controls = controls->chosen();
    session.set_camera(camera);
  });
}

std::string short_source_name(const Session& session) {
  const SourceInfo& source = session.source();
  std::filesystem::path path = source.name;
  if (!path.has_filename()) path = path.parent_path();
  return source.live || !path.has_filename() ? source.name : path.filename().string();
}

std::string window_title(const Session& session) {
  std::string title = (session.document().unsaved() ? "*" : "") + short_source_name(session);
  if (session.shown() != nullptr && !session.playback().playing) {
    title += fmt::format(" (frame {})", session.shown()->result().scan.stamp.sequence);
  }
  return title + " - rangeline";
}

}  // namespace rangeline::ui
