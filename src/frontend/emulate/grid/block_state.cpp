#include "emulate/grid/block_state.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace gpusim::ptx {
namespace {

/// Room for a widened load of the last bytes.
constexpr std::size_t kSharedPadding = 16;
constexpr Word kCheckpointInstructions = 1 << 19;
constexpr Word kLargestOverlay = Word{64} << 20;

}  // namespace

void GridReport::add(const GridReport& later) {
  instructions += later.instructions;
  polled = polled || later.polled;
  called_runtime = called_runtime || later.called_runtime;
  read_clock = read_clock || later.read_clock;
  slept = slept || later.slept;
  wrote_new_buffer = wrote_new_buffer || later.wrote_new_buffer;
  for (const Finding& finding : later.findings) {
    add_once(findings, finding);
  }
}

BlockState::BlockState(const Grid& its_grid, ClusterState& its_cluster, unsigned its_rank)
    : grid(its_grid),
      cluster(its_cluster),
      rank(its_rank),
      shared_(grid.shared_bytes + kSharedPadding) {}

void BlockState::start(const Turn& its_turn) {
  turn = its_turn;
  report = {};
  has_ended = false;
  committed_products.assign(grid.geometry.warps(), 0);
  set_checkpoint();
  std::ranges::fill(shared_, 0);
  const unsigned warps = grid.geometry.warps();
  turn.checks_races = turn.checks_races && warps > 1 && grid.shared_bytes > 0;
  if (turn.checks_races) {
    races.start_block(shared(), grid.conduct.shared_granule, warps);
  }
}

void BlockState::set_checkpoint() {
  const Word interval = std::min(kCheckpointInstructions, grid.warp_instruction_limit);
  checkpoint_ = std::min(report.instructions + interval, grid.instruction_limit);
  if (turn.overlay != nullptr) {
    checkpoint_ = std::min(checkpoint_, turn.most_instructions);
  }
}

void BlockState::pass_checkpoint(Word by_warp, unsigned lane) {
  if (report.instructions > grid.instruction_limit) {
    throw endless_loop(lane, "block", grid.instruction_limit, report.polled);
  }
  if (by_warp > grid.warp_instruction_limit) {
    throw endless_loop(lane, "warp", grid.warp_instruction_limit, report.polled);
  }
  if (turn.overlay == nullptr) {
    grid.on_long_block();
  } else if (report.instructions > turn.most_instructions ||
             turn.overlay->bytes_held() > kLargestOverlay) {
    throw OutOfTurn{};
  }
  set_checkpoint();
}

void BlockState::require_turn() const {
  if (turn.overlay != nullptr) {
    throw OutOfTurn{};
  }
}

std::uint8_t* BlockState::stray(const StrayAccess& access, unsigned warp, Location location) {
  if (!grid.forgives_near_reads || !access.is_near_read()) {
    throw access.fault();
  }
  Finding finding{Finding::Kind::NearRead,
                  {location, static_cast<std::uint16_t>(warp * kWarpSize + access.lane)}};
  const auto is_same = [&](const Finding& other) { return other.key() == finding.key(); };
  if (std::ranges::none_of(report.findings, is_same)) {
    finding.text = access.fault().what();
    warn(std::move(finding));
  }
  return zeros_.data();
}

void BlockState::warn(Finding finding) {
  finding.block = turn.block;
  add_once(report.findings, std::move(finding));
}

void BlockState::fail(const Fault& fault, unsigned warp, Location location) const {
  // What it read may have been stale. If the fault is real, it comes again in the block's turn.
  require_turn();
  throw ThreadError(
      fmt::format("{}: {} {}", grid.names.name_of(location),
                  thread_name(grid.geometry, turn.block, warp * kWarpSize + fault.lane),
                  fault.what()),
      fault.kind, failed_assertion);
}

Fault endless_loop(unsigned lane, std::string_view whole, Word limit, bool may_be_waiting) {
  return {lane,
          fmt::format("is still running after its {} has executed {}. If the loop is not "
                      "endless, raise --max-instructions{}",
                      whole, count_of(limit, "warp instruction"),
                      may_be_waiting ? ". It seems to wait for a store that no thread makes" : ""),
          Fault::Kind::Hang};
}

}  // namespace gpusim::ptx
