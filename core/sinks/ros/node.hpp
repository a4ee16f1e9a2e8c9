#pragma once

#include <chrono>
#include <mutex>
#include <span>
#include <vector>

#include "core/sinks/ros/participant.hpp"

namespace rangeline::ros {

/// The publishers of a ROS 2 node. It uses Cyclone DDS directly, so ROS need not be installed. Any
/// thread may call it, and publishing never waits for a subscriber.
class Node {
 public:
  /// Joins the DDS domain and creates a writer for each topic. Throws Error if that fails.
  Node(const Names& names, const std::vector<Topic>& topics);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  /// Appends topics to the constructor's list, and creates their writers. Throws Error.
  void add_topics(std::span<const Topic> topics);

  /// Here and in publish(), `topic` is an index into that list.
  [[nodiscard]] bool has_subscriber(std::size_t topic) const;
  void publish(std::size_t topic, const std::string& cdr) const;
  /// Waits until the reliable subscribers have acknowledged all messages, or until the timeout.
  void flush(std::chrono::milliseconds timeout) const;

 private:
  [[nodiscard]] std::int32_t writer_of(std::size_t topic) const;

  std::shared_ptr<Participant> participant_;
  mutable std::mutex writers_mutex_;
  std::vector<std::int32_t> writers_;  ///< Cyclone's handles.
};

}  // namespace rangeline::ros
