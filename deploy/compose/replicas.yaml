# nginx in front of two replicas that share PostgreSQL.
name: resolvent-replicas
x-replica: &replica
  build: ../..
  environment:
    RESOLVENT_TOKEN: ${RESOLVENT_TOKEN:?set it to a secret, such as the output of openssl rand -hex 16}
    RESOLVENT_STORE: postgresql://resolvent@postgres/resolvent
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a secret}
  depends_on:
    postgres:
      condition: service_healthy
  mem_limit: 2g
  read_only: true
  cap_drop: [ALL]
  stop_grace_period: 30s
  restart: unless-stopped
services:
  replica-1: *replica
  replica-2: *replica
  nginx:
    image: nginx:1.26
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
    # nginx resolves the replicas' addresses only at start-up, so it restarts when they are replaced.
    depends_on:
      replica-1: {condition: service_healthy, restart: true}
      replica-2: {condition: service_healthy, restart: true}
    restart: unless-stopped
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: resolvent
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a secret}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, resolvent]
      interval: 2s
      retries: 30
    restart: unless-stopped
volumes:
  postgres:
