#!/usr/bin/env bash
# emulate-avx512.sh PACKAGE:REGEX...: run Go tests on an emulated Skylake server CPU, for machines without AVX-512.
# It boots Debian's kernel in Bochs, with no network, and needs root on Debian.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/install-debian.sh bochs bochs-term bochsbios vgabios isolinux syslinux-common xorriso busybox-static cpio

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{root/proc,root/dev,iso}
cp /bin/busybox "$work/root"
echo '#!/busybox sh' >"$work/root/init"
for test; do
  package=${test%%:*}
  mkdir -p "$work/root/$package"
  CGO_ENABLED=0 go test -c -o "$work/root/$package/test" "./$package"
  [[ ! -d $package/testdata ]] || cp -r "$package/testdata" "$work/root/$package"
  echo "cd /$package && ./test -test.v -test.short -test.run '${test#*:}' || failed=yes" >>"$work/root/init"
done
# shellcheck disable=SC2016
echo 'echo "finished: failed=${failed:-no}"; /busybox sleep 1; /busybox poweroff -f' >>"$work/root/init"
chmod +x "$work/root/init"

cd "$work"
(cd root && find . | cpio --quiet -o -H newc) >iso/initrd
apt-get download -qq "$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ {print $2; exit}')" 2>/dev/null
dpkg-deb --fsys-tarfile linux-image-*.deb | tar -xO --wildcards './boot/vmlinuz-*' >iso/linux
cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 iso
# Bochs misreports the size of compacted register state, for which the kernel would turn AVX off.
echo 'default /linux initrd=/initrd console=ttyS0,115200 quiet mitigations=off clearcpuid=xsaves,xsavec,pku cryptomgr.notests panic=-1' >iso/isolinux.cfg
xorriso -as mkisofs -quiet -o boot.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table iso 2>/dev/null
cat >bochsrc <<'END'
megs: 512
cpu: model=corei7_skylake_x, ips=200000000, reset_on_triple_fault=0
ata0-master: type=cdrom, path=boot.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=serial
display_library: term
speaker: enabled=0
sound: driver=dummy
panic: action=fatal
log: log
END
echo continue >commands
TERM=xterm timeout 1500 bochs -q -f bochsrc -rc commands </dev/null &>screen || true
cat serial || cat screen
grep -q 'PASS: .*AVX-512' serial && grep -q 'finished: failed=no' serial
