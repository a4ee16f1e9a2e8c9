// rangeline-accuracy: grades the detector on simulated scenes or labelled pictures, and prints one
// of the accuracy tables of docs/measurements.md.
#include <array>
#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include "core/base/text.hpp"
#include "core/startup/pocl_environment.hpp"
#include "rangeline/error.hpp"
#include "tests/accuracy/grading/flats.hpp"
#include "tests/accuracy/grading/guarded.hpp"
#include "tests/accuracy/grading/lasers.hpp"
#include "tests/accuracy/grading/photos.hpp"
#include "tests/accuracy/grading/plain.hpp"
#include "tests/accuracy/grading/rendered.hpp"
#include "tests/accuracy/grading/steady.hpp"
#include "tests/accuracy/grading/strobed.hpp"

namespace rangeline::accuracy {
namespace {

constexpr const char* usage =
    "Usage: rangeline-accuracy simulator SEED | clutter SEED | rooms SEED | plain SEED | bumps "
    "SEED\n"
    "       rangeline-accuracy scenes FOLDER\n"
    "       rangeline-accuracy steady|sequences|probability|flats LABELS.json\n"
    "       rangeline-accuracy guard SEED [size WxH] [seeds N] [frames N]\n"
    "       rangeline-accuracy lasers SEED [seeds N] [scene NAME] [rig PART_OF_NAME]\n"
    "       rangeline-accuracy strobed FOLDER [shift PX]\n"
    "       rangeline-accuracy photos LABELS.json|FOLDER [SETTING VALUE]...\n"
    "Prints a table of docs/measurements.md. Example: rangeline-accuracy clutter 501\n";

constexpr int plain_stripe_count = 600;
constexpr double default_strobe_shift_px = 7;

/// `options` holds pairs of an option's name and its value.
LasersTrial lasers_trial(std::uint64_t first_seed, std::span<const std::string> options) {
  LasersTrial trial{.first_seed = first_seed};
  for (std::size_t i = 0; i < options.size(); i += 2) {
    const std::string& value = options[i + 1];
    switch (parse_choice(options[i], std::array<std::string_view, 3>{"seeds", "scene", "rig"})) {
      case 0: trial.seeds = static_cast<int>(parse_integer(value, 1, 10'000)); break;
      case 1: trial.scenes = {value}; break;
      default: trial.rig_filter = value;
    }
  }
  return trial;
}

/// `words` holds the table's name and its input, and then pairs of an option's name and its value.
Table table_for_arguments(const std::vector<std::string>& words) {
  if (words.size() < 2 || words.size() % 2 != 0) throw Error("an argument is missing");
  const auto seed = [&] { return parse_integer(words[1], 0, 999'990); };
  if (words[0] == "simulator") return grade_simulator(seed());
  if (words[0] == "clutter") return grade_clutter(seed());
  if (words[0] == "guard") {
    GuardTrial trial{.first_seed = static_cast<std::uint64_t>(seed())};
    for (std::size_t i = 2; i < words.size(); i += 2) {
      const std::size_t key =
          parse_choice(words[i], std::array<std::string_view, 3>{"size", "seeds", "frames"});
      if (key == 0) {
        trial.size = parse_size(words[i + 1]);
      } else {
        (key == 1 ? trial.seeds : trial.frames) =
            static_cast<int>(parse_integer(words[i + 1], 1, 10'000));
      }
    }
    return grade_guard(trial);
  }
  if (words[0] == "lasers") return grade_lasers(lasers_trial(seed(), std::span(words).subspan(2)));
  if (words[0] == "plain") return grade_plain_stripes(seed(), plain_stripe_count);
  if (words[0] == "bumps") return grade_bumps(seed());
  if (words[0] == "rooms") return grade_rooms(seed());
  if (words[0] == "flats") return grade_flats(words[1]);
  if (words[0] == "steady") return grade_steadiness(words[1]);
  if (words[0] == "sequences") return grade_sequences(words[1]);
  if (words[0] == "probability") return grade_probabilities(words[1]);
  if (words[0] == "scenes") return grade_scenes(words[1]);
  if (words[0] == "strobed")
    return grade_strobed(words[1],
                         words.size() > 2 ? parse_number(words[3]) : default_strobe_shift_px);
  if (words[0] != "photos") throw Error("there is no table '" + words[0] + "'");
  Settings settings;
  for (std::size_t i = 2; i < words.size(); i += 2) settings.set(words[i], words[i + 1]);
  return grade_photos(words[1], settings);
}

}  // namespace
}  // namespace rangeline::accuracy

int main(int argc, char** argv) {
  rangeline::set_pocl_environment();
  try {
    std::fputs(rangeline::accuracy::table_for_arguments({argv + 1, argv + argc}).text().c_str(),
               stdout);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "rangeline-accuracy: %s\n%s", error.what(), rangeline::accuracy::usage);
    return 1;
  }
}
