#include "core/sinks/ros/mcap_writer.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

namespace rangeline {
namespace {

constexpr std::string_view mcap_magic = "\x89MCAP0\r\n";

/// The types of record in the MCAP specification. A record is its opcode, the length of its body in
/// 64 bits, and the body, whose fields are written below in the specification's order.
enum class Opcode : std::uint8_t {
  header = 0x01,
  footer = 0x02,
  schema = 0x03,
  channel = 0x04,
  message = 0x05,
  chunk = 0x06,
  message_index = 0x07,
  chunk_index = 0x08,
  statistics = 0x0B,
  summary_offset = 0x0E,
  data_end = 0x0F,
};

/// A checksum of 0 tells readers that there is none.
constexpr std::uint32_t no_checksum = 0;

void begin_record(ByteWriter& out, Opcode opcode, std::uint64_t body_bytes) {
  out.add(static_cast<std::uint8_t>(opcode), body_bytes);
}

void add_record(ByteWriter& out, Opcode opcode, const ByteWriter& body) {
  begin_record(out, opcode, body.size());
  out.add_bytes(body.bytes());
}

/// Returns the id of both the schema and the channel of a topic. MCAP reserves the schema id 0.
std::uint16_t id_of(std::size_t topic) { return static_cast<std::uint16_t>(topic + 1); }

std::uint32_t crc32_of(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// Returns a topic's quality of service in rosbag2's YAML: keep the last 10 messages, reliable, and
/// with the durability transient-local (1) if the topic is latched, or else volatile (2).
std::string qos_profile(bool latched) {
  constexpr std::string_view forever = ":\n    sec: 9223372036\n    nsec: 854775807\n";
  return fmt::format(
      "- history: 1\n  depth: 10\n  reliability: 1\n  durability: {}\n  deadline{}  lifespan{}  "
      "liveliness: 1\n  liveliness_lease_duration{}  avoid_ros_namespace_conventions: false",
      latched ? 1 : 2, forever, forever, forever);
}

}  // namespace

void McapWriter::TimeSpan::include(std::uint64_t time_ns) {
  first_ns = std::min(first_ns, time_ns);
  last_ns = std::max(last_ns, time_ns);
}

McapWriter::McapWriter(const std::filesystem::path& path, const std::vector<ros::Topic>& topics,
                       bool grows_in_place)
    : file_(path), grows_in_place_(grows_in_place) {
  ByteWriter header;
  header.add_with_length("ros2");
  header.add_with_length("rangeline " RANGELINE_VERSION);
  records_.add_bytes(mcap_magic);
  add_record(records_, Opcode::header, header);
  extend_topics(topics);
}

void McapWriter::extend_topics(const std::vector<ros::Topic>& topics) {
  // The open chunk is written after `records_`, so a channel comes before its first message.
  for (std::size_t i = channels_.size(); i < topics.size(); ++i) {
    channels_.emplace_back();
    ByteWriter schema;
    schema.add(id_of(i));
    schema.add_with_length(topics[i].type);
    schema.add_with_length("ros2msg");
    schema.add_with_length(topics[i].definition);
    add_record(records_, Opcode::schema, schema);
    add_record(schema_records_, Opcode::schema, schema);

    ByteWriter metadata;
    metadata.add_with_length("offered_qos_profiles");
    metadata.add_with_length(qos_profile(topics[i].latched));
    ByteWriter channel;
    channel.add(id_of(i), id_of(i));
    channel.add_with_length(topics[i].name);
    channel.add_with_length("cdr");
    channel.add_with_length(metadata.bytes());
    add_record(records_, Opcode::channel, channel);
    add_record(channel_records_, Opcode::channel, channel);
  }
}

void McapWriter::write(std::size_t topic, std::uint64_t time_ns, std::string_view cdr) {
  Channel& channel = channels_.at(topic);
  channel.index.add(time_ns, chunk_.size());
  ByteWriter fields;
  fields.add(id_of(topic), static_cast<std::uint32_t>(channel.messages++), time_ns, time_ns);
  begin_record(chunk_, Opcode::message, fields.size() + cdr.size());
  chunk_.add_bytes(fields.bytes());
  chunk_.add_bytes(cdr);
  chunk_times_.include(time_ns);
  all_times_.include(time_ns);
}

void McapWriter::close_chunk() {
  if (chunk_.size() == 0) return;
  const std::uint64_t chunk_start = offset_bytes_ + records_.size();
  ByteWriter fields;
  fields.add(chunk_times_.first_ns, chunk_times_.last_ns, chunk_.size(), crc32_of(chunk_.bytes()));
  fields.add_with_length("");  // No compression.
  fields.add(chunk_.size());
  begin_record(records_, Opcode::chunk, fields.size() + chunk_.size());
  records_.add_bytes(fields.bytes());
  records_.add_bytes(chunk_.bytes());
  const std::uint64_t chunk_end = offset_bytes_ + records_.size();

  // A Message Index record for each channel follows the chunk.
  ByteWriter indexes;
  ByteWriter index_offsets;
  for (std::size_t i = 0; i < channels_.size(); ++i) {
    if (channels_[i].index.size() == 0) continue;
    index_offsets.add(id_of(i), chunk_end + indexes.size());
    ByteWriter index;
    index.add(id_of(i));
    index.add_with_length(channels_[i].index.bytes());
    add_record(indexes, Opcode::message_index, index);
    channels_[i].index.clear();
  }
  // The chunk's own Chunk Index record is kept for the final summary.
  ByteWriter entry;
  entry.add(chunk_times_.first_ns, chunk_times_.last_ns, chunk_start, chunk_end - chunk_start);
  entry.add_with_length(index_offsets.bytes());
  entry.add(indexes.size());
  entry.add_with_length("");
  entry.add(chunk_.size(), chunk_.size());
  add_record(chunk_index_records_, Opcode::chunk_index, entry);
  records_.add_bytes(indexes.bytes());

  ++chunk_count_;
  chunk_.clear();
  chunk_times_ = {};

  offset_bytes_ += records_.size();
  file_.append_records(records_.bytes(), trailer({}).bytes());
  records_.clear();
  if (grows_in_place_) file_.publish();
}

ByteWriter McapWriter::statistics() const {
  constexpr std::uint32_t attachments = 0;
  constexpr std::uint32_t metadata_records = 0;
  std::uint64_t messages = 0;
  ByteWriter counts;
  for (std::size_t i = 0; i < channels_.size(); ++i) {
    messages += channels_[i].messages;
    counts.add(id_of(i), channels_[i].messages);
  }
  ByteWriter body;
  body.add(messages, static_cast<std::uint16_t>(channels_.size()),
           static_cast<std::uint32_t>(channels_.size()), attachments, metadata_records,
           chunk_count_, std::min(all_times_.first_ns, all_times_.last_ns), all_times_.last_ns);
  body.add_with_length(counts.bytes());
  ByteWriter record;
  add_record(record, Opcode::statistics, body);
  return record;
}

ByteWriter McapWriter::trailer(const ByteWriter& chunk_indexes) const {
  ByteWriter tail;
  begin_record(tail, Opcode::data_end, sizeof no_checksum);
  tail.add(no_checksum);

  const std::uint64_t summary_start = offset_bytes_ + tail.size();
  ByteWriter offsets;
  const auto add_group = [&](Opcode opcode, const ByteWriter& records) {
    if (records.size() == 0) return;
    ByteWriter offset;
    offset.add(static_cast<std::uint8_t>(opcode), offset_bytes_ + tail.size(), records.size());
    add_record(offsets, Opcode::summary_offset, offset);
    tail.add_bytes(records.bytes());
  };
  add_group(Opcode::schema, schema_records_);
  add_group(Opcode::channel, channel_records_);
  add_group(Opcode::statistics, statistics());
  add_group(Opcode::chunk_index, chunk_indexes);

  ByteWriter footer;
  footer.add(summary_start, offset_bytes_ + tail.size(), no_checksum);
  tail.add_bytes(offsets.bytes());
  add_record(tail, Opcode::footer, footer);
  tail.add_bytes(mcap_magic);
  return tail;
}

void McapWriter::finish() {
  close_chunk();
  offset_bytes_ += records_.size();
  records_.add_bytes(trailer(chunk_index_records_).bytes());
  file_.append_records(records_.bytes());
  file_.commit();
}

}  // namespace rangeline
