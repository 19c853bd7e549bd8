// The probes of kernels/probes, run on a simulated GPU. The real ones read the clock, which a trace
// cannot do, so each is written here as a text trace with the same accesses, and timed from
// outside.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "gpusim/simulate.hpp"

namespace gpusim {

/// Runs traces on one GPU, and collects rows as the probe program prints them.
class Bench {
 public:
  explicit Bench(Config gpu) : gpu_(std::move(gpu)) {}

  /// The same GPU, but for one key.
  Bench with(std::string_view key, std::string_view value) const;

  /// A value that the driver would report.
  double published(std::string_view key) const;
  unsigned sms() const { return static_cast<unsigned>(published("sm.count")); }

  std::vector<KernelResult> run(const std::string& text) const;
  /// Of the last kernel.
  double cycles(const std::string& text) const;
  /// What each step adds, between `steps` of them and twice as many. `text` has {0} for the number.
  double per_step(const std::string& text, unsigned steps) const;
  /// The same for all of the program's time, in microseconds.
  double microseconds_per_step(const std::string& step, unsigned steps) const;
  double microseconds(const std::string& text) const;

  void report(std::string_view probe, std::string_view parameters, double value);
  const std::string& rows() const { return rows_; }

 private:
  Config gpu_;
  std::string rows_ = "probe,parameters,value,unit\n";
};

/// Ends a line with control fields that have this stall count, as the probes' machine code does.
std::string stalling(unsigned cycles);

void probe_device(Bench& bench);
void probe_warp_release(Bench& bench);
void probe_launches(Bench& bench);
void probe_sm(Bench& bench);
void probe_memory(Bench& bench);
void probe_translation(Bench& bench);
void probe_copies(Bench& bench);
void probe_hopper(Bench& bench);

}  // namespace gpusim
