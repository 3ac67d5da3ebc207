# Untested: no container engine has built this file.

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /built

FROM debian:bookworm-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates curl \
  && rm -r /var/lib/apt/lists \
  && useradd --system --uid 10001 triplewire \
  && install --directory --owner triplewire /data
COPY --from=build /built/bin/triplewire /usr/local/bin/
USER triplewire
ENV TRIPLEWIRE_DATA=/data TRIPLEWIRE_LISTEN=0.0.0.0:3131 TRIPLEWIRE_WORKER_LISTEN=0.0.0.0:3131
VOLUME /data
EXPOSE 3131
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://localhost:3131/-/healthy"]
ENTRYPOINT ["triplewire"]
CMD ["serve"]
