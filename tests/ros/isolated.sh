#!/usr/bin/env bash
# isolated.sh COMMAND...: runs the command in a network namespace of its own, because DDS announces
# itself on every network that it finds. Exits with 77, which marks a test as skipped, if the system
# does not allow such a namespace.
set -euo pipefail
# Fast DDS 2.9 deletes one of its own objects with the size of its base class, which ASan reports.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:new_delete_type_mismatch=0
PATH=$PATH:/usr/sbin:/sbin

if [[ ${1-} != --inside ]]; then
  unshare=(unshare --net)
  ((EUID == 0)) || unshare+=(--map-root-user)
  if ! "${unshare[@]}" ip link add near type veth peer name far; then
    echo "this system allows no network namespace with a veth pair, so DDS is not tested" >&2
    exit 77
  fi
  exec "${unshare[@]}" "$0" --inside "$@"
fi

# From here on, the script runs inside the namespace.
# The tests count packets, so IPv6 must not send its own announcements on the new devices.
[[ ! -w /proc/sys/net/ipv6/conf/default/disable_ipv6 ]] || echo 1 > /proc/sys/net/ipv6/conf/default/disable_ipv6
# Cyclone does not multicast on the loopback device, so a veth pair stands in for a network.
ip link add near type veth peer name far
ip address add 10.77.0.1/24 dev near
for device in lo near far; do ip link set "$device" up; done
ip route add default dev near
unset "${!ROS_@}" CYCLONEDDS_URI
RANGELINE_ISOLATED=1 exec "${@:2}"
