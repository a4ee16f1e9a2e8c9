#include "core/sinks/ros/node.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/sinks/ros/cdr.hpp"
#include "core/sinks/ros/environment.hpp"
#include "core/sinks/ros/raw_type.hpp"

namespace rangeline::ros {
namespace {

using Qos = std::unique_ptr<dds_qos_t, decltype(&dds_delete_qos)>;

/// Returns the result of a call to Cyclone, or throws Error if it is an error code.
dds_entity_t checked(dds_return_t outcome, std::string_view step) {
  if (outcome >= 0) return outcome;
  throw Error(
      fmt::format("cannot publish to ROS 2: {} failed ({}). Check that a network interface is up, "
                  "and that CYCLONEDDS_URI is valid if it is set.",
                  step, dds_strretcode(outcome)));
}

/// Returns the ParticipantEntitiesInfo message by which ROS's tools learn that a DDS participant
/// and its writers form a node.
std::string node_description(const Names& names, dds_entity_t participant,
                             std::span<const dds_entity_t> writers) {
  const bool has_short_ids = release_has_short_ids();
  Cdr cdr;
  const auto add_id = [&](dds_entity_t entity) {
    dds_guid_t id;
    checked(dds_get_guid(entity, &id), "naming the node");
    for (const std::uint8_t byte : id.v) cdr.add(byte);
    // Humble and micro-ROS expect ids of 24 bytes, and can crash on 16. A later release that gets
    // padded ids reads the padding as an empty list of nodes, which is harmless.
    if (!has_short_ids) cdr.add(0U, 0U);
  };
  add_id(participant);
  cdr.add_count(1);  // One node, with its namespace and name.
  cdr.add_text("/" + names.node_namespace);
  cdr.add_text("rangeline");
  cdr.add_count(0);  // It has no readers.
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
  names_ = names;
  graph_writer_ =
      add_writer("ros_discovery_info",
                 {.type = "rmw_dds_common/msg/ParticipantEntitiesInfo",
                  .type_hash = "91a0593bacdcc50ea9bdcf849a938b128412cc1ea821245c663bcd26f83c295e",
                  .latched = true});
  add_topics(topics);
}

void Node::add_topics(std::span<const Topic> topics) {
  const std::scoped_lock lock(writers_mutex_);
  // In DDS, the name of every ROS topic begins with "rt".
  for (const Topic& topic : topics) writers_.push_back(add_writer("rt" + topic.name, topic));
  const std::string description = node_description(names_, participant_, writers_);
  checked(dds_write(graph_writer_, &description), "naming the node");
}

/// Creates a reliable writer, which best-effort subscribers can match too.
dds_entity_t Node::add_writer(const std::string& dds_name, const Topic& topic) const {
  // ROS calls the type "package/msg/Name" "package::msg::dds_::Name_" in DDS.
  const std::vector<std::string_view> parts = split(topic.type, '/');
  ddsi_sertype* type = new_raw_type(fmt::format("{}::msg::dds_::{}_", parts.front(), parts.back()));
  const dds_entity_t dds_topic = checked(
      dds_create_topic_sertype(participant_, dds_name.c_str(), &type, nullptr, nullptr, nullptr),
      "making " + dds_name);

  const Qos qos(dds_create_qos(), dds_delete_qos);
  const std::string hash = fmt::format("typehash=RIHS01_{};", topic.type_hash);
  dds_qset_userdata(qos.get(), hash.data(), hash.size());
  dds_qset_reliability(qos.get(), DDS_RELIABILITY_RELIABLE, 0);
  constexpr int history_depth = 5;  // As in ROS's profile for sensor data.
  dds_qset_history(qos.get(), DDS_HISTORY_KEEP_LAST, topic.latched ? 1 : history_depth);
  dds_qset_durability(qos.get(),
                      topic.latched ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
  dds_qset_writer_data_lifecycle(qos.get(), false);
  return checked(dds_create_writer(participant_, dds_topic, qos.get(), nullptr),
                 "making " + dds_name);
}

bool Node::has_subscriber(std::size_t topic) const {
  const std::scoped_lock lock(writers_mutex_);
  dds_publication_matched_status_t status{};
  dds_get_publication_matched_status(writers_.at(topic), &status);
  return status.current_count > 0;
}

void Node::publish(std::size_t topic, const std::string& cdr) const {
  std::unique_lock lock(writers_mutex_);
  const dds_entity_t writer = writers_.at(topic);
  lock.unlock();
  // A failure is ignored: the message is lost as any datagram may be, and the next scan follows
  // soon.
  dds_write(writer, &cdr);
}

void Node::flush(std::chrono::milliseconds timeout) const {
  const dds_time_t limit = dds_time() + std::chrono::nanoseconds(timeout).count();
  const std::scoped_lock lock(writers_mutex_);
  for (const dds_entity_t writer : writers_)
    dds_wait_for_acks(writer, std::max<dds_duration_t>(limit - dds_time(), 0));
}

}  // namespace rangeline::ros
