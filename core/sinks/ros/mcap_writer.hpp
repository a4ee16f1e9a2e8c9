#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "core/files/atomic_file.hpp"
#include "core/files/byte_writer.hpp"
#include "core/sinks/ros/topics.hpp"

namespace rangeline {

/// Writes an MCAP file, the container of ROS 2 bags, in its "ros2" profile. Messages are collected
/// into uncompressed chunks with checksums. After each chunk the file is given a summary and a
/// footer, which the next chunk overwrites, so the file is always valid. Only the index of the
/// chunks is left until finish().
///
/// The writer keeps one chunk in memory, and about 100 bytes for each chunk that it has written.
class McapWriter {
 public:
  McapWriter(const std::filesystem::path& path, const std::vector<ros::Topic>& topics,
             bool grows_in_place);

  /// Takes the list of topics again, which may have grown at its end.
  void extend_topics(const std::vector<ros::Topic>& topics);
  /// Adds a serialised message to the open chunk. `topic` is an index into the list of topics.
  void write(std::size_t topic, std::uint64_t time_ns, std::string_view cdr);
  /// Writes the open chunk to the file, and starts a new one.
  void close_chunk();
  /// Writes the last chunk and the full index, and puts the file in place.
  void finish();

  [[nodiscard]] const AtomicFile& file() const { return file_; }
  [[nodiscard]] std::uint64_t unwritten_bytes() const { return chunk_.size(); }

 private:
  struct TimeSpan {
    std::uint64_t first_ns = UINT64_MAX;
    std::uint64_t last_ns = 0;
    void include(std::uint64_t time_ns);
  };
  struct Channel {
    std::uint64_t messages = 0;
    ByteWriter index;  ///< The time and offset of each of its messages in the open chunk.
  };

  /// Returns all that follows the data: the Data End record, the summary, and the footer.
  [[nodiscard]] ByteWriter trailer(const ByteWriter& chunk_indexes) const;
  [[nodiscard]] ByteWriter statistics() const;

  AtomicFile file_;
  bool grows_in_place_;
  ByteWriter records_;              ///< Complete records that have yet to be written.
  std::uint64_t offset_bytes_ = 0;  ///< The position in the file at which `records_` will begin.
  std::vector<Channel> channels_;
  ByteWriter schema_records_;
  ByteWriter channel_records_;
  ByteWriter chunk_index_records_;
  std::uint32_t chunk_count_ = 0;
  ByteWriter chunk_;  ///< The message records of the open chunk.
  TimeSpan chunk_times_;
  TimeSpan all_times_;
};

}  // namespace rangeline
