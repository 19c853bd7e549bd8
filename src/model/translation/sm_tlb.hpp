#pragma once

#include "interconnect/request_sink.hpp"
#include "translation/tlb.hpp"

namespace gpusim {

/// An SM's TLB. The L1 is virtually addressed, so only the requests that leave the SM look here.
class SmTlb {
 public:
  SmTlb(const TlbConfig& config, const RequestSink& memory)
      : memory_(memory),
        perfect_(config.perfect),
        miss_ticks_(kSmClock.time_of(config.l2.latency + config.l3.latency + config.walk_latency)),
        entries_(config.l1, config.page_size) {}

  void clear() { entries_.clear(); }

  /// Sends a request to its slice, or to the MMU if it misses. The SM does not hear when the miss
  /// is served, so for as long as a walk would take, later requests for its entry follow it there.
  void send(GpuGroup& from, Account& account, Time departure, const Request& request) {
    if (perfect_) [[unlikely]] {
      memory_.send(from, departure, request);
      return;
    }
    const auto [outcome, ready] = entries_.look_up(request.line);
    const bool missed = outcome != Tlb::Outcome::Hit;
    if (missed) {
      ++account.machine[MachineCount::SmTlbMisses];
      ready = departure + miss_ticks_;
    }
    if (missed || departure < ready) {
      memory_.send_untranslated(from, departure, {request, missed});
    } else {
      memory_.send(from, departure, request);
    }
  }

 private:
  const RequestSink& memory_;
  const bool perfect_;
  const Time miss_ticks_;
  Tlb entries_;
};

}  // namespace gpusim
