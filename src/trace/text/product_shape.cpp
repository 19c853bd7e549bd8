#include "trace/text/product_shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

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
  const std::string word = words.peek();
  const std::string crossed =
      word.starts_with('m') ? replace_all(replace_all(word.substr(1), "n", "x"), "k", "x") : word;
  const std::vector<std::string_view> sides = split(crossed, 'x');
  if (sides.size() != sides_.size() ||
      !std::ranges::all_of(sides, [](auto side) { return parse_unsigned(side).has_value(); })) {
    return false;
  }
  std::ranges::transform(sides, sides_.begin(), [](auto side) { return *parse_unsigned(side); });
  typed_ = words.word("a shape");
  return true;
}

std::string ProductShape::opcode() const {
  if (typed_.empty()) {
    throw InputError("'wgmma' needs a shape, such as m64n256k16");
  }
  const auto [m, n, k] = sides_;
  if (m != 64 || n == 0 || n > 256 || n % 8 != 0) {
    throw InputError("a wgmma's M is 64 and its N a multiple of 8 up to 256, unlike " +
                     quote(typed_));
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
  return fmt::format("{}{}.64x{}x{}.{}", type->mnemonic, sparse_ ? ".SP" : "", n, k,
                     type->modifiers);
}

}  // namespace gpusim
