#!/usr/bin/env bash
# Run the tests that need no server with the lowest version of each library that pyproject.toml
# allows. The argument is a new folder for that environment.
set -euo pipefail
cd "$(dirname "$0")/.."
venv=$1

.venv/bin/uv venv --quiet --python .venv/bin/python "$venv"
sed -nE 's/^ +"([a-z0-9-]+)>=([0-9.]+).*/\1==\2.*/p' pyproject.toml >"$venv/lowest.txt"
.venv/bin/uv pip install --quiet --compile-bytecode --python "$venv/bin/python" \
    --constraint "$venv/lowest.txt" --editable '.[dev]'
NUMBA_CACHE_DIR="$venv/kernels" "$venv/bin/python" -m pytest --quiet --numprocesses 2 \
    -m 'not server' -k 'not firefox'
