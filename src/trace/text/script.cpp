#include "trace/text/script.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/fuzzing.hpp"
#include "base/ordered_jobs.hpp"
#include "gpusim/error.hpp"

namespace gpusim {
namespace {

/// A few lines can ask for any number of instructions; this many take minutes to write out.
constexpr double kMostInstructions = kIsFuzzing ? 1e4 : 1e10;
constexpr double kInstructionsWorthThreads = 1 << 17;
constexpr double kInstructionsInBatch = 1 << 14;
/// Of one warp. It bounds the memory that a log takes.
constexpr double kMostLoggedInstructions = 1 << 16;

constexpr std::uint64_t kPlaceVariables = kLaneVariables | mask_of(Variable::Warp) |
                                          mask_of(Variable::Block) | mask_of(Variable::Rank) |
                                          mask_of(Variable::Cluster);

std::uint64_t size_of(const std::vector<Range>& ranges) {
  std::uint64_t size = 0;
  for (const Range& range : ranges) {
    size += range.size();
  }
  return size;
}

/// An empty repeat counts too, since it takes time to pass through.
double instructions_in(const std::vector<Statement>& script) {
  double total = 0;
  for (const Statement& statement : script) {
    total += static_cast<double>(statement.execution.repeats.value_or(1)) *
             std::max(statement.count + instructions_in(statement.body), 1.0);
  }
  return total;
}

/// A selected warp, and the count of selected threads before its own.
struct WarpStart {
  WarpId warp;
  std::uint64_t earlier_in_block = 0;
  std::uint64_t earlier_in_grid = 0;
};

void for_each_in(const std::vector<Range>& ranges, const auto& visit) {
  std::uint64_t rank = 0;
  for (const Range& range : ranges) {
    for (std::uint64_t number = range.first; number <= range.last; ++number) {
      visit(number, rank++);
    }
  }
}

void for_each_warp(const Selection& selection, const KernelInfo& info, const auto& visit) {
  const std::uint64_t warp_count = size_of(selection.warps);
  const std::uint64_t threads =
      warp_count == warps_per_block(info) ? info.block.volume() : warp_count * kWarpSize;
  for_each_in(selection.blocks, [&](std::uint64_t block, std::uint64_t block_rank) {
    for_each_in(selection.warps, [&](std::uint64_t warp, std::uint64_t rank) {
      const std::uint64_t earlier = block_rank * threads + rank * kWarpSize;
      if (selection.through_grid) {
        const WarpId place{warp / kMostImpliedWarps,
                           static_cast<std::uint32_t>(warp % kMostImpliedWarps)};
        visit(WarpStart{place, rank % kMostImpliedWarps * kWarpSize, earlier});
      } else {
        visit(WarpStart{{block, static_cast<std::uint32_t>(warp)}, rank * kWarpSize, earlier});
      }
    });
  });
}

ScriptTarget target_of(KernelWriter& kernel) {
  return {kernel.info(), kernel.code().instructions, kernel.tensor_maps()};
}

class WarpRunner {
 public:
  /// `warnings` may be null if the script has nothing for them to check.
  WarpRunner(std::string_view file, const ScriptTarget& kernel, ExecutionSink sink,
             HopperWarnings* warnings)
      : file_(file),
        kernel_(kernel),
        sink_(sink),
        warnings_(warnings),
        values_(kVariableNames.size()) {
    value(Variable::Lane) = strided_offsets(1);
  }

  void start(const WarpStart& start) {
    const WarpId warp = start.warp;
    const std::uint64_t block_threads = kernel_.info.block.volume();
    const std::uint64_t first_thread = std::uint64_t{warp.warp} * kWarpSize;
    warp_ = warp;
    live_ = first_lanes(block_threads - first_thread);
    earlier_in_block_ = start.earlier_in_block;
    earlier_in_grid_ = start.earlier_in_grid;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      value(Variable::Thread)[lane] = first_thread + lane;
      value(Variable::GridThread)[lane] = warp.block * block_threads + first_thread + lane;
    }
    value(Variable::Warp).fill(warp.warp);
    value(Variable::Block).fill(warp.block);
    const KernelInfo& info = kernel_.info;
    const Dim3 place = coordinates_in(info.grid, warp.block);
    const Dim3& cluster = info.cluster;
    value(Variable::Rank).fill(rank_in(cluster, place));
    value(Variable::Cluster)
        .fill(index_in({info.grid.x / cluster.x, info.grid.y / cluster.y, info.grid.z / cluster.z},
                       {place.x / cluster.x, place.y / cluster.y, place.z / cluster.z}));
  }

  /// `then_commits` if the script ends in a wgmma that closes its group.
  void run(const std::vector<Statement>& script, std::uint64_t enclosing_trip, bool then_commits) {
    for (const Statement& statement : script) {
      const std::optional<std::uint64_t>& repeats = statement.execution.repeats;
      const bool commits =
          statement.execution.commits || (then_commits && &statement == &script.back());
      for (std::uint64_t trip = 0; trip < repeats.value_or(1); ++trip) {
        const bool is_last = trip + 1 == repeats.value_or(1);
        if (statement.count > 0) {
          value(Variable::Trip).fill(repeats ? trip : enclosing_trip);
          execute_or_name_line(statement, is_last ? statement.last_time : statement.first,
                               commits && is_last);
        } else {
          values_.emplace_back().fill(trip);
          run(statement.body, trip, commits && is_last);
          values_.pop_back();
        }
      }
    }
  }

  void run_line(const Statement& line, std::span<const std::int64_t> values) {
    for (const std::int64_t each : values) {
      values_.emplace_back().fill(static_cast<Address>(each));
    }
    const std::uint64_t trips = line.execution.repeats.value_or(1);
    for (std::uint64_t trip = 0; trip < trips; ++trip) {
      value(Variable::Trip).fill(trip);
      execute(line, line.first, line.execution.commits && trip + 1 == trips);
    }
  }

 private:
  LaneArray& value(Variable variable) { return values_[static_cast<std::size_t>(variable)]; }

  void execute_or_name_line(const Statement& statement, std::uint32_t instruction, bool commits) {
    try {
      execute(statement, instruction, commits);
    } catch (const InputError& error) {
      throw InputError(
          std::string(file_), statement.line,
          fmt::format("in warp {} of block {}, {}", warp_.warp, warp_.block, error.what()));
    }
  }

  void execute(const Statement& statement, std::uint32_t instruction, bool commits) {
    const ExecutionForm& execution = statement.execution;
    LaneMask mask = execution.mask.value_or(live_);
    mask &= statement.is_exact ? kAllLanes : live_;
    if (execution.condition) {
      mask = lanes_where(*execution.condition, mask);
      if (mask == 0) {
        return;
      }
    }
    const Instruction& decoded = kernel_.code[instruction];
    if (decoded.address_sets == 0) {
      sink_.append_run(warp_, instruction, statement.count, mask);
      return;
    }
    const ArgumentForm::Context context{
        .values = values_,
        .mask = mask,
        .rank = static_cast<unsigned>(value(Variable::Rank).front()),
        .cluster_blocks = static_cast<unsigned>(kernel_.info.cluster.volume()),
        .takes_ranks = statement.is_exact,
        .commits = commits};
    if (execution.arguments) {
      execution.arguments->evaluate(context, sets_, offsets_);
    } else {
      evaluate_addresses(execution, decoded, context);
    }
    const auto sets = std::span(sets_).first(decoded.address_sets);
    if (const auto fault = arguments_fault(decoded, sets, {kernel_.maps, context.cluster_blocks})) {
      throw InputError(*fault);
    }
    if (!statement.is_exact && warnings_ != nullptr) {
      warnings_->check(kernel_.maps, decoded, warp_, sets);
    }
    sink_.append(warp_, instruction, mask, sets);
  }

  LaneMask lanes_where(const LaneExpression& condition, LaneMask mask) const {
    const LaneArray results = condition.evaluate(values_, mask);
    for (const unsigned lane : SetBits(mask)) {
      mask &= results[lane] == 0 ? ~(LaneMask{1} << lane) : kAllLanes;
    }
    return mask;
  }

  void evaluate_addresses(const ExecutionForm& execution, const Instruction& instruction,
                          const ArgumentForm::Context& context) {
    const bool in_cluster =
        instruction.space == Space::Cluster || instruction.operation == Operation::AsyncStore;
    for (std::size_t set = 0; set < execution.addresses.size(); ++set) {
      const AddressForm& form = execution.addresses[set];
      sets_[set] = {.mask = lanes_of(form, context.mask, instruction),
                    .base = form.step * value(Variable::Trip).front(),
                    .offsets = &offsets_[set]};
      // All the lanes of st.async usually name one mbarrier.
      const unsigned bytes = in_cluster && set == 1 ? 0 : instruction.bytes;
      fill(form, in_cluster || set == 1 ? Space::Shared : instruction.space, bytes, sets_[set],
           offsets_[set]);
      if (in_cluster) {
        move_to_peer(execution.peer, context, set);
      }
    }
  }

  void move_to_peer(const std::optional<LaneExpression>& peer, const ArgumentForm::Context& context,
                    std::size_t set) {
    const LaneArray ranks = peer ? peer->evaluate(values_, sets_[set].mask) : LaneArray{};
    for (const unsigned lane : SetBits(sets_[set].mask)) {
      offsets_[set][lane] = address_in_cluster(
          sets_[set][lane], peer ? std::optional(ranks[lane]) : std::nullopt, context);
    }
    sets_[set].base = 0;
  }

  void fill(const AddressForm& form, Space space, unsigned bytes, const LaneAddresses& set,
            LaneArray& offsets) const {
    if (!form.base) {
      std::ranges::copy(form.list, offsets.begin());
      return;
    }
    offsets = form.base->evaluate(values_, set.mask);
    const bool is_uniform = space == Space::Local || space == Space::Constant;
    const bool varies = (form.base->variables() & kLaneVariables) != 0;
    const Address stride = form.stride.value_or(is_uniform || varies ? 0 : bytes);
    // If the base does not depend on the warp or block, each warp continues where the last ended.
    std::uint64_t element = space == Space::Shared ? earlier_in_block_ : earlier_in_grid_;
    element = is_uniform || (form.base->variables() & kPlaceVariables) != 0 ? 0 : element;
    Address sign_bits = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      offsets[lane] += (element + lane) * stride;
      sign_bits |= (set.mask >> lane) % 2 == 1 ? set[lane] : 0;
    }
    if (static_cast<std::int64_t>(sign_bits) < 0) {
      throw InputError("an address is negative, or 2^63 or more");
    }
  }

  std::string_view file_;
  ScriptTarget kernel_;
  ExecutionSink sink_;
  HopperWarnings* warnings_;
  std::vector<LaneArray> values_;
  std::array<LaneAddresses, 2> sets_;
  std::array<LaneArray, 2> offsets_{};
  WarpId warp_;
  LaneMask live_ = 0;
  std::uint64_t earlier_in_block_ = 0;
  std::uint64_t earlier_in_grid_ = 0;
};

/// Other threads log batches of warps, and this one appends the logs.
class ParallelScript {
 public:
  ParallelScript(const std::vector<Statement>& script, const std::string& file,
                 KernelWriter& kernel, unsigned threads)
      : script_(script),
        file_(file),
        kernel_(kernel),
        info_(kernel.info()),
        target_{info_, kernel.code().instructions, kernel.tensor_maps()},
        batch_size_(static_cast<std::size_t>(kInstructionsInBatch / instructions_in(script)) + 1),
        most_batches_(threads + 2),
        jobs_(threads) {}

  void run(const Selection& selection) {
    std::vector<WarpStart> warps;
    for_each_warp(selection, info_, [&](const WarpStart& warp) {
      warps.push_back(warp);
      if (warps.size() == batch_size_) {
        add_batch(std::exchange(warps, {}));
      }
    });
    add_batch(std::move(warps));
    while (jobs_.size() > 0) {
      append_first_batch();
    }
  }

 private:
  struct Batch {
    ExecutionLog log;
    std::vector<std::pair<WarpId, ExecutionLog::Mark>> ends;
  };

  void add_batch(std::vector<WarpStart> warps) {
    jobs_.add([this, warps = std::move(warps)](unsigned /*thread*/) {
      auto batch = std::make_unique<Batch>();
      WarpRunner runner(file_, target_, ExecutionSink(batch->log), nullptr);
      for (const WarpStart& warp : warps) {
        runner.start(warp);
        runner.run(script_, 0, false);
        batch->ends.emplace_back(warp.warp, batch->log.end());
      }
      return batch;
    });
    if (jobs_.size() > most_batches_) {
      append_first_batch();
    }
  }

  void append_first_batch() {
    const std::unique_ptr<Batch> batch = jobs_.take();
    ExecutionLog::Mark start;
    for (const auto& [warp, end] : batch->ends) {
      batch->log.replay(std::exchange(start, end), end, warp, kernel_);
    }
  }

  const std::vector<Statement>& script_;
  const std::string& file_;
  KernelWriter& kernel_;
  const KernelInfo info_;  ///< A copy, since appending changes the kernel's.
  const ScriptTarget target_;
  const std::size_t batch_size_;
  const std::size_t most_batches_;
  OrderedJobs<std::unique_ptr<Batch>> jobs_;  ///< Last, since its threads use the rest.
};

/// HopperWarnings must see those, and in order.
bool has_hopper_operation(std::span<const Instruction> code) {
  return std::ranges::any_of(code, is_hopper_operation, &Instruction::operation);
}

}  // namespace

void run_script(const std::vector<Statement>& script, const Selection& selection,
                const std::string& file, KernelWriter& kernel, HopperWarnings& warnings,
                unsigned threads) {
  if (script.empty()) {
    return;
  }
  const double each = instructions_in(script);
  const double total = each * static_cast<double>(size_of(selection.warps)) *
                       static_cast<double>(size_of(selection.blocks));
  if (total + static_cast<double>(kernel.info().warp_instructions) > kMostInstructions) {
    throw InputError(
        file, script.front().line,
        fmt::format("these lines make {:.3g} warp instructions; a text kernel may have {:.0e}",
                    total, kMostInstructions));
  }
  if (threads > 0 && total > kInstructionsWorthThreads && each <= kMostLoggedInstructions &&
      !has_hopper_operation(kernel.code().instructions)) {
    ParallelScript(script, file, kernel, threads).run(selection);
    return;
  }
  WarpRunner runner(file, target_of(kernel), ExecutionSink(kernel), &warnings);
  for_each_warp(selection, kernel.info(), [&](const WarpStart& warp) {
    runner.start(warp);
    runner.run(script, 0, false);
  });
}

bool log_script(const std::vector<Statement>& script, WarpId warp, const ScriptTarget& target,
                ExecutionLog& log) {
  if (instructions_in(script) > kMostLoggedInstructions) {
    return false;
  }
  WarpRunner runner("", target, ExecutionSink(log), nullptr);
  runner.start({warp});
  runner.run(script, 0, false);
  return true;
}

bool has_room_for_log(const KernelInfo& kernel) {
  return static_cast<double>(kernel.warp_instructions) + kMostLoggedInstructions <=
         kMostInstructions;
}

void run_line(const Statement& line, WarpId warp, std::span<const std::int64_t> values,
              KernelWriter& kernel, HopperWarnings& warnings) {
  const std::uint64_t first_thread = std::uint64_t{warp.warp} * kWarpSize;
  WarpRunner runner("", target_of(kernel), ExecutionSink(kernel), &warnings);
  runner.start({warp, first_thread, warp.block * kernel.info().block.volume() + first_thread});
  runner.run_line(line, values);
}

}  // namespace gpusim
