#include "trace/native/code_cache.hpp"

#include <algorithm>

#include "isa/checks.hpp"
#include "isa/opcodes.hpp"
#include "trace/native/record_codec.hpp"

namespace gpusim {
namespace {

/// Every kernel of a text trace has code of its own, which is never asked for again.
constexpr std::size_t kMostCachedCodes = 512;

}  // namespace

std::shared_ptr<const KernelCode> CodeCache::code_at(const File& file, std::uint64_t offset) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = by_offset_.find(offset); found != by_offset_.end()) {
    entries_.splice(entries_.begin(), entries_, found->second);
    return entries_.front().code;
  }
  entries_.push_front(read(file, offset));
  by_offset_[offset] = entries_.begin();
  bytes_ += entries_.front().bytes;
  while (entries_.size() > (bytes_ > limit_ ? 1 : kMostCachedCodes)) {
    bytes_ -= entries_.back().bytes;
    by_offset_.erase(entries_.back().offset);
    entries_.pop_back();
  }
  return entries_.front().code;
}

CodeCache::Entry CodeCache::read(const File& file, std::uint64_t offset) {
  MemoryBudget budget(file);
  auto code = read_record<KernelCode>(budget, offset, SectionKind::Code);
  if (const auto fault = code_fault(code)) {
    fail_damaged(file.name(), *fault);
  }
  std::ranges::for_each(code.instructions, classify_opcode);
  return {offset, budget.spent(), std::make_shared<const KernelCode>(std::move(code))};
}

}  // namespace gpusim
