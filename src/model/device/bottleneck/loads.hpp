#pragma once

#include <optional>

#include "device/bottleneck/evidence.hpp"
#include "device/bottleneck/waits.hpp"

namespace gpusim::bottleneck {

/// Resources that are relieved together, so that only the busiest of them counts. Each SM has its
/// own of those up to SmPorts, and a request to memory passes those from SmPorts to Dram.
enum class Stage : std::uint8_t {
  Schedulers,
  Tensor,
  L1,
  Constant,
  Texture,
  Tma,
  SmPorts,
  GpcPorts,
  Translation,
  L2,
  Atomics,
  Link,
  Dram,
  Network,
  BlockLaunch,
};

/// Stages from `first` to `last`.
struct Stages {
  Stage first;
  Stage last = first;

  bool holds(Stage stage) const { return stage >= first && stage <= last; }
};

constexpr Stages kInSm{Stage::Schedulers, Stage::SmPorts};
constexpr Stages kToMemory{Stage::SmPorts, Stage::Dram};

}  // namespace gpusim::bottleneck

template <>
inline constexpr auto gpusim::kLastValue<gpusim::bottleneck::Stage> =
    gpusim::bottleneck::Stage::BlockLaunch;

namespace gpusim::bottleneck {

/// How near each stage is to the most that it can sustain, from 0 to 1.
class Loads {
 public:
  Loads(const Evidence& run, const Waits& waits);

  double operator[](Stage stage) const { return loads_[stage].share; }
  Resource busiest_in(Stage stage) const { return loads_[stage].resource; }
  Stage busiest_of(Stages stages) const;

  /// The share of a gain that survives the stages that are not relieved. One near its peak takes
  /// over at once as the bottleneck.
  double headroom(std::optional<Stages> relieved = std::nullopt) const;

 private:
  struct Load {
    Resource resource = Resource::Issue;
    double share = -1;
    double headroom = 1;
  };

  void set_atomics_apart(const Evidence& run);

  EnumArray<Stage, Load> loads_;
};

}  // namespace gpusim::bottleneck
