#!/usr/bin/env bash
# Assembles the test cluster's images into DIRECTORY/*.tar with umoci, from this machine's programs.
set -euo pipefail

out=$(realpath -m "${1:?usage: images.sh DIRECTORY KAFKA_JARS}")
kafka_jars=${2:?usage: images.sh DIRECTORY KAFKA_JARS}
repository=$(realpath "$(dirname "$0")/../../..")
mkdir -p "$out"
cd "$out"

# begin NAME: starts an image in $root that holds only busybox.
begin() {
  name=$1
  root=$out/$name.root
  mkdir -p "$root"/{etc,usr/bin,usr/sbin,usr/lib,usr/lib64}
  for directory in bin sbin lib lib64; do ln -s usr/$directory "$root/$directory"; done
  cp /bin/busybox "$root/usr/bin"
  for applet in sh env sleep test; do ln -s busybox "$root/usr/bin/$applet"; done
  echo root:x:0:0::/:/bin/sh >"$root/etc/passwd"
  echo root:x:0: >"$root/etc/group"
}

add_user() {
  echo "$1:x:$2:$2::/tmp:/bin/sh" >>"$root/etc/passwd"
  echo "$1:x:$2:" >>"$root/etc/group"
}

add_libraries_of() {
  { ldd "$@" 2>/dev/null || true; } | grep -oP '/\S+(?= \(0x)' | sort -u | xargs -r cp -Ln --parents -t "$root"
}

# finish UMOCI_CONFIG_OPTION...
finish() {
  umoci init --layout "$name.oci"
  umoci new --image "$name.oci:localhost/$name:test"
  umoci insert --image "$name.oci:localhost/$name:test" "$root" /
  umoci config --image "$name.oci:localhost/$name:test" "$@"
  umoci gc --layout "$name.oci"
  tar -C "$name.oci" -cf "$name.tar" .
  rm -rf "$name.oci" "$root"
}

pause_image() {
  begin pause
  finish --config.entrypoint /bin/sleep --config.entrypoint inf
}

# Stands in for the Dockerfile's base image. The rest comes from the same list and script as there.
flowsieve_image() {
  begin flowsieve
  add_user node 1000
  install -D "$(realpath "$(command -v node)")" "$root/usr/local/bin/node"
  mapfile -t libraries < <(xargs dpkg-query --listfiles <"$repository/docker/packages.txt" | grep -F .so.)
  cp --parents -t "$root" "${libraries[@]}"
  "$repository/docker/install.sh" "$root/opt/flowsieve" >&2
  add_libraries_of "$root/usr/local/bin/node" "${libraries[@]}"
  finish --config.user 1000:1000 --config.entrypoint flowsieve --config.env PATH=/opt/flowsieve/bin:/usr/local/bin:/usr/sbin:/usr/bin
}

# Stands in for apache/kafka. The chart relies only on sh, java and /opt/kafka/libs.
kafka_image() {
  begin kafka
  java_home=$(dirname "$(dirname "$(realpath "$(command -v java)")")")
  mkdir -p "$root/opt/java" "$root/opt/kafka"
  # Debian's JDK links its settings to /etc, and has a few links to nothing.
  (cd "$java_home" && find -L bin/java conf lib -type f ! -name 'src.zip' ! -name ct.sym ! -name 'classes_*' -exec cp -L --parents -t "$root/opt/java" {} +)
  cp -rL "$kafka_jars" "$root/opt/kafka/libs"
  add_libraries_of "$java_home"/bin/java "$java_home"/lib/{server/libjvm,libnio,libzip,libmanagement_ext}.so
  finish --config.user 1000 --config.env PATH=/opt/java/bin:/usr/bin
}

# Stands in for postgres. The chart relies only on sh, the server's programs on PATH, and a user 999.
postgres_image() {
  begin postgres
  add_user postgres 999
  home=$(dirname "$(find /usr/lib/postgresql -maxdepth 2 -name bin | sort -V | tail -1)")
  cp -r --parents -t "$root" "$home"/bin/{initdb,postgres,pg_isready} "$home"/lib/{plpgsql,dict_snowball}.so "${home/lib/share}" /usr/share/zoneinfo/{UTC,Etc}
  add_libraries_of "$home"/bin/{initdb,postgres,pg_isready}
  finish --config.env "PATH=$home/bin:/usr/bin"
}

builds=()
for image in ${IMAGES:-pause flowsieve kafka postgres}; do
  "${image}_image" &
  builds+=($!)
done
for build in "${builds[@]}"; do wait "$build"; done
