#include "trace/text/argument_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "trace/text/actions.hpp"
#include "trace/text/vocabulary.hpp"

namespace gpusim {
namespace {

bool is_same_set(const LaneAddresses& left, const LaneAddresses& right) {
  bool same = left.mask == right.mask;
  for (const unsigned lane : SetBits(left.mask)) {
    same = same && left[lane] == right[lane];
  }
  return same;
}

/// Collects the arguments of an action, and notices one that the action cannot express.
class ActionText {
 public:
  ActionText(Operation operation, auto kind, bool has_map = false) : has_map_(has_map) {
    const auto* const found = std::ranges::find_if(kActions, [&](const Action& each) {
      return each.operation == operation && each.kind == static_cast<std::uint8_t>(kind);
    });
    exact_ = found != kActions.end() && (!has_map || !found->tensor_opcode.empty());
    action_ = exact_ ? found : kActions.begin();
    text_ = action_->name();
  }

  bool takes(Argument argument) const { return action_->takes(has_map_).has(argument); }
  void require(bool condition) { exact_ = exact_ && condition; }
  void add_word(const std::string& word) { text_ += " " + word; }

  /// `is_implied` if a line that lacks the argument has this value.
  void add(Argument argument, bool is_implied, const std::string& value) {
    require(is_implied || takes(argument));
    if (!is_implied || action_->needs(has_map_).has(argument)) {
      const std::string_view word = vocabulary::name_of(kArgumentWords, argument);
      add_word(fmt::format("{}{}{}", word, word.empty() ? "" : "=", value));
    }
  }

  void add_address(Argument argument, Address address) {
    add(argument, address == 0, fmt::format("{:#x}", address));
  }

  void add_list(Argument argument, const auto& numbers, std::size_t length) {
    const auto is_zero = [](auto number) { return number == 0; };
    require(std::all_of(numbers.begin() + length, numbers.end(), is_zero));
    add(argument, std::ranges::all_of(numbers, is_zero),
        fmt::format("{}", fmt::join(std::span(numbers).first(length), ",")));
  }

  std::optional<std::string> finish() const { return exact_ ? std::optional(text_) : std::nullopt; }

 private:
  const Action* action_ = nullptr;
  bool has_map_;
  bool exact_ = true;
  std::string text_;
};

std::optional<std::string> copy_text(const LaneAddresses& set, std::span<const TensorMap> maps) {
  const BulkCopy copy = unpack_bulk_copy(set);
  LaneArray lanes;
  if (!is_same_set(pack(copy, lanes), set) || copy.map >= maps.size() ||
      copy.hint > L2Hint::EvictLast) {
    return std::nullopt;
  }
  ActionText text(Operation::BulkCopy, copy.kind, copy.map.has_value());
  const unsigned rank = copy.map ? maps[*copy.map].rank : 0;
  const bool is_im2col = copy.map && maps[*copy.map].mode == TensorMap::Mode::Im2col;
  if (copy.map) {
    text.add_word(converted_map_name(*copy.map));
  }
  text.require(static_cast<std::int64_t>(copy.address) >= 0);
  text.add_address(Argument::Target, copy.address);
  text.add_list(Argument::Coordinates, copy.coordinates, rank);
  text.add_list(Argument::Offsets, copy.filter_offsets, is_im2col ? rank - 2 : 0);
  text.add(Argument::Bytes, copy.bytes == 0, std::to_string(copy.bytes));
  text.add_address(text.takes(Argument::To) ? Argument::To : Argument::From, copy.shared);
  text.add_address(Argument::Mbarrier, copy.mbarrier);
  text.add_address(Argument::Multicast, copy.multicast);
  text.add(Argument::Hint, copy.hint == L2Hint::Normal,
           std::string(vocabulary::name_of(kL2Hints, copy.hint)));
  return text.finish();
}

std::optional<std::string> product_text(const LaneAddresses& set) {
  const WarpgroupMma product = unpack_warpgroup_mma(set);
  LaneArray lanes;
  ActionText text(Operation::WarpgroupMma, 0);
  text.require(is_same_set(pack(product, lanes), set));
  text.add(Argument::ADescriptor, !product.a, fmt::format("{:#x}", product.a.value_or(0)));
  text.add(Argument::BDescriptor, false, fmt::format("{:#x}", product.b));
  if (product.commits) {
    text.add_word("commit");
  }
  return text.finish();
}

std::optional<std::string> mbarrier_text(const Execution& execution) {
  for (const LaneAddresses& set : execution.address_sets) {
    if (set.mask != execution.mask || stride_of(set) != 0) {
      return std::nullopt;
    }
  }
  const unsigned lane = std::countr_zero(execution.mask);
  const Address number = execution.address_sets[1][lane];
  const MbarrierAction action = unpack_mbarrier_action(number);
  ActionText text(Operation::Mbarrier, action.kind);
  text.require(pack(action) == number);
  text.add_address(Argument::Target, execution.address_sets[0][lane]);
  if (text.takes(Argument::Phase)) {
    text.require(action.count <= 1);
    text.add(Argument::Phase, false, std::to_string(action.count));
  } else {
    text.add(Argument::Count, action.count == (text.takes(Argument::Count) ? 1 : 0),
             std::to_string(action.count));
  }
  text.add(Argument::Bytes, action.bytes == 0, std::to_string(action.bytes));
  return text.finish();
}

}  // namespace

std::string converted_map_name(std::size_t index) {
  return fmt::format("map{}", index);
}

std::optional<std::string> action_text(const Execution& execution, Operation operation,
                                       std::span<const TensorMap> maps) {
  if (execution.mask == 0 || execution.address_sets.empty() ||
      execution.address_sets[0].mask == 0) {
    return std::nullopt;
  }
  switch (operation) {
    case Operation::BulkCopy:
      return copy_text(execution.address_sets[0], maps);
    case Operation::WarpgroupMma:
      return product_text(execution.address_sets[0]);
    case Operation::Mbarrier:
      return mbarrier_text(execution);
    default:
      return std::nullopt;
  }
}

}  // namespace gpusim
