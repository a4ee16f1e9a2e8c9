#pragma once

#include <cstdint>
#include <string>

/// Reads ROS 2's environment variables, so that rangeline joins the same network as other nodes
/// without linking to ROS. A value that ROS would refuse throws Error.
namespace rangeline::ros {

/// Returns ROS_DOMAIN_ID, or 0 if it is not set.
std::uint32_t domain_id();

/// Whether ROS_DISTRO names Iron or a later release. Those use 16 bytes for the id (GID) of a DDS
/// entity, while earlier releases use 24.
bool release_has_short_ids();

/// Returns the XML configuration for Cyclone DDS. It applies ROS_LOCALHOST_ONLY,
/// ROS_AUTOMATIC_DISCOVERY_RANGE and ROS_STATIC_PEERS as rmw_cyclonedds does, and ends with the
/// user's own CYCLONEDDS_URI.
std::string cyclone_configuration();

}  // namespace rangeline::ros
