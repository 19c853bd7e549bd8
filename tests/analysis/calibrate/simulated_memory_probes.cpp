// The probes of the crossbar, the L2 and DRAM's latency.
#include <algorithm>
#include <numeric>

#include "analysis/calibrate/simulated_probes.hpp"

namespace gpusim {
namespace {

using Places = std::vector<unsigned>;
using Times = std::vector<double>;

constexpr unsigned kBase = 0x10000000;
constexpr unsigned kPlaceStride = 4096 + 128;
const std::string kRead = "load cache bypass";

Places spaced(unsigned step, unsigned count) {
  Places places(count);
  std::ranges::generate(places, [&, index = 0U]() mutable { return step * index++; });
  return places;
}

double mean(const Times& times) {
  return std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
}

double percentile(Times times, unsigned percent) {
  std::ranges::sort(times);
  return times[(times.size() - 1) * percent / 100];
}

/// A kernel with a block on every SM, of which the chosen ones execute the lines that follow. The
/// others hold their SMs until all have started.
std::string kernel_on(const Bench& bench, const std::string& blocks, unsigned threads) {
  return fmt::format("kernel k grid {} block {}\nexit\nblock {}\n", bench.sms(), threads, blocks);
}

/// One thread makes the access at each place in turn, after one that translates its addresses.
std::string in_turn(const Bench& bench, unsigned block, const std::string& access,
                    const Places& places, unsigned shift = 0) {
  std::string text = kernel_on(bench, std::to_string(block), 32) +
                     fmt::format("load {} lanes 0\n", kBase + 0xf00000);
  for (std::size_t index = 0; index < places.size(); ++index) {
    text += fmt::format("{} {} lanes 0 dependent pc {}\n", access, kBase + places[index] + shift,
                        0x100 + 16 * index);
  }
  return text;
}

/// The latencies of the last kernel's `count` last instructions.
Times time_each(const Bench& bench, const std::string& text, std::size_t count) {
  const std::vector<InstructionResult> instructions = bench.run(text).back().instructions;
  Times times;
  for (const InstructionResult& instruction : std::span(instructions).last(count)) {
    times.push_back(instruction.metrics["warp_cycles"]);
  }
  return times;
}

struct Halves {
  Places near;
  Places far;
};

/// An atomic is carried out where its line is at home.
Halves find_halves(const Bench& bench, unsigned block, const Places& places) {
  const std::string atomics = in_turn(bench, block, "atomic", places);
  const Times times = time_each(bench, atomics + atomics, places.size());
  const double threshold = (percentile(times, 25) + percentile(times, 75)) / 2;
  Halves halves;
  for (std::size_t index = 0; index < places.size(); ++index) {
    (times[index] < threshold ? halves.near : halves.far).push_back(places[index]);
  }
  return halves;
}

void probe_states(Bench& bench, const std::string& home, const Places& places) {
  const auto report = [&](const std::string& state, const std::string& text) {
    const Times times = time_each(bench, text, places.size());
    const std::string parameters = "state=" + state + " home=" + home;
    bench.report("l2.latency_mean", parameters, mean(times));
    for (const unsigned percent : {5, 95}) {
      bench.report("l2.latency", fmt::format("{} percentile={}", parameters, percent),
                   percentile(times, percent));
    }
  };
  const std::string reads = in_turn(bench, 0, kRead, places);
  report("cold", reads);
  report("read_here", reads + reads);
  report("next_sector_read_here", reads + in_turn(bench, 0, kRead, places, 32));
  report("other_half_line_read_here", reads + in_turn(bench, 0, kRead, places, 64));
  report("read_there", in_turn(bench, bench.sms() - 1, kRead, places) + reads);
}

void probe_interleave(Bench& bench) {
  constexpr unsigned kStep = 512;
  const Places near = find_halves(bench, 0, spaced(kStep, 512)).near;
  Times runs{kStep};
  for (std::size_t index = 1; index < near.size(); ++index) {
    if (near[index] != near[index - 1] + kStep) {
      runs.push_back(0);
    }
    runs.back() += kStep;
  }
  bench.report("l2.half_interleave", "", percentile(runs, 10));
}

void probe_latencies(Bench& bench, const Halves& halves) {
  bench.report("l2.timed_l1_hit", "",
               percentile(time_each(bench, in_turn(bench, 0, "load", Places(8, 0)), 8), 50));
  const Places places = spaced(kPlaceStride, 64);
  Times means;
  for (unsigned block = 0; block < bench.sms(); ++block) {
    const std::string reads = in_turn(bench, block, kRead, places);
    means.push_back(mean(time_each(bench, reads + reads, places.size())));
  }
  for (const unsigned percent : {0, 50, 100}) {
    bench.report("l2.hit_latency_over_sms", fmt::format("percentile={}", percent),
                 percentile(means, percent));
  }
  probe_states(bench, "near", halves.near);
  probe_states(bench, "far", halves.far);
  bench.report("l2.partitions", "", halves.far.size() > halves.near.size() / 2 ? 2 : 1);
}

/// The first `sms` SMs repeat the lines. Gives the rounds that all their warps do in a cycle.
double rounds_per_cycle(const Bench& bench, unsigned sms, const std::string& lines,
                        unsigned rounds) {
  constexpr unsigned kWarps = 32;
  const std::string kernel = kernel_on(bench, fmt::format("0-{}", sms - 1), 32 * kWarps);
  return sms * kWarps / bench.per_step(kernel + "repeat {0} as round\n" + lines + "\nend", rounds);
}

void probe_bandwidths(Bench& bench, const Halves& halves) {
  const unsigned in_gpc = bench.sms() / static_cast<unsigned>(bench.published("crossbar.clusters"));
  // Each warp goes round eight places of its own.
  const auto wide = [&](const std::string& access, unsigned sms, unsigned sectors) {
    const unsigned lanes_in_line = 2 * sectors;
    return 8 * 512 *
           rounds_per_cycle(
               bench, sms,
               fmt::format("{} {} + (({}*(8*(32*block + warp) + i)) % 1MiB) + 128*(lane/{}) + "
                           "16*(lane%{}) bytes 16 repeat 8",
                           access, kBase, 128 * 32 / lanes_in_line, lanes_in_line, lanes_in_line),
               2);
  };
  bench.report("l2.read", "group=sm width=16 sectors=4", wide(kRead, 1, 4));
  bench.report("l2.read", "group=gpc width=16 sectors=2", wide(kRead, in_gpc, 2));
  bench.report("l2.write", "group=sm width=16 sectors=4", wide("store", 1, 4));
  bench.report("l2.write", "group=gpu width=16 sectors=4", wide("store", bench.sms(), 4));

  // Each run of 4 KiB lies in one half, and is written by one group of eight warps.
  std::string far_writes;
  for (std::size_t index = 0; index < halves.far.size(); ++index) {
    far_writes += fmt::format(
        "store {} + 512*(warp % 8) + 16*lane bytes 16 if 1 >> ((warp/8 + 4*block) ^ {})\n",
        kBase + halves.far[index] / 4096 * 4096, index % (4 * in_gpc));
  }
  bench.report("l2.write_by_home", "home=far",
               static_cast<double>(halves.far.size()) * 4096 *
                   rounds_per_cycle(bench, in_gpc, far_writes, 2) / (32 * in_gpc));

  bench.report(
      "l2.read_hot", "group=sm lines=1",
      8 * 128 *
          rounds_per_cycle(bench, 1, fmt::format("{} {} + 4*lane repeat 8", kRead, kBase), 2));
  bench.report(
      "misses.stream", "cache=l1 width=4 sectors=4 shared=0",
      32 * rounds_per_cycle(
               bench, 1,
               fmt::format(
                   "load {} + 128KiB*round + 4KiB*warp + 128*i + 4*lane repeat 32\ncompute int",
                   kBase),
               8));
}

/// The real probe counts for a fixed time, in which the SMs across the link take only the turns
/// that they can. With fixed work they would end last, so these are the SMs of the line's own half.
void probe_atomics(Bench& bench, unsigned place) {
  const unsigned line = kBase + place;
  bench.report("atomics.by_lines", "lines=1 stride=128",
               32 * rounds_per_cycle(bench, bench.sms() / 2,
                                     fmt::format("RED.E.ADD {} + 4*lane", line), 16));
  bench.report("atomics.global", "operation=red_int target=word_of_each_sector group=gpu",
               4 * rounds_per_cycle(bench, bench.sms() / 2,
                                    fmt::format("RED.E.ADD {} + 32*lane lanes 0-3", line), 16));
  for (const auto& [operation, opcode] :
       {std::pair{"red_int", "RED.E.ADD"}, {"red_float", "RED.E.ADD.F32"}}) {
    bench.report("atomics.global", fmt::format("operation={} target=one_word group=sm", operation),
                 32 * rounds_per_cycle(bench, 1, fmt::format("{} {} + 0*lane", opcode, line), 16));
  }
}

}  // namespace

void probe_memory(Bench& bench) {
  const Halves halves = find_halves(bench, 0, spaced(kPlaceStride, 384));
  probe_latencies(bench, halves);
  probe_interleave(bench);
  probe_bandwidths(bench, halves);
  probe_atomics(bench, halves.near.front());
}

}  // namespace gpusim
