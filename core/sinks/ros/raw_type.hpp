#pragma once

#include <dds/dds.h>

#include <string>
#include <vector>

namespace rangeline::ros {

/// Creates a Cyclone DDS type whose samples are std::strings that already hold CDR, so that no code
/// has to be generated from IDL. The type has no XTypes description, because Fast DDS would then
/// refuse to match it. The topic that is created with the type takes ownership of it.
ddsi_sertype* new_raw_type(const std::string& name);

/// Takes the messages that wait in a reader of such a type, and returns their CDR.
std::vector<std::string> take_raw_messages(dds_entity_t reader);

}  // namespace rangeline::ros
