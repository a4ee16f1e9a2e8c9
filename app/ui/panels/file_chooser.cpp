#include "app/model/actions.hpp"
#include "app/model/belt_actions.hpp"
#include "app/ui/panels/dialogs.hpp"
#include "app/ui/toolkit/paint.hpp"
#include "app/ui/toolkit/widgets.hpp"
#include "core/sources/camera/cameras.hpp"
#include "core/sources/sources.hpp"

namespace rangeline::ui {

FileChooser::FileChooser(Purpose purpose, const std::filesystem::path& suggestion)
    : purpose_(purpose), typed_(suggestion.filename().string()) {
  enter(suggestion.has_parent_path() ? suggestion.parent_path() : ".");
}

bool FileChooser::is_saving() const { return purpose_ == Purpose::new_rig || has_format(); }

std::optional<SweepProduct> FileChooser::product() const {
  if (purpose_ == Purpose::new_mesh) return SweepProduct::mesh;
  if (purpose_ == Purpose::new_cloud) return SweepProduct::cloud;
  return std::nullopt;
}

std::optional<std::string> FileChooser::fault_of(const std::string& name) const {
  if (purpose_ == Purpose::new_map) return fault_of_map_name(name);
  return product() ? fault_of_file_name(name, *product()) : std::nullopt;
}

bool FileChooser::lists(const std::string& name) const {
  if (has_format()) return !fault_of(name);
  return is_rig_file(name) == (purpose_ == Purpose::rig || purpose_ == Purpose::new_rig);
}

/// Lists a folder: its subfolders first, then the files that suit the purpose. Hidden ones are left
/// out.
void FileChooser::enter(const std::filesystem::path& folder) {
  std::error_code error;
  folder_ = std::filesystem::weakly_canonical(std::filesystem::absolute(folder, error), error);
  entries_ = {{"..", true}};
  for (std::filesystem::directory_iterator entry(folder_, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    const std::string name = entry->path().filename().string();
    const bool is_folder = entry->is_directory(ignored);
    if (!name.starts_with('.') && (is_folder || lists(name))) {
      entries_.push_back({name, is_folder});
    }
  }
  std::ranges::sort(entries_.begin() + 1, entries_.end(), [](const Entry& a, const Entry& b) {
    return a.is_folder != b.is_folder ? a.is_folder : a.name < b.name;
  });
}

/// Returns the typed name as a path in the present folder, unless it names a stream, camera or
/// scene.
std::string FileChooser::chosen() const {
  if (typed_.empty()) return folder_;
  const bool no_file = is_stream_name(typed_) || is_sim_source(typed_) || is_camera_name(typed_);
  return purpose_ == Purpose::source && no_file ? typed_ : (folder_ / typed_).string();
}

/// Draws the listing. Returns true if a file was double-clicked.
bool FileChooser::draw_entries() {
  std::optional<Entry> clicked;
  ImGui::PushStyleColor(ImGuiCol_ChildBg, colour::inset);
  ImGui::BeginChild(folder_.c_str(), {0, px(260)}, false, ImGuiWindowFlags_AlwaysUseWindowPadding);
  ImGui::PopStyleColor();
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(entries_.size()));
  while (clipper.Step()) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
      const Entry& entry = entries_[i];
      const Box place = free_box();
      ImGui::PushID(i);
      if (ImGui::Selectable(
              "##entry", entry.name == typed_,
              ImGuiSelectableFlags_AllowDoubleClick | ImGuiSelectableFlags_DontClosePopups)) {
        clicked = entry;
      }
      ImGui::PopID();
      paint_text(top_left(place), {0, 0},
                 shortened(entry.name + (entry.is_folder ? "/" : ""), place.width()),
                 entry.is_folder ? colour::accent : colour::text, Font::body);
    }
  }
  ImGui::EndChild();
  if (!clicked) return false;
  const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
  if (!clicked->is_folder) return std::exchange(typed_, clicked->name) == clicked->name && twice;
  if (!twice) enter(folder_ / clicked->name);
  if (!is_saving()) typed_.clear();
  return false;
}

std::optional<std::string> FileChooser::draw() {
  paragraph(shortened(folder_.string(), ImGui::GetContentRegionAvail().x), colour::muted);
  bool confirmed = draw_entries();
  const bool source = purpose_ == Purpose::source;
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(equal_width(1));
  confirmed |= text_input("name", typed_,
                          source                       ? "A file, or a stream's URL"
                          : purpose_ == Purpose::poses ? "A CSV file or a TUM trajectory"
                          : has_format()               ? "The file's name"
                                                       : "The rig's file");

  std::error_code ignored;
  if (confirmed && !source && std::filesystem::is_directory(chosen(), ignored)) {
    enter(chosen());
    typed_.clear();
  }
  const bool saving = is_saving();
  const auto fault = fault_of(typed_);
  if (has_format()) {
    paragraph(
        fault.value_or(
            product() ? "An STL file is in millimetres. A PLY file is in metres, and has colours."
                      : "A TIFF file holds the heights in metres. A PNG file is a coloured picture "
                        "with a scale."),
        fault ? colour::warning : colour::muted, Font::small);
  }
  const bool replaces = saving && std::filesystem::is_regular_file(chosen(), ignored);
  // Enter must not overwrite a file. That takes a click on the button labelled Replace.
  if (replaces || fault) confirmed = false;
  const std::string verb = saving ? (replaces ? "Replace" : "Save")
                                  : (source && typed_.empty() ? "Open this folder" : "Open");
  ImGui::BeginDisabled(fault || (!source && typed_.empty()));
  confirmed |= button(verb, replaces ? "A file of this name exists." : "", px(140),
                      replaces ? Look::alarm : Look::primary);
  ImGui::EndDisabled();
  return confirmed && (source || !typed_.empty()) ? std::optional(chosen()) : std::nullopt;
}

}  // namespace rangeline::ui
