#!/bin/sh
# Prints the trace of conjugate gradients on a grid of 1,024 x 1,024 points, in double precision.
scale=112
x=0x100000000 r=0x110000000 p=0x120000000 q=0x130000000

dot() {
  cat <<END
kernel dot grid 1024 block 256 shared 64
load $1 + 8*gid + 2MiB*i bytes 8 repeat 4
load $2 + 8*gid + 2MiB*i bytes 8 repeat 4
compute double 4
shuffle dependent repeat 5
store shared 8*warp bytes 8 lanes 0
barrier
warp 0
load shared 8*lane bytes 8 lanes 0-7
reduce global 0x80000000 + 8*lane bytes 8 lanes 0
END
}

axpy() {
  cat <<END
kernel axpy grid 4096 block 256
load $1 + 8*gid bytes 8
load $2 + 8*gid bytes 8
compute double
store $1 + 8*gid bytes 8
END
}

for _ in $(seq $((scale / 2))); do
  echo "kernel laplacian grid 4096 block 256"
  for offset in "- 8KiB" "- 8" "" "+ 8" "+ 8KiB"; do
    echo "load $p + 8*gid $offset bytes 8"
  done
  echo "compute double 5"
  echo "store $q + 8*gid bytes 8"
  dot $p $q
  axpy $x $p
  axpy $r $q
  dot $r $r
  axpy $p $r
done
