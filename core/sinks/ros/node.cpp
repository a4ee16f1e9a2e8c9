#include "core/sinks/ros/node.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/sinks/ros/cdr.hpp"
#include "core/sinks/ros/environment.hpp"
#include "core/sinks/ros/raw_type.hpp"

namespace rangeline::ros {
namespace {

using Qos = std::unique_ptr<dds_qos_t, decltype(&dds_delete_qos)>;

dds_entity_t checked(dds_return_t outcome, std::string_view step) {
  if (outcome >= 0) return outcome;
  throw Error(fmt::format(
      "cannot publish to ROS 2: {} failed ({}). Is a network up, and CYCLONEDDS_URI right?", step,
      dds_strretcode(outcome)));
}

/// A ParticipantEntitiesInfo, which makes a participant and its writers a node.
std::string node_description(const Names& names, dds_entity_t participant,
                             std::span<const dds_entity_t> writers) {
  const bool has_short_ids = release_has_short_ids();
  Cdr cdr;
  const auto add_id = [&](dds_entity_t entity) {
    dds_guid_t id;
    checked(dds_get_guid(entity, &id), "naming the node");
    for (const std::uint8_t byte : id.v) cdr.add(byte);
    // Humble and micro-ROS read 24 bytes, and can crash on 16. Later releases read the padding as
    // a list of no nodes, which does them no harm.
    if (!has_short_ids) cdr.add(0U, 0U);
  };
  add_id(participant);
  cdr.add_count(1);
  cdr.add_text("/" + names.space);
  cdr.add_text("rangeline");
  cdr.add_count(0);
  cdr.add_count(writers.size());
  for (const dds_entity_t writer : writers) add_id(writer);
  return cdr.message();
}

}  // namespace

Node::Node(const Names& names, const std::vector<Topic>& topics)
    : domain_(checked(dds_create_domain(domain_id(), cyclone_configuration().c_str()),
                      "joining the domain")) {
  try {
    join(names, topics);
  } catch (const Error&) {
    dds_delete(domain_);
    throw;
  }
}

Node::~Node() { dds_delete(domain_); }

void Node::join(const Names& names, const std::vector<Topic>& topics) {
  constexpr std::string_view enclave = "enclave=/;";
  const Qos qos(dds_create_qos(), dds_delete_qos);
  dds_qset_userdata(qos.get(), enclave.data(), enclave.size());
  participant_ =
      checked(dds_create_participant(domain_id(), qos.get(), nullptr), "joining the domain");
  for (const Topic& topic : topics) writers_.push_back(add_writer("rt" + topic.name, topic));

  const dds_entity_t graph =
      add_writer("ros_discovery_info",
                 {.type = "rmw_dds_common/msg/ParticipantEntitiesInfo",
                  .type_hash = "91a0593bacdcc50ea9bdcf849a938b128412cc1ea821245c663bcd26f83c295e",
                  .latched = true});
  const std::string description = node_description(names, participant_, writers_);
  checked(dds_write(graph, &description), "naming the node");
}

/// A reliable writer serves best-effort subscribers too.
dds_entity_t Node::add_writer(const std::string& dds_name, const Topic& topic) const {
  const std::vector<std::string_view> parts = split(topic.type, '/');
  ddsi_sertype* type = new_raw_type(fmt::format("{}::msg::dds_::{}_", parts.front(), parts.back()));
  const dds_entity_t dds_topic = checked(
      dds_create_topic_sertype(participant_, dds_name.c_str(), &type, nullptr, nullptr, nullptr),
      "making " + dds_name);

  const Qos qos(dds_create_qos(), dds_delete_qos);
  const std::string hash = fmt::format("typehash=RIHS01_{};", topic.type_hash);
  dds_qset_userdata(qos.get(), hash.data(), hash.size());
  dds_qset_reliability(qos.get(), DDS_RELIABILITY_RELIABLE, 0);
  dds_qset_history(qos.get(), DDS_HISTORY_KEEP_LAST, topic.latched ? 1 : 5);
  dds_qset_durability(qos.get(),
                      topic.latched ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
  dds_qset_writer_data_lifecycle(qos.get(), false);
  return checked(dds_create_writer(participant_, dds_topic, qos.get(), nullptr),
                 "making " + dds_name);
}

bool Node::has_subscriber(std::size_t topic) const {
  dds_publication_matched_status_t status{};
  dds_get_publication_matched_status(writers_.at(topic), &status);
  return status.current_count > 0;
}

// What cannot be sent is lost like any datagram, and the next scan is soon there.
void Node::publish(std::size_t topic, const std::string& cdr) const {
  dds_write(writers_.at(topic), &cdr);
}

void Node::flush(std::chrono::milliseconds patience) const {
  const dds_time_t limit = dds_time() + std::chrono::nanoseconds(patience).count();
  for (const dds_entity_t writer : writers_)
    dds_wait_for_acks(writer, std::max<dds_duration_t>(limit - dds_time(), 0));
}

}  // namespace rangeline::ros
