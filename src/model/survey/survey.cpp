#include "survey/survey.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/digest.hpp"
#include "rules/occupancy.hpp"
#include "survey/code_hash.hpp"

namespace gpusim {
namespace {

constexpr std::uint64_t kMostStretches = 1024;
constexpr std::uint64_t kMostProfileParts = 2048;
constexpr std::size_t kMostClassBytes = std::size_t{128} << 20;

std::uint64_t mix_all(std::uint64_t hash, const auto& values) {
  for (const auto value : values) {
    hash = mix(hash, static_cast<std::uint64_t>(value));
  }
  return hash;
}

std::uint64_t hash_of_shape(const KernelInfo& info, std::uint64_t code) {
  for (const Dim3& size : {info.grid, info.block, info.cluster}) {
    code = mix_all(code, std::array{size.x, size.y, size.z});
  }
  return mix(mix(code, info.registers_per_thread), info.shared_bytes);
}

/// Of the tables that the kernel's packed warps refer to, but for where its tensors lie.
std::uint64_t hash_of_tables(const KernelReader& kernel, std::uint64_t code) {
  std::uint64_t hash = hash_of(std::as_bytes(kernel.shapes()), code);
  for (const TensorMap& map : kernel.tensor_maps()) {
    hash =
        mix_all(hash, std::array<std::uint64_t, 4>{static_cast<std::uint64_t>(map.mode), map.rank,
                                                   map.element_bytes, map.address % kLineBytes});
    hash = mix_all(mix_all(mix_all(hash, map.sizes), map.strides), map.box);
    hash = mix_all(mix_all(mix_all(hash, map.element_strides), map.lower_corner), map.upper_corner);
  }
  return hash;
}

}  // namespace

/// The survey of one launch.
class Surveyor::Pass {
 public:
  Pass(Surveyor& owner, std::size_t index, const KernelReader& kernel)
      : owner_(owner),
        index_(index),
        survey_{kernel, owner.code_of(index, kernel)},
        info_(survey_.kernel.info()),
        maps_(survey_.kernel.tensor_maps()),
        reader_(survey_.kernel),
        tables_(hash_of_tables(survey_.kernel, survey_.code)),
        argument_slots_(owner.argument_slots_[survey_.code]),
        sites_(survey_.kernel.code().instructions.size()) {
    survey_.pattern = hash_of_shape(info_, survey_.code);
    survey_.counters.instructions.resize(sites_.size());
  }

  Survey run() {
    const std::uint64_t blocks = info_.recorded_blocks;
    survey_.wave_blocks =
        std::uint64_t{owner_.gpu_.sm.count} *
        needs_of_block(info_, owner_.gpu_, count_barriers(survey_.kernel.code())).most_blocks;
    survey_.stretch_blocks =
        survey_.wave_blocks *
        std::max<std::uint64_t>(1, divide_up(blocks, survey_.wave_blocks * kMostStretches));
    part_bits_ = static_cast<unsigned>(std::bit_width(blocks / kMostProfileParts));
    survey_.profile.resize((blocks >> part_bits_) + 1);
    owner_.shadow_.begin_launch();
    for (std::uint64_t first = 0; first < blocks; first += survey_.stretch_blocks) {
      survey_.stretches.push_back(
          take_stretch(first, std::min(blocks, first + survey_.stretch_blocks)));
      survey_.demands += survey_.stretches.back().demands;
    }
    add_uses();
    count_blocks();
    survey_.placement = mix(survey_.placement, survey_.pattern);
    return std::move(survey_);
  }

 private:
  /// What the launch has seen of one instruction.
  struct SiteState {
    std::optional<Line> first_line;
    AllocationHistory::Stretch allocation;  ///< The last that it touched.
    std::size_t place = 0;                  ///< That one's in Survey::allocations.
  };

  Stretch take_stretch(std::uint64_t first, std::uint64_t end) {
    Stretch stretch;
    const std::uint64_t lines_before = owner_.shadow_.lines_brought();
    const unsigned warps = warps_per_block(info_);
    const bool in_clusters = info_.cluster.volume() > 1;
    const std::uint64_t first_index = next_index_;
    for (std::uint64_t ordinal = first; ordinal < end; ++ordinal) {
      const std::uint64_t index = reader_.index_in_grid(ordinal);
      rank_ = in_clusters ? rank_in(info_.cluster, coordinates_in(info_.grid, index)) : 0;
      survey_.pattern = mix(survey_.pattern, index);
      next_index_ = index + 1;
      for (unsigned warp = 0; warp < warps; ++warp) {
        take_warp(ordinal, warp, stretch);
      }
    }
    stretch.demands[Demand::Blocks] = static_cast<double>(next_index_ - first_index);
    owner_.shadow_.take(stretch.demands);
    stretch.lines_brought = owner_.shadow_.lines_brought() - lines_before;
    return stretch;
  }

  void take_warp(std::uint64_t ordinal, unsigned warp, Stretch& stretch) {
    const PackedWarp packed = reader_.packed_warp(ordinal, warp);
    const double before = stretch.demands[Demand::Instructions];
    const std::uint64_t key = key_of(packed);
    if (last_class_ == nullptr || key != last_key_) {
      const auto found = owner_.classes_.find(key);
      last_class_ = found != owner_.classes_.end() ? &found->second : nullptr;
      last_key_ = key;
    }
    if (last_class_ != nullptr) {
      last_class_->has_recurred = true;
      use(last_class_->warp, packed, stretch);
    } else {
      reader_.open_warp(ordinal, warp, stream_);
      take_new_warp(packed, stretch);
    }
    const double length = stretch.demands[Demand::Instructions] - before;
    stretch.longest_warp = std::max(stretch.longest_warp, length);
    float& of_part = survey_.profile[ordinal >> part_bits_];
    of_part = std::max(of_part, static_cast<float>(length));
  }

  /// The rules see only an address's place in its line, but arguments matter in full.
  std::uint64_t key_of(const PackedWarp& warp) const {
    std::uint64_t key = mix(tables_ + rank_, warp.used_slots);
    const Address* base = warp.bases.data();
    for (const unsigned slot : SetBits(warp.used_slots)) {
      key = mix(key, (argument_slots_ & bit(slot)) != 0 ? *base : *base % kLineBytes);
      ++base;
    }
    key = hash_of(std::as_bytes(warp.head), key ^ argument_slots_);
    return warp.tail.empty() ? key : hash_of(std::as_bytes(warp.tail), key);
  }

  [[gnu::noinline]] void take_new_warp(const PackedWarp& packed, Stretch& stretch) {
    if (!classifier_) {
      classifier_.emplace(survey_.kernel, owner_.gpu_);
    }
    WarpClass made = classifier_->classify(stream_, reader_, packed, rank_);
    if (stream_.done()) {
      argument_slots_ |= classifier_->argument_slots();
      use(keep(key_of(packed), std::move(made)), packed, stretch);
      return;
    }
    for (; !made.counts->executed.empty();
         made = classifier_->classify(stream_, reader_, packed, rank_)) {
      use(made, packed, stretch);
      add_uses();
    }
  }

  const WarpClass& keep(std::uint64_t key, WarpClass&& made) {
    if (owner_.class_bytes_ > kMostClassBytes) {
      add_uses();
      owner_.forget_classes();
    }
    const std::size_t bytes = made.host_bytes() + classifier_->take_new_bytes();
    owner_.class_bytes_ += bytes;
    return owner_.classes_.try_emplace(key, KnownClass{std::move(made), bytes}).first->second.warp;
  }

  void use(const WarpClass& used, const PackedWarp& packed, Stretch& stretch) {
    if (used.counts->uses++ == 0) {
      in_use_.push_back(used.counts.get());
    }
    stretch.demands += used.demands;
    for (const WarpClass::Site& site : used.sites) {
      const Line origin = site.origin_in(packed, maps_);
      note_pattern(site, origin);
      const bool writes = changes_data(site.kind);
      for (const WarpClass::LineRun& run : site.runs) {
        Line line = origin + run.first;
        count_in_allocations(site, line, run);
        for (unsigned left = run.count; left > 0; --left, line += run.stride) {
          owner_.shadow_.touch(line, static_cast<SectorMask>(run.sectors), writes);
        }
      }
    }
  }

  void note_pattern(const WarpClass::Site& site, Line origin) {
    const Line first = origin + site.runs.front().first;
    const bool by_map = site.origin == WarpClass::Site::Origin::TensorMap;
    std::optional<Line>& first_of_launch = sites_[site.instruction].first_line;
    if (!first_of_launch) {
      first_of_launch = first;
      survey_.placement = mix(survey_.placement, first);
    }
    const Line distance = first - (by_map ? origin : *first_of_launch);
    survey_.pattern = mix(survey_.pattern, site.pattern + site.instruction + scramble(distance));
  }

  void count_in_allocations(const WarpClass::Site& site, Line first,
                            const WarpClass::LineRun& run) {
    const bool prefetches = site.kind == RequestKind::Prefetch;
    if (owner_.allocations_.empty() || (site.by_tma && prefetches)) {
      return;
    }
    const AllocationCount what = site.kind == RequestKind::Read ? AllocationCount::ReadSectors
                                                                : AllocationCount::WriteSectors;
    SiteState& state = sites_[site.instruction];
    const auto holds = [&state](Line line) {
      return line - state.allocation.first < state.allocation.count;
    };
    const Line last = first + static_cast<Line>(std::int64_t{run.stride} * (run.count - 1));
    for (unsigned left = run.count; left > 0; first += run.stride) {
      if (!holds(first)) [[unlikely]] {
        find_allocation(state, first);
      }
      const unsigned lines = holds(last) ? left : 1;
      if (state.allocation.allocation) {
        survey_.allocation_counts[state.place][what] +=
            std::uint64_t{lines} * count_sectors(static_cast<SectorMask>(run.sectors));
      }
      left -= lines;
    }
  }

  [[gnu::noinline]] void find_allocation(SiteState& state, Line line) {
    state.allocation = owner_.allocations_.stretch_around(line, index_);
    if (const std::optional<std::size_t> allocation = state.allocation.allocation) {
      const auto [known, is_new] = places_.try_emplace(*allocation, survey_.allocations.size());
      if (is_new) {
        survey_.allocations.push_back(*allocation);
        survey_.allocation_counts.emplace_back();
      }
      state.place = known->second;
    }
  }

  void add_uses() {
    for (WarpCounts* used : in_use_) {
      used->add_uses_to(survey_.counters);
    }
    in_use_.clear();
  }

  void count_blocks() {
    Counts<MachineCount>& machine = survey_.counters.machine;
    machine[MachineCount::Blocks] = info_.recorded_blocks;
    machine[MachineCount::Warps] = info_.recorded_blocks * warps_per_block(info_);
    machine[MachineCount::EndedWarps] = machine[MachineCount::Warps];
  }

  Surveyor& owner_;
  const std::size_t index_;
  Survey survey_;
  const KernelInfo& info_;
  const std::span<const TensorMap> maps_;
  BlockReader reader_;
  const std::uint64_t tables_;
  std::uint64_t& argument_slots_;
  std::optional<WarpClassifier> classifier_;  ///< Made for the first warp of a new class.
  WarpStream stream_;

  std::uint64_t next_index_ = 0;
  unsigned part_bits_ = 0;
  unsigned rank_ = 0;
  std::uint64_t last_key_ = 0;
  KnownClass* last_class_ = nullptr;
  std::vector<WarpCounts*> in_use_;
  std::vector<SiteState> sites_;
  std::unordered_map<std::size_t, std::size_t> places_;
};

Survey Surveyor::survey(std::size_t kernel) {
  return Pass(*this, kernel, trace_.open_kernel(kernel)).run();
}

/// Warps that depend on their data seldom recur, and must not displace those that do.
void Surveyor::forget_classes() {
  std::erase_if(classes_, [this](const auto& entry) {
    class_bytes_ -= entry.second.has_recurred ? 0 : entry.second.bytes;
    return !entry.second.has_recurred;
  });
  if (class_bytes_ > kMostClassBytes / 4 * 3) {
    classes_.clear();
    class_bytes_ = 0;
  }
}

/// The model's instruction caches tell kernels apart by their names.
std::uint64_t Surveyor::code_of(std::size_t index, const KernelReader& kernel) {
  const auto [known, is_new] = code_hashes_.try_emplace(trace_.code_of(index));
  if (is_new) {
    known->second = hash_of_code(kernel.code());
  }
  return hash_of(std::as_bytes(std::span(kernel.info().name)), known->second);
}

/// Only its end can be left in the cache.
void Surveyor::note_transfer(const ByteRange& range, bool writes) {
  const std::uint64_t lines = std::min(range.lines(), gpu_.l2.size / kLineBytes + 1);
  const Line end = range.first_line() + range.lines();
  for (Line line = end - lines; line < end; ++line) {
    shadow_.touch(line, kAllSectors, writes);
  }
  Demands ignored;
  shadow_.take(ignored);
}

}  // namespace gpusim
