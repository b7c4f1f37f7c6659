#!/bin/sh
# Queues what leaves an interface by its DSCP, with htb and u32 alone, which every Linux has.
# Run it for the LAN side with the download rate, and for the WAN side with the upload rate.
# Undo it with: tc qdisc del dev INTERFACE root
set -eu
[ $# -eq 2 ] || { echo "usage: $0 INTERFACE KBIT (about 90% of the line's rate)" >&2; exit 2; }
interface=$1
kbit=$2

# Arguments: the class, its priority, its guaranteed percentage, its queue in milliseconds, and its DSCPs.
class() {
  id=1:$1
  tc class add dev "$interface" parent 1:1 classid "$id" htb \
    prio "$2" rate $((kbit * $3 / 100))kbit ceil "${kbit}kbit" quantum 1514
  # Room for one packet that offloading has merged, however slow the line.
  bytes=$((kbit * $4 / 8))
  tc qdisc add dev "$interface" parent "$id" bfifo limit $((bytes > 70000 ? bytes : 70000))
  shift 4
  for dscp; do
    tc filter add dev "$interface" parent 1: protocol ip prio 1 u32 match ip tos $((dscp << 2)) 0xfc flowid "$id"
    tc filter add dev "$interface" parent 1: protocol ipv6 prio 2 u32 match u16 $((dscp << 6)) 0x0fc0 at 0 flowid "$id"
  done
}

tc qdisc del dev "$interface" root 2>/dev/null || true
tc qdisc add dev "$interface" root handle 1: htb default 30
tc class add dev "$interface" parent 1: classid 1:1 htb rate "${kbit}kbit" quantum 1514
class 10 0 30 30 46 34 32 # Calls and games: EF, AF41, CS4
class 20 1 35 100 26 24   # Streaming: AF31, CS3
class 30 2 30 100         # All else
class 40 3 5 100 1        # Updates: LE
