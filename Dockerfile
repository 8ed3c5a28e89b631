ARG BASE=debian:bookworm-slim
ARG MICROMAMBA=mambaorg/micromamba:2

FROM ${MICROMAMBA} AS micromamba

# Debian 12's GCC and CMake are too old, so these come from conda-forge. The libraries are Debian's.
# libstdc++ is linked statically, so the final image needs nothing from conda-forge.
FROM ${BASE} AS build
COPY --from=micromamba /bin/micromamba /usr/local/bin/
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && micromamba create --yes --quiet --prefix /opt/gcc --channel conda-forge gxx=16 \
    && micromamba create --yes --quiet --prefix /opt/cmake --channel conda-forge cmake=4.4 \
    && ln -s /opt/cmake/bin/cmake /opt/cmake/bin/cpack /usr/local/bin/
WORKDIR /src
COPY . .
RUN debian="$(uname -m)-linux-gnu" \
    && CXX=/opt/gcc/bin/g++ CXXFLAGS="--sysroot=/ -B/usr/lib/$debian -idirafter /usr/include/$debian" \
       CCACHE_DISABLE=1 ./dev package deb

FROM ${BASE}
COPY --from=build /src/build/packages/resolvent_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/resolvent_*.deb ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* /tmp/resolvent_*.deb \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /data resolvent \
    && install -d -o resolvent -g resolvent -m 700 /data
COPY deploy/healthcheck.sh /usr/local/bin/resolvent-healthcheck

# On a non-loopback address the server requires a bearer token. If RESOLVENT_TOKEN is unset, it
# generates one, stores it in /data and prints it.
ENV RESOLVENT_HOST=0.0.0.0 RESOLVENT_PORT=8080 XDG_DATA_HOME=/data
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
# The server listens only after it has loaded the stored theories. Failed checks do not count during
# the start period, and the first success ends it.
HEALTHCHECK --interval=10s --timeout=8s --start-period=30m CMD ["resolvent-healthcheck"]
ENTRYPOINT ["resolvent"]
CMD ["serve"]
