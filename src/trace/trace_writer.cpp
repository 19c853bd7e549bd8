#include "trace/trace_writer.hpp"

#include <fmt/core.h>
#include <lzma.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/checks.hpp"
#include "isa/opcodes.hpp"
#include "trace/native/regrouper.hpp"
#include "trace/native/shape_table.hpp"
#include "trace/native/stream_encoder.hpp"

namespace gpusim {
namespace {

constexpr int kSpoolLevel = 1;
constexpr int kArchiveLevel = 9;
constexpr std::size_t kEventsPerSection = 4096;

/// Nobody reads more than this, and each is compared with all the others.
constexpr std::size_t kMostNotes = 1000;

/// Adds the note unless it is there. Past the limit, only one that says what a trace lacks is kept.
void add_once(std::vector<Note>& notes, const Note& note) {
  const std::size_t room = note.level == Note::Level::Incomplete ? 2 * kMostNotes : kMostNotes;
  if (notes.size() < room && std::ranges::find(notes, note) == notes.end()) {
    notes.push_back(note);
  }
}

void require(bool promise_kept, const char* what) {
  if (!promise_kept) [[unlikely]] {
    throw std::logic_error(what);
  }
}

}  // namespace

struct TraceWriter::State {
  State(File file, int level) : output(std::move(file), level) {}

  SectionWriter& between_kernels() {
    require(!kernel_open, "a trace was written to while one of its kernels was open");
    return output;
  }

  void write_events() {
    if (!events.empty()) {
      between_kernels().write_section(SectionKind::Events, encode_record(events));
      events.clear();
    }
  }

  void write_notes() {
    for (; notes_written < notes.size(); ++notes_written) {
      between_kernels().write_section(SectionKind::Note, encode_record(notes[notes_written]));
    }
  }

  std::uint64_t write_code_once(const KernelCode& code) {
    const Bytes bytes = encode_record(code);
    const std::pair key(lzma_crc64(bytes.data(), bytes.size(), 0), bytes.size());
    const auto [entry, is_new] = code_offsets.try_emplace(key);
    if (is_new) {
      entry->second = output.write_section(SectionKind::Code, bytes);
    }
    return entry->second;
  }

  SectionWriter output;
  bool kernel_open = false;
  std::uint64_t last_kernel_number = 0;
  std::vector<Event> events;
  std::vector<Note> notes;
  std::size_t notes_written = 0;
  std::map<std::pair<std::uint64_t, std::size_t>, std::uint64_t> code_offsets;
};

TraceWriter::TraceWriter() : state_(std::make_unique<State>(File::temporary(), kSpoolLevel)) {}

TraceWriter::TraceWriter(const std::filesystem::path& path)
    : state_(std::make_unique<State>(File::create(path), kArchiveLevel)) {}

TraceWriter::~TraceWriter() = default;

void TraceWriter::set_provenance(const Provenance& provenance) {
  state_->between_kernels().write_section(SectionKind::Provenance, encode_record(provenance));
}

void TraceWriter::add_note(const Note& note) {
  add_once(state_->notes, note);
}

void TraceWriter::add_event(const Event& event) {
  require(event.kind != Event::Kind::Launch, "a launch is added by finishing its kernel");
  require(!state_->kernel_open, "an event was added while a kernel was open");
  state_->events.push_back(event);
  if (state_->events.size() == kEventsPerSection) {
    state_->write_events();
  }
}

std::shared_ptr<const TraceFile> TraceWriter::finish(std::string format) {
  state_->write_events();
  state_->write_notes();
  SectionWriter& output = state_->between_kernels();
  output.end_section(output.begin_section(), SectionKind::End);
  return std::make_shared<const TraceFile>(output.close(), std::move(format));
}

struct KernelWriter::State {
  State(TraceWriter::State& owner, KernelInfo launch, AppendOrder promised)
      : trace(owner),
        info(std::move(launch)),
        order(promised),
        data_offset(trace.between_kernels().begin_section()),
        encoder(trace.output, code, info) {}

  void append(WarpId warp, const Step& step) {
    info.warp_instructions += step.count;
    ++sites[step.first].runs_started;
    ++sites[step.first + step.count - 1].runs_ended;
    if (order == AppendOrder::WarpByWarp) {
      encoder.append(warp, step);
      return;
    }
    if (order == AppendOrder::BlockByBlock && std::exchange(held_block, warp.block) != warp.block) {
      drain();
    }
    regrouper.append(warp, step);
  }

  void check_run(std::uint32_t first, std::uint32_t count) {
    require(std::uint64_t{first} + count <= code.instructions.size(),
            "an instruction outside the code was appended");
    if (sites.size() < code.instructions.size()) {
      sites.resize(code.instructions.size());
    }
  }

  void drain() {
    regrouper.drain([this](WarpId warp, const Step& step) { encoder.append(warp, step); });
  }

  void add_warnings() {
    std::map<std::string, std::uint64_t> unknown;
    std::uint64_t executions = 0;
    for (std::size_t index = 0; index < sites.size(); ++index) {
      executions += sites[index].runs_started;
      if (executions > 0 && !is_known_opcode(code.instructions[index].opcode)) {
        unknown[code.instructions[index].opcode] += executions;
      }
      executions -= sites[index].runs_ended;
    }
    for (const auto& [opcode, count] : unknown) {
      add_once(info.notes,
               {Note::Level::Warning,
                fmt::format("The opcode {} is unknown. It ran {}, and is timed as integer "
                            "arithmetic apart from any memory access.",
                            quote(opcode), count_of(count, "time"))});
    }
    if (global_loads > 1 && !any_global_load_address) {
      add_once(info.notes, {Note::Level::Warning,
                            "Every global load is at address 0: the trace looks broken."});
    }
  }

  /// What is kept for each static instruction.
  struct Site {
    std::uint64_t runs_started = 0;
    std::uint64_t runs_ended = 0;
    std::array<std::uint32_t, 2> last_shapes{};
  };

  TraceWriter::State& trace;
  KernelInfo info;
  KernelCode code;
  AppendOrder order;
  std::uint64_t data_offset;
  std::vector<Site> sites;
  ShapeTable shapes;
  Regrouper regrouper;
  StreamEncoder encoder;
  std::uint64_t held_block = 0;
  std::uint64_t global_loads = 0;
  bool any_global_load_address = false;
  bool finished = false;
};

KernelWriter::KernelWriter(TraceWriter& trace, KernelInfo info, AppendOrder order) {
  if (const auto fault = launch_fault(info)) {
    throw InputError(fmt::format("kernel {}: {}", quote(info.name), *fault));
  }
  trace.state_->write_events();
  info.warp_instructions = 0;
  if (info.number == 0) {
    info.number = trace.state_->last_kernel_number + 1;
  }
  state_ = std::make_unique<State>(*trace.state_, std::move(info), order);
  trace.state_->kernel_open = true;
}

KernelWriter::~KernelWriter() {
  if (!state_->finished) {
    state_->trace.output.rewind(state_->data_offset);
    state_->trace.kernel_open = false;
  }
}

KernelInfo& KernelWriter::info() {
  return state_->info;
}

KernelCode& KernelWriter::code() {
  return state_->code;
}

std::uint32_t KernelWriter::add_instruction(Instruction instruction) {
  auto& instructions = state_->code.instructions;
  if (instructions.size() >= kMaxStaticInstructions) {
    throw InputError(fmt::format("kernel {} has over {} different instructions",
                                 quote(state_->info.name), with_thousands(kMaxStaticInstructions)));
  }
  instructions.push_back(std::move(instruction));
  return static_cast<std::uint32_t>(instructions.size() - 1);
}

void KernelWriter::append(WarpId warp, std::uint32_t instruction, LaneMask mask,
                          std::span<const LaneAddresses> address_sets) {
  State& state = *state_;
  state.check_run(instruction, 1);
  const Instruction& decoded = state.code.instructions[instruction];
  std::array<LaneAddresses, 2> sets;
  require(address_sets.size() == decoded.address_sets && address_sets.size() <= sets.size(),
          "an instruction was appended with the wrong number of address sets");
  for (std::size_t set = 0; set < address_sets.size(); ++set) {
    sets[set] = state.shapes.classify(address_sets[set], state.sites[instruction].last_shapes[set]);
  }
  if (sets[0].mask != 0 && decoded.space == Space::Global && decoded.operation == Operation::Load) {
    ++state.global_loads;
    state.any_global_load_address |= sets[0].shape != 0 || sets[0].base != 0;
  }
  state.append(warp, {instruction, 1, mask, std::span(sets).first(address_sets.size())});
}

void KernelWriter::append_run(WarpId warp, std::uint32_t first, std::uint32_t count,
                              LaneMask mask) {
  state_->check_run(first, count);
  const auto run = std::span(state_->code.instructions).subspan(first, count);
  require(std::ranges::none_of(run, &Instruction::address_sets),
          "a run with a memory access was appended without its addresses");
  if (count > 0) {
    state_->append(warp, {first, count, mask, {}});
  }
}

void KernelWriter::finish() {
  State& state = *state_;
  for (const auto& fault : {launch_fault(state.info), code_fault(state.code)}) {
    if (fault) {
      throw InputError(fmt::format("kernel {}: {}", quote(state.info.name), *fault));
    }
  }
  state.drain();
  const KernelIndex index{state.shapes.shapes(), state.encoder.finish()};
  state.info.recorded_blocks = state.encoder.block_count();
  state.add_warnings();

  TraceWriter::State& trace = state.trace;
  trace.output.end_section(state.data_offset, SectionKind::Data);
  state.finished = true;
  trace.kernel_open = false;
  trace.last_kernel_number = state.info.number;
  trace.write_notes();
  KernelRecord record{.info = state.info};
  record.code_offset = trace.write_code_once(state.code);
  record.index_offset = trace.output.write_section(SectionKind::Index, encode_record(index));
  trace.output.write_section(SectionKind::Kernel, encode_record(record));
  trace.output.flush();
}

}  // namespace gpusim
