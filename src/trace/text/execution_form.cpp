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
  return words.at_value(variables) || words.rest().starts_with('[');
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

bool take_later_option(Words& words, Variables variables, ExecutionForm& execution) {
  const std::string_view option = words.take_keyword(kLaterExecutionOptions);
  if (option == "peer") {
    execution.peer = words.expression(variables);
  } else if (option == "if") {
    execution.condition = words.expression(variables);
  } else if (option == "mbarrier") {
    execution.addresses.emplace_back();
  }
  execution.commits = execution.commits || option == "commit";
  return !option.empty();
}

void check_action(const ExecutionForm& execution, const Instruction& instruction) {
  const Action& action = execution.arguments->action();
  if (action.operation != instruction.operation) {
    throw InputError(
        fmt::format("{} cannot execute {}", quote(action.name()), quote(instruction.opcode)));
  }
  if (!execution.addresses.empty()) {
    throw InputError(
        fmt::format("{} has an address too many, or a stride or step; its arguments "
                    "are expressions",
                    quote(action.name())));
  }
  execution.arguments->check();
}

std::string_view needed_addresses(const Instruction& instruction) {
  if (instruction.operation == Operation::AsyncStore) {
    return "needs an address, then 'mbarrier' and its address";
  }
  if (is_hopper_operation(instruction.operation) && instruction.address_sets > 0) {
    return "needs an action, such as 'tma.load', 'mbarrier.wait' or 'wgmma', and its arguments";
  }
  constexpr std::array kNeeds{"takes no address", "needs an address",
                              "needs a global address, then 'to' and a shared address"};
  return kNeeds.at(instruction.address_sets);
}

void check_later_options(const ExecutionForm& execution, const Instruction& instruction) {
  if (execution.peer && instruction.space != Space::Cluster &&
      instruction.operation != Operation::AsyncStore) {
    throw InputError("'peer' is for an access to shared memory, and not for " +
                     quote(instruction.opcode));
  }
  if (execution.commits &&
      (!execution.arguments || instruction.operation != Operation::WarpgroupMma)) {
    throw InputError("only 'wgmma' takes 'commit'; for copies it is a line of its own");
  }
}

}  // namespace

bool take_action(Words& words, ExecutionForm& execution) {
  const auto index = words.take_from(kActionWords);
  if (index) {
    execution.arguments = std::make_unique<ArgumentForm>(kActions[*index]);
  }
  return index.has_value();
}

bool take_argument(Words& words, const Names& names, ExecutionForm& execution) {
  return execution.arguments && execution.arguments->take(words, names.variables, names.maps);
}

bool take_execution_part(Words& words, Variables variables, ExecutionForm& execution) {
  const auto current = [&]() -> AddressForm& {
    return execution.addresses.empty() ? execution.addresses.emplace_back()
                                       : execution.addresses.back();
  };
  // A repeat's counter may have an option's name, and is then an address wherever one is due.
  const bool has_address = !execution.addresses.empty() && current().base;
  if ((has_address || !words.at_value(variables)) &&
      take_later_option(words, variables, execution)) {
    return true;
  }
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

ExecutionForm read_execution(Words& words, const Names& names) {
  ExecutionForm execution;
  if (!words.at_number()) {
    take_action(words, execution);
  }
  while (!words.empty()) {
    if (!take_argument(words, names, execution) &&
        !take_execution_part(words, names.variables, execution)) {
      words.unknown("an address or an option of 'run'",
                    {kExecutionOptions, kLaterExecutionOptions, kActionWords, kArgumentWords});
    }
  }
  return execution;
}

void check_addresses(ExecutionForm& execution, const Instruction& instruction) {
  check_later_options(execution, instruction);
  if (execution.arguments) {
    check_action(execution, instruction);
    return;
  }
  const bool complete = std::ranges::all_of(
      execution.addresses, [](const AddressForm& form) { return form.base || !form.list.empty(); });
  if (execution.addresses.size() != instruction.address_sets || !complete) {
    throw InputError(
        fmt::format("{} {}", quote(instruction.opcode), needed_addresses(instruction)));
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
    spread_over_lanes(form, lanes_of(form, execution.mask.value_or(kAllLanes), instruction));
  }
}

LaneMask lanes_of(const AddressForm& form, LaneMask active, const Instruction& instruction) {
  return form.only && has_packed_set(instruction.operation)
             ? *form.only
             : active & form.only.value_or(kAllLanes);
}

}  // namespace gpusim
