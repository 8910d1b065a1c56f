#!/usr/bin/env bash
# Makes the before and after pictures of the README and docs/restoring.md. Needs build/burnish.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# OUTPUT INPUT FRAME CROP CHAIN...: that frame after each chain, side by side.
compare() {
    local output=$1 input=$2 frame=$3 crop=$4 chain parts=()
    shift 4
    for chain in "$@"; do
        parts+=(-i "$work/${#parts[@]}.mkv")
        ../build/burnish convert "$input" -vf "$chain,crop=$crop" -an -c:v ffv1 -o "${parts[-1]}" -y --quiet
    done
    ffmpeg -v error -y "${parts[@]}" -frames:v 1 -q:v 3 -filter_complex \
        "hstack=$#,select='eq(n,$frame)',format=rgb24,scale=1280:-2,format=yuvj444p" "$output"
}

compare before-after.jpg sample.mp4 40 640:360 null retouch
compare film-steps.jpg sample.mp4 40 160:160:100:40 null retouch=show=1 retouch retouch,denoise
compare print-steps.jpg print.jpg 0 640:360 null retouch=strength=2,whitebalance=roi=16x300+2+30,deblur=1.2
