#!/usr/bin/env bash
# Usage: check.sh BUILD_DIRECTORY
# Installs the library from BUILD_DIRECTORY, builds the example against only the installed package,
# and checks the example's results, directly and through its server.
set -euo pipefail

source_directory=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
temporary_directory=$(mktemp -d)
server_pid=
trap '[[ -z $server_pid ]] || kill "$server_pid"; rm -rf "$temporary_directory"' EXIT

cmake --install "${1:?usage: check.sh BUILD_DIRECTORY}" --component library \
  --prefix "$temporary_directory/prefix" >/dev/null
cmake -G Ninja -S "$source_directory" -B "$temporary_directory/build" \
  -DCMAKE_PREFIX_PATH="$temporary_directory/prefix" --log-level=WARNING
ninja -C "$temporary_directory/build"

diff -b <("$temporary_directory/build/example") - <<'END'
N=3 Count=2 Sum=7
N=2 Count=4 Sum=6
N=1 Count=6 Sum=5
N=0 Count=8 Sum=4
END

mkfifo "$temporary_directory/output"
"$temporary_directory/build/example" serve --port 0 --store memory >"$temporary_directory/output" &
server_pid=$!
exec 3<"$temporary_directory/output"
read -r -t 30 -u 3 startup_line
url=$(grep -o 'http://[0-9.:]*' <<<"$startup_line")
reply=$(curl --silent --show-error --noproxy '*' "$url/v1/solve" \
  --data '{"goal": "countdown(1, N), total(Sum, N, digits(42))"}')
if [[ $reply != *'"N":1,"Sum":3'*'"N":0,"Sum":2'* ]]; then
  echo "unexpected reply: $reply" >&2
  exit 1
fi
echo "example: passed"
