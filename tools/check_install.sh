#!/usr/bin/env bash
# Install lonscope from a wheel or a git URL into a clean environment outside the checkout,
# and run select, without a server and with one, and with nothing on the path: no Java, no Maven.
set -euo pipefail
scratch=$(mktemp -d)
export LONSCOPE_HOME="$scratch/home"
unset NEO4J_URI
trap '"$scratch/venv/bin/lonscope" db stop; rm -rf "$scratch"' EXIT

python3 -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet "$1"
cd "$scratch"
selects() {
    env -u JAVA_HOME PATH="$scratch/venv/bin" lonscope select wdbc --out "$@"
    for file in report.html lon.html optima.csv edges.csv features.csv summary.json; do
        test -s "$1/$file"
    done
}
selects alone --no-store
test ! -e "$LONSCOPE_HOME"
selects stored
"$scratch/venv/bin/lonscope" query verdicts --study wdbc-select | grep --count "^worst area"
