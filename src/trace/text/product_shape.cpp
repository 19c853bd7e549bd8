#include "trace/text/product_shape.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpusim/error.hpp"

namespace gpusim {
namespace {

struct ProductType {
  unsigned k;
  std::string_view mnemonic;
  std::string_view modifiers;
};

/// In the order of kProductTypes.
constexpr std::array<ProductType, kProductTypes.size()> kProductOpcodes{{
    {16, "HGMMA", "F32"},
    {16, "HGMMA", "F32.BF16"},
    {8, "HGMMA", "F32.TF32"},
    {32, "QGMMA", "F32.E4M3.E4M3"},
    {32, "QGMMA", "F32.E5M2.E5M2"},
    {32, "IGMMA", "S8.S8"},
    {32, "IGMMA", "U8.U8"},
}};

}  // namespace

bool ProductShape::take(Words& words) {
  if (const auto type = words.take_from(kProductTypes)) {
    type_ = type;
    return true;
  }
  if (words.take("sparse")) {
    sparse_ = true;
    return true;
  }
  const std::optional<ProductSides> sides = parse_product_sides(words.peek());
  if (!sides) {
    return false;
  }
  sides_ = *sides;
  typed_ = words.word("a shape");
  return true;
}

std::string ProductShape::opcode() const {
  if (typed_.empty()) {
    throw InputError("'wgmma' needs a shape, such as m64n256k16");
  }
  const auto [m, n, k] = sides_;
  if (!sides_.obeys_rule()) {
    throw InputError(fmt::format("{}, unlike {}", ProductSides::kRule, quote(typed_)));
  }
  const std::uint64_t dense_k = sparse_ && k % 2 == 0 ? k / 2 : k;
  const auto* const type = type_ ? &kProductOpcodes[*type_]
                                 : std::ranges::find(kProductOpcodes, dense_k, &ProductType::k);
  if (type == kProductOpcodes.end() || type->k * (sparse_ ? 2 : 1) != k) {
    throw InputError(fmt::format(
        "a wgmma's K spans 32 bytes, or 64 if sparse: 8 of tf32, 16 of f16 or bf16, or 32 of an "
        "8-bit type; {} does not",
        quote(typed_)));
  }
  return fmt::format("{}{}.{}x{}x{}.{}", type->mnemonic, sparse_ ? ".SP" : "", m, n, k,
                     type->modifiers);
}

}  // namespace gpusim
