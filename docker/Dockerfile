# From the repository's top: docker build -f docker/Dockerfile -t vidweir .
ARG BASE=debian:12-slim
ARG MICROMAMBA=mambaorg/micromamba:latest

FROM ${MICROMAMBA} AS micromamba

FROM ${BASE} AS build
# Debian 12 has neither GCC 16 nor CMake 4.4. These come from conda-forge, and build against Debian's libraries.
COPY --from=micromamba /bin/micromamba /etc/ssl/certs/ca-certificates.crt /opt/mamba/
RUN for tool in gxx=16 cmake=4.4; do \
        /opt/mamba/micromamba create --yes --quiet --ssl-verify /opt/mamba/ca-certificates.crt \
            --root-prefix /opt/mamba --prefix "/opt/${tool%=*}" --channel conda-forge "$tool" || exit; \
    done \
    && ln -s /opt/cmake/bin/cmake /opt/cmake/bin/cpack /usr/local/bin/
ENV CXX="/opt/gxx/bin/g++ --sysroot=/"
WORKDIR /source
COPY . .
ARG BUILD_TYPE=Release
RUN scripts/package -DVIDWEIR_TESTS=OFF -DCMAKE_BUILD_TYPE=${BUILD_TYPE}

FROM ${BASE}
# "intel" or "mesa" adds that OpenCL driver. PoCL is always there, and NVIDIA's comes from the host.
ARG DRIVER=
COPY --from=build /source/build/vidweir_*.deb /tmp/
# The package's configuration and token are for systemd, and must not be shared by all who have the image.
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        /tmp/vidweir_*.deb pocl-opencl-icd ca-certificates tzdata ${DRIVER:+${DRIVER}-opencl-icd} \
    && rm -r /tmp/vidweir_*.deb /var/lib/apt/lists/* /etc/vidweir /etc/default/vidweir \
    && apt-get clean \
    && echo libnvidia-opencl.so.1 >/etc/OpenCL/vendors/nvidia.icd \
    && install -d -m 1777 /cache /data
COPY docker/entrypoint /usr/local/bin/entrypoint

ENV NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility,video \
    VIDWEIR_SOCKET=/dev/shm/vidweir.sock
USER 10001:10001
VOLUME ["/cache", "/data"]
WORKDIR /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD ["vidweir", "ctl", "service.get"]
ENTRYPOINT ["entrypoint"]
