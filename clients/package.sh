#!/usr/bin/env bash
# Usage: clients/package.sh OUTPUT_DIRECTORY
# Builds the Python wheel and the npm tarball in OUTPUT_DIRECTORY, without writing to the source
# tree. `./dev package` installs the dependencies.
set -euo pipefail

clients_directory=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
mkdir -p "$1"
output_directory=$(cd "$1" && pwd)
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT

cp -r "$clients_directory/python" "$temporary_directory"
"${PYTHON:-/usr/bin/python3}" -m pip wheel --quiet --no-index --no-deps --no-build-isolation \
  --wheel-dir "$output_directory" "$temporary_directory/python"

mkdir "$temporary_directory/npm"
cp "$clients_directory"/typescript/{package.json,README.md} "$temporary_directory/npm"
"$clients_directory/../node_modules/.bin/tsc" --project "$clients_directory/typescript" \
  --outDir "$temporary_directory/npm/dist"
npm pack --silent --pack-destination "$output_directory" "$temporary_directory/npm"
