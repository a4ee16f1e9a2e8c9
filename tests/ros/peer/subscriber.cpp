#include "tests/ros/peer/subscriber.hpp"

#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/DataReaderListener.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>

#if __has_include(<fastdds/rtps/transport/UDPv4TransportDescriptor.hpp>)
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.hpp>
#else
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>
#endif

#include <cstring>
#include <map>
#include <mutex>

namespace rangeline::testing {
namespace {

namespace dds = eprosima::fastdds::dds;

/// A type whose samples are std::strings that hold a message's CDR. Fast DDS changed
/// this interface in version 3.
class RawType final : public dds::TopicDataType {
 public:
  static constexpr std::uint32_t initial_buffer_bytes = 1 << 16;
#if FASTDDS_VERSION_MAJOR >= 3
  using Payload = eprosima::fastdds::rtps::SerializedPayload_t;
  using Handle = eprosima::fastdds::rtps::InstanceHandle_t;
  explicit RawType(const std::string& name) {
    set_name(name);
    max_serialized_type_size = initial_buffer_bytes;
  }
  bool serialize(const void* const text, Payload& payload, dds::DataRepresentationId_t) override {
    return fill(payload, text);
  }
  bool deserialize(Payload& payload, void* text) override { return copy(payload, text); }
  std::uint32_t calculate_serialized_size(const void* const, dds::DataRepresentationId_t) override {
    return initial_buffer_bytes;
  }
  void* create_data() override { return new std::string; }
  void delete_data(void* text) override { delete static_cast<std::string*>(text); }
  bool compute_key(Payload&, Handle&, bool) override { return false; }
  bool compute_key(const void* const, Handle&, bool) override { return false; }
#else
  using Payload = eprosima::fastrtps::rtps::SerializedPayload_t;
  explicit RawType(const std::string& name) {
    setName(name.c_str());
    m_typeSize = initial_buffer_bytes;
    m_isGetKeyDefined = false;
  }
  bool serialize(void* text, Payload* payload) override { return fill(*payload, text); }
  bool deserialize(Payload* payload, void* text) override { return copy(*payload, text); }
  std::function<std::uint32_t()> getSerializedSizeProvider(void*) override {
    return [] { return initial_buffer_bytes; };
  }
  void* createData() override { return new std::string; }
  void deleteData(void* text) override { delete static_cast<std::string*>(text); }
  bool getKey(void*, eprosima::fastrtps::rtps::InstanceHandle_t*, bool) override { return false; }
#endif

 private:
  static bool fill(Payload& payload, const void* text) {
    const auto& cdr = *static_cast<const std::string*>(text);
    if (cdr.size() > payload.max_size) return false;
    std::memcpy(payload.data, cdr.data(), cdr.size());
    payload.length = static_cast<std::uint32_t>(cdr.size());
    return true;
  }
  static bool copy(const Payload& payload, void* text) {
    static_cast<std::string*>(text)->assign(reinterpret_cast<const char*>(payload.data),
                                            payload.length);
    return true;
  }
};

}  // namespace

struct Peer::State : dds::DataReaderListener {
  void on_data_available(dds::DataReader* reader) override {
    std::string cdr;
    dds::SampleInfo info;
    while (reader->take_next_sample(&cdr, &info) == 0U) {
      const auto now = std::chrono::steady_clock::now();
      const std::scoped_lock lock(mutex);
      if (info.valid_data)
        messages[reader->get_topicdescription()->get_name()].push_back({cdr, now});
    }
  }

  dds::DomainParticipant* participant = nullptr;
  std::mutex mutex;
  std::map<std::string, std::vector<Message>> messages;
};

Peer::Peer(unsigned domain, Reach reach) : state_(std::make_unique<State>()) {
  if (std::getenv("RANGELINE_ISOLATED") == nullptr)
    throw std::runtime_error("run this through tests/ros/isolated.sh");
  dds::DomainParticipantQos qos;
  // Use only UDP. The built-in shared-memory transport would reach outside the network namespace.
  qos.transport().use_builtin_transports = false;
  const auto udp = std::make_shared<eprosima::fastdds::rtps::UDPv4TransportDescriptor>();
  if (reach == Reach::localhost) udp->interfaceWhiteList = {"127.0.0.1"};
  qos.transport().user_transports = {udp};
  state_->participant =
      dds::DomainParticipantFactory::get_instance()->create_participant(domain, qos);
  if (state_->participant == nullptr) throw std::runtime_error("Fast DDS did not start");
}

Peer::~Peer() {
  state_->participant->delete_contained_entities();
  dds::DomainParticipantFactory::get_instance()->delete_participant(state_->participant);
}

void Peer::subscribe(const std::string& topic, const std::string& type, Profile profile) {
  dds::DomainParticipant& participant = *state_->participant;
  if (participant.find_type(type).empty())
    participant.register_type(dds::TypeSupport(new RawType(type)));
  dds::DataReaderQos qos;
  qos.reliability().kind = profile == Profile::sensor_data ? dds::BEST_EFFORT_RELIABILITY_QOS
                                                           : dds::RELIABLE_RELIABILITY_QOS;
  qos.durability().kind = profile == Profile::latched ? dds::TRANSIENT_LOCAL_DURABILITY_QOS
                                                      : dds::VOLATILE_DURABILITY_QOS;
  qos.history().depth = 10;
  qos.endpoint().history_memory_policy =
      decltype(qos.endpoint().history_memory_policy)::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
  participant.create_subscriber(dds::SUBSCRIBER_QOS_DEFAULT)
      ->create_datareader(participant.create_topic(topic, type, dds::TOPIC_QOS_DEFAULT), qos,
                          state_.get());
}

Peer::Publish Peer::advertise(const std::string& topic, const std::string& type, Profile profile) {
  dds::DomainParticipant& participant = *state_->participant;
  if (participant.find_type(type).empty())
    participant.register_type(dds::TypeSupport(new RawType(type)));
  dds::DataWriterQos qos;
  qos.reliability().kind = profile == Profile::sensor_data ? dds::BEST_EFFORT_RELIABILITY_QOS
                                                           : dds::RELIABLE_RELIABILITY_QOS;
  qos.durability().kind = dds::VOLATILE_DURABILITY_QOS;
  qos.history().depth = 10;
  qos.data_sharing().off();
  dds::DataWriter* const writer =
      participant.create_publisher(dds::PUBLISHER_QOS_DEFAULT)
          ->create_datawriter(participant.create_topic(topic, type, dds::TOPIC_QOS_DEFAULT), qos);
  if (writer == nullptr) throw std::runtime_error("Fast DDS made no writer for " + topic);
  return [writer](std::string cdr) { writer->write(&cdr); };
}

std::vector<Peer::Message> Peer::messages(const std::string& topic) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->messages[topic];
}

std::size_t Peer::count(const std::string& topic) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->messages[topic].size();
}

}  // namespace rangeline::testing
