#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "gpusim/results.hpp"
#include "gpusim/terminal.hpp"

namespace gpusim {

/// The launches of a program, added up by kernel name.
class LaunchSummary {
 public:
  void add(const KernelResult& result);

  /// A row for each of the `rows` costliest names, one for the rest, and the total.
  std::string table(std::size_t rows, const Style& style) const;
  /// The launches' notes, each said once, the gravest first.
  std::string notes(const Style& style) const;

 private:
  struct Totals {
    std::uint64_t launches = 0;
    std::uint64_t longest_number = 0;
    double longest_microseconds = -1;
    double microseconds = 0;
    double dram_bytes = 0;
    bool incomplete = false;
    std::map<std::string, double> time_by_bottleneck;

    void add(const Totals& more);
    std::string bottleneck() const;
  };
  struct Repeated {
    Note note;
    std::uint64_t first_number = 0;
    std::uint64_t launches = 0;
  };

  void remember(const Note& note, std::uint64_t number);

  std::map<std::string, Totals> by_name_;
  std::vector<Repeated> notes_;
  std::uint64_t notes_left_out_ = 0;
};

}  // namespace gpusim
