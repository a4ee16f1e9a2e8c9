#pragma once

#include "app/model/session.hpp"

/// The user's actions on the 3D scan. None of them throws: a failure becomes a notice.
namespace rangeline::ui {

/// Whether the 3D tab is offered. It is hidden from those who have no poses and no turntable.
bool has_scan_page(const Session& session);

/// Replaces the scan with a new run, of the laser that ViewState::run_laser names. The user is
/// first asked about an unsaved scan, unless that is a preview.
void start_new_scan(Session& session);
/// Adds a run from the present source to the scan.
void add_run(Session& session);
/// Ends the run and keeps its points. A file pauses, and a Ciclop's table stops.
void stop_run(Session& session);
/// Discards the scan, after asking as start_new_scan() does.
void clear_scan(Session& session);

/// Starts to join the scans and to make their mesh in the background.
void start_meshing(Session& session);
/// Returns the turntable as joining has refined it, if the rig has one and it differs from that.
std::optional<Turntable> refined_turntable(const Session& session);
void take_refined_turntable(Session& session);

/// Saves an unsaved scan's points into `folder`, unrefined and under a new name, and waits for
/// that. It is for when the window must close without asking. A preview is not saved.
void rescue_scan(Session& session, const std::filesystem::path& folder = {});

}  // namespace rangeline::ui
