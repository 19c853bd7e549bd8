// Whether a copy or a memset runs beside a kernel of another stream. One that needs SMs cannot, if
// the kernel holds all their threads.

#include "probe/families.cuh"
#include "probe/spans.cuh"
#include "probe/transfers.cuh"

namespace programs {
namespace {

constexpr unsigned kKernelMicroseconds = 2000;
constexpr unsigned kHeadStartMicroseconds = 50;

/// A kernel that spins and uses no bandwidth.
struct Neighbour {
  const char* name;
  LaunchShape shape;
  unsigned microseconds = kKernelMicroseconds;
};

/// The time of the transfer is near kKernelMicroseconds if it waits for the kernel.
void report_overlap(const Transfers& transfers, Transfer transfer, std::size_t bytes,
                    const Neighbour& neighbour, bool in_graph) {
  const Stream origin;
  const Stream side;
  const Event start;
  const Event stop;
  const Occupier kernel(neighbour.shape, neighbour.microseconds);
  const Work queue_transfer = [&] { transfers.queue(transfer, bytes, side); };
  const Graph graph(side, queue_transfer);
  const Work both = [&] {
    // The first delay lets the second find room before the kernel fills the SMs.
    delay(origin, kHeadStartMicroseconds);
    kernel.launch(origin);
    delay(side, 2 * kHeadStartMicroseconds);
    check(cudaEventRecord(start, side));
    in_graph ? graph.launch() : queue_transfer();
    check(cudaEventRecord(stop, side));
  };
  report_medians({{"step", name_of(transfer)},
                  {"launch", in_graph ? "graph" : "stream"},
                  {"bytes", bytes},
                  {"beside", neighbour.name}},
                 [&] {
                   time_queued(
                       origin, [&] { fork_join(origin, {side}, both); }, probes::flush_l2);
                   return Figures{{"copy_overlap.time", microseconds_between(start, stop), "us"}};
                 });
}

}  // namespace

void probe_copy_overlap() {
  const unsigned blocks_to_fill = probes::properties().maxThreadsPerMultiProcessor / 1024;
  const Neighbour neighbours[] = {{"nothing", {1, kWarpSize}, 0},
                                  {"one_warp", {1, kWarpSize}},
                                  {"1024_threads_per_sm", {sm_count(), 1024}},
                                  {"all_threads", {blocks_to_fill * sm_count(), 1024}}};
  const Transfers transfers;
  for (const Transfer transfer : {Transfer::OnDevice, Transfer::Memset, Transfer::ToDevice}) {
    for (const bool in_graph : {false, true}) {
      for (const std::size_t kib : {4, 16, 64, 1024, 32768}) {
        for (const Neighbour& neighbour : neighbours) {
          report_overlap(transfers, transfer, kib * kKiB, neighbour, in_graph);
        }
      }
    }
  }
}

}  // namespace programs
