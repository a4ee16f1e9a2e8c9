#include "app/model/sweep_job.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace rangeline::ui {

std::optional<std::string> fault_of_file_name(const std::filesystem::path& file,
                                              SweepProduct product) {
  const std::string ending = to_lower(file.extension().string());
  if (ending == ".ply" || (ending == ".stl" && product == SweepProduct::mesh)) return std::nullopt;
  return product == SweepProduct::mesh ? "The name of a mesh must end in .stl or .ply."
                                       : "The name of a cloud must end in .ply.";
}

void carry_out(const SweepRequest& request, SweepCollector::Snapshot sweep, SweepOutcome& outcome,
               const Progress& progress) {
  const SweepSettings& settings = request.settings;
  const bool wants_mesh = request.product == SweepProduct::mesh;
  const bool must_join = !outcome.joined || outcome.revision != sweep.revision ||
                         outcome.settings.refine != settings.refine ||
                         outcome.settings.clean != settings.clean;
  const double joining_share = !must_join ? 0 : wants_mesh ? 0.4 : 1;
  if (must_join) {
    // After a seek, the frames have not been collected in the order in which they were taken.
    std::ranges::stable_sort(sweep.profiles.profiles, {}, [](const auto& profile) {
      return std::pair(profile->run, profile->frame);
    });
    const auto joined = std::make_shared<const JoinedSweep>(join_profiles(
        sweep.profiles, settings,
        [&](std::string_view stage, double share) { progress(stage, joining_share * share); }));
    outcome = {sweep.revision, settings, joined,
               std::make_shared<const DisplayModel>(display_of(joined->cloud, sweep.profiles))};
  }
  if (wants_mesh && (!outcome.mesh || outcome.settings != settings)) {
    outcome.mesh = std::make_shared<const Mesh>(
        make_mesh(outcome.joined->cloud, settings, [&](std::string_view stage, double share) {
          progress(stage, std::lerp(joining_share, 1.0, share));
        }));
    outcome.mesh_display =
        std::make_shared<const DisplayModel>(display_of(*outcome.mesh, *outcome.cloud_display));
    outcome.settings = settings;
  }
  if (!request.file) return;
  progress("saving", 1);
  if (wants_mesh) {
    save_mesh(*outcome.mesh, *request.file);
  } else {
    save_cloud(outcome.joined->cloud, *request.file);
  }
}

}  // namespace rangeline::ui
