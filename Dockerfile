# The CPU image:  docker build .
# The GPU image:  docker build --target gpu --platform linux/amd64 .
ARG NODE=node:22-bookworm-slim
# tfjs-node-gpu 4.22 downloads libtensorflow 2.9.1, which is built for CUDA 11.2 and cuDNN 8.1. Change all three together.
ARG CUDA=nvidia/cuda:11.2.2-cudnn8-runtime-ubuntu20.04

FROM $NODE AS build
WORKDIR /source
COPY . .
RUN npm ci --no-audit --no-fund && docker/install.sh /opt/flowsieve

FROM $CUDA AS cuda
COPY --from=build /usr/local/bin/node /usr/local/bin/

# Compiled on the system that will run it, whose libstdc++ is older than the Node image's.
FROM cuda AS native
COPY --from=build /usr/local /usr/local
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends g++ make python3 \
  && npm install --prefix /opt/native --no-audit --no-fund @tensorflow/tfjs-node-gpu@4.22.0 node-gyp@10

FROM cuda AS gpu
COPY --from=native /opt/native /opt/native
COPY --from=build /opt/flowsieve /opt/flowsieve
ENV PATH=/opt/flowsieve/bin:$PATH NODE_PATH=/opt/native/node_modules TF_FORCE_GPU_ALLOW_GROWTH=true
# A binding that does not load fails the build. It falls back to the CPU here, where there is no card.
RUN flowsieve check-backend --backend native
USER 1000:1000
ENTRYPOINT ["flowsieve"]

FROM $NODE AS cpu
RUN --mount=source=docker/packages.txt,target=/tmp/packages.txt \
  apt-get update && xargs apt-get install -y --no-install-recommends </tmp/packages.txt && rm -rf /var/lib/apt/lists
COPY --from=build /opt/flowsieve /opt/flowsieve
ENV PATH=/opt/flowsieve/bin:$PATH
USER 1000:1000
ENTRYPOINT ["flowsieve"]
