#include <tuple>

#include "rangeline/rangeline.hpp"

namespace rangeline {

/// The public functions that lie outside the engine. Naming them makes the linker put them, and
/// only what they need, into the shared library.
[[gnu::used]] const std::tuple library_entry_points{&load_rig, &save_rig, &open_source,
                                                    &Pipeline::next, &Control::value_text};

}  // namespace rangeline
