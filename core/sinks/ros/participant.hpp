#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/sinks/ros/topics.hpp"

struct dds_listener;

namespace rangeline::ros {

/// The process's DDS participant, which ROS's tools see as the node `rangeline`. Cyclone DDS lets a
/// process join a domain only once, so all writers and readers share one participant. It follows
/// ROS's conventions for names and discovery. Any thread may call it.
///
/// Writers and readers are Cyclone's handles, of the type dds_entity_t.
class Participant {
 public:
  /// Returns the existing participant, in which case `names` is ignored. If there is none, it
  /// creates one, which joins the domain. Throws Error.
  static std::shared_ptr<Participant> shared(const Names& names);

  explicit Participant(const Names& names);
  Participant(const Participant&) = delete;
  Participant& operator=(const Participant&) = delete;
  ~Participant();

  /// Creates a reliable writer for each topic, which best-effort subscribers can match too.
  std::vector<std::int32_t> add_writers(const std::vector<Topic>& topics);
  /// Creates a best-effort reader, which matches reliable and best-effort publishers.
  std::int32_t add_reader(const Topic& topic, const dds_listener* listener);
  /// Deletes writers or readers. It waits for a reader's listener to return.
  void remove(const std::vector<std::int32_t>& endpoints);

 private:
  [[nodiscard]] std::int32_t add_topic(const std::string& dds_name, const Topic& topic) const;
  [[nodiscard]] std::int32_t add_writer(const std::string& dds_name, const Topic& topic) const;
  /// Tells ROS's tools which readers and writers the node has now.
  void describe_node() const;

  const Names names_;
  std::int32_t domain_ = 0;
  std::int32_t participant_ = 0;
  std::int32_t graph_writer_ = 0;
  std::mutex mutex_;
  std::vector<std::int32_t> readers_;
  std::vector<std::int32_t> writers_;
};

}  // namespace rangeline::ros
