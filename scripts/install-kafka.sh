#!/usr/bin/env bash
# Copies Apache Kafka's jars from Maven Central into FOLDER, for tests and benchmarks. Needs Maven, and Java 17 to run them.
set -euo pipefail

folder=$(realpath -m "${1:?usage: install-kafka.sh FOLDER}")
version=4.1.0
[ -e "$folder/kafka_2.13-$version.jar" ] && exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
dependency() { echo "<dependency><groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version></dependency>"; }
cat >"$work/pom.xml" <<POM
<project>
  <modelVersion>4.0.0</modelVersion><groupId>flowsieve</groupId><artifactId>kafka</artifactId><version>1</version>
  <dependencies>
    $(dependency org.apache.kafka kafka_2.13 $version)
    $(dependency org.apache.kafka kafka-tools $version)
    $(dependency org.slf4j slf4j-simple 1.7.36)
  </dependencies>
</project>
POM
mvn --batch-mode --quiet --file "$work/pom.xml" dependency:copy-dependencies -DoutputDirectory="$work/jars" \
  -DexcludeArtifactIds=log4j-slf4j-impl,rocksdbjni
# Moved whole, so that a failed download is not taken for an install.
rm -rf "$folder"
mkdir -p "$(dirname "$folder")"
mv "$work/jars" "$folder"
