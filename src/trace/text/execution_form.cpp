#include "trace/text/execution_form.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "isa/opcodes.hpp"

namespace gpusim {
namespace {

LaneMask read_mask(Words& words) {
  const auto mask = parse_hex(words.peek());
  if (!mask || *mask > kAllLanes) {
    words.expected("a mask of up to 8 hexadecimal digits");
  }
  words.word("a mask");
  return static_cast<LaneMask>(*mask);
}

LaneMask read_lanes(Words& words) {
  LaneMask mask = 0;
  for (const Range& range : words.ranges(kWarpSize - 1, "a lane")) {
    mask |= first_lanes(range.size()) << range.first;
  }
  return mask;
}

bool at_address(const Words& words, Variables variables) {
  const std::string word = words.peek();
  const std::string_view name = std::string_view(word).substr(0, word.find_first_of("+-*/%&|^<>"));
  return words.at_number() || words.rest().starts_with('[') ||
         (!name.empty() && std::ranges::find(variables, name) != variables.end());
}

void read_addresses(Words& words, Variables variables, AddressForm& form) {
  if (form.base || !form.list.empty()) {
    words.expected("an option, since the address has been given");
  }
  const bool in_brackets = words.take_symbol('[');
  const Words start = words;
  form.base = words.expression(variables);
  if (form.base->variables() == 0 && (in_brackets || words.at_number())) {
    form.base.reset();
    for (words = start; words.at_number();) {
      form.list.push_back(words.number("an address"));
    }
  }
  if (in_brackets && !words.take_symbol(']')) {
    words.expected("']'");
  }
}

/// Turns a list of an address for each lane of the mask into one for each lane of the warp.
void spread_over_lanes(AddressForm& form, LaneMask mask) {
  if (form.stride) {
    throw InputError("a list of addresses takes no stride");
  }
  if (form.list.size() == kWarpSize) {
    return;
  }
  if (std::ssize(form.list) != std::popcount(mask)) {
    throw InputError(fmt::format("the list has {} addresses, for {}", form.list.size(),
                                 count_of(std::popcount(mask), "lane")));
  }
  std::vector<Address> by_lane(kWarpSize);
  for (const Address address : form.list) {
    by_lane[std::countr_zero(mask)] = address;
    mask &= mask - 1;
  }
  form.list = std::move(by_lane);
}

}  // namespace

bool take_execution_part(Words& words, Variables variables, ExecutionForm& execution) {
  const auto current = [&]() -> AddressForm& {
    return execution.addresses.empty() ? execution.addresses.emplace_back()
                                       : execution.addresses.back();
  };
  if (at_address(words, variables)) {
    read_addresses(words, variables, current());
    return true;
  }
  const std::string_view option = words.take_keyword(kExecutionOptions);
  if (option == "stride") {
    current().stride = words.number("a stride in bytes");
  } else if (option == "step") {
    current().step = words.number("a step in bytes");
  } else if (option == "only") {
    current().only = read_mask(words);
  } else if (option == "to") {
    execution.addresses.emplace_back();
  } else if (option == "mask") {
    execution.mask = read_mask(words);
  } else if (option == "lanes") {
    execution.mask = read_lanes(words);
  } else if (option == "repeat") {
    execution.repeats = words.number<std::uint32_t>("a count");
  }
  return !option.empty();  // "base" only leads up to an address.
}

ExecutionForm read_execution(Words& words, Variables variables) {
  ExecutionForm execution;
  while (!words.empty()) {
    if (!take_execution_part(words, variables, execution)) {
      words.unknown("an address or an option of 'run'", {kExecutionOptions});
    }
  }
  return execution;
}

void check_addresses(ExecutionForm& execution, const Instruction& instruction) {
  const bool complete = std::ranges::all_of(
      execution.addresses, [](const AddressForm& form) { return form.base || !form.list.empty(); });
  if (execution.addresses.size() != instruction.address_sets || !complete) {
    constexpr std::array kNeeds{"takes no address", "needs an address",
                                "needs a global address, then 'to' and a shared address"};
    throw InputError(
        fmt::format("{} {}", quote(instruction.opcode), kNeeds.at(instruction.address_sets)));
  }
  for (AddressForm& form : execution.addresses) {
    if (!form.only && addressing_lanes(instruction.opcode) != kAllLanes) {
      form.only = addressing_lanes(instruction.opcode);
    }
    if (form.base) {
      continue;
    }
    if (!execution.mask && !form.only) {
      execution.mask = first_lanes(form.list.size());
    }
    spread_over_lanes(form, execution.mask.value_or(kAllLanes) & form.only.value_or(kAllLanes));
  }
}

}  // namespace gpusim
