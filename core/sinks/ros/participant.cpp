#include "core/sinks/ros/participant.hpp"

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

Qos qos_with_user_data(std::string_view text) {
  Qos qos(dds_create_qos(), dds_delete_qos);
  dds_qset_userdata(qos.get(), text.data(), text.size());
  return qos;
}

Qos qos_of_type(const Topic& topic) {
  return qos_with_user_data(fmt::format("typehash=RIHS01_{};", topic.type_hash));
}

/// In DDS, the name of every ROS topic begins with "rt".
std::string dds_name_of(const Topic& topic) { return "rt" + topic.name; }

}  // namespace

std::shared_ptr<Participant> Participant::shared(const Names& names) {
  static std::mutex mutex;
  static std::weak_ptr<Participant> joined;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Participant> participant = joined.lock();
  if (!participant) joined = participant = std::make_shared<Participant>(names);
  return participant;
}

Participant::Participant(const Names& names)
    : names_(names),
      domain_(checked(dds_create_domain(domain_id(), cyclone_configuration().c_str()),
                      "joining the domain")) {
  try {
    participant_ = checked(
        dds_create_participant(domain_id(), qos_with_user_data("enclave=/;").get(), nullptr),
        "joining the domain");
    graph_writer_ =
        add_writer("ros_discovery_info",
                   {.type = "rmw_dds_common/msg/ParticipantEntitiesInfo",
                    .type_hash = "91a0593bacdcc50ea9bdcf849a938b128412cc1ea821245c663bcd26f83c295e",
                    .latched = true});
  } catch (const Error&) {
    dds_delete(domain_);
    throw;
  }
}

Participant::~Participant() { dds_delete(domain_); }

std::vector<dds_entity_t> Participant::add_writers(const std::vector<Topic>& topics) {
  const std::scoped_lock lock(mutex_);
  std::vector<dds_entity_t> added;
  for (const Topic& topic : topics) added.push_back(add_writer(dds_name_of(topic), topic));
  writers_.insert(writers_.end(), added.begin(), added.end());
  describe_node();
  return added;
}

dds_entity_t Participant::add_reader(const Topic& topic, const dds_listener* listener) {
  constexpr int history_depth = 100;
  const Qos qos = qos_of_type(topic);
  dds_qset_reliability(qos.get(), DDS_RELIABILITY_BEST_EFFORT, 0);
  dds_qset_history(qos.get(), DDS_HISTORY_KEEP_LAST, history_depth);
  const std::scoped_lock lock(mutex_);
  readers_.push_back(checked(
      dds_create_reader(participant_, add_topic(dds_name_of(topic), topic), qos.get(), listener),
      "subscribing to " + topic.name));
  describe_node();
  return readers_.back();
}

void Participant::remove(const std::vector<dds_entity_t>& endpoints) {
  const std::scoped_lock lock(mutex_);
  for (const dds_entity_t endpoint : endpoints) {
    const dds_entity_t topic = dds_get_topic(endpoint);
    dds_delete(endpoint);
    dds_delete(topic);
    std::erase(readers_, endpoint);
    std::erase(writers_, endpoint);
  }
  if (!readers_.empty() || !writers_.empty()) describe_node();
}

dds_entity_t Participant::add_topic(const std::string& dds_name, const Topic& topic) const {
  // ROS calls the type "package/msg/Name" "package::msg::dds_::Name_" in DDS.
  const std::vector<std::string_view> parts = split(topic.type, '/');
  ddsi_sertype* type = new_raw_type(fmt::format("{}::msg::dds_::{}_", parts.front(), parts.back()));
  return checked(
      dds_create_topic_sertype(participant_, dds_name.c_str(), &type, nullptr, nullptr, nullptr),
      "making " + dds_name);
}

dds_entity_t Participant::add_writer(const std::string& dds_name, const Topic& topic) const {
  const Qos qos = qos_of_type(topic);
  dds_qset_reliability(qos.get(), DDS_RELIABILITY_RELIABLE, 0);
  constexpr int history_depth = 5;  // As in ROS's profile for sensor data.
  dds_qset_history(qos.get(), DDS_HISTORY_KEEP_LAST, topic.latched ? 1 : history_depth);
  dds_qset_durability(qos.get(),
                      topic.latched ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
  dds_qset_writer_data_lifecycle(qos.get(), false);
  return checked(dds_create_writer(participant_, add_topic(dds_name, topic), qos.get(), nullptr),
                 "making " + dds_name);
}

/// Publishes a ParticipantEntitiesInfo message. Topics work without it, so a failure is ignored.
void Participant::describe_node() const {
  const bool has_short_ids = release_has_short_ids();
  Cdr cdr;
  const auto add_id = [&](dds_entity_t entity) {
    dds_guid_t id{};
    dds_get_guid(entity, &id);
    for (const std::uint8_t byte : id.v) cdr.add(byte);
    // Humble and micro-ROS expect ids of 24 bytes, and can crash on 16. A later release that gets
    // padded ids reads the padding as an empty list of nodes, which is harmless.
    if (!has_short_ids) cdr.add(0U, 0U);
  };
  add_id(participant_);
  cdr.add_count(1);  // One node, with its namespace and name.
  cdr.add_text("/" + names_.node_namespace);
  cdr.add_text("rangeline");
  for (const std::vector<dds_entity_t>* endpoints : {&readers_, &writers_}) {
    cdr.add_count(endpoints->size());
    for (const dds_entity_t endpoint : *endpoints) add_id(endpoint);
  }
  const std::string description = cdr.message();
  dds_write(graph_writer_, &description);
}

}  // namespace rangeline::ros
