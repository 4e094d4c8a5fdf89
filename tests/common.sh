#!/usr/bin/env bash
# Sourced by the shell tests, which find brcc on the PATH and work in a scratch folder.
set -uo pipefail
export LC_ALL=C
here=$(cd "$(dirname "$0")" && pwd)
export here
scratch=$(mktemp -d)
cd "$scratch" || exit
failures=0
trap 'status=$?; rm -rf "$scratch"; exit $((status != 0 || failures > 0))' EXIT

fail() {
  echo "FAILED: $*" >&2
  failures=$((failures + 1))
}

# Usage: expect STATUS TEXT COMMAND...
# The command ends with that status, and its output, which stays in ./log, holds the text.
expect() {
  local wanted=$1 text=$2 status=0
  shift 2
  "$@" >log 2>&1 || status=$?
  [[ $status == "$wanted" && $(<log) == *"$text"* ]] ||
    fail "'$*' should give $wanted and '$text', but gave $status and: $(head -c 1000 log)"
}

check() { "$@" || fail "$*"; }
