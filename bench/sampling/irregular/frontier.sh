#!/bin/sh
# Prints the trace of a breadth-first search. Every level launches the same grid, with a thread for
# each vertex, but the share of the vertices that are in the frontier swells and then shrinks.
scale=112

for share in 1 2 5 14 40 110 240 300 180 70 25 8 3 1; do
  cat <<END
kernel expand grid $scale*256 block 256
let mixed = (gid + $share*7919)*40503 % 16777213
let is_active = ($share + 1023 - mixed*mixed/16 % 1024)/1024
load 0x100000000 + 4*gid
compute int
load 0x200000000 + 8*gid bytes 8 if is_active
repeat 4 as edge
  let neighbour = (mixed + edge)*(mixed + 3*edge)/8 % ($scale*65536)
  load 0x300000000 + 16*gid + 4*edge dependent if is_active
  load 0x100000000 + 4*neighbour dependent if is_active
  store 0x100000000 + 4*neighbour if is_active*(neighbour%4/3)
end
END
done
