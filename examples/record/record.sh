#!/bin/bash
# Records the sample capture from real programs. Run as root: record.sh [OUT.pcap]
#
#   laptop, phone, camera -- gateway (resolver, tcpdump) -- internet (every server)
set -euo pipefail

# Start again with private mounts, so that the host sees neither our namespaces nor our
# resolver, and with an empty environment, so that no proxy setting applies.
if [[ ${1-} != --isolated ]]; then
  exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin unshare --mount --net bash "$0" --isolated "$@"
fi

here=$(dirname "$(realpath "$0")")
out=$(realpath "${2:-$here/../home.pcap}")
scratch=$(mktemp -d)
namespaces=()
clients=()

clean_up() {
  for ns in "${namespaces[@]}"; do
    ip netns pids "$ns" | xargs -r kill 2>/dev/null || true
    ip netns delete "$ns"
  done
  wait
  rm -rf "$scratch"
}
trap clean_up EXIT

on() { ip netns exec "$@"; }

# link_up NAMESPACE INTERFACE [ADDRESS...]
link_up() {
  local ns=$1 interface=$2 address
  # Offloads would put oversized frames and unfinished checksums in the capture.
  on "$ns" ethtool -K "$interface" tx off tso off gso off gro off tx-udp-segmentation off >/dev/null
  for address in "${@:3}"; do ip -n "$ns" address add "$address" dev "$interface"; done
  ip -n "$ns" link set "$interface" up
}

# add_device NAME HOST_NUMBER
add_device() {
  ip -n gateway link add "$1" master lan type veth peer name eth0 address "02:00:00:00:00:$2" netns "$1"
  link_up gateway "$1"
  link_up "$1" eth0 "192.168.1.$2/24" "2001:db8:1::$2/64"
  ip -n "$1" route add default via 192.168.1.1
  ip -n "$1" route add default via 2001:db8:1::1
}

build_network() {
  mkdir -p /run/netns
  mount -t tmpfs tmpfs /run/netns
  for ns in gateway internet laptop phone camera; do
    ip netns add "$ns"
    namespaces+=("$ns")
    ip -n "$ns" link set lo up
    on "$ns" sysctl -q net.ipv6.conf.default.accept_dad=0 net.ipv6.conf.default.accept_ra=0
  done

  on gateway sysctl -q net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
  ip -n gateway link add lan address 02:00:00:00:00:01 type bridge mcast_snooping 0
  link_up gateway lan 192.168.1.1/24 2001:db8:1::1/64
  add_device laptop 10
  add_device phone 20
  add_device camera 30

  ip -n gateway link add wan type veth peer name eth0 netns internet
  link_up gateway wan 198.51.100.1/24 203.0.113.1/24 2001:db8:2::1/64
  link_up internet eth0 198.51.100.{10..15}/24 203.0.113.{{20..25},{30..32},99}/24 2001:db8:2::{12,14,21}/64
  ip -n internet route add 192.168.1.0/24 via 198.51.100.1
  ip -n internet route add 2001:db8:1::/64 via 2001:db8:2::1
  # A 10/50 Mbit/s line, so that transfers are paced.
  tc -n gateway qdisc add dev wan root tbf rate 10mbit burst 4k latency 100ms
  tc -n internet qdisc add dev eth0 root tbf rate 50mbit burst 4k latency 100ms

  echo 'nameserver 192.168.1.1' >resolv.conf
  echo 'hosts: dns' >nsswitch.conf
  mount --bind resolv.conf /etc/resolv.conf
  mount --bind nsswitch.conf /etc/nsswitch.conf
}

start_servers() {
  # /40k is 40 kB of filler.
  mkdir www
  for size in 1 4 12 25 40 60 90; do head -c "${size}000" /dev/zero >"www/${size}k"; done
  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=stand-in.example -keyout key.pem -out cert.pem 2>/dev/null
  cp "$here/nginx.conf" .
  printf '%s\n' 'listener 1883' 'allow_anonymous true' 'user root' 'log_type error' >mosquitto.conf

  on gateway dnsmasq --keep-in-foreground --user=root --conf-file="$here/dnsmasq.conf" &
  on internet nginx -e stderr -p "$scratch" -c nginx.conf &
  on internet gtlsserver -q --max-gso-dgrams=1 -d www 2001:db8:2::12 443 key.pem cert.pem >/dev/null &
  on internet turnserver -n --stun-only --no-cli --no-tls --no-dtls -L 203.0.113.24 -p 19302 \
    --pidfile turn.pid --userdb turn.db --log-file stdout >/dev/null &
  on internet mosquitto -c mosquitto.conf &
  # -x here and -Q below keep chronyd from setting the clock.
  on internet chronyd -x -d -L 2 -u root allow 'local stratum 2' 'bindcmdaddress /' 'pidfile ntp-server.pid' &
}

# at SECONDS COMMAND...
at() {
  (sleep "$1" && "${@:2}" >/dev/null) &
  clients+=($!)
}

# fetch DEVICE CURL_ARGUMENT...; the stand-ins' certificate is self-signed.
fetch() { on "$1" curl -q --silent --show-error --fail --insecure --max-time 20 "${@:2}"; }

# talk NAMESPACE ADDRESS PORT PEER: one direction of a call, in 20 ms Opus frames.
talk() {
  on "$1" ffmpeg -nostdin -loglevel error -re -f lavfi -i anoisesrc=duration=8:color=pink:nb_samples=960 \
    -c:a libopus -b:a 24k -application voip -payload_type 111 -rtpflags skip_rtcp \
    -f rtp "rtp://$4?localaddr=$2&localrtpport=$3"
}

play_traffic() {
  local youtube=rr1---sn-5hne6nsk.googlevideo.com

  at 0.0 fetch laptop https://www.netflix.com/{25k,4k}
  at 0.6 fetch laptop --http1.1 --rate 30/m 'https://ipv4-c001-ams001-ix.1.oca.nflxvideo.net/60k?segment=[1-7]'
  at 2.5 fetch laptop https://www.wikipedia.org/{25k,4k}
  at 5.0 fetch laptop --user-agent 'Valve/Steam HTTP Client 1.0' http://cache1-ams1.steamcontent.com/90k
  at 7.0 on laptop ping -c 3 198.51.100.14
  at 9.0 fetch laptop --user-agent Microsoft-Delivery-Optimization/10.0 http://download.windowsupdate.com/40k
  at 11.0 fetch laptop https://203.0.113.99/12k

  at 0.3 fetch phone --rate 30/m 'https://web.whatsapp.com/1k?poll=[1-6]'
  at 1.0 fetch phone https://www.instagram.com/{12k,25k,12k}
  at 1.8 fetch phone https://spclient.wg.spotify.com/4k
  at 2.1 fetch phone https://audio-fa.scdn.co/60k
  at 3.5 on phone timeout 5 turnutils_stunclient -p 19302 203.0.113.24
  at 4.0 talk phone 192.168.1.20 50000 203.0.113.25:40000
  at 4.0 talk internet 203.0.113.25 40000 192.168.1.20:50000
  at 13.0 on phone gtlsclient -q --exit-on-all-streams-close $youtube 443 https://$youtube/{90k,40k}

  at 0.8 on camera chronyd -Q -L 2 -u root -t 10 'server pool.ntp.org iburst maxsamples 1' 'pidfile ntp-client.pid'
  at 1.4 on camera mosquitto_pub -h m1.tuyaeu.com -i sensor -t status -m '{"on":true}' -q 1 --repeat 6 --repeat-delay 2
  at 6.0 fetch camera --upload-file www/90k https://es.ring.com/clip

  # One at a time, so that any client's failure fails the recording.
  for pid in "${clients[@]}"; do wait "$pid"; done
}

cd "$scratch"
build_network
start_servers
sleep 3

# Not through `on`: $! must be tcpdump itself.
ip netns exec gateway tcpdump -i lan --immediate-mode -s 2000 -Z root -w - >home.pcap &
recorder=$!
sleep 1
play_traffic
sleep 1
kill "$recorder"
wait "$recorder"
cp home.pcap "$out"
