#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "gpusim/results.hpp"

namespace gpusim {

/// Metrics, each with the way to work it out from an `Input`.
template <typename Input>
class MetricTable {
 public:
  using Formula = std::function<double(const Input&)>;

  void add(const MetricDefinition& definition, Formula formula) {
    definitions_.push_back(definition);
    formulas_.push_back(std::move(formula));
  }

  std::span<const MetricDefinition> definitions() const { return definitions_; }

  Metrics measure(const Input& input) const {
    std::vector<double> values;
    values.reserve(formulas_.size());
    for (const Formula& formula : formulas_) {
      values.push_back(formula(input));
    }
    return {definitions_, std::move(values)};
  }

  /// The quotient of two formulas, times `scale`; 0 where there is nothing to divide by.
  static Formula ratio(Formula above, Formula below, double scale = 1) {
    return [above = std::move(above), below = std::move(below), scale](const Input& input) {
      const double divisor = below(input);
      return divisor == 0 ? 0 : scale * above(input) / divisor;
    };
  }

  static Formula percent(Formula part, Formula whole) {
    return ratio(std::move(part), std::move(whole), 100);
  }

 private:
  std::vector<MetricDefinition> definitions_;
  std::vector<Formula> formulas_;
};

}  // namespace gpusim
