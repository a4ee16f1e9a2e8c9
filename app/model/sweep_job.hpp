#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "app/model/display_model.hpp"
#include "app/model/sweep_collector.hpp"

/// The slow work on a sweep: joining, meshing and saving.
namespace rangeline::ui {

enum class SweepProduct : std::uint8_t { cloud, mesh };

struct SweepRequest {
  SweepProduct product = SweepProduct::mesh;
  SweepSettings settings;
  std::optional<std::filesystem::path> file;  ///< Where to save the product.
};

/// What has been made from a sweep. Copies share the data.
struct SweepOutcome {
  SweepRevision revision;
  SweepSettings settings;
  std::shared_ptr<const JoinedSweep> joined;
  std::shared_ptr<const DisplayModel> cloud_display;
  std::shared_ptr<const Mesh> mesh;
  std::shared_ptr<const DisplayModel> mesh_display;
};

/// Says why the product cannot be saved under this name, or returns nothing if it can.
std::optional<std::string> fault_of_file_name(const std::filesystem::path& file,
                                              SweepProduct product);

/// Brings `outcome` up to date for the request, doing only the steps that it lacks, and saves the
/// product. Throws Error, or what `progress` throws. The steps that were finished then remain.
void carry_out(const SweepRequest& request, SweepCollector::Snapshot sweep, SweepOutcome& outcome,
               const Progress& progress);

}  // namespace rangeline::ui
