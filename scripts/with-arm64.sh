#!/usr/bin/env bash
# with-arm64.sh COMMAND...: run COMMAND in namespaces of its own, in which QEMU runs
# any arm64 program. It needs Linux 6.7 or later, and Debian's qemu-user-static.
set -euo pipefail

exec unshare --user --map-root-user --mount bash -c '
  mount -t binfmt_misc none /proc/sys/fs/binfmt_misc &&
    cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register && exec "$@"' with-arm64 "$@"
