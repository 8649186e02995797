#!/bin/sh
# Records how it was started, and then runs the test's script.
printf '%s\0' "$@" >"$HOME/args"
echo "$*" >>"$HOME/calls"
env >"$HOME/env"
exec /bin/sh "$HOME/script" "$@"
