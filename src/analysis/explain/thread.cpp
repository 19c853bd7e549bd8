#include "explain/thread.hpp"

#include <fmt/core.h>

#include "gpusim/error.hpp"

namespace gpusim::explain {

std::vector<Variable> built_in_variables(const AccessQuestion& question, unsigned thread) {
  std::vector<Variable> list;
  const auto add_three = [&list](const std::string& name, const Dim3& value) {
    list.push_back({name + ".z", {value.z, expr::kUnsigned}});
    list.push_back({name + ".y", {value.y, expr::kUnsigned}});
    list.push_back({name + ".x", {value.x, expr::kUnsigned}});
  };
  const Dim3& block = question.block;
  add_three("threadIdx",
            {thread % block.x, thread / block.x % block.y, thread / block.x / block.y});
  add_three("blockIdx", question.block_index);
  add_three("blockDim", block);
  add_three("gridDim", grid_of(question));
  list.push_back({"warpSize", {kWarpSize, expr::kInt}});
  list.push_back({"tid", {thread, expr::kInt}});
  list.push_back({"lane", {thread % kWarpSize, expr::kInt}});
  list.push_back({"warp", {thread / kWarpSize, expr::kInt}});
  if (!question.lane_indices.empty()) {
    const auto entry = question.lane_indices.find(thread % kWarpSize);
    const std::uint64_t index = entry == question.lane_indices.end() ? 0 : entry->second;
    list.push_back({"i", {static_cast<std::int64_t>(index), expr::kSize}});
  }
  return list;
}

Thread::Thread(const AccessQuestion& question, unsigned number,
               const std::vector<Expression>& initialisers)
    : name_(fmt::format("lane {}", number % kWarpSize)) {
  if (warp_count(question) > 1) {
    name_ += fmt::format(" of warp {}", number / kWarpSize);
  }
  for (const Variable& each : built_in_variables(question, number)) {
    values_.push_back({each.value});
  }
  for (const Expression& initialiser : initialisers) {
    try {
      values_.push_back({evaluate(initialiser)});
    } catch (const InputError&) {
      values_.push_back({{}, std::current_exception()});
    }
  }
}

Integer Thread::evaluate(const Expression& expression) const {
  const auto lookup = [this](std::size_t place) {
    if (values_[place].fault) {
      std::rethrow_exception(values_[place].fault);
    }
    return values_[place].integer;
  };
  return expression.evaluate(lookup, name_);
}

}  // namespace gpusim::explain
