#include "trace/trace_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/checks.hpp"
#include "isa/opcodes.hpp"
#include "trace/native/records.hpp"
#include "trace/native/sections.hpp"

namespace gpusim {
namespace {

constexpr std::size_t kRecentCodeCount = 32;
/// Only one larger than this is kept.
constexpr std::uint64_t kLargeCodeBytes = std::uint64_t{8} << 20;

template <typename Record>
Record read_record(const File& file, std::uint64_t offset, SectionKind kind, Allowance& allowance) {
  return decode_record<Record>(read_section(file, offset, kind, allowance), allowance);
}

/// The headers of a file's sections, up to its end or to the first that is not whole.
std::vector<Section> list_sections(const File& file, TraceFile::Ending ending) {
  std::vector<Section> sections;
  std::uint64_t offset = read_file_header(file);
  while (const auto section = read_section_header(file, offset)) {
    offset = section->end();
    if (section->kind == SectionKind::End) {
      if (offset != file.size()) {
        fail_damaged(file.name(), "more bytes follow its end");
      }
      return sections;
    }
    sections.push_back(*section);
  }
  if (ending == TraceFile::Ending::Required) {
    const auto kernels = std::ranges::count(sections, SectionKind::Kernel, &Section::kind);
    throw InputError(fmt::format("{}: the trace is cut off or damaged at byte {}, after {}",
                                 file.name(), offset, count_of(kernels, "whole kernel")));
  }
  return sections;
}

/// With launches. Counting first refuses a file with too many before any of them takes memory.
std::uint64_t count_events(const File& file, const std::vector<Section>& sections) {
  Allowance allowance(file);
  std::uint64_t total = 0;
  for (const Section& section : sections) {
    std::uint64_t count = section.kind == SectionKind::Kernel ? 1 : 0;
    if (section.kind == SectionKind::Events) {
      const Bytes content = read_section(file, section.offset, section.kind, allowance);
      count = ByteReader(content, file.name()).number();
    }
    allowance.spend(count, sizeof(Event));
    total += count;
  }
  return total;
}

/// Notes are shown as they are, so they are made safe here.
Note checked(Note note, const File& file, Allowance& allowance) {
  constexpr std::uint64_t kLongestEscape = 4;
  if (note.level > Note::Level::Incomplete) {
    fail_damaged(file.name(), "a note has an unknown level");
  }
  allowance.spend(note.text.size(), kLongestEscape);
  note.text = printable(note.text);
  return note;
}

KernelInfo checked(KernelInfo info, const File& file, Allowance& allowance) {
  if (const auto fault = launch_fault(info)) {
    fail_damaged(file.name(), *fault);
  }
  if (info.recorded_blocks > info.grid.volume()) {
    fail_damaged(file.name(), "a kernel has more blocks than its grid");
  }
  for (Note& note : info.notes) {
    note = checked(std::move(note), file, allowance);
  }
  return info;
}

Event checked(Event event, const File& file) {
  if (event.kind == Event::Kind::Launch || event.kind > Event::Kind::NonBlocking ||
      event.direction > CopyDirection::DeviceToDevice) {
    fail_damaged(file.name(), "an event has an unknown kind");
  }
  return event;
}

}  // namespace

std::shared_ptr<const TraceFile> TraceFile::open(const std::filesystem::path& path, Ending ending) {
  return std::make_shared<const TraceFile>(File::open(path), "native", ending);
}

TraceFile::TraceFile(File file, std::string format, Ending ending)
    : file_(std::make_shared<const File>(std::move(file))), format_(std::move(format)) {
  const std::vector<Section> sections = list_sections(*file_, ending);
  events_.reserve(count_events(*file_, sections));
  Allowance allowance(*file_);
  for (const Section& section : sections) {
    take(section, allowance);
  }
}

void TraceFile::take(const Section& section, Allowance& allowance) {
  const File& file = *file_;
  if (section.kind == SectionKind::Provenance) {
    provenance_ = read_record<Provenance>(file, section.offset, section.kind, allowance);
  } else if (section.kind == SectionKind::Note) {
    auto note = read_record<Note>(file, section.offset, section.kind, allowance);
    notes_.push_back(checked(std::move(note), file, allowance));
  } else if (section.kind == SectionKind::Events) {
    for (Event& event :
         read_record<std::vector<Event>>(file, section.offset, section.kind, allowance)) {
      events_.push_back(checked(std::move(event), file));
    }
  } else if (section.kind == SectionKind::Kernel) {
    auto record = read_record<KernelRecord>(file, section.offset, section.kind, allowance);
    events_.push_back({.kernel = kernels_.size(), .stream = record.info.stream});
    kernels_.push_back(checked(std::move(record.info), file, allowance));
    locations_.push_back({record.code_offset, record.index_offset});
  }
}

KernelReader TraceFile::open_kernel(std::size_t index) const {
  const Location& location = locations_.at(index);
  Allowance allowance(*file_);
  return {file_, kernels_[index], code_at(location.code),
          read_record<KernelIndex>(*file_, location.index, SectionKind::Index, allowance)};
}

std::shared_ptr<const KernelCode> TraceFile::code_at(std::uint64_t offset) const {
  const std::scoped_lock lock(code_mutex_);
  if (const auto found = recent_code_.find(offset); found != recent_code_.end()) {
    return found->second;
  }
  Allowance allowance(*file_);
  auto code = read_record<KernelCode>(*file_, offset, SectionKind::Code, allowance);
  if (const auto fault = code_fault(code)) {
    fail_damaged(file_->name(), *fault);
  }
  std::ranges::for_each(code.instructions, classify_opcode);
  if (recent_code_.size() == kRecentCodeCount || allowance.spent() > kLargeCodeBytes) {
    recent_code_.clear();
  }
  return recent_code_[offset] = std::make_shared<const KernelCode>(std::move(code));
}

}  // namespace gpusim
