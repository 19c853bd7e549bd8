#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "isa/product_sides.hpp"
#include "trace/text/words.hpp"

namespace gpusim {

constexpr auto kProductTypes = std::to_array<std::string_view>(
    {"f16 fp16 half", "bf16", "tf32", "e4m3 fp8", "e5m2", "s8 int8", "u8"});

/// The shape and the type of inputs that a wgmma's line gives. Its InputErrors name no line.
class ProductShape {
 public:
  /// Takes "m64n128k16", "64x128x16", a type or "sparse"; false for any other word.
  bool take(Words& words);
  std::string opcode() const;

 private:
  std::string typed_;
  ProductSides sides_;
  std::optional<std::size_t> type_;
  bool sparse_ = false;
};

}  // namespace gpusim
