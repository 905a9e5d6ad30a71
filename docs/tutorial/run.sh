#!/bin/bash
# run.sh FOLDER [SECONDS]: runs the server that is built there, and three windows side by side,
# until Ctrl-C or until all three are closed.
set -eu

if [ -z "${DISPLAY:-}${WAYLAND_DISPLAY:-}${SDL_VIDEODRIVER:-}" ]; then
    echo "The tutorial needs a display." >&2
    exit 1
fi

running=()
trap 'kill "${running[@]}" 2>/dev/null || true; wait' EXIT
trap 'exit 0' INT TERM

exec 3< <(exec "$1/server" 127.0.0.1 0 "${2:-30}")
running+=($!)
read -r -u 3 greeting
echo "$greeting"
port=${greeting#port }

for x in 20 436 852; do
    "$1/client" 127.0.0.1 "${port%%:*}" "$x" &
    running+=($!)
    sleep 0.3 # they agree though they join at different times
done
for window in "${running[@]:1}"; do
    wait "$window"
done
