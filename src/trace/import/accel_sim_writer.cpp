#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>

#include "base/bits.hpp"
#include "base/output_file.hpp"
#include "gpusim/error.hpp"
#include "isa/arguments.hpp"
#include "isa/opcodes.hpp"
#include "trace/formats.hpp"
#include "trace/import/accel_sim_code.hpp"
#include "trace/import/accel_sim_header.hpp"
#include "trace/kernel_walk.hpp"

namespace gpusim {
namespace {

// Far from any address that a GPU gives out, and in the order that Accel-Sim assumes.
constexpr Address kSharedBase = 0x7ffe00000000;
constexpr Address kLocalBase = kSharedBase + kWindowBytes;
/// Accel-Sim takes address 0 for no access, so a trace that uses it is moved up by this much.
constexpr Address kShiftFromZero = Address{1} << 40;
constexpr std::size_t kMostSources = 4;

/// Those of sm_86, the newest architecture that Accel-Sim knows.
constexpr std::string_view kAmpereMnemonics =
    "ATOM ATOMG ATOMS B2R BAR BMMA BMOV BMSK BPT BRA BREAK BREV BRX BRXU BSSY BSYNC CALL CCTL CS2R"
    " DADD DEPBAR DFMA DMMA DMUL DSETP ERRBAR EXIT F2F F2FP F2I FADD FCHK FFMA FLO FMNMX FMUL FRND"
    " FSEL FSET FSETP HADD2 HFMA2 HMMA HMUL2 HSET2 HSETP2 I2F I2I IABS IADD IADD3 IDP IMAD IMMA"
    " IMNMX IMUL ISCADD ISETP JMP LD LDC LDG LDGDEPBAR LDGSTS LDL LDS LDSM LEA LEPC LOP LOP3 MATCH"
    " MEMBAR MOV MOVM MUFU NANOSLEEP NOP P2R PLOP3 POPC PRMT R2P R2UR RED RET S2R S2UR SEL SGXT SHF"
    " SHFL SHL SHR ST STG STL STS TEX TLD TLD4 TXD TXQ UFLO UIADD3 UIMAD UISETP ULDC ULEA ULOP3"
    " UMOV UPLOP3 UPOPC UPRMT USEL USHF VOTE VOTEU WARPSYNC YIELD";

/// The code as the format can hold it. Hopper's operations lose their arguments, and an access to
/// another block's shared memory becomes one to the block's own.
std::vector<Instruction> lowered_code(const KernelCode& code) {
  std::vector<Instruction> lowered = code.instructions;
  for (Instruction& instruction : lowered) {
    if (is_hopper_operation(instruction.operation)) {
      instruction.operation = Operation::Compute;
      instruction.address_sets = 0;
      instruction.bytes = 0;
      classify_opcode(instruction);
    } else if (instruction.space == Space::Cluster) {
      instruction.space = Space::Shared;
    }
  }
  return lowered;
}

/// An opcode that Accel-Sim knows, and that reads back as the same access.
std::string exported_opcode(const Instruction& instruction) {
  const Instruction implied = decode_opcode(instruction.opcode);
  const bool space_agrees =
      implied.space == instruction.space || is_generic_access(instruction.opcode);
  const bool agrees = space_agrees && implied.operation == instruction.operation &&
                      implied.bytes == instruction.bytes && !instruction.opcode.empty() &&
                      implied.cache_policy == instruction.cache_policy &&
                      split_words(printable(instruction.opcode)).front() == instruction.opcode;
  std::string opcode = agrees ? instruction.opcode : usual_opcode(instruction);
  if (is_one_of(opcode, kAmpereMnemonics)) {
    return opcode;
  }
  Instruction stand_in = instruction;
  stand_in.operation = stored_operation(instruction.operation);
  if (stand_in.operation == Operation::MatrixStore) {
    stand_in.operation = Operation::Store;
  }
  if (stand_in.operation == Operation::Store && stand_in.space == Space::Texture) {
    stand_in.space = Space::Global;
  }
  return usual_opcode(stand_in) + std::string(kStandInMark) + opcode;
}

std::vector<std::string> general_registers(const std::vector<Operand>& operands) {
  std::vector<std::string> names;
  for (const Operand& operand : operands) {
    if (operand.first < kFirstUniformRegister) {
      names.push_back(register_name(operand.first));
    }
  }
  return names;
}

/// What is the same in each line of one static instruction.
struct FixedFields {
  explicit FixedFields(const Instruction& instruction) {
    std::vector<std::string> destinations = general_registers(instruction.destinations);
    std::vector<std::string> sources = general_registers(instruction.sources);
    const bool reaches_memory = instruction.space != Space::None;
    const bool has_address_register = std::ranges::any_of(
        instruction.sources,
        [](const Operand& each) { return each.first < kFirstUniformRegister && each.slot == 0; });
    if (reaches_memory && !has_address_register) {
      sources.insert(sources.begin(), "R255");
    }
    if (destinations.empty() && lists_result_as_source(instruction)) {
      sources.insert(sources.begin(), "R255");
    }
    sources.resize(std::min(sources.size(), kMostSources));
    const std::string opcode = exported_opcode(instruction);
    is_generic = is_generic_access(opcode);
    addressing = addressing_lanes(instruction.opcode);
    has_addresses =
        instruction.address_sets > 0 || (reaches_memory && instruction.unit == Unit::LoadStore);
    fields = fmt::format("{} {} {}{}{} {}", destinations.empty() ? "0" : "1 " + destinations[0],
                         opcode, sources.size(), sources.empty() ? "" : " ",
                         fmt::join(sources, " "), has_addresses ? instruction.bytes : 0);
    immediate = instruction.barrier.threads + instruction.pending_groups;
    immediate = immediate > 0 ? immediate : instruction.barrier.number;
  }

  std::string fields;
  bool is_generic = false;
  bool has_addresses = false;
  LaneMask addressing = kAllLanes;
  std::uint32_t immediate = 0;
};

void print_addresses(std::string& text, LaneMask mask, const LaneArray& addresses) {
  const auto out = std::back_inserter(text);
  if (mask == 0) {
    text += " 1 0x0 0";
    return;
  }
  const int first = std::countr_zero(mask);
  const auto stride = stride_of({.mask = mask, .offsets = &addresses});
  const bool unbroken =
      mask >> first == first_lanes(std::popcount(mask)) && !std::has_single_bit(mask);
  if (unbroken && stride && std::in_range<std::int32_t>(static_cast<std::int64_t>(*stride))) {
    fmt::format_to(out, " 1 {:#x} {}", addresses[first], static_cast<std::int64_t>(*stride));
    return;
  }
  fmt::format_to(out, " 2 {:#x}", addresses[first]);
  Address previous = addresses[first];
  for (const unsigned lane : SetBits(mask & (mask - 1))) {
    const Address address = addresses[lane];
    fmt::format_to(out, " {}", static_cast<std::int64_t>(address - previous));
    previous = address;
  }
}

/// Accel-Sim takes an asynchronous copy's shared line for one more load. So those lines are left
/// out, unless a reader would then get the bank conflicts wrong or take two copies for a pair.
bool needs_copy_pairs(const KernelReader& kernel, const std::vector<Instruction>& code) {
  if (std::ranges::count(code, 2, &Instruction::address_sets) == 0) {
    return false;
  }
  const Instruction* previous = nullptr;
  for (ExecutionCursor cursor(kernel); !cursor.done(); cursor.advance()) {
    const Instruction& instruction = code[cursor->instruction];
    if (instruction.address_sets == 2) {
      const LaneAddresses& destination = cursor->address_sets[1];
      if ((std::popcount(destination.mask) > 1 && stride_of(destination) != instruction.bytes) ||
          (previous != nullptr && previous->pc == instruction.pc)) {
        return true;
      }
    }
    previous = &instruction;
  }
  return false;
}

class KernelPrinter {
 public:
  KernelPrinter(const KernelReader& kernel, Address global_shift, std::ostream& output)
      : kernel_(kernel),
        code_(lowered_code(kernel.code())),
        global_shift_(global_shift),
        output_(output),
        forms_(code_.begin(), code_.end()) {}

  /// Returns how many EXIT instructions it added.
  std::uint64_t print() {
    refuse_mostly_empty_grid();
    print_header();
    // A warp's count of lines comes before them, and a warp may be too long to hold.
    ExecutionCursor counter(kernel_);
    ExecutionCursor printer(kernel_);
    const KernelInfo& info = kernel_.info();
    for (std::uint64_t block = 0; block < info.grid.volume(); ++block) {
      output_ << fmt::format("#BEGIN_TB\n\nthread block = {},{},{}\n\n", block % info.grid.x,
                             block / info.grid.x % info.grid.y, block / info.grid.x / info.grid.y);
      for (std::uint32_t warp = 0; warp < warps_per_block(info); ++warp) {
        print_warp({block, warp}, counter, printer);
      }
      output_ << "#END_TB\n\n";
    }
    return added_exits_;
  }

 private:
  /// A few bytes of another format can claim such a grid, which here would fill any disk.
  void refuse_mostly_empty_grid() const {
    constexpr std::uint64_t kMostEmptyBlocks = 1 << 24;
    const std::uint64_t empty = kernel_.info().grid.volume() - kernel_.block_count();
    if (empty > kMostEmptyBlocks) {
      throw InputError(fmt::format(
          "Accel-Sim's format lists every block, and kernel {} has {} with no instruction; an "
          "export may have {}",
          quote(kernel_.info().name), with_thousands(empty), with_thousands(kMostEmptyBlocks)));
    }
  }

  void print_header() {
    const KernelInfo& info = kernel_.info();
    output_ << fmt::format(
        "-kernel name = {}\n-kernel id = {}\n-grid dim = ({},{},{})\n-block dim = ({},{},{})\n"
        "-shmem = {}\n-nregs = {}\n-binary version = {}\n-cuda stream id = {}\n"
        "-shmem base_addr = {:#018x}\n-local mem base_addr = {:#018x}\n-nvbit version = none\n"
        "-accelsim tracer version = 5\n-enable lineinfo = {:d}\n-original binary version = {}\n\n"
        "#traces format = [line_num] PC mask dest_num [reg_dests] opcode src_num [reg_srcs] "
        "mem_width [adrrescompress?] [mem_addresses] immediate\n\n",
        printable(info.name), info.number, info.grid.x, info.grid.y, info.grid.z, info.block.x,
        info.block.y, info.block.z, info.shared_bytes, info.registers_per_thread,
        info.architecture == 80 ? 80 : 86, info.stream, kSharedBase, kLocalBase, has_source_lines_,
        info.architecture);
  }

  void print_warp(WarpId warp, ExecutionCursor& counter, ExecutionCursor& printer) {
    LaneMask live =
        first_lanes(kernel_.info().block.volume() - std::uint64_t{warp.warp} * kWarpSize);
    std::uint64_t count = 0;
    for (; !counter.done() && counter->warp == warp; counter.advance()) {
      count += needs_destination_line(*counter) ? 2 : 1;
      live &= code_[counter->instruction].operation == Operation::Exit ? ~counter->mask : kAllLanes;
    }
    output_ << fmt::format("warp = {}\ninsts = {}\n", warp.warp, count + (live != 0 ? 1 : 0));
    for (; !printer.done() && printer->warp == warp; printer.advance()) {
      if (needs_destination_line(*printer)) {
        print_line(*printer, 1);
      }
      print_line(*printer, 0);
    }
    if (live != 0) {
      output_ << fmt::format("{}fff0 {:08x} 0 EXIT 0 0 0 \n", has_source_lines_ ? "0 " : "", live);
      ++added_exits_;
    }
    output_ << '\n';
  }

  bool needs_destination_line(const Execution& execution) const {
    return writes_copy_pairs_ && code_[execution.instruction].address_sets == 2;
  }

  Address window_for(const Execution& execution, std::size_t set) const {
    const Space space = set == 1 ? Space::Shared : code_[execution.instruction].space;
    if (space == Space::Global || space == Space::Texture) {
      return global_shift_;
    }
    if (set == 0 && !forms_[execution.instruction].is_generic) {
      return 0;
    }
    return space == Space::Shared ? kSharedBase : kLocalBase;
  }

  void print_line(const Execution& execution, std::size_t set) {
    const Instruction& instruction = code_[execution.instruction];
    const FixedFields& form = forms_[execution.instruction];
    LaneMask mask = form.has_addresses && execution.address_sets.empty() ? 0 : execution.mask;
    LaneArray addresses{};
    if (instruction.address_sets > 0) {
      const bool in_cluster =
          kernel_.code().instructions[execution.instruction].space == Space::Cluster;
      const LaneAddresses& given = execution.address_sets[set];
      const Address window = window_for(execution, set);
      for (const unsigned lane : SetBits(given.mask)) {
        addresses[lane] = window + (in_cluster ? offset_of(given[lane]) : given[lane]);
      }
      // The format has one mask: only zero-filling copies and ldmatrix imply a narrower one.
      const bool implied =
          execution.address_sets.size() == 2 || given.mask == (mask & form.addressing);
      mask = implied ? mask : given.mask;
    }
    line_ = has_source_lines_ ? fmt::format("{} ", instruction.source_line) : "";
    fmt::format_to(std::back_inserter(line_), "{:04x} {:08x} {}", instruction.pc, mask,
                   form.fields);
    if (form.has_addresses) {
      print_addresses(line_, mask, addresses);
    }
    fmt::format_to(std::back_inserter(line_), " {} \n", form.immediate);
    output_ << line_;
  }

  const KernelReader& kernel_;
  std::vector<Instruction> code_;
  Address global_shift_;
  std::ostream& output_;
  std::vector<FixedFields> forms_;
  bool has_source_lines_ = std::ranges::any_of(code_, &Instruction::source_line);
  bool writes_copy_pairs_ = needs_copy_pairs(kernel_, code_);
  std::string line_;
  std::uint64_t added_exits_ = 0;
};

bool shapes_overlap(const Event& event) {
  return event.kind == Event::Kind::Priority || event.kind == Event::Kind::GraphBegin ||
         event.kind == Event::Kind::Programmatic;
}

bool uses_global_address_zero(const TraceFile& trace) {
  bool found = false;
  for (std::size_t index = 0; index < trace.kernel_count() && !found; ++index) {
    const KernelReader kernel = trace.open_kernel(index);
    for_each_execution(kernel, [&](const Execution& execution) {
      const Space space = kernel.code().instructions[execution.instruction].space;
      if (!execution.address_sets.empty() && (space == Space::Global || space == Space::Texture)) {
        const LaneAddresses& set = execution.address_sets.front();
        for (const unsigned lane : SetBits(set.mask)) {
          found = found || set[lane] == 0;
        }
      }
    });
  }
  return found;
}

}  // namespace

std::vector<Note> write_accel_sim(const TraceFile& trace, const std::filesystem::path& folder) {
  const Address shift = uses_global_address_zero(trace) ? kShiftFromZero : 0;
  std::uint64_t added_exits = 0;
  std::uint64_t dropped_events = 0;
  std::uint64_t hopper_kernels = 0;
  OutputFile list(folder / "kernelslist.g");
  for (const Event& event : trace.events()) {
    if (event.kind == Event::Kind::Launch) {
      const std::string name = fmt::format("kernel-{}.traceg", event.kernel + 1);
      OutputFile file(folder / name);
      const KernelReader kernel = trace.open_kernel(event.kernel);
      added_exits += KernelPrinter(kernel, shift, file.stream()).print();
      hopper_kernels += format_version_for(kernel.info(), kernel.code()) > 1 ? 1 : 0;
      file.commit();
      list.stream() << name << '\n';
    } else if (event.kind == Event::Kind::Copy && event.direction == CopyDirection::HostToDevice) {
      list.stream() << fmt::format("MemcpyHtoD,{:#018x},{}\n", event.address + shift, event.bytes);
    } else {
      ++dropped_events;
    }
  }
  list.commit();

  std::vector<Note> notes;
  if (shift != 0) {
    notes.push_back(
        {.text = "Accel-Sim ignores address 0, so 2^40 was added to global addresses."});
  }
  if (added_exits > 0) {
    notes.push_back(
        {.text = fmt::format("Accel-Sim needs every thread to end, so an EXIT was added to {}.",
                             count_of(added_exits, "warp"))});
  }
  if (dropped_events > 0) {
    notes.push_back(
        {.text = fmt::format(
             "Accel-Sim's list holds only launches and copies to the GPU; it leaves out {}.",
             count_of(dropped_events, "other host event"))});
  }
  if (hopper_kernels > 0) {
    notes.push_back(
        {Note::Level::Warning,
         fmt::format("The export of {} has no clusters, and its TMA copies, mbarriers, wgmma and "
                     "st.async have no arguments, so their traffic and waits are lost. Accesses to "
                     "another block's shared memory go to the block's own.",
                     count_of(hopper_kernels, "kernel"))});
  }
  if (std::ranges::any_of(trace.events(), shapes_overlap)) {
    notes.push_back({.text = "Accel-Sim has no priorities, graphs or programmatic launches: each "
                             "kernel is an ordinary launch, and a graph's branches are streams."});
  }
  return notes;
}

}  // namespace gpusim
