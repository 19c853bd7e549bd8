#include "emulate/machine/image.hpp"

#include <algorithm>

#include "isa/alu/float_formats.hpp"

namespace gpusim::ptx {
namespace {

using sass::CubinSymbol;

constexpr unsigned kUserBank = kUserConstants / kConstantBankBytes;

// Where the code looks in bank 0 for what the driver knows.
constexpr std::uint32_t kBlockSizeWord = 0x0;
constexpr std::uint32_t kGridSizeWord = 0xc;
constexpr std::uint32_t kSharedWindowWord = 0x18;
constexpr std::uint32_t kLocalWindowWord = 0x20;
constexpr std::uint32_t kStackTopWord = 0x28;
constexpr std::uint32_t kDynamicSharedWord = 0x2c;
constexpr std::uint32_t kGridIdWord = 0x30;
constexpr std::uint32_t kSmCountWord = 0x10c;
constexpr std::uint32_t kSystemSharedWord = 0x114;
// From sm_90 on.
constexpr std::uint32_t kInClustersWord = 0x140;
constexpr std::uint32_t kClusterSizeWord = 0x144;
constexpr std::uint32_t kClusterReciprocalWord = 0x150;
constexpr std::uint32_t kClusterCountWord = 0x15c;
constexpr std::uint32_t kClusterBlocksWord = 0x188;

/// The words that moved between generations.
struct DriverWords {
  std::uint32_t user_constants;  ///< The generic address of the `__constant__` variables.
  std::uint32_t parameters;      ///< Likewise of the place `parameters_from` in bank 0.
  std::uint32_t parameters_from;
  std::uint32_t descriptor;  ///< How global memory is cached, which no result depends on.
  std::uint32_t end;         ///< The parameters come next.
  std::uint32_t scratch;     ///< Where cooperative groups may use the system's shared memory.
  std::uint32_t workspace;   ///< %envreg1 and 2: a cooperative launch's, the upper half first.
};
constexpr DriverWords kAmpereWords{0x50, 0x40, 0, 0x118, 0x160, 0x124, 0x8c};
constexpr DriverWords kHopperWords{0xd0, 0x198, 0x210, 0x208, 0x210, 0x6c, 0x44};

const DriverWords& driver_words(const capture::Listing& listing) {
  return listing.architecture >= 90 ? kHopperWords : kAmpereWords;
}

/// The most local memory that CUDA gives a thread.
constexpr std::uint32_t kLargestStack = 512 << 10;
constexpr std::uint32_t kRecursionBytes = 64 << 10;

/// A kernel loads R1, the stack pointer, and makes room for its frame. Only recursion and alloca
/// move it again, by amounts that the assembler cannot know.
std::uint32_t stack_bytes_for(const sass::CubinKernel& kernel, std::span<const sass::Op> ops) {
  const auto moves_stack = [](const sass::Op& op) { return op.results[0].index == 1; };
  const std::uint32_t known = kernel.stack_bytes <= kLargestStack ? kernel.stack_bytes : 0;
  return round_up(known, 16U) + (std::ranges::count_if(ops, moves_stack) > 2 ? kRecursionBytes : 0);
}

template <typename Predicate>
bool has_constant(std::span<const sass::Op> ops, unsigned bank, Predicate fits) {
  const auto is_it = [&](const sass::Value& value) {
    return value.kind == sass::Value::Kind::Constant && value.bank == bank && fits(value);
  };
  return std::ranges::any_of(
      ops, [&](const sass::Op& op) { return std::ranges::any_of(op.sources, is_it); });
}

bool may_read(std::span<const sass::Op> ops, unsigned bank, Word offset) {
  return bank == kUserBank || has_constant(ops, bank, [offset](const sass::Value& value) {
           return value.index != sass::kZeroRegister ||
                  value.uniform != sass::kUniformZeroRegister ||
                  value.bits - offset < sizeof(Address);
         });
}

}  // namespace

Image::Image(CubinVariables& variables, const std::string& kernel, const capture::Listing& listing,
             std::span<const sass::Op> ops)
    : variables_(variables),
      kernel_(cubin_.kernel(kernel)),
      listing_(listing),
      stack_bytes_(stack_bytes_for(kernel_, ops)) {
  for (unsigned bank = 1; bank < banks_.size(); ++bank) {
    if (const std::optional<std::uint32_t> section = cubin_.constant_section(kernel, bank)) {
      load_bank(bank, *section, ops);
    }
  }
  banks_[0].resize(kConstantBankBytes);
  uses_system_shared_ = has_constant(ops, 0, [&](const sass::Value& value) {
    return value.bits == driver_words(listing).scratch;
  });
  uses_grid_workspace_ = has_constant(ops, 0, [&](const sass::Value& value) {
    return value.bits - driver_words(listing).workspace < sizeof(Address);
  });
  std::ranges::copy(banks_, views_.begin());
}

/// Only the variables that the kernel can reach get memory, as a module may have very many.
void Image::load_bank(unsigned bank, std::uint32_t section, std::span<const sass::Op> ops) {
  const std::span<const std::uint8_t> initial = cubin_.sections()[section].bytes;
  banks_[bank].assign(initial.begin(), initial.end());
  banks_[bank].resize(round_up<std::size_t>(initial.size(), 4));
  for (const sass::CubinRelocation& each : cubin_.relocations()) {
    if (each.section == section && may_read(ops, bank, each.offset)) {
      store_word(&banks_[bank][each.offset], sizeof(Address),
                 address_of(each.symbol) + each.addend);
    }
  }
}

/// A function that the assembler has copied into the kernel is known by its offset there.
Address Image::address_of(std::uint32_t symbol) {
  const CubinSymbol& found = cubin_.symbols()[symbol];
  return found.section == cubin_.symbols()[kernel_.symbol].section ? found.offset
                                                                   : variables_.address_of(symbol);
}

std::string_view Image::function_at(Address address) const {
  const Address symbol = address - kFirstFunction;
  return symbol < cubin_.symbols().size() ? std::string_view(cubin_.symbols()[symbol].name) : "";
}

void Image::set_parameter(std::size_t place, std::span<const std::uint8_t> bytes) {
  const sass::CubinKernel::Parameter& parameter = kernel_.parameters.at(place);
  std::ranges::copy(bytes.first(std::min<std::size_t>(bytes.size(), parameter.bytes)),
                    banks_[0].begin() + parameter.offset);
}

bool Image::is_unset(const sass::Value& operand) const {
  const DriverWords& words = driver_words(listing_);
  const auto is_in = [&](Word start, Word bytes) { return operand.bits - start < bytes; };
  const bool is_set = is_in(0, kGridIdWord + 8) || is_in(kSmCountWord, 4) ||
                      is_in(kSystemSharedWord, 4) || is_in(words.user_constants, 8) ||
                      is_in(words.parameters, 8) || is_in(words.descriptor, 8) ||
                      is_in(words.scratch, 4) || is_in(words.workspace, 8) ||
                      (listing_.architecture >= 90 &&
                       (is_in(kInClustersWord, kClusterCountWord + 12 - kInClustersWord) ||
                        is_in(kClusterBlocksWord, 4)));
  return operand.kind == sass::Value::Kind::Constant && operand.bank == 0 &&
         operand.index == sass::kZeroRegister && operand.uniform == sass::kUniformZeroRegister &&
         operand.bits < words.end && !is_set;
}

void Image::set_word(std::uint32_t offset, unsigned bytes, Word value) {
  store_word(&banks_[0][offset], bytes, value);
}

void Image::set_size(std::uint32_t offset, const Dim3& size) {
  set_word(offset, 4, size.x);
  set_word(offset + 4, 4, size.y);
  set_word(offset + 8, 4, size.z);
}

/// The code finds a block's cluster by multiplying with a reciprocal and truncating, so that is
/// rounded up.
void Image::set_clusters(const Geometry& geometry) {
  const auto reciprocal = [](std::uint32_t side) {
    return alu::round_to<alu::Single>(1.0 / side, alu::Rounding::Up);
  };
  const Dim3 size = geometry.cluster_size();
  set_word(kInClustersWord, 4, geometry.cluster ? 1 : 0);
  set_size(kClusterSizeWord, size);
  set_size(kClusterReciprocalWord, {reciprocal(size.x), reciprocal(size.y), reciprocal(size.z)});
  set_size(kClusterCountWord, geometry.clusters());
  set_word(kClusterBlocksWord, 4, size.volume());
}

Word Image::shared_bytes(Word dynamic_bytes) const {
  return listing_.static_shared_bytes() + dynamic_bytes;
}

/// The system's bytes come first from sm_90 on, and last before that.
Image::SharedRange Image::shared_range(Word dynamic_bytes) const {
  const Word own = shared_bytes(dynamic_bytes);
  if (uses_system_shared_) {
    return {0, round_up<Word>(own, 16) + kSystemSharedBytes};
  }
  return {listing_.reserved_shared_bytes(), own};
}

void Image::launch(const Geometry& geometry, unsigned sm_count, Address workspace) {
  set_size(kBlockSizeWord, geometry.block);
  set_size(kGridSizeWord, geometry.grid);
  if (listing_.architecture >= 90) {
    set_clusters(geometry);
  }
  set_word(kSharedWindowWord, 8, window_of(Space::Shared));
  set_word(kLocalWindowWord, 8, window_of(Space::Local));
  set_word(kStackTopWord, 4, stack_bytes_);
  set_word(kDynamicSharedWord, 4, geometry.dynamic_shared_bytes);
  set_word(kSmCountWord, 4, sm_count);
  set_word(kSystemSharedWord, 4, kSystemSharedBytes);
  const DriverWords& words = driver_words(listing_);
  set_word(words.user_constants, 8, window_of(Space::Constant) + kUserConstants);
  set_word(words.parameters, 8, window_of(Space::Constant) + words.parameters_from);
  if (listing_.reserved_shared_bytes() == 0) {
    set_word(words.scratch, 4, round_up<Word>(shared_bytes(geometry.dynamic_shared_bytes), 16));
  }
  set_word(words.workspace, 4, workspace >> 32);
  set_word(words.workspace + 4, 4, workspace);
  variables_.fill_user_bank(banks_[kUserBank]);
}

}  // namespace gpusim::ptx
