#!/bin/bash
# frame_error.sh FOLDER: has ten players play the example game each way, and prints how far off
# their clocks ended. All run on this machine, so the server's own offset is the truth.
set -eu

exec 3< <(exec "$1/game_server" 0)
server=$!
trap 'kill "$server"' EXIT
read -r -u 3 _ port
read -r -u 3 _ truth _

# Nobody shoots, so each match runs its full length. The delay spreads the players' frames evenly
# over the server's.
for flag in "" --once-a-frame; do
    for _ in {1..10}; do
        "$1/game_client" "$port" 0 $flag &
        sleep 0.1017
    done | while read -r word offset _ _ bound _; do
        [ "$word" != offset ] || echo "$((offset - truth)) $bound"
    done | sort -n | awk -v way="${flag:-waiting}" '
        { error[NR] = $1 / 1e6; bound += $2 / 1e6 }
        END { printf "%-15s %d players: error %+.3f ms (median; %+.3f to %+.3f), mean bound %.2f ms\n",
              way, NR, (error[int((NR + 1) / 2)] + error[int(NR / 2) + 1]) / 2, error[1], error[NR],
              bound / NR }'
done
