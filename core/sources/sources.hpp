#pragma once

#include "core/interfaces/frame_source.hpp"
#include "core/sources/strobe/laser_wire.hpp"

namespace rangeline {

/// Opens one source of any kind, or several pictures as one. The rest open one kind each, and all
/// throw Error.
std::unique_ptr<FrameSource> open_frame_source(const std::vector<std::string>& names,
                                               const SourceOptions& options);

/// The file that a source's name stands for, if it is one: "-" and file:// have one too.
std::filesystem::path file_behind(const std::string& name);

/// Runs a reader on a thread of its own, a few frames ahead of the caller. Damage is reported and
/// counted when the caller gets to it, not when it is found.
std::unique_ptr<FrameSource> read_ahead(std::unique_ptr<FrameReader> reader, Warn warn,
                                        SharedSetup first_setup = nullptr);

/// Whether a file holds a picture or is named like one: a broken picture is no stray file.
bool is_meant_as_picture(const std::filesystem::path& path);
/// The names in the order given, each folder standing for its pictures in natural order.
std::vector<std::filesystem::path> list_pictures(const std::vector<std::string>& names,
                                                 const Warn& warn);

/// Those pictures. A bad one among several is named in a warning and skipped.
std::unique_ptr<FrameSource> open_pictures(const std::vector<std::string>& names,
                                           const SourceOptions& options);

/// Whether rangeline recorded this file. Any other Matroska file is an ordinary video.
bool is_recording(const std::filesystem::path& path);
/// Each frame with the stamp and the Setup that it had.
std::unique_ptr<FrameSource> open_recording(const std::filesystem::path& path,
                                            const SourceOptions& options);

/// "sim" or "sim:SCENE".
bool is_sim_source(std::string_view name);
/// It brings its true rig, and plays like a video that loops without a jump.
std::unique_ptr<FrameSource> open_sim_source(std::string_view name, const SourceOptions& options);

/// A URL, or "-" for standard input.
bool is_stream_name(std::string_view name);
/// Takes a named pipe too. A pipe ends when its writer does; a URL that is lost is opened again,
/// unless it was a file of known length.
std::unique_ptr<FrameSource> open_stream(const std::string& name, const SourceOptions& options);

/// A shot for each lit and dark pair of the frames. With a `wire`, it blinks the laser too.
std::unique_ptr<FrameSource> strobed(std::unique_ptr<FrameSource> frames,
                                     std::unique_ptr<LaserWire> wire, const SourceOptions& options);
/// Sets the exposure of a source that has controls, and with "auto" goes on steering it.
std::unique_ptr<FrameSource> exposed(std::unique_ptr<FrameSource> source,
                                     const ExposureChoice& choice, const Warn& warn);
/// While the scans have a guard, a live source that falls silent gives its last shot again every
/// tenth of a second, marked FrameFault::missing. The caller would else wait, and keep its last
/// verdict.
std::unique_ptr<FrameSource> reporting_missing_frames(std::unique_ptr<FrameSource> source,
                                                      bool guarded);

}  // namespace rangeline
