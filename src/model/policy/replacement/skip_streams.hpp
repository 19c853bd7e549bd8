#pragma once

#include <unordered_map>

#include "policy/cache.hpp"
#include "policy/per_way.hpp"

namespace gpusim::policy {

class SkipStreams final : public Replacement {
 public:
  static constexpr std::string_view kSummary =
      "Least recently used, but an instruction whose lines die unused bypasses the cache";
  static constexpr std::array kParameters{Parameter{
      "patience", 8, 1, 1e6, "Unused lines in a row after which an instruction bypasses"}};
  static constexpr std::array kCounters{
      CounterName{"dead_lines", "Lines that were replaced without a hit"}};

  explicit SkipStreams(const Setup& setup)
      : patience_(setup.whole("patience")),
        dead_lines_(setup.counter("dead_lines")),
        last_use_(setup),
        lines_(setup) {}

  unsigned victim(std::uint32_t set, std::uint64_t ways,
                  const RequestView& /*request*/) const override {
    return last_use_.least(set, ways);
  }

  bool bypasses(std::uint32_t set, const RequestView& request) const override {
    // One set in 16 takes every line, so that an instruction can earn its place back.
    const auto found = deaths_.find(request.pc);
    return set % 16 != 0 && found != deaths_.end() && found->second >= patience_;
  }

  void inserted(std::uint32_t set, unsigned way, const RequestView& request) override {
    History& line = lines_.at(set, way);
    if (line.unused) {
      ++deaths_[line.pc];
      dead_lines_.add();
    }
    line = {.pc = request.pc, .unused = true};
    last_use_.at(set, way) = ++uses_;
  }

  void hit(std::uint32_t set, unsigned way, const RequestView& /*request*/) override {
    History& line = lines_.at(set, way);
    line.unused = false;
    deaths_.erase(line.pc);
    last_use_.at(set, way) = ++uses_;
  }

 private:
  struct History {
    std::uint32_t pc = 0;  ///< Of the instruction that brought the line in.
    bool unused = false;
  };

  std::uint32_t patience_;
  Counter dead_lines_;
  std::uint64_t uses_ = 0;
  PerWay<std::uint64_t> last_use_;
  PerWay<History> lines_;
  std::unordered_map<std::uint32_t, std::uint64_t> deaths_;  ///< For each PC, since its last hit.
};

}  // namespace gpusim::policy
