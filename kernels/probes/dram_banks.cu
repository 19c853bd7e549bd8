// DRAM's banks and rows. Two reads that arrive together take a row cycle longer if they want
// different rows of one bank. The places that conflict with one place are thus its bank, and those
// among them that do not conflict with each other are a row. A read that meets its bank's refresh
// waits for it to end.

#include <algorithm>
#include <climits>
#include <cmath>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "families.cuh"
#include "support/halves.cuh"
#include "support/report.cuh"
#include "support/sustain.cuh"

namespace probes {
namespace {

using Read = Load<unsigned, Level::L2>;

/// The scan's step. `dram.run_in_row` shows whether so many bytes stay in one row.
constexpr unsigned kPieceBytes = 256;
/// A row cycle is about 100 cycles, and any other pair takes up to 50 longer than one read.
constexpr int kLeastConflict = 65;
constexpr unsigned kScreeningRuns = 3;
constexpr unsigned kConfirmingRuns = 24;

/// Makes the L2 forget the line, so that the next read goes to DRAM.
__device__ void discard(char* address) {
#if __CUDA_ARCH__ >= 800
  const std::uintptr_t line = reinterpret_cast<std::uintptr_t>(address) / kLineBytes * kLineBytes;
  asm volatile("discard.global.L2 [%0], 128;" : : "l"(line) : "memory");
#endif
}

/// Reads the place that it is given, and another with it.
struct ReadBoth {
  using Address = char*;
  __device__ unsigned operator()(Address address) const {
    return Read{}(other) ^ Read {}(address);
  }

  char* other;
};

/// What reading `anchor` and each place together takes beyond the slower of the two alone. Each
/// time is the best of `runs`, which start at uneven times so as not to keep step with refresh.
__global__ void time_pairs(char* base, unsigned anchor, const unsigned* places, unsigned count,
                           unsigned runs, int* delays) {
  char* const first = base + anchor;
  for (unsigned index = 0; index < count; ++index) {
    char* const second = base + places[index];
    unsigned first_alone = UINT_MAX;
    unsigned second_alone = UINT_MAX;
    unsigned together = UINT_MAX;
#pragma unroll 1
    for (unsigned run = 0; run < runs; ++run) {
      const auto time_cold = [&](const auto& access, char* address) {
        discard(first);
        discard(second);
        __threadfence();
        spin_until(now(), scramble(run) >> 55);
        return time_one(access, address);
      };
      first_alone = min(first_alone, time_cold(Read{}, first));
      second_alone = min(second_alone, time_cold(Read{}, second));
      together = min(together, time_cold(ReadBoth{first}, second));
    }
    delays[index] = static_cast<int>(together - max(first_alone, second_alone));
  }
}

std::vector<int> pair_delays(const Buffer& buffer, unsigned anchor,
                             const std::vector<unsigned>& places, unsigned runs) {
  const DeviceArray<unsigned> table(places);
  const DeviceArray<int> delays(places.size());
  time_pairs<<<1, 1>>>(buffer.data(), anchor, table.data(), places.size(), runs, delays.data());
  return delays.read();
}

std::vector<unsigned> conflicting(const Buffer& buffer, unsigned anchor,
                                  const std::vector<unsigned>& places,
                                  unsigned runs = kConfirmingRuns) {
  const std::vector<int> delays = pair_delays(buffer, anchor, places, runs);
  std::vector<unsigned> found;
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (delays[index] >= kLeastConflict) {
      found.push_back(places[index]);
    }
  }
  return found;
}

/// The pieces in the same bank as the buffer's start, and in other rows.
std::vector<unsigned> find_bank(const Buffer& buffer) {
  const std::vector<unsigned> pieces = spaced(kPieceBytes, buffer.bytes());
  const std::vector<unsigned> bank =
      conflicting(buffer, 0, conflicting(buffer, 0, pieces, kScreeningRuns));
  if (bank.empty()) {
    throw std::runtime_error("no two reads conflict in a bank");
  }
  return bank;
}

std::vector<std::vector<unsigned>> split_into_rows(const Buffer& buffer,
                                                   std::vector<unsigned> bank) {
  std::vector<std::vector<unsigned>> rows;
  while (!bank.empty()) {
    const std::vector<unsigned> others = conflicting(buffer, bank.front(), bank);
    if (others.size() == bank.size()) {
      throw std::runtime_error("a read conflicts with itself: is the GPU in use?");
    }
    std::set_difference(bank.begin(), bank.end(), others.begin(), others.end(),
                        std::back_inserter(rows.emplace_back()));
    bank = others;
  }
  return rows;
}

/// The bytes of the aligned 4 KiB around each piece that are in its bank too.
double run_in_row(const Buffer& buffer, const std::vector<unsigned>& bank) {
  constexpr unsigned kAround = 4 * kKiB;
  constexpr unsigned kFetchBytes = 64;
  std::vector<double> bytes;
  for (const unsigned piece : bank) {
    std::vector<unsigned> places = spaced(kFetchBytes, kAround);
    for (unsigned& place : places) {
      place += piece / kAround * kAround;
    }
    bytes.push_back(conflicting(buffer, 0, places).size() * kFetchBytes);
  }
  return median(bytes);
}

struct TimedRead {
  unsigned end;
  unsigned latency;
};

/// Reads one place from DRAM again and again, at uneven times.
__global__ void time_rereads(char* address, unsigned count, TimedRead* reads) {
  for (unsigned index = 0; index < count; ++index) {
    discard(address);
    __threadfence();
    spin_until(now(), scramble(index) >> 52);
    const unsigned latency = time_one(Read{}, address);
    reads[index] = {now(), latency};
  }
}

/// The period of events that were seen only now and then, from the gaps between those seen.
double period_of(const std::vector<double>& gaps) {
  const double about = percentile(gaps, 5);
  std::vector<double> periods;
  for (const double gap : gaps) {
    if (const double count = std::round(gap / about); count >= 1 && count <= 8) {
      periods.push_back(gap / count);
    }
  }
  return median(periods);
}

/// The reads that a refresh delays all end as it does, and their delays are spread evenly up to its
/// length.
void probe_refresh(const Buffer& buffer) {
  constexpr unsigned kReads = 20'000;
  constexpr double kLeastDelay = 100;
  const DeviceArray<TimedRead> timed(kReads);
  time_rereads<<<1, 1>>>(buffer.data(), kReads, timed.data());
  const std::vector<TimedRead> reads = timed.read();
  std::vector<double> latencies;
  for (const TimedRead& read : reads) {
    latencies.push_back(read.latency);
  }
  const double usual = median(latencies);
  std::vector<double> delays;
  std::vector<double> gaps;
  unsigned last_end = reads.front().end;
  for (const TimedRead& read : reads) {
    if (read.latency >= usual + kLeastDelay) {
      delays.push_back(read.latency - usual);
      gaps.push_back(read.end - std::exchange(last_end, read.end));
    }
  }
  if (delays.size() < kReads / 200) {
    throw std::runtime_error("too few reads were delayed to show a refresh");
  }
  report("dram.refresh_period", {}, period_of(gaps), "cycles");
  report("dram.refresh_delay", {}, kLeastDelay + (percentile(delays, 90) - kLeastDelay) / 0.9,
         "cycles");
}

}  // namespace

void probe_dram_banks() {
  if (properties().major < 8) {
    return;
  }
  const Buffer buffer(64 * kMiB);
  flush_l2();
  const std::vector<unsigned> bank = find_bank(buffer);
  const std::vector<int> delays = pair_delays(buffer, 0, bank, kConfirmingRuns);
  report("dram.conflict_delay", {}, median({delays.begin(), delays.end()}), "cycles");
  report("dram.run_in_row", {}, run_in_row(buffer, bank), "bytes");

  std::vector<double> sizes;
  std::vector<double> spans;
  for (const std::vector<unsigned>& row : split_into_rows(buffer, bank)) {
    sizes.push_back(row.size() * kPieceBytes);
    spans.push_back(row.back() - row.front() + kPieceBytes);
  }
  const double bank_bytes = bank.size() * kPieceBytes + median(sizes);  // With the start's own row.
  report("dram.banks", {}, buffer.bytes() / bank_bytes, "banks");
  report("dram.row", {}, median(sizes), "bytes");
  report("dram.row_span", {}, median(spans), "bytes");
  probe_refresh(buffer);
}

}  // namespace probes
