#include "capture/tensor_maps.hpp"

#include <algorithm>
#include <cstring>

#include "isa/tensor_descriptor.hpp"

namespace gpusim::capture {
namespace {

/// How many records may come between the load of a map from shared memory and its store.
constexpr std::size_t kMostRecordsBetween = 16;

/// The TMA reads only the first half of a CUtensorMap, and libraries pack such halves together.
constexpr std::size_t kBytesInUse = kTensorDescriptorBytes / 2;

std::optional<TensorMap> decoded(std::span<const std::uint8_t> bytes) {
  TensorDescriptorBytes whole{};
  std::copy_n(bytes.begin(), kBytesInUse, whole.begin());
  const std::optional<TensorDescriptor> descriptor = decode_tensor_descriptor(whole);
  return descriptor && !tensor_map_fault(descriptor->map) ? std::optional(descriptor->map)
                                                          : std::nullopt;
}

/// The map of which each lane of a load read a word.
std::optional<TensorMap> loaded_by(const Record& load) {
  constexpr unsigned kWordBytes = kTensorDescriptorBytes / kWarpSize;
  LaneValues values{};
  if (load.read_values(kWordBytes, values) != kAllLanes) {
    return std::nullopt;
  }
  TensorDescriptorBytes bytes;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    std::copy_n(values[lane].begin(), kWordBytes, &bytes[lane * kWordBytes]);
  }
  return decoded(bytes);
}

}  // namespace

TensorMaps::TensorMaps(const SlicedCode& code, LaunchRecords& records) : records_(records) {
  if (std::ranges::any_of(code.dataflow, &Dataflow::publishes_map)) {
    for (std::uint64_t warp = 0; warp < records.warp_count(); ++warp) {
      read_published(code, records.of_warp(warp));
    }
  }
}

/// This precedes all walks, since a warp may use a map that a later one wrote.
void TensorMaps::read_published(const SlicedCode& code, std::span<const Record> records) {
  for (std::size_t index = 0; index < records.size(); ++index) {
    const Record& store = records[index];
    const Dataflow& dataflow = code.dataflow[store.place];
    if (!dataflow.publishes_map || store.mask != kAllLanes || store.set_count() == 0) {
      continue;
    }
    const auto earlier = records.first(index).last(std::min(index, kMostRecordsBetween));
    const auto load = std::find_if(earlier.rbegin(), earlier.rend(), [&](const Record& each) {
      return code.dataflow[each.place].results == dataflow.inputs;
    });
    LaneArray addresses{};
    store.read_addresses(0, addresses);
    versions_[addresses[0]][store.position] =
        load == earlier.rend() ? std::nullopt : loaded_by(*load);
  }
}

/// Empty if there is no record of them.
std::span<const std::uint8_t> TensorMaps::fixed_bytes(Address address) const {
  const std::span<const std::uint8_t> driver_words = records_.constant_bank(record::kParameterBank);
  for (const unsigned number : {record::kParameterBank, record::kVariableBank}) {
    const std::span<const std::uint8_t> bank = records_.constant_bank(number);
    Address start = 0;
    if (record::address_of_bank(number) + sizeof start <= driver_words.size()) {
      std::memcpy(&start, &driver_words[record::address_of_bank(number)], sizeof start);
    }
    if (address >= start && address - start < bank.size() &&
        bank.size() - (address - start) >= kBytesInUse) {
      return bank.subspan(address - start);
    }
  }
  return records_.tensor_map_at(address);
}

const TensorMap* TensorMaps::find(Address address, const Record& next) {
  any_used_ = true;
  const auto [entry, is_new] = versions_.try_emplace(address);
  Versions& versions = entry->second;
  if (is_new) {
    const std::span<const std::uint8_t> bytes = fixed_bytes(address);
    if (bytes.empty()) {
      missing_.insert(address);
    } else {
      versions[0] = decoded(bytes);
    }
  }
  const auto later = versions.lower_bound(next.position);
  if (later == versions.begin()) {
    return nullptr;
  }
  const std::optional<TensorMap>& map = std::prev(later)->second;
  return map ? &*map : nullptr;
}

}  // namespace gpusim::capture
