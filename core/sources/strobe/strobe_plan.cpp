#include "core/sources/strobe/strobe_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/rig/rig_layers.hpp"

namespace rangeline {
namespace {

Strobe own_strobe_of(const Laser& laser) {
  Strobe strobe = parse_strobe(laser.strobe.value_or("off"));
  if (strobe.switches_turns || strobe.together || !strobe.order.empty()) {
    throw Error(
        fmt::format("the strobe of the laser {} must be off, external or a switch. Give the order "
                    "of the lasers "
                    "with --strobe, or as `camera: strobe:`.",
                    in_quotes(laser.name)));
  }
  return strobe;
}

bool has_own_switch(const Laser& laser) { return is_connected(own_strobe_of(laser).wire); }

/// Returns the camera's strobe if it has one, and otherwise the one that follows from the wanted
/// lasers' own.
Strobe strobe_in_force(const Rig& rig, LaserSet wanted) {
  if (rig.camera.strobe) return strobe_of(rig.camera);
  Strobe strobe;
  for (std::size_t i = 0; i < std::min(rig.lasers.size(), Laser::most); ++i) {
    if (!wanted[i]) continue;
    strobe.blinks = strobe.blinks || own_strobe_of(rig.lasers[i]).blinks;
    strobe.switches_turns = strobe.switches_turns || has_own_switch(rig.lasers[i]);
  }
  return strobe;
}

std::vector<std::string> laser_names_of(const Rig& rig) {
  std::vector<std::string> names;
  // A rig with too many lasers is refused later, with a better message.
  for (std::size_t i = 0; i < std::min(rig.lasers.size(), Laser::most); ++i)
    names.push_back(rig.lasers[i].name);
  if (!names.empty()) return names;
  for (const StrobeStep& step : strobe_of(rig.camera).order) {
    if (step.laser != dark_step_name) names.push_back(step.laser);
  }
  return names;
}

int step_named(const StrobePlan& plan, std::string_view option, const std::string& name) {
  const auto found = std::ranges::find(plan.lasers, name);
  if (found != plan.lasers.end()) return static_cast<int>(found - plan.lasers.begin());
  throw Error(fmt::format("{}: the rig has no laser named {}. It has {}", option, in_quotes(name),
                          fmt::join(plan.lasers, ", ")));
}

Cycle stated_cycle(const StrobePlan& plan, const std::vector<StrobeStep>& order) {
  Cycle cycle;
  LaserSet left_out = plan.wanted;
  for (const StrobeStep& step : order) {
    cycle.push_back(step.laser == dark_step_name ? dark_step
                                                 : step_named(plan, "--strobe", step.laser));
    left_out &= ~lasers_at(cycle.back());
  }
  for (std::size_t i = 0; i < plan.lasers.size() && !order.empty(); ++i) {
    if (left_out[i]) {
      throw Error(fmt::format(
          "--strobe: the order leaves out the laser {}. Add it, or leave it off with --only.",
          in_quotes(plan.lasers[i])));
    }
  }
  return cycle;
}

/// Returns the cycle to switch: the stated one without the lasers that stay off, or else the wanted
/// lasers in the rig's order and a dark frame.
Cycle cycle_of_wanted_lasers(const StrobePlan& plan) {
  Cycle cycle = plan.cycle;
  if (cycle.empty()) {
    for (int i = 0; i < std::ssize(plan.lasers); ++i) cycle.push_back(i);
    cycle.push_back(dark_step);
  }
  std::erase_if(cycle, [&](int step) { return step != dark_step && !plan.wanted[step]; });
  cycle.erase(std::unique(cycle.begin(), cycle.end()), cycle.end());
  if (cycle.size() > 1 && cycle.front() == cycle.back()) cycle.pop_back();
  return cycle;
}

bool is_from_rig_file(const auto& part) { return part.strobe == part.strobe_from_file; }

/// Returns the one switch of a rig-wide strobe, once for each laser.
std::vector<Wire> common_wires(const StrobePlan& plan, const Wire& wire) {
  if (is_from_rig_file(plan.rig.camera)) {
    refuse_untrusted_commands(wire, "--strobe");
    if (std::ranges::any_of(plan.rig.lasers, has_own_switch)) {
      throw Error(
          "the rig has a switch under `camera: strobe:`, which blinks all its lasers together, and "
          "also switches for single lasers. Keep one kind.");
    }
  }
  return std::vector(std::max<std::size_t>(plan.lasers.size(), 1), wire);
}

/// Returns each laser's switch: the one in the stated order, or else its own.
std::vector<Wire> wires_for_turns(const StrobePlan& plan, const std::vector<StrobeStep>& order) {
  constexpr std::string_view option = "--strobe turns:NAME=SWITCH,NAME=SWITCH,off";
  std::vector<Wire> wires(plan.lasers.size());
  for (std::size_t i = 0; i < wires.size(); ++i) {
    const auto stated = std::ranges::find(order, plan.lasers[i], &StrobeStep::laser);
    if (stated != order.end() && is_connected(stated->wire)) {
      wires[i] = stated->wire;
      if (is_from_rig_file(plan.rig.camera)) refuse_untrusted_commands(wires[i], option);
    } else if (i < plan.rig.lasers.size()) {
      wires[i] = own_strobe_of(plan.rig.lasers[i]).wire;
      if (is_from_rig_file(plan.rig.lasers[i])) refuse_untrusted_commands(wires[i], option);
    }
    if (plan.wanted[i] && !is_connected(wires[i])) {
      throw Error(fmt::format(
          "the laser {} has no switch, so it cannot take turns with the others.\nGive every laser "
          "a "
          "`strobe:` in the rig, name the switched ones with --only, or give --strobe off.",
          in_quotes(plan.lasers[i])));
    }
  }
  return wires;
}

/// Throws an Error if a laser that is not wanted would come on with a wanted one. Its stripe could
/// then be ranged as the wanted laser's.
void refuse_lighting_unwanted_lasers(const StrobePlan& plan) {
  for (std::size_t on = 0; on < plan.lasers.size(); ++on) {
    for (std::size_t off = 0; off < plan.lasers.size(); ++off) {
      if (!plan.wanted[on] || plan.wanted[off] || plan.wires[on] != plan.wires[off]) continue;
      throw Error(fmt::format(
          "--only: the laser {} cannot be kept off, since it shares its switch with {}. Use both "
          "lasers, or give each its own switch.",
          in_quotes(plan.lasers[off]), in_quotes(plan.lasers[on])));
    }
  }
}

/// Returns true if all the wanted lasers have the same switch, and false if each has its own.
/// Throws an Error otherwise.
bool share_one_switch(const StrobePlan& plan) {
  for (std::size_t i = 0; i < plan.wires.size(); ++i) {
    LaserSet sharing;
    for (std::size_t other = 0; other < plan.wires.size(); ++other)
      sharing[other] = plan.wanted[other] && plan.wires[other] == plan.wires[i];
    if (sharing == plan.wanted) return true;
    if (sharing.count() > 1) {
      throw Error(fmt::format(
          "the laser {} shares its switch with another, so they cannot take turns. Give each laser "
          "its own switch, or all of them the same one.",
          in_quotes(plan.lasers[i])));
    }
  }
  return false;
}

}  // namespace

bool has_single_dark_step(const Cycle& cycle) { return std::ranges::count(cycle, dark_step) == 1; }

std::string StrobePlan::text_of(const Cycle& steps) const {
  std::vector<std::string_view> names;
  for (const int step : steps)
    names.push_back(step == dark_step ? dark_step_name : std::string_view(lasers.at(step)));
  return fmt::format("{}", fmt::join(names, ","));
}

StrobePlan plan_strobe(const SourceOptions& options, const SharedSetup& own, StrobeTarget target) {
  StrobePlan plan{.rig = own ? laid_over(options.rig, own->rig) : options.rig};
  plan.rig.camera = options.camera;
  plan.lasers = laser_names_of(plan.rig);
  if (options.only_lasers.empty() || plan.lasers.empty()) {
    plan.wanted = (1U << std::max<std::size_t>(plan.lasers.size(), 1)) - 1;
  } else {
    for (const std::string& name : options.only_lasers)
      plan.wanted.set(step_named(plan, "--only", name));
  }

  const Strobe strobe = strobe_in_force(plan.rig, plan.wanted);
  if (!strobe.blinks) return plan;
  plan.kind = StrobePlan::Kind::together;
  const bool may_switch = target != StrobeTarget::file;
  if (is_connected(strobe.wire) && may_switch) {
    plan.wires = common_wires(plan, strobe.wire);
    refuse_lighting_unwanted_lasers(plan);
  }
  if (is_connected(strobe.wire) || strobe.together) return plan;

  plan.cycle = stated_cycle(plan, strobe.order);
  if (strobe.switches_turns && may_switch) {
    if (plan.lasers.empty())
      throw Error("--strobe turns needs a rig with a list of lasers, each with its `strobe:`.");
    plan.wires = wires_for_turns(plan, strobe.order);
    refuse_lighting_unwanted_lasers(plan);
    if (share_one_switch(plan)) return plan;
  }
  if (!plan.wires.empty() || target == StrobeTarget::simulator)
    plan.cycle = cycle_of_wanted_lasers(plan);
  const auto lasers_in_cycle =
      plan.cycle.empty() ? std::ssize(plan.lasers)
                         : std::ssize(plan.cycle) - std::ranges::count(plan.cycle, dark_step);
  if (lasers_in_cycle > 1) plan.kind = StrobePlan::Kind::in_turn;
  return plan;
}

bool has_switch(const Rig& rig) {
  const Strobe strobe = strobe_in_force(rig, LaserSet().set());
  return strobe.switches_turns || is_connected(strobe.wire);
}

}  // namespace rangeline
