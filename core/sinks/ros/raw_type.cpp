#include "core/sinks/ros/raw_type.hpp"

#include <dds/ddsi/ddsi_serdata.h>
#include <dds/ddsi/ddsi_sertype.h>
#include <dds/ddsi/q_radmin.h>

#include <cstring>
#include <span>

namespace rangeline::ros {
namespace {

/// Cyclone's header for a serialised sample, followed by the message's bytes.
struct RawSample : ddsi_serdata {
  std::string cdr;
};

const std::string& cdr_of(const ddsi_serdata* sample) {
  return static_cast<const RawSample*>(sample)->cdr;
}

ddsi_serdata* new_sample(const ddsi_sertype* type, ddsi_serdata_kind kind, std::string cdr) {
  auto* const sample = new RawSample{};
  ddsi_serdata_init(sample, type, kind);
  sample->hash = type->serdata_basehash;
  // Cyclone reads up to the next multiple of four bytes, so pad the message.
  cdr.resize((std::max<std::size_t>(cdr.size(), 4) + 3) / 4 * 4);
  sample->cdr = std::move(cdr);
  return sample;
}

/// Cyclone's callbacks for samples. Only those that a type without a key needs are set.
const ddsi_serdata_ops sample_operations = [] {
  ddsi_serdata_ops ops{};
  ops.eqkey = [](const ddsi_serdata*, const ddsi_serdata*) { return true; };
  ops.get_size = [](const ddsi_serdata* sample) {
    return static_cast<std::uint32_t>(cdr_of(sample).size());
  };
  ops.from_sample = [](const ddsi_sertype* type, ddsi_serdata_kind kind, const void* cdr) {
    return new_sample(type, kind, kind == SDK_DATA ? *static_cast<const std::string*>(cdr) : "");
  };
  ops.from_ser = [](const ddsi_sertype* type, ddsi_serdata_kind kind, const nn_rdata* fragment,
                    std::size_t size) {
    std::string cdr;
    // The fragments come in order, and may overlap.
    for (; fragment != nullptr; fragment = fragment->nextfrag) {
      const auto* const bytes = reinterpret_cast<const char*>(
          NN_RMSG_PAYLOADOFF(fragment->rmsg, NN_RDATA_PAYLOAD_OFF(fragment)));
      if (fragment->maxp1 <= cdr.size()) continue;
      cdr.resize(fragment->min);
      cdr.append(bytes, fragment->maxp1 - fragment->min);
    }
    cdr.resize(size);
    return new_sample(type, kind, std::move(cdr));
  };
  ops.from_ser_iov = [](const ddsi_sertype* type, ddsi_serdata_kind kind, ddsrt_msg_iovlen_t count,
                        const ddsrt_iovec_t* parts, std::size_t) {
    std::string cdr;
    for (const ddsrt_iovec_t& part : std::span(parts, count))
      cdr.append(static_cast<const char*>(part.iov_base), part.iov_len);
    return new_sample(type, kind, std::move(cdr));
  };
  ops.from_keyhash = [](const ddsi_sertype* type, const ddsi_keyhash*) {
    return new_sample(type, SDK_KEY, "");
  };
  ops.to_ser = [](const ddsi_serdata* sample, std::size_t offset, std::size_t size, void* to) {
    std::memcpy(to, &cdr_of(sample)[offset], size);
  };
  ops.to_ser_ref = [](const ddsi_serdata* sample, std::size_t offset, std::size_t size,
                      ddsrt_iovec_t* part) {
    *part = {const_cast<char*>(&cdr_of(sample)[offset]), size};
    return ddsi_serdata_ref(sample);
  };
  ops.to_ser_unref = [](ddsi_serdata* sample, const ddsrt_iovec_t*) { ddsi_serdata_unref(sample); };
  ops.to_untyped = [](const ddsi_serdata* sample) {
    ddsi_serdata* const key = new_sample(sample->type, SDK_KEY, "");
    key->type = nullptr;
    return key;
  };
  ops.free = [](ddsi_serdata* sample) { delete static_cast<RawSample*>(sample); };
  ops.print = [](const ddsi_sertype*, const ddsi_serdata*, char* text, std::size_t) {
    *text = 0;
    return std::size_t{0};
  };
  ops.get_keyhash = [](const ddsi_serdata*, ddsi_keyhash* hash, bool) { *hash = {}; };
  return ops;
}();

const ddsi_sertype_ops type_operations = [] {
  ddsi_sertype_ops ops{};
  ops.version = ddsi_sertype_v0;
  ops.free = [](ddsi_sertype* type) {
    ddsi_sertype_fini(type);
    delete type;
  };
  // Cyclone calls this only for types of the same name, and those are all alike.
  ops.equal = [](const ddsi_sertype*, const ddsi_sertype*) { return true; };
  ops.hash = [](const ddsi_sertype*) { return std::uint32_t{0}; };
  return ops;
}();

}  // namespace

ddsi_sertype* new_raw_type(const std::string& name) {
  auto* const type = new ddsi_sertype{};
  ddsi_sertype_init_flags(type, name.c_str(), &type_operations, &sample_operations,
                          DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
  return type;
}

std::vector<std::string> take_raw_messages(dds_entity_t reader) {
  std::vector<std::string> messages;
  ddsi_serdata* sample = nullptr;
  dds_sample_info_t info;  // dds_takecdr() fills it.
  while (dds_takecdr(reader, &sample, 1, &info, DDS_ANY_STATE) == 1) {
    // A sample without data only tells that a writer has left.
    if (info.valid_data) messages.push_back(cdr_of(sample));
    ddsi_serdata_unref(sample);
  }
  return messages;
}

}  // namespace rangeline::ros
