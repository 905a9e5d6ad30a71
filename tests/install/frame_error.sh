#!/bin/bash
# frame_error.sh FOLDER: plays the example game ten times each way, and prints how far off the
# client's clock ended. Both run on this machine, so the server's own offset is the truth.
set -eu

play() {
    local port truth
    {
        read -r _ port
        read -r _ truth _
        sleep "$3"
        "$1/game_client" "$port" ${2:+"$2"} | while read -r word offset _ _ bound _; do
            [ "$word" != offset ] || echo "$((offset - truth)) $bound"
        done
        cat >/dev/null
    } < <("$1/game_server" 0)
}

# The delays spread the client's frames evenly over the server's.
for flag in "" --once-a-frame; do
    for i in {0..9}; do
        play "$1" "$flag" "0.$((100000 + i * 1667))"
    done | sort -n | awk -v way="${flag:-waiting}" '
        { error[NR] = $1 / 1e6; bound += $2 / 1e6 }
        END { printf "%-15s %d games: error %+.3f ms (median; %+.3f to %+.3f), mean bound %.2f ms\n",
              way, NR, (error[int((NR + 1) / 2)] + error[int(NR / 2) + 1]) / 2, error[1], error[NR],
              bound / NR }'
done
