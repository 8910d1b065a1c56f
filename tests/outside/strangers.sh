#!/usr/bin/env bash
# strangers.sh FOLDER_OF_PACKAGES: takes Burnish in each way that a stranger would. The clones are of
# the last commit.
set -euo pipefail
packages=$(realpath "$1")
cd "$(dirname "$0")/../.."
url=file://$PWD
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
export CMAKE_BUILD_PARALLEL_LEVEL
CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)

# COMMAND...: a median takes out the one white pixel.
check_example() {
    [[ $(printf 'aaaaaazzzaaaaaa' | "$@" 5 1 median) == aaaaaaaaaaaaaaa ]]
}

echo "A server's build from a clone, with the clone gone"
git clone -q "$url" "$work/clone"
cmake -S "$work/clone" -B "$work/clone/build" -DBURNISH_PLAYER=OFF >/dev/null
cmake --build "$work/clone/build" >/dev/null
cmake --install "$work/clone/build" --prefix "$work/prefix" >/dev/null
rm -rf "$work/clone"
"$work/prefix/bin/burnish" convert media/sample.mp4 -vf retouch -o "$work/clean.mp4"
[[ $(readelf -d "$work/prefix/bin/burnish") != *SDL* ]]

echo "FetchContent"
cmake -S tests/outside -B "$work/fetched" -DBURNISH_URL="$url" \
    -DBURNISH_TAG="$(git rev-parse HEAD)" -DBUILD_SHARED_LIBS=ON >/dev/null
cmake --build "$work/fetched" >/dev/null
check_example "$work/fetched/with_burnish"
check_example "$work/fetched/with_static"

echo "The packages, in a fresh Debian 12"
root=$work/debian
debootstrap --variant=minbase bookworm "$root" >/dev/null
cp "$packages"/*.deb "$root/tmp"
cp -r --parents examples tests/outside "$root/tmp"
# The mounts end with each command.
inside() {
    # shellcheck disable=SC2016
    unshare --mount sh -c 'mount --bind /proc "$0/proc" && mount --bind /sys "$0/sys" &&
        exec chroot "$0" env -i PATH=/usr/sbin:/usr/bin HOME=/root \
            DEBIAN_FRONTEND=noninteractive "$@"' "$root" "$@"
}
add() {
    inside sh -c "apt-get install -y -qq --no-install-recommends $*" >/dev/null
}
add '/tmp/burnish_*.deb'
inside burnish convert /usr/share/doc/burnish/media/sample.mp4 -vf retouch -o /tmp/clean.mp4
inside env SDL_VIDEODRIVER=dummy SDL_AUDIODRIVER=dummy burnish play /tmp/clean.mp4 -t 0.5 -vf median

add '/tmp/libburnish-dev_*.deb' gcc make cmake
for module in burnish burnish-static; do
    inside sh -c "cc /tmp/examples/planes.c \$(pkg-config --cflags --libs $module) -o /tmp/planes"
    check_example inside /tmp/planes
done
inside sh -c 'cmake -S /tmp/tests/outside -B /tmp/found && cmake --build /tmp/found' >/dev/null
check_example inside /tmp/found/with_burnish
check_example inside /tmp/found/with_static
echo "All hold."
