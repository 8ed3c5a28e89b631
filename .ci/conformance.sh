#!/usr/bin/env bash
# Usage: conformance.sh RUNNER CASES...
# Runs the external conformance RUNNER and its CASES against build/bin/resolvent on loopback.
set -euo pipefail

runner=$1
shift
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
build/bin/resolvent serve --host 127.0.0.1 --port "$port" --store memory &
server_pid=$!
trap 'kill "$server_pid" && wait "$server_pid"' EXIT
for _ in {1..100}; do
  (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null && break
  sleep 0.1
done

python3 "$runner" --url "http://127.0.0.1:$port" --verbose "$@"
