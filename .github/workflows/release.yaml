# Builds both images and the chart for each change. A tag such as v0.1.0 also publishes them to the repository's registry.
name: release
on:
  pull_request:
  push:
    branches: [main]
    tags: ['v*']

permissions:
  contents: read

env:
  PUBLISH: ${{ github.ref_type == 'tag' }}

jobs:
  version:
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.read.outputs.version }}
      registry: ${{ steps.read.outputs.registry }}
    steps:
      - uses: actions/checkout@v5
      - id: read
        run: |
          version=$(jq -r .version package.json)
          if [ "$PUBLISH" = true ] && [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "the tag is $GITHUB_REF_NAME, but package.json says $version" >&2
            exit 1
          fi
          printf 'version=%s\nregistry=ghcr.io/%s\n' "$version" "${GITHUB_REPOSITORY_OWNER,,}" >>"$GITHUB_OUTPUT"

  image:
    needs: version
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    strategy:
      matrix:
        include:
          - { target: cpu, name: flowsieve, platforms: 'linux/amd64,linux/arm64' }
          - { target: gpu, name: flowsieve-gpu, platforms: linux/amd64 }
    steps:
      - uses: actions/checkout@v5
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - if: env.PUBLISH == 'true'
        uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@v6
        with:
          context: .
          target: ${{ matrix.target }}
          platforms: ${{ matrix.platforms }}
          tags: ${{ needs.version.outputs.registry }}/${{ matrix.name }}:${{ needs.version.outputs.version }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
          sbom: true
          push: ${{ env.PUBLISH }}

  chart:
    needs: [version, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    env:
      VERSION: ${{ needs.version.outputs.version }}
      REGISTRY: ${{ needs.version.outputs.registry }}
    steps:
      - uses: actions/checkout@v5
      - uses: azure/setup-helm@v4
      - name: Point the chart at the images, and package it
        run: |
          sed -i -E "s#^( +repository: )(flowsieve(-gpu)?)\$#\1$REGISTRY/\2#" helm/flowsieve/values.yaml
          helm lint --strict helm/flowsieve --set demo.enabled=true
          helm package helm/flowsieve --version "$VERSION" --app-version "$VERSION"
      - if: env.PUBLISH == 'true'
        env:
          TOKEN: ${{ github.token }}
        run: |
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm push "flowsieve-$VERSION.tgz" "oci://$REGISTRY/charts"
