# One server, with its SQLite store in a volume.
name: resolvent
services:
  resolvent:
    build: ../..
    image: resolvent
    environment:
      RESOLVENT_TOKEN: ${RESOLVENT_TOKEN:?set it to a secret, such as the output of openssl rand -hex 16}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
    mem_limit: 2g
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 30s
    restart: unless-stopped
volumes:
  data:
