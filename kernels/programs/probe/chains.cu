// Chains of short kernels over the same data: what each costs, and where their blocks run.

#include "probe/families.cuh"
#include "probe/spans.cuh"
#include "probe/transfers.cuh"

namespace programs {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kItems = 4;
constexpr unsigned kTileVectors = kThreads * kItems;
constexpr unsigned kTileBytes = kTileVectors * sizeof(float4);
constexpr unsigned kChainLength = 16;

/// Block b takes the tile that is `shift` after b, so that a tile can be made to change SMs.
template <bool kReads, bool kWrites>
__global__ void move_tiles(const float4* in, float4* out, unsigned shift) {
  const unsigned tile = blockIdx.x + shift - (blockIdx.x + shift < gridDim.x ? 0 : gridDim.x);
  const unsigned first = tile * kTileVectors + threadIdx.x;
  float4 values[kItems];
#pragma unroll
  for (unsigned item = 0; item < kItems; ++item) {
    values[item] = kReads ? in[first + item * kThreads] : float4{1.1F * first, 1, 2, 3.3F * item};
  }
#pragma unroll
  for (unsigned item = 0; item < kItems; ++item) {
    const float4 value = values[item];
    if (kWrites || value.x + value.y + value.z + value.w == 0x1.2345p40F) {
      out[first + item * kThreads] = value;
    }
  }
}

using Kernel = void (*)(const float4*, float4*, unsigned);

struct Chain {
  const char* name;
  Kernel even;
  Kernel odd;
  bool swaps_buffers;
};

/// What one more kernel adds to a chain.
void report_period(const Chain& chain, const Transfers& buffers, std::size_t bytes, bool shifted) {
  const Stream stream;
  const unsigned tiles = bytes / kTileBytes;
  float4* const arrays[] = {reinterpret_cast<float4*>(buffers.source.data()),
                            reinterpret_cast<float4*>(buffers.target.data())};
  const auto time = [&](unsigned length) {
    return time_queued(stream, [&] {
      for (unsigned index = 0; index < length; ++index) {
        const unsigned from = chain.swaps_buffers ? index % 2 : 0;
        launch(index % 2 == 0 ? chain.even : chain.odd, {tiles, kThreads}, stream, false,
               arrays[from], arrays[chain.swaps_buffers ? 1 - from : 0],
               shifted ? index * index * 37 % tiles : 0);
      }
    });
  };
  report_medians({{"kernels", chain.name}, {"bytes", bytes}, {"shifted", shifted ? 1 : 0}}, [&] {
    return Figures{
        {"chain.period", (time(2 * kChainLength) - time(kChainLength)) / kChainLength, "us"}};
  });
}

/// The share of a grid's blocks that run on the same SM as in the launch before.
void report_placement(unsigned blocks) {
  const Stream stream;
  const Occupier kernels({blocks, kThreads}, 2, kChainLength);
  report_medians({{"blocks", blocks}}, [&] {
    time_queued(stream, [&] {
      for (unsigned index = 0; index < kChainLength; ++index) {
        kernels.launch(stream, index);
      }
    });
    const std::vector<Spans> launches = kernels.read();
    double same = 0;
    for (unsigned index = 1; index < kChainLength; ++index) {
      for (unsigned block = 0; block < blocks; ++block) {
        same += launches[index][block].sm == launches[index - 1][block].sm;
      }
    }
    return Figures{{"chain.same_sm", 100 * same / blocks / (kChainLength - 1), "%"}};
  });
}

__global__ void do_nothing() {}

/// The time for each kernel when several streams each hold a chain of empty ones.
void report_launch_rate(unsigned width, bool in_graph) {
  const Stream origin;
  const std::vector<Stream> branches(width);
  const auto time = [&](unsigned length) {
    const Work work = [&] {
      fork_join(origin, handles(branches), [&] {
        for (unsigned index = 0; index < length * width; ++index) {
          launch(do_nothing, {16, kThreads}, branches[index % width], false);
        }
      });
    };
    if (!in_graph) {
      return time_queued(origin, work);
    }
    const Graph graph(origin, work);
    graph.launch();  // The first launch uploads it.
    return time_queued(origin, [&] { graph.launch(); });
  };
  report_medians({{"launch", in_graph ? "graph" : "stream"}, {"branches", width}}, [&] {
    const double more = time(2 * kChainLength) - time(kChainLength);
    return Figures{{"chain.launch_interval", more / (kChainLength * width), "us"}};
  });
}

/// How long a small kernel is held up by a transfer that another stream was given just before.
void report_kernel_behind(const Transfers& transfers, Transfer transfer, std::size_t bytes) {
  const Stream origin;
  const std::vector<Stream> branches(2);
  const Occupier kernels({16, 128}, 10, 2);
  report_medians({{"step", name_of(transfer)}, {"bytes", bytes}}, [&] {
    const double whole = time_queued(origin, [&] {
      kernels.launch(origin, 0);
      fork_join(origin, handles(branches), [&] {
        transfers.queue(transfer, bytes, branches[0]);
        delay(branches[1], 3);
        kernels.launch(branches[1], 1);
      });
    });
    const std::vector<Spans> spans = kernels.read();
    return Figures{{"chain.start_behind_transfer", idle_between(spans[0], spans[1]), "us"},
                   {"chain.whole_with_transfer", whole, "us"}};
  });
}

}  // namespace

void probe_chains() {
  const Transfers transfers;
  for (const unsigned blocks : {16U, 128U, 512U, 2048U}) {
    report_placement(blocks);
  }
  for (const Transfer transfer : {Transfer::OnDevice, Transfer::Memset}) {
    for (const std::size_t mib : {1, 16, 128}) {
      report_kernel_behind(transfers, transfer, mib * kMiB);
    }
  }
  for (const bool in_graph : {false, true}) {
    for (const unsigned width : {1, 2, 4, 7}) {
      report_launch_rate(width, in_graph);
    }
  }
  const Kernel read = move_tiles<true, false>;
  const Kernel write = move_tiles<false, true>;
  const Kernel copy = move_tiles<true, true>;
  for (const Chain& chain :
       {Chain{"read", read, read}, Chain{"write", write, write},
        Chain{"write_then_read", write, read}, Chain{"copy", copy, copy, true}}) {
    for (const std::size_t kib : {16, 256, 2048, 8192, 16384, 32768}) {
      report_period(chain, transfers, kib * kKiB, false);
      report_period(chain, transfers, kib * kKiB, true);
    }
  }
}

}  // namespace programs
