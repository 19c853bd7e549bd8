#!/bin/sh
# Prints the trace of lookups in many tables. The launches have the same code and shape, but their
# keys span from 1 MiB to 512 MiB, and some tables are used twice in a row.
scale=160
sizes="1 512 8 8 64 2 256 16 16 16 512 4 32 128 1 24"

launch=0
for _ in $(seq $((scale / 16))); do
  for mebibytes in $sizes; do
    launch=$((launch + 1))
    cat <<END
kernel look_up grid 2048 block 256
load 0x80000000 + 2MiB*$launch + 4*gid
repeat 4 as probe
  let mixed = (gid/8 + 65536*(4*$launch + probe))*40503 % 16777213
  load 0x40000000*(4 + $mebibytes) + 128*(mixed*mixed/8 % (8192*$mebibytes)) + 16*(lane%8) bytes 16 dependent
  compute 4
end
store 0xc0000000 + 4*gid
END
  done
done
