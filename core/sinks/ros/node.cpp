#include "core/sinks/ros/node.hpp"

#include <dds/dds.h>

#include <algorithm>

namespace rangeline::ros {

Node::Node(const Names& names, const std::vector<Topic>& topics)
    : participant_(Participant::shared(names)), writers_(participant_->add_writers(topics)) {}

Node::~Node() { participant_->remove(writers_); }

void Node::add_topics(std::span<const Topic> topics) {
  const std::vector<dds_entity_t> added = participant_->add_writers({topics.begin(), topics.end()});
  const std::scoped_lock lock(writers_mutex_);
  writers_.insert(writers_.end(), added.begin(), added.end());
}

dds_entity_t Node::writer_of(std::size_t topic) const {
  const std::scoped_lock lock(writers_mutex_);
  return writers_.at(topic);
}

bool Node::has_subscriber(std::size_t topic) const {
  dds_publication_matched_status_t status{};
  dds_get_publication_matched_status(writer_of(topic), &status);
  return status.current_count > 0;
}

void Node::publish(std::size_t topic, const std::string& cdr) const {
  // A failure is ignored: the message is lost as any datagram may be, and the next scan follows
  // soon.
  dds_write(writer_of(topic), &cdr);
}

void Node::flush(std::chrono::milliseconds timeout) const {
  const dds_time_t limit = dds_time() + std::chrono::nanoseconds(timeout).count();
  const std::scoped_lock lock(writers_mutex_);
  for (const dds_entity_t writer : writers_)
    dds_wait_for_acks(writer, std::max<dds_duration_t>(limit - dds_time(), 0));
}

}  // namespace rangeline::ros
