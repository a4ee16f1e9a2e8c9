#pragma once

#include "core/files/descriptor.hpp"
#include "core/sinks/listen_address.hpp"

namespace rangeline {

/// A non-blocking TCP socket that listens.
struct ListeningSocket {
  Descriptor socket;
  ListenAddress address;  ///< Numeric, and with the port that the system chose for port 0.
};

/// Listens on an address. If the host is a name that has both, its IPv4 address is taken before its
/// IPv6 address. Throws an Error that names the `service`, such as "Modbus", and says what to
/// change.
ListeningSocket listen_on(const ListenAddress& address, std::string_view service);

}  // namespace rangeline
