# podman build -t phasescan .   (or docker build -f Containerfile)
FROM docker.io/library/golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /root/image/usr/local/bin/phasescan ./cmd/phasescan && mkdir -m 1777 /root/image/tmp

FROM scratch
COPY --from=build /root/image/ /
ENV PATH=/usr/local/bin
USER 65532:65532
ENTRYPOINT ["phasescan"]
