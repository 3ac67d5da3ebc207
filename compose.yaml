# Triplewire in front of Fuseki. Untested: no container engine has run this file.
#
#   docker compose run --rm triplewire user add admin
#   docker compose up

services:
  triplewire:
    build: .
    command: [serve, --upstream, "http://fuseki:3030/ds", --rules, /rules]
    ports: ["127.0.0.1:3131:3131"]
    volumes:
      - triplewire:/data
      - ./rules/takeover.ttl:/rules/takeover.ttl:ro
    depends_on: [fuseki]
    # For the last requests, the actions under way, and a snapshot.
    stop_grace_period: 1m

  # It has no port on the host, since Triplewire must be its only writer.
  fuseki:
    build:
      dockerfile_inline: |
        FROM eclipse-temurin:17-jre
        ADD https://archive.apache.org/dist/jena/binaries/apache-jena-fuseki-4.5.0.tar.gz /fuseki.tar.gz
        RUN mkdir /fuseki && tar -xzf /fuseki.tar.gz -C /fuseki --strip-components 1
        WORKDIR /fuseki
    command: [./fuseki-server, --update, --tdb2, --loc, /data, /ds]
    volumes:
      - fuseki:/data

volumes:
  triplewire:
  fuseki:
