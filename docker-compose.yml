# `docker compose up` runs a router, a server of studies with its dashboard, and a worker.
# It needs Compose 2.20 or later, for `required`. docs/lab.md explains the variables and the profiles.
name: brood

x-service: &service
  init: true
  restart: unless-stopped

x-checks: &checks
  interval: 10s
  timeout: 15s
  start_period: 1m

x-worker: &worker
  <<: *service
  depends_on:
    router: { condition: service_healthy }
  # Against other containers and services, such as the router.
  cpu_shares: 2
  volumes:
    - secrets:/secrets:ro
    - cache:/cache
  healthcheck:
    <<: *checks
    test: brood health http://router:8080 --token-file /secrets/token --worker "$$(uname -n)"

services:
  router:
    <<: *service
    build: { context: ., target: hub }
    command: brood-service router --host 0.0.0.0 --port 8080 --store "${BROOD_STORE:-/store/router.db}"
    environment:
      BROOD_TOKEN_FILE: /secrets/token
    depends_on:
      postgres: { condition: service_healthy, required: false }
    ports: ["8080:8080"]
    volumes:
      - secrets:/secrets
      - store:/store
      - postgres-socket:/run/postgresql
    healthcheck:
      <<: *checks
      test: brood health http://127.0.0.1:8080

  producer:
    <<: *service
    build: { context: ., target: hub }
    command: brood-service producer /data /studies ${BROOD_STUDY_FLAGS:---minutes 10}
    environment:
      BROOD_TOKEN_FILE: /secrets/token
      BROOD_ROUTER: http://router:8080
      BROOD_JOIN_URL: ${BROOD_JOIN_URL:-http://HOST:8080}
      BROOD_PATCHES: ${BROOD_PATCHES:-}
      BROOD_STUDY: ${BROOD_STUDY:-study}
      BROOD_DATA_ROOT: /data-root
      BROOD_HOST: 0.0.0.0
      BROOD_PORT: 8081
    depends_on:
      router: { condition: service_healthy }
    ports: ["8081:8081"]
    volumes:
      - secrets:/secrets:ro
      - studies:/studies
      # The short form would take a relative path for a volume's name, and make a missing folder.
      - type: bind
        source: ${BROOD_DATA_ROOT:-/dev/null}
        target: /data-root
        read_only: true
        bind: { create_host_path: false }
      - type: bind
        source: ${BROOD_PATCHES:-/dev/null}
        target: /data
        read_only: true
        bind: { create_host_path: false }
    healthcheck:
      <<: *checks
      test: brood health http://127.0.0.1:8081
      # It reads the data first.
      start_period: 10m

  worker:
    <<: *worker
    build: { context: ., target: worker }
    command: brood worker http://router:8080 --token-file /secrets/token ${BROOD_WORKER_FLAGS:-}

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: { context: ., target: gpu-worker }
    command: brood worker http://router:8080 --token-file /secrets/token --device cuda --slots 4
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  # Only the router reaches it, through the socket, so it needs no password.
  postgres:
    <<: *service
    profiles: [postgres]
    image: postgres:17
    network_mode: none
    environment:
      POSTGRES_USER: brood
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - postgres:/var/lib/postgresql/data
      - postgres-socket:/run/postgresql
    healthcheck:
      <<: *checks
      test: pg_isready --host 127.0.0.1 --username brood

volumes:
  cache:
  postgres:
  postgres-socket:
  secrets:
  store:
  studies:
