#include <fmt/core.h>

#include <cstring>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "runtime/device.hpp"
#include "runtime/graph_exec.hpp"

namespace gpusim::runtime {
namespace {

/// A loop that goes round more often than this is taken to be endless.
constexpr Word kMostGraphIterations = 1'000'000;

/// Every launch uses the same stream numbers for its branches, so that a timeline has few rows.
struct BranchNumbers {
  std::vector<Word> numbers;
};

class GraphLaunch {
 public:
  GraphLaunch(Device& device, const Stream& stream, const GraphExec& exec, const Origin& origin)
      : device_(device),
        memory_(device.part<GraphMemory>()),
        flags_(exec.flags),
        origin_(origin),
        first_branch_{.number = stream.number,
                      .priority = stream.priority,
                      .traced_priority = stream.priority} {}

  /// Frees what the last launch left allocated, and gives the conditions their values.
  void prepare(const GraphPlan& plan) {
    for (const Condition& condition : plan.conditions) {
      if (condition.value_at_launch) {
        std::memcpy(bytes_at(*condition.word), &*condition.value_at_launch, sizeof(std::uint32_t));
      }
    }
    for (const GraphPlan::Step& step : plan.steps) {
      if (step.action.type() == NodeType::MemAlloc && step.action.memory->is_live) {
        free_before_launch(*step.action.memory);
      }
      for (const GraphPlan& body : step.bodies) {
        prepare(body);
      }
    }
  }

  void run(const GraphPlan& plan) {
    Stream trunk = first_branch_;
    run_plan(plan, trunk, /*is_body=*/false);
  }

 private:
  void free_before_launch(GraphAllocation& allocation) {
    if ((flags_ & GraphExec::kAutoFree) == 0) {
      throw CudaError(Status::InvalidValue,
                      fmt::format("would allocate {} again, which has not been freed since the "
                                  "graph's last launch",
                                  describe(*device_.allocations.nearest(allocation.pointer))));
    }
    memory_.free(allocation);
  }

  /// A graph in a node forks from that node's branch, and joins it again.
  void run_plan(const GraphPlan& plan, Stream& trunk, bool is_body) {
    std::size_t branch_count = 1;
    for (const capture::BranchPlace& place : plan.places) {
      branch_count = std::max(branch_count, place.branch + 1);
    }
    const Word fork = is_body && branch_count > 1 ? record(trunk) : 0;
    std::vector<Stream> others;
    while (others.size() + 1 < branch_count) {
      others.push_back(fresh_branch());
      wait(others.back(), fork);
    }
    std::vector<Word> markers(plan.steps.size());
    for (std::size_t step = 0; step < plan.steps.size(); ++step) {
      const capture::BranchPlace& place = plan.places[step];
      Stream& branch = place.branch == 0 ? trunk : others[place.branch - 1];
      for (const std::size_t awaited : place.awaits) {
        wait(branch, markers[awaited]);
      }
      run_step(plan.steps[step], branch, plan.tasks[step].primary.has_value());
      markers[step] = place.is_awaited ? record(branch) : 0;
    }
    for (const Stream& branch : others) {
      wait(trunk, is_body ? record(branch) : 0);
    }
  }

  void run_step(const GraphPlan::Step& step, Stream& branch, bool is_programmatic) {
    const NodeAction& action = step.action;
    if (!step.is_enabled) {
      branch.ends_in_kernel = false;
    } else if (action.type() == NodeType::Graph) {
      run_plan(step.bodies.front(), branch, /*is_body=*/true);
    } else if (action.type() == NodeType::Conditional) {
      run_conditional(step, branch);
    } else if (action.type() == NodeType::MemAlloc) {
      memory_.allocate(*action.memory, origin_);
    } else if (action.type() == NodeType::MemFree) {
      memory_.free(*action.memory);
    } else if (action.work) {
      Work work = *action.work;
      if (auto* const kernel = std::get_if<KernelWork>(&work.what)) {
        kernel->programmatic = is_programmatic;
        kernel->priority =
            (flags_ & GraphExec::kNodePriority) != 0 ? kernel->priority : std::nullopt;
      }
      execute(device_, branch, work);
    }
  }

  void run_conditional(const GraphPlan::Step& step, Stream& branch) {
    using enum protocol::ConditionType;
    const auto value = [&] {
      std::uint32_t word = 0;
      std::memcpy(&word, bytes_at(*step.action.memory), sizeof word);
      return word;
    };
    const protocol::ConditionType type = step.action.parameters.condition;
    if (type != While) {
      const std::size_t chosen = type == If ? value() == 0 : value();
      if (chosen < step.bodies.size()) {
        run_plan(step.bodies[chosen], branch, /*is_body=*/true);
      }
      return;
    }
    const std::size_t branches_before = branches_used_;
    for (Word round = 0; value() != 0 && device_.errors.fault() == Status::Success; ++round) {
      device_.program.check_interrupts();
      if (round == kMostGraphIterations) {
        throw InputError(device_.messages.at(
            origin_, fmt::format("a graph's while node has run {} times, and looks endless",
                                 with_thousands(round))));
      }
      branches_used_ = branches_before;
      run_plan(step.bodies.front(), branch, /*is_body=*/true);
    }
  }

  std::uint8_t* bytes_at(const GraphAllocation& allocation) const {
    return device_.allocations.nearest(allocation.pointer)->data.get();
  }

  Stream fresh_branch() {
    std::vector<Word>& numbers = device_.part<BranchNumbers>().numbers;
    if (branches_used_ == numbers.size()) {
      numbers.push_back(device_.streams.fresh_number());
    }
    Stream branch = first_branch_;
    branch.number = numbers[branches_used_++];
    return branch;
  }

  Word record(const Stream& branch) {
    const Word marker = device_.recorder.fresh_marker();
    device_.recorder.add_order(
        {.kind = Event::Kind::Record, .stream = branch.number, .marker = marker});
    return marker;
  }

  /// For nothing, if the marker is 0.
  void wait(const Stream& branch, Word marker) {
    if (marker != 0) {
      device_.recorder.add_order(
          {.kind = Event::Kind::Wait, .stream = branch.number, .marker = marker});
    }
  }

  Device& device_;
  GraphMemory& memory_;
  const Word flags_;
  const Origin& origin_;
  const Stream first_branch_;
  std::size_t branches_used_ = 0;
};

}  // namespace

void launch_graph(Device& device, Stream& stream, const GraphExec& exec, const Origin& origin) {
  Recorder& recorder = device.recorder;
  GraphLaunch launch(device, stream, exec, origin);
  launch.prepare(exec.plan);
  if (recorder.is_in_range()) {
    recorder.set_priority(stream, stream.priority);
  }
  stream.ends_in_kernel = false;
  recorder.add_order({.kind = Event::Kind::GraphBegin, .stream = stream.number});
  const Event end{.kind = Event::Kind::GraphEnd, .stream = stream.number};
  try {
    launch.run(exec.plan);
  } catch (...) {
    // The nodes that have run stay in a trace that can be read.
    recorder.add_order(end);
    throw;
  }
  recorder.add_order(end);
}

}  // namespace gpusim::runtime
