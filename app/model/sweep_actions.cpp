#include "app/model/sweep_actions.hpp"

#include "app/model/actions.hpp"

namespace rangeline::ui {
namespace {

RunChoice run_choice(const Session& session, bool adds_to_scan) {
  const std::optional<std::string>& laser = session.view.run_laser;
  const bool exists =
      laser && std::ranges::count(laser_names_of(session.document().whole_rig()), *laser) > 0;
  return {adds_to_scan, exists ? laser : std::nullopt};
}

/// Whether two turntables differ by too little to show in a scan.
bool is_same_turntable(const Turntable& a, const Turntable& b) {
  constexpr double negligible_share = 5e-5;
  using Vector = Eigen::Map<const Eigen::Vector3d>;
  return Vector(a.point_m.data()).isApprox(Vector(b.point_m.data()), negligible_share) &&
         Vector(a.axis.data())
             .normalized()
             .isApprox(Vector(b.axis.data()).normalized(), negligible_share) &&
         std::abs(a.step_deg - b.step_deg) <= negligible_share * std::abs(b.step_deg);
}

void after_giving_up_scan(Session& session, const std::function<void()>& action) {
  if (session.sweep.collector.status().is_preview) {
    session.attempt(action);
  } else {
    session.after_saving_scan(action);
  }
}

}  // namespace

bool has_scan_page(const Session& session) {
  return session.view.page == Page::scan || session.sweep.status().points > 0 ||
         session.rig().motion.turntable || !session.why_no_run();
}

void start_new_scan(Session& session) {
  after_giving_up_scan(session, [&session] { session.start_run(run_choice(session, false)); });
}

void add_run(Session& session) {
  session.attempt([&] { session.start_run(run_choice(session, true)); });
}

void stop_run(Session& session) {
  session.sweep.collector.end_run(RunState::stopped);
  if (session.player() != nullptr && !session.source().live) session.player()->set_playing(false);
}

void clear_scan(Session& session) {
  after_giving_up_scan(session, [&session] {
    session.start_preview();
    session.sweep.update();  // The user has asked for this, so it needs no notice.
  });
}

void start_meshing(Session& session) {
  if (session.sweep.collector.status().points == 0) return;
  session.sweep.start_job({SweepProduct::mesh, session.rig().sweep});
}

std::optional<Turntable> refined_turntable(const Session& session) {
  const SweepOutcome& outcome = session.sweep.outcome();
  const std::optional<Turntable>& present = session.rig().motion.turntable;
  if (!outcome.joined || !outcome.settings.refine || !present ||
      !session.sweep.collector.is_from_scanner(session.rig()) ||
      is_same_turntable(outcome.joined->report.turntable.value_or(*present), *present))
    return std::nullopt;
  return outcome.joined->report.turntable;
}

void take_refined_turntable(Session& session) {
  const std::optional<Turntable> refined = refined_turntable(session);
  if (!refined) return;
  Rig rig = session.rig();
  rig.motion.turntable = refined;
  session.apply(rig);
  session.notify("The rig now has the refined turntable. Save the rig to keep it.");
}

void rescue_scan(Session& session, const std::filesystem::path& folder) {
  session.sweep.cancel_job();
  session.sweep.update();
  if (!session.sweep.unsaved() || session.sweep.status().is_preview) return;
  session.attempt([&] {
    const std::string file = unused_file_stem(folder, {".ply"}) + ".ply";
    SweepOutcome outcome;
    carry_out({SweepProduct::cloud, {.refine = false, .clean = false}, file},
              session.sweep.collector.snapshot(), outcome, [](std::string_view, double) {});
    session.notify("The 3D scan was not saved, so its points have been written to " + file);
  });
}

}  // namespace rangeline::ui
