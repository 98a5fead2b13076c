# docker build --tag rowhouse:VERSION .
# tests/package/fresh_root.sh reads the RUN commands from here, and runs them in a fresh Debian 12.
FROM debian:12 AS build
WORKDIR /src
COPY . .
RUN tools/package.sh && cp bazel-bin/rowhouse.deb /rowhouse.deb

FROM debian:12-slim AS image
COPY --from=build /rowhouse.deb /rowhouse.deb
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends /rowhouse.deb \
    && rm -rf /rowhouse.deb /var/lib/apt/lists/* \
    && groupadd --gid 10001 rowhouse \
    && useradd --uid 10001 --gid 10001 --create-home rowhouse
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /home/rowhouse
ENTRYPOINT ["rowhouse"]
CMD ["help"]
