#include "report/page_store.hpp"

#include <fmt/core.h>

#include <ostream>

#include "render/page.hpp"

namespace gpusim {
namespace {

/// As in page/store.js.
constexpr std::size_t kPartsInABatch = 128;

}  // namespace

std::size_t PageStore::add(const Json& data) {
  const std::string text = dump(data);
  const auto [entry, is_new] = numbers_.emplace(std::hash<std::string>()(text), numbers_.size());
  if (is_new) {
    batch_ += (batch_.empty() ? "[" : ",\n") + text;
    bytes_ += text.size();
    if (numbers_.size() % kPartsInABatch == 0) {
      write_batch();
    }
  }
  return entry->second;
}

void PageStore::finish() {
  if (!batch_.empty()) {
    write_batch();
  }
}

void PageStore::write_batch() {
  out_ << page_data(fmt::format("batch-{}", (numbers_.size() - 1) / kPartsInABatch), batch_ + "]");
  batch_.clear();
}

}  // namespace gpusim
