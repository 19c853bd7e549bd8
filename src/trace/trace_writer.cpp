#include "trace/trace_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/checks.hpp"
#include "isa/opcodes.hpp"
#include "trace/missing_arguments.hpp"
#include "trace/native/record_codec.hpp"

namespace gpusim {
namespace {

constexpr int kSpoolLevel = 1;
constexpr int kArchiveLevel = 9;
constexpr std::size_t kEventsPerSection = 4096;

/// Each new note is compared with all the others, so their number is bounded.
constexpr std::size_t kMostNotes = 1000;

/// Adds the note unless it is there. Past the limit, only one that says what a trace lacks is kept.
void add_once(std::vector<Note>& notes, const Note& note) {
  const std::size_t room = note.level == Note::Level::Incomplete ? 2 * kMostNotes : kMostNotes;
  if (notes.size() < room && std::ranges::find(notes, note) == notes.end()) {
    notes.push_back(note);
  }
}

void require(bool condition, const char* what) {
  if (!condition) [[unlikely]] {
    throw std::logic_error(what);
  }
}

void refuse_fault(const KernelInfo& info, const std::optional<std::string>& fault) {
  if (fault) {
    throw InputError(fmt::format("kernel {}: {}", quote(info.name), *fault));
  }
}

}  // namespace

TraceWriter::TraceWriter() : output_(File::temporary(), kSpoolLevel) {}

TraceWriter::TraceWriter(const std::filesystem::path& path)
    : output_(File::create(path), kArchiveLevel) {}

void TraceWriter::set_provenance(const Provenance& provenance) {
  between_kernels().write_section(SectionKind::Provenance, encode_record(provenance));
}

void TraceWriter::add_note(const Note& note) {
  add_once(notes_, note);
}

void TraceWriter::add_event(const Event& event) {
  require(event.kind != Event::Kind::Launch, "a launch is added by finishing its kernel");
  require(!kernel_open_, "an event was added while a kernel was open");
  output_.require_version(format_version_for(event));
  events_.push_back(event);
  if (events_.size() == kEventsPerSection) {
    write_events();
  }
}

std::shared_ptr<const TraceFile> TraceWriter::so_far() {
  write_events();
  between_kernels().flush();
  if (!so_far_) {
    so_far_ = std::make_shared<TraceFile>(output_.file());
  }
  so_far_->read_up_to(output_.offset());
  return so_far_;
}

std::shared_ptr<const TraceFile> TraceWriter::finish(std::string format) {
  write_events();
  write_notes();
  output_.end_section(between_kernels().begin_section(), SectionKind::End);
  return std::make_shared<const TraceFile>(output_.close(), std::move(format));
}

SectionWriter& TraceWriter::between_kernels() {
  require(!kernel_open_, "a trace was written to while one of its kernels was open");
  return output_;
}

void TraceWriter::check_launch(const KernelInfo& info) const {
  refuse_fault(info, launch_fault(info));
  if (launch_check_) {
    launch_check_(info);
  }
}

void TraceWriter::begin_kernel(const KernelInfo& info) {
  check_launch(info);
  write_events();
  require(!kernel_open_, "a kernel was begun while another was open");
  data_.begin();
}

void TraceWriter::write_events() {
  if (!events_.empty()) {
    between_kernels().write_section(SectionKind::Events, encode_record(events_));
    events_.clear();
  }
}

void TraceWriter::write_notes() {
  for (; notes_written_ < notes_.size(); ++notes_written_) {
    between_kernels().write_section(SectionKind::Note, encode_record(notes_[notes_written_]));
  }
}

std::uint64_t TraceWriter::write_code_once(const KernelCode& code) {
  const ByteBuffer bytes = encode_record(code);
  const Fingerprint content = fingerprint_of(bytes);
  if (const std::uint64_t* stored = code_offsets_.find(content)) {
    return *stored;
  }
  const std::uint64_t offset = output_.write_section(SectionKind::Code, bytes);
  code_offsets_.add(content, offset);
  code_offsets_.keep_added();
  return offset;
}

void TraceWriter::end_kernel(const KernelInfo& info, KernelCode& code,
                             std::span<const TensorMap> tensor_maps) {
  output_.require_version(format_version_for(info, code, tensor_maps));
  last_kernel_number_ = info.number;
  for (Instruction& instruction : code.instructions) {
    instruction.operation = stored_operation(instruction.operation);
  }
  const KernelRecord record{info, write_code_once(code), data_.write_index()};
  output_.write_section(SectionKind::Kernel, encode_record(record));
  output_.flush();
}

void TraceWriter::add_kernel(const TraceFile& source, std::size_t kernel, std::uint64_t stream) {
  const KernelReader reader = source.open_kernel(kernel);
  KernelInfo info = reader.info();
  info.stream = stream;
  KernelIndex index = source.index_of(kernel);
  begin_kernel(info);
  data_.copy_frames(source.bytes(), info, index.frames);
  data_.end(std::move(index.shapes), std::move(index.tensor_maps));
  write_notes();
  KernelCode code = reader.code();
  end_kernel(info, code, reader.tensor_maps());
}

KernelWriter::KernelWriter(TraceWriter& trace, KernelInfo info, AppendOrder order)
    : trace_(trace), info_(std::move(info)), order_(order) {
  trace.begin_kernel(info_);
  info_.warp_instructions = 0;
  if (info_.number == 0) {
    info_.number = trace.last_kernel_number_ + 1;
  }
  trace.kernel_open_ = true;
}

KernelWriter::~KernelWriter() {
  if (!finished_) {
    trace_.data_.abandon();
    trace_.kernel_open_ = false;
  }
}

std::uint32_t KernelWriter::add_instruction(Instruction instruction) {
  if (code_.instructions.size() >= kMaxStaticInstructions) {
    throw InputError(fmt::format("kernel {} has over {} different instructions", quote(info_.name),
                                 with_thousands(kMaxStaticInstructions)));
  }
  code_.instructions.push_back(std::move(instruction));
  return static_cast<std::uint32_t>(code_.instructions.size() - 1);
}

std::uint32_t KernelWriter::add_tensor_map(const TensorMap& map) {
  for (auto [each, end] = maps_by_address_.equal_range(map.address); each != end; ++each) {
    if (tensor_maps_[each->second] == map) {
      return each->second;
    }
  }
  return append_tensor_map(map);
}

std::uint32_t KernelWriter::append_tensor_map(const TensorMap& map) {
  refuse_fault(info_, tensor_map_fault(map));
  const auto index = static_cast<std::uint32_t>(tensor_maps_.size());
  tensor_maps_.push_back(map);
  maps_by_address_.emplace(map.address, index);
  return index;
}

void KernelWriter::copy_tables(const KernelReader& kernel) {
  code_ = kernel.code();
  tensor_maps_.assign(kernel.tensor_maps().begin(), kernel.tensor_maps().end());
}

void KernelWriter::append(WarpId warp, std::uint32_t instruction, LaneMask mask,
                          std::span<const LaneAddresses> address_sets) {
  check_run(instruction, 1);
  const Instruction& decoded = code_.instructions[instruction];
  std::array<LaneAddresses, 2> sets;
  require(address_sets.size() == decoded.address_sets && address_sets.size() <= sets.size(),
          "an instruction was appended with the wrong number of address sets");
  for (std::size_t set = 0; set < address_sets.size(); ++set) {
    sets[set] = shapes_.classify(address_sets[set], sites_[instruction].last_shapes[set]);
  }
  if (sets[0].mask != 0 && decoded.space == Space::Global && decoded.operation == Operation::Load) {
    ++global_loads_;
    any_global_load_address_ |= sets[0].shape != 0 || sets[0].base != 0;
  }
  append_step(warp, {instruction, 1, mask, std::span(sets).first(address_sets.size())});
}

void KernelWriter::append_run(WarpId warp, std::uint32_t first, std::uint32_t count,
                              LaneMask mask) {
  check_run(first, count);
  const auto run = std::span(code_.instructions).subspan(first, count);
  require(std::ranges::none_of(run, &Instruction::address_sets),
          "a run with a memory access was appended without its addresses");
  if (count > 0) {
    append_step(warp, {first, count, mask, {}});
  }
}

void KernelWriter::finish() {
  refuse_fault(info_, launch_fault(info_));
  refuse_fault(info_, code_fault(code_));
  drain();
  encoder_.finish();
  info_.recorded_blocks = encoder_.block_count();
  add_warnings();

  trace_.data_.end(shapes_.shapes(), tensor_maps_);
  finished_ = true;
  trace_.kernel_open_ = false;
  trace_.write_notes();
  if (programmatic_) {
    trace_.add_event({.kind = Event::Kind::Programmatic, .stream = info_.stream});
    trace_.write_events();
  }
  trace_.end_kernel(info_, code_, tensor_maps_);
}

void KernelWriter::check_run(std::uint32_t first, std::uint32_t count) {
  require(std::uint64_t{first} + count <= code_.instructions.size(),
          "an instruction outside the code was appended");
  if (sites_.size() < code_.instructions.size()) {
    sites_.resize(code_.instructions.size());
  }
}

void KernelWriter::append_step(WarpId warp, const Step& step) {
  info_.warp_instructions += step.count;
  ++sites_[step.first].runs_started;
  ++sites_[step.first + step.count - 1].runs_ended;
  if (order_ == AppendOrder::WarpByWarp) {
    encoder_.append(warp, step);
    return;
  }
  if (order_ == AppendOrder::BlockByBlock && std::exchange(held_block_, warp.block) != warp.block) {
    drain();
  }
  regrouper_.append(warp, step);
}

void KernelWriter::drain() {
  regrouper_.drain([this](WarpId warp, const Step& step) { encoder_.append(warp, step); });
}

void KernelWriter::add_warnings() {
  std::map<std::string, std::uint64_t> unknown;
  std::set<std::string> without_arguments;
  std::uint64_t executions = 0;
  for (std::size_t index = 0; index < sites_.size(); ++index) {
    executions += sites_[index].runs_started;
    if (executions > 0 && !is_known_opcode(code_.instructions[index].opcode)) {
      unknown[code_.instructions[index].opcode] += executions;
    }
    if (executions > 0 && lacks_arguments(code_.instructions[index])) {
      without_arguments.emplace(mnemonic_of(code_.instructions[index].opcode));
    }
    executions -= sites_[index].runs_ended;
  }
  for (const auto& [opcode, count] : unknown) {
    add_once(info_.notes,
             {Note::Level::Warning,
              fmt::format("The opcode {} is unknown. It ran {}, and is timed as integer "
                          "arithmetic apart from any memory access.",
                          quote(opcode), count_of(count, "time"))});
  }
  if (!without_arguments.empty() && !is_incomplete(info_)) {
    add_once(info_.notes, missing_arguments_note(without_arguments));
  }
  if (global_loads_ > 1 && !any_global_load_address_) {
    add_once(info_.notes,
             {Note::Level::Warning, "Every global load is at address 0: the trace looks broken."});
  }
}

}  // namespace gpusim
