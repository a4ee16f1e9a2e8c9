#include "core/sinks/ros/environment.hpp"

#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "core/base/text.hpp"
#include "core/files/input_file.hpp"

namespace rangeline::ros {
namespace {

constexpr std::string_view loopback = R"(address="127.0.0.1")";

enum class DiscoveryRange { subnet, localhost, off, system_default };

/// Returns the variable's value without surrounding spaces, or "" if it is not set.
std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return std::string(trim(value == nullptr ? "" : value));
}

DiscoveryRange discovery_range() {
  constexpr std::array<std::string_view, 4> words{"subnet", "localhost", "off", "system_default"};
  const std::string asked = environment_variable("ROS_AUTOMATIC_DISCOVERY_RANGE");
  if (asked.empty()) return DiscoveryRange::subnet;
  return in_context("ROS_AUTOMATIC_DISCOVERY_RANGE",
                    [&] { return one_of<DiscoveryRange>(words)(asked); });
}

/// Which network interfaces the user's CYCLONEDDS_URI selects. Cyclone refuses to start if an
/// interface is selected twice, so the generated configuration must not repeat them.
struct UsersInterfaces {
  bool has_loopback = false;
  bool has_other = false;
};

UsersInterfaces users_interfaces() {
  // The variable is a list, separated by commas, of XML fragments and names of XML files.
  const std::string uri = environment_variable("CYCLONEDDS_URI");
  std::string xml = uri;
  for (std::string_view item : split(uri, ',')) {
    if (item.starts_with("file://")) item.remove_prefix(std::string_view("file://").size());
    std::error_code ignored;
    if (std::filesystem::is_regular_file(item, ignored)) xml += read_text_file(item);
  }
  // Cyclone accepts fragments with unclosed tags, which an XML parser would refuse. So the text is
  // searched directly, once its comments are removed.
  for (std::size_t start = 0; (start = xml.find("<!--", start)) != std::string::npos;)
    xml.erase(start, xml.find("-->", start) - start);
  UsersInterfaces found;
  constexpr std::string_view tag = "<networkinterface";
  xml = to_lower(xml);
  for (std::size_t at = xml.find(tag); at != std::string::npos; at = xml.find(tag, at + 1)) {
    const std::string element = xml.substr(at, xml.find('<', at + 1) - at);
    const bool is_loopback = std::ranges::any_of(
        std::array{"\"lo\"", "'lo'", ">lo", "127.0.0.1", "localhost"},
        [&](const char* name) { return element.find(name) != std::string::npos; });
    (is_loopback ? found.has_loopback : found.has_other) = true;
  }
  return found;
}

/// Returns the name of a running IPv4 interface other than the loopback, or "" if there is none.
std::string external_interface() {
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) return "";
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(list, freeifaddrs);
  for (const ifaddrs* device = list; device != nullptr; device = device->ifa_next) {
    if (device->ifa_addr != nullptr && device->ifa_addr->sa_family == AF_INET &&
        (device->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) == IFF_RUNNING)
      return device->ifa_name;
  }
  return "";
}

/// Returns the XML that selects the loopback interface, and with `with_external` one external
/// interface too. It leaves out what the user has selected already.
std::string interfaces_xml(const UsersInterfaces& users, bool with_external) {
  if (RANGELINE_DDS_LISTS_INTERFACES == 0) {
    // Before Cyclone 0.9 there can be only one interface.
    const bool may_select_loopback = !with_external && !users.has_loopback && !users.has_other;
    return may_select_loopback ? "<NetworkInterfaceAddress>127.0.0.1</NetworkInterfaceAddress>"
                               : "";
  }
  if (users.has_loopback) return "";
  std::string xml = fmt::format("<NetworkInterface {}/>", loopback);
  if (const std::string external = with_external && !users.has_other ? external_interface() : "";
      !external.empty())
    xml += fmt::format(R"(<NetworkInterface name="{}"/>)", external);
  return "<Interfaces>" + xml + "</Interfaces>";
}

std::string static_peers_xml() {
  std::string xml;
  const std::string listed = environment_variable("ROS_STATIC_PEERS");
  for (const std::string_view peer : split(listed, ';')) {
    if (peer.find_first_of("<>&\"") != std::string_view::npos)
      throw Error("ROS_STATIC_PEERS: " + in_quotes(peer) +
                  " is not a host name or an IP address. Separate several with semicolons.");
    if (!peer.empty()) xml += fmt::format(R"(<Peer address="{}"/>)", peer);
  }
  return xml;
}

std::string domain_xml(const std::string& general, const std::string& peers) {
  return fmt::format(
      "<General>{}</General><Discovery><ParticipantIndex>auto</ParticipantIndex>"
      "<MaxAutoParticipantIndex>64</MaxAutoParticipantIndex>{}</Discovery>",
      general, peers.empty() ? "" : "<Peers>" + peers + "</Peers>");
}

/// Returns the XML that sets how far away other nodes are discovered.
std::string discovery_xml() {
  const std::string no_multicast = "<AllowMulticast>false</AllowMulticast>";
  const std::string this_host = fmt::format("<Peer {}/>", loopback);
  const UsersInterfaces users = users_interfaces();
  if (environment_variable("ROS_LOCALHOST_ONLY") == "1") {
    // If the loopback interface supports multicast, Humble's nodes discover each other only by
    // multicast. So it is turned off only if the user has selected an external interface.
    return domain_xml(interfaces_xml(users, false) + (users.has_other ? no_multicast : ""),
                      this_host);
  }
  switch (discovery_range()) {
    case DiscoveryRange::subnet: return domain_xml("", static_peers_xml());
    case DiscoveryRange::localhost:
      // Nodes on this host may answer at either of its addresses.
      return domain_xml(interfaces_xml(users, true) + no_multicast, this_host + static_peers_xml());
    case DiscoveryRange::off:
      // Only participants with the same tag can discover each other.
      return fmt::format(
          "<General>{}</General><Discovery><ParticipantIndex>none</ParticipantIndex>"
          "<Tag>ros_discovery_off_{}</Tag></Discovery>",
          interfaces_xml(users, false) + no_multicast, ::getpid());
    case DiscoveryRange::system_default: break;
  }
  return "";
}

}  // namespace

std::uint32_t domain_id() {
  constexpr int max_domain_id = 232;  // The UDP ports of higher domains would exceed 65535.
  const std::string text = environment_variable("ROS_DOMAIN_ID");
  if (text.empty()) return 0;
  return in_context("ROS_DOMAIN_ID", [&] {
    return static_cast<std::uint32_t>(parse_integer(text, 0, max_domain_id));
  });
}

bool release_has_short_ids() {
  constexpr std::array releases{"iron", "jazzy", "kilted", "lyrical", "rolling"};
  return std::ranges::count(releases, environment_variable("ROS_DISTRO")) > 0;
}

std::string cyclone_configuration() {
  // A writer blocks once its unacknowledged data exceeds these watermarks. They are set out of
  // reach, so that a slow subscriber cannot hold up ranging. The short history limits the memory.
  constexpr std::string_view never_block =
      "<Internal><Watermarks><WhcHigh>500MB</WhcHigh><WhcHighInit>500MB</WhcHighInit>"
      "<WhcAdaptive>false</WhcAdaptive></Watermarks></Internal>";
  return fmt::format("<CycloneDDS><Domain>{}{}</Domain></CycloneDDS>,{}", discovery_xml(),
                     never_block, environment_variable("CYCLONEDDS_URI"));
}

}  // namespace rangeline::ros
