#pragma once

#include "core/interfaces/frame_source.hpp"
#include "core/sources/strobe/picture_names.hpp"
#include "core/sources/strobe/strobe_plan.hpp"

namespace rangeline {

/// Opens a source of any kind by its name, or several pictures as one source, and adds the stages
/// that `options` ask for. This function and those below that open one kind of source throw Error.
std::unique_ptr<FrameSource> open_frame_source(const std::vector<std::string>& names,
                                               const SourceOptions& options);

/// Returns the file that a source's name refers to. "-" gives /dev/stdin, and a file:// URL gives
/// its path.
std::filesystem::path file_behind(const std::string& name);

/// Runs a reader on its own thread, ahead of the caller by two large frames or up to 256 small
/// ones. A damaged frame is reported and counted when the caller reaches it, not when the thread
/// does.
std::unique_ptr<FrameSource> read_ahead(std::unique_ptr<FrameReader> reader, Warn warn,
                                        SharedSetup first_setup = nullptr);

/// Returns whether a file has a picture's content or extension. The extension is enough, so that a
/// broken picture is reported instead of being ignored as an unrelated file.
bool is_meant_as_picture(const std::filesystem::path& path);
/// Returns the names in the order given, with each folder replaced by its pictures in natural
/// order.
std::vector<std::filesystem::path> list_pictures(const std::vector<std::string>& names,
                                                 const Warn& warn);

/// Opens the files from list_pictures() as one source. If there are several, an unreadable one is
/// skipped with a warning.
std::unique_ptr<FrameSource> open_pictures(const std::vector<std::string>& names,
                                           const SourceOptions& options);

/// Returns whether rangeline recorded this file. Any other Matroska file is an ordinary video.
bool is_recording(const std::filesystem::path& path);
/// Replays a recording. Each frame has the stamp and the set-up that it was recorded with.
std::unique_ptr<FrameSource> open_recording(const std::filesystem::path& path,
                                            const SourceOptions& options);

/// Returns whether the name is "sim" or "sim:SCENE".
bool is_sim_source(std::string_view name);
/// Opens a simulated scene, which supplies its true rig. It can seek like a video, and with
/// `options.endless` it loops seamlessly.
std::unique_ptr<FrameSource> open_sim_source(std::string_view name, const SourceOptions& options);

/// Returns whether the name is a URL, or "-" for standard input.
bool is_stream_name(std::string_view name);
/// Opens a URL, standard input or a named pipe. A pipe ends when its writer closes it. A URL that
/// is lost is opened again, unless it was a file of known length.
std::unique_ptr<FrameSource> open_stream(const std::string& name, const SourceOptions& options);

/// Groups the frames of blinking lasers into shots. If the plan has wires, it also switches the
/// lasers, and may turn a table. `names` is what the name of each frame's file says, if the frames
/// are such pictures.
std::unique_ptr<FrameSource> strobed(std::unique_ptr<FrameSource> frames, const StrobePlan& plan,
                                     const SourceOptions& options,
                                     std::vector<NamedStep> names = {});

/// Applies `--exposure` to a source that has controls, by wrapping it in a stage that sets a fixed
/// time or adjusts the exposure from the scans.
std::unique_ptr<FrameSource> with_exposure_control(std::unique_ptr<FrameSource> source,
                                                   const ExposureChoice& choice, const Warn& warn);
/// Gives that stage of an open source another choice. Any thread may call it. Throws an Error if
/// the source has no such exposure control.
void change_exposure(FrameSource& source, const ExposureChoice& choice);
/// Whether this is one of the names that drivers give to the control of the exposure time.
bool is_exposure_control(std::string_view name);

/// Wraps a live source so that, while a guard is in use and no frames come, it repeats its last
/// shot every tenth of a second with FrameFault::missing. Otherwise the caller would block, and the
/// guard's last verdict would stand.
std::unique_ptr<FrameSource> reporting_missing_frames(std::unique_ptr<FrameSource> source,
                                                      bool guarded);

}  // namespace rangeline
