FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X github.com/fraudd/fraudd/core/buildinfo.stamp=$VERSION" -o out/fraudd ./cmd/fraudd
# The plugins' sockets go in /tmp.
RUN install -d -m 1777 out/writable/tmp && install -d -m 700 out/writable/var/lib/fraudd

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/LICENSE /usr/share/doc/fraudd/
COPY --from=build /src/out/fraudd /usr/local/bin/
COPY --from=build --chown=65532:65532 /src/out/writable/ /
USER 65532:65532
# These addresses are beyond loopback, so the daemon starts only once it has a key.
ENV FRAUDD_HTTP=:8410 FRAUDD_GRPC=:8411 XDG_STATE_HOME=/var/lib
EXPOSE 8410 8411
VOLUME /var/lib/fraudd
ENTRYPOINT ["/usr/local/bin/fraudd"]
CMD ["serve"]
