#include "trace/text/argument_form.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "gpusim/error.hpp"
#include "isa/checks.hpp"
#include "isa/matrix_descriptor.hpp"
#include "trace/text/vocabulary.hpp"

namespace gpusim {
namespace {

constexpr std::int64_t kUsualSwizzle = 128;

std::string described(Argument argument) {
  return argument == Argument::Target ? "an address"
                                      : quote(vocabulary::name_of(kArgumentWords, argument));
}

}  // namespace

ClusterAddress address_in_cluster(Address address, std::optional<Address> peer,
                                  const ArgumentForm::Context& context) {
  const unsigned bits = context.takes_ranks && !peer ? 32 : kRankShift;
  if (address >> bits != 0) {
    throw InputError(fmt::format("a shared address is from 0 to {:#x}, not {:#x}",
                                 (Address{1} << bits) - 1, static_cast<std::int64_t>(address)));
  }
  if (peer && *peer >= context.cluster_blocks) {
    throw InputError(fmt::format("there is no peer {} in a cluster of {}",
                                 static_cast<std::int64_t>(*peer),
                                 count_of(context.cluster_blocks, "block")));
  }
  const auto offset = static_cast<std::uint32_t>(address);
  return peer ? cluster_address(offset, static_cast<unsigned>(*peer), context.rank) : offset;
}

bool ArgumentForm::take(Words& words, Variables variables, const NamedMaps& maps) {
  const bool lacks_target = !map_ && !has(Argument::Target);
  const bool may_be_map = lacks_target && !action_->tensor_opcode.empty();
  if (const auto named = maps.find(words.peek()); may_be_map && named != maps.end()) {
    words.word("a tensor map");
    map_ = named->second;
    return true;
  }
  const bool takes_address = action_->operation != Operation::WarpgroupMma;
  if (lacks_target && takes_address && words.at_value(variables)) {
    read_value(Argument::Target, words, variables);
    return true;
  }
  if (Words next = words; may_be_map && next.take(words.peek()) && next.take("at")) {
    throw InputError(quote(words.word("a name")) +
                     " is not a tensor map of this kernel; a 'map' line after 'kernel' makes one");
  }
  const auto argument = words.take_from<Argument>(kArgumentWords);
  if (argument) {
    read_value(*argument, words, variables);
  }
  return argument.has_value();
}

void ArgumentForm::read_value(Argument argument, Words& words, Variables variables) {
  if (has(argument)) {
    throw InputError(described(argument) + " is given twice");
  }
  std::vector<LaneExpression>& values = values_[argument];
  if (argument == Argument::Hint) {
    values.emplace_back(words.choice<std::int64_t>("an L2 hint", kL2Hints));
    return;
  }
  if (argument == Argument::A && words.take("registers")) {
    return;
  }
  const bool is_list = argument == Argument::Coordinates || argument == Argument::Offsets;
  do {
    values.push_back(words.expression(variables));
  } while (is_list && words.at_value(variables));
}

void ArgumentForm::check() const {
  const std::string subject = quote(action_->name()) + (map_ ? " with a tensor map" : "");
  if (!map_ && !has(Argument::Target) && !action_->tensor_opcode.empty()) {
    throw InputError(subject + " needs a tensor map's name, or an address");
  }
  for (const Argument argument : enum_values<Argument>()) {
    if (has(argument) && !action_->takes(map_.has_value()).has(argument)) {
      throw InputError(fmt::format("{} does not take {}", subject, described(argument)));
    }
  }
  for (const Argument argument : enum_values<Argument>()) {
    if (!has(argument) && action_->needs(map_.has_value()).has(argument)) {
      throw InputError(fmt::format("{} needs {}", subject, described(argument)));
    }
  }
  if (map_) {
    check_tile();
  }
  if (action_->operation == Operation::WarpgroupMma &&
      (has(Argument::B) == has(Argument::BDescriptor) ||
       (has(Argument::A) && has(Argument::ADescriptor)))) {
    throw InputError(
        "'wgmma' needs one shared address or descriptor for 'b', and may have one "
        "for 'a'");
  }
}

void ArgumentForm::check_tile() const {
  if (const std::size_t given = values_[Argument::Coordinates].size(); given != map_->rank) {
    throw InputError(fmt::format("the tensor map has {}, but 'at' has {}",
                                 count_of(map_->rank, "dimension"), count_of(given, "coordinate")));
  }
  const std::size_t wanted = map_->is_im2col ? map_->rank - 2 : 0;
  if (const std::size_t given = values_[Argument::Offsets].size(); given != 0 && given != wanted) {
    throw InputError(
        fmt::format("the tensor map takes {}, not {}", count_of(wanted, "filter offset"), given));
  }
}

bool ArgumentForm::empty() const {
  return !map_ && std::ranges::all_of(values_.values, &std::vector<LaneExpression>::empty);
}

std::uint64_t ArgumentForm::variables() const {
  std::uint64_t used = 0;
  for (const std::vector<LaneExpression>& values : values_.values) {
    for (const LaneExpression& value : values) {
      used |= value.variables();
    }
  }
  return used;
}

std::string ArgumentForm::opcode() const {
  const std::string opcode = map_ ? fmt::format("{}.{}D{}", action_->tensor_opcode, map_->rank,
                                                map_->is_im2col ? ".IM2COL" : "")
                                  : std::string(action_->opcode);
  return opcode + (has(Argument::Multicast) ? ".MULTICAST" : "");
}

/// The arguments of one execution, worked out for all lanes and then read for one at a time.
class ArgumentForm::Evaluation {
 public:
  Evaluation(const ArgumentForm& form, const Context& context) : form_(form), context_(context) {
    for (const Argument argument : enum_values<Argument>()) {
      if (form.has(argument)) {
        values_[argument] = form.values_[argument].front().evaluate(context.values, context.mask);
      }
    }
  }

  void select(unsigned lane) { lane_ = lane; }

  BulkCopy copy() const {
    const auto kind = static_cast<BulkCopy::Kind>(form_.action_->kind);
    return {.kind = kind,
            .map = form_.map_ ? std::optional(form_.map_->index) : std::nullopt,
            .coordinates = list<TensorCoordinates>(Argument::Coordinates),
            .filter_offsets = list<FilterOffsets>(Argument::Offsets),
            .address = kind >= BulkCopy::Kind::ClusterStore ? shared(Argument::Target) : global(),
            .bytes = number<std::uint32_t>(Argument::Bytes, 0, kMaxBulkBytes),
            .shared = shared(form_.has(Argument::To) ? Argument::To : Argument::From),
            .mbarrier = shared(Argument::Mbarrier),
            .multicast = number<std::uint16_t>(Argument::Multicast),
            .hint = static_cast<L2Hint>(number<std::uint8_t>(Argument::Hint))};
  }

  WarpgroupMma product() const {
    return {descriptor(Argument::A, Argument::ADescriptor),
            descriptor(Argument::B, Argument::BDescriptor).value_or(0), context_.commits};
  }

  MbarrierAction mbarrier_action() const {
    constexpr std::int64_t kMost = kMaxMbarrierCount;
    std::uint32_t count = form_.action_->optional.has(Argument::Count) ? 1 : 0;
    if (form_.has(Argument::Count)) {
      count = number<std::uint32_t>(Argument::Count, 0, kMost);
    } else if (const auto phase = value(Argument::Phase)) {
      count = *phase % 2;
    }
    return {static_cast<MbarrierAction::Kind>(form_.action_->kind), count,
            number<std::int32_t>(Argument::Bytes, -kMost, kMost)};
  }

  /// Only what a copy reads from is in the block's own memory whatever the peer.
  ClusterAddress shared(Argument argument) const {
    const auto address = value(argument);
    const auto peer = argument == Argument::From ? std::nullopt : value(Argument::Peer);
    return address ? address_in_cluster(*address, peer, context_) : 0;
  }

 private:
  std::optional<Address> value(Argument argument) const {
    return form_.has(argument) ? std::optional(values_[argument][lane_]) : std::nullopt;
  }

  template <typename Number>
  static Number narrowed(Argument argument, Address bits,
                         std::int64_t least = std::numeric_limits<Number>::min(),
                         std::int64_t most = std::numeric_limits<Number>::max()) {
    const auto number = static_cast<std::int64_t>(bits);
    if (number < least || number > most) {
      throw InputError(
          fmt::format("{} is from {} to {}, not {}", described(argument), least, most, number));
    }
    return static_cast<Number>(number);
  }

  /// 0 if it is not given.
  template <typename Number>
  Number number(Argument argument, auto... range) const {
    return narrowed<Number>(argument, value(argument).value_or(0), range...);
  }

  template <typename List>
  List list(Argument argument) const {
    List numbers{};
    std::ranges::transform(form_.values_[argument], numbers.begin(), [&](const auto& each) {
      return narrowed<typename List::value_type>(
          argument, each.evaluate(context_.values, context_.mask)[lane_]);
    });
    return numbers;
  }

  Address global() const { return number<std::int64_t>(Argument::Target, 0); }

  std::optional<std::uint64_t> descriptor(Argument address, Argument whole) const {
    if (!form_.has(address)) {
      return value(whole);
    }
    const auto swizzle =
        static_cast<std::int64_t>(value(Argument::Swizzle).value_or(kUsualSwizzle));
    if (swizzle != 0 && swizzle != 32 && swizzle != 64 && swizzle != kUsualSwizzle) {
      throw InputError(fmt::format("'swizzle' is 0, 32, 64 or 128, not {}", swizzle));
    }
    return k_major_descriptor(number<std::uint32_t>(address, 0, MatrixDescriptor::kReach - 1),
                              static_cast<std::uint8_t>(swizzle))
        .encoded();
  }

  const ArgumentForm& form_;
  const Context& context_;
  EnumArray<Argument, LaneArray> values_;
  unsigned lane_ = std::countr_zero(context_.mask);
};

void ArgumentForm::evaluate(const Context& context, std::array<LaneAddresses, 2>& sets,
                            std::array<LaneArray, 2>& lanes) const {
  for (std::size_t set = 0; set < sets.size(); ++set) {
    sets[set] = {.mask = context.mask, .offsets = &lanes[set]};
  }
  if (context.mask == 0) {
    return;
  }
  Evaluation evaluation(*this, context);
  if (action_->operation == Operation::BulkCopy) {
    sets[0] = pack(evaluation.copy(), lanes[0]);
  } else if (action_->operation == Operation::WarpgroupMma) {
    sets[0] = pack(evaluation.product(), lanes[0]);
  } else {
    for (const unsigned lane : SetBits(context.mask)) {
      evaluation.select(lane);
      lanes[0][lane] = evaluation.shared(Argument::Target);
      lanes[1][lane] = pack(evaluation.mbarrier_action());
    }
  }
}

}  // namespace gpusim
