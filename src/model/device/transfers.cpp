#include "device/transfers.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace gpusim {
namespace {

using Path = Movement::Path;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Rounds a place in a transfer down, so that no line is written by two pieces.
std::uint64_t at_line_start(const Movement& movement, std::uint64_t place) {
  const Address start = movement.destination.value_or(movement.source.value_or(0));
  return place >= movement.bytes ? movement.bytes
                                 : place - std::min(place, (start + place) % kLineBytes);
}

}  // namespace

Transfers::Transfers(const GpuConfig& gpu, Order order)
    : gpu_(gpu), clock_(gpu), order_(std::move(order)), next_event_(kInfinity) {}

void Transfers::start(TaskId task, const Movement& movement, std::optional<LaunchId> launch) {
  transfers_.push_back({.task = task, .movement = movement, .launch = launch});
  next_event_ = -kInfinity;
}

void Transfers::piece_done(const PieceDone& piece) {
  std::ranges::find(transfers_, piece.launch, &Transfer::launch)->in_flight -= piece.bytes;
  next_event_ = -kInfinity;
}

void Transfers::set_beside_kernels(bool beside) {
  if (std::exchange(beside_kernels_, beside) != beside && !transfers_.empty()) {
    next_event_ = -kInfinity;
  }
}

std::vector<TaskId> Transfers::update(double now) {
  std::vector<TaskId> ended;
  for (Transfer& transfer : transfers_) {
    const auto limit = static_cast<double>(transfer.limit);
    if (transfer.rate > 0) {
      transfer.moved = now >= transfer.reaches_limit
                           ? limit
                           : std::min(limit, transfer.moved + transfer.rate * (now - updated_));
    }
    order_pieces(transfer);
    if (transfer.ended()) {
      ended.push_back(transfer.task);
    }
  }
  std::erase_if(transfers_, [](const Transfer& transfer) { return transfer.ended(); });
  updated_ = now;
  share_bandwidth();
  next_event_ = kInfinity;
  for (Transfer& transfer : transfers_) {
    if (transfer.rate > 0) {
      transfer.reaches_limit =
          now + (static_cast<double>(transfer.limit) - transfer.moved) / transfer.rate;
      next_event_ = std::min(next_event_, transfer.reaches_limit);
    }
  }
  return ended;
}

void Transfers::order_pieces(Transfer& transfer) {
  const Movement& movement = transfer.movement;
  transfer.limit = movement.bytes;
  if (!transfer.launch) {
    return;
  }
  const LaunchId launch = *transfer.launch;
  const bool in_pieces = beside_kernels_ || movement.never_in_bulk;
  if (transfer.moved >= static_cast<double>(movement.bytes)) {
    order_up_to(transfer, launch, movement.bytes, /*bulk=*/true);
  } else if (in_pieces) {
    order_up_to(transfer, launch,
                at_line_start(movement, static_cast<std::uint64_t>(transfer.moved)),
                /*bulk=*/true);
    if (transfer.moved >= static_cast<double>(transfer.ordered) &&
        transfer.in_flight + CopyOrder::kMostBytes <= gpu_.copy.in_flight) {
      order_up_to(transfer, launch,
                  at_line_start(movement, transfer.ordered + CopyOrder::kMostBytes),
                  /*bulk=*/false);
    }
  }
  // After the last kernel it lets its requests drain, or it would use DRAM twice over.
  if (in_pieces || transfer.in_flight > 0) {
    transfer.limit = transfer.ordered;
  }
}

void Transfers::order_up_to(Transfer& transfer, LaunchId launch, std::uint64_t end, bool bulk) {
  if (end <= transfer.ordered) {
    return;
  }
  const Movement& movement = transfer.movement;
  const std::uint64_t bytes = end - transfer.ordered;
  const auto range_from = [&](std::optional<Address> start) {
    return start ? ByteRange{*start + transfer.ordered, bytes} : ByteRange{};
  };
  order_({.read = range_from(movement.source),
          .written = range_from(movement.destination),
          .launch = launch,
          .host = movement.path != Path::WithinDevice,
          .bulk = bulk});
  transfer.ordered = end;
  transfer.in_flight += bulk ? 0 : bytes;
}

double Transfers::rate_on(Path path) const {
  double sum = 0;
  for (const Transfer& transfer : transfers_) {
    sum += transfer.movement.path == path ? transfer.rate * transfer.movement.dram_passes : 0;
  }
  return sum;
}

/// Slows one path's transfers alike, if more is wanted than there is.
void Transfers::slow_down(Path path, double wanted, double most) {
  for (Transfer& transfer : transfers_) {
    if (transfer.movement.path == path && wanted > most) {
      transfer.rate *= most / wanted;
    }
  }
}

void Transfers::share_bandwidth() {
  using enum Movement::Path;
  for (Transfer& transfer : transfers_) {
    const bool may_move = transfer.moved < static_cast<double>(transfer.limit);
    transfer.rate = may_move ? transfer.movement.most_bytes_per_cycle : 0;
  }
  const CopyConfig& link = gpu_.copy;
  slow_down(ToDevice, rate_on(ToDevice), clock_.per_cycle(link.to_device.bandwidth));
  slow_down(ToHost, rate_on(ToHost), clock_.per_cycle(link.to_host.bandwidth));
  if (rate_on(ToDevice) > 0 && rate_on(ToHost) > 0) {
    const double both = rate_on(ToDevice) + rate_on(ToHost);
    for (const Path path : {ToDevice, ToHost}) {
      slow_down(path, both, clock_.per_cycle(link.duplex_bandwidth));
    }
  }
  const double all = rate_on(ToDevice) + rate_on(ToHost) + rate_on(WithinDevice);
  for (const Path path : {ToDevice, ToHost, WithinDevice}) {
    slow_down(path, all, peak_dram_bytes_per_cycle(gpu_));
  }
  note_rates({updated_, rate_on(ToDevice), rate_on(ToHost)});
}

void Transfers::note_rates(const Rates& rates) {
  if (!link_rates_.empty() && link_rates_.back().since == rates.since) {
    link_rates_.pop_back();
  }
  const Rates last = link_rates_.empty() ? Rates{} : link_rates_.back();
  if (last.to_device != rates.to_device || last.to_host != rates.to_host) {
    link_rates_.push_back(rates);
  }
}

}  // namespace gpusim
