#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/sources/frame_source.hpp"

namespace rangeline {

/// Whether a file holds a picture or is named like one: a broken picture is no stray file.
bool is_meant_as_picture(const std::filesystem::path& path);

/// The named pictures in the order given, each folder standing for its pictures in natural order.
/// Hidden files and whatever else lies in a folder are passed over. Throws Error for a name that
/// does not exist and for a folder without pictures.
std::vector<std::filesystem::path> list_pictures(const std::vector<std::string>& names);

/// list_pictures() as frames. A bad one among several is named in a warning and skipped.
std::unique_ptr<FrameSource> open_pictures(const std::vector<std::string>& names,
                                           const SourceOptions& options);

}  // namespace rangeline
