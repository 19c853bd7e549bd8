#!/bin/sh
# Prints the trace of a segmented sum, with a block for each segment. A few segments, most of them
# near the end, are far longer than the rest.
scale=304
blocks=$((scale * 1500))

cat <<END
kernel segments grid $blocks block 256
load 0x100000000 + 12KiB*block + 4KiB*i + 16*thread bytes 16 repeat 3
compute 12
END
start=$((0x800000000))
for thousandths in 370 810 930 962 975 981 990 994 997 999; do
  length=$((scale * (thousandths % 7 + 2) * 2))
  cat <<END
block $((blocks * thousandths / 1000))
repeat $length
  load $start + 4KiB*i + 16*thread bytes 16
  compute 4
end
END
  start=$((start + 4096 * length))
done
cat <<END
block all
shuffle dependent repeat 5
reduce global 0x80000000 + 4*block lanes 0
END
