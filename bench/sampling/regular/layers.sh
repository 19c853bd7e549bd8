#!/bin/sh
# Prints the trace of one token through layers of a perceptron, each with weights of its own.
scale=88
weights=$((0x100000000))

# A warp for each row. The arguments are the rows, a row's bytes, the input and the output.
product() {
  cat <<END
kernel product grid $1/4 block 128 registers 40
repeat $2/512
  load $weights + $2*(gid/32) + 512*i + 16*lane bytes 16
  load $3 + 512*i + 16*lane bytes 16
  compute half 4
end
shuffle dependent repeat 5
store $4 + 2*(gid/32) bytes 2 lanes 0
END
  weights=$((weights + $1 * $2))
}

# The arguments are the kernel's name, the elements and their address.
elementwise() {
  cat <<END
kernel $1 grid $2/256 block 256
load $3 + 2*gid bytes 2
compute special 2
store $3 + 2*gid bytes 2
END
}

for _ in $(seq $scale); do
  elementwise normalise 2048 0x80000000
  product 8192 4096 0x80000000 0x81000000
  elementwise activate 8192 0x81000000
  product 2048 16384 0x81000000 0x80000000
done
