#include "request.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <istream>
#include <memory>
#include <ostream>
#include <regex>
#include <stdexcept>

namespace gpusim::capture {
namespace {

std::function<bool(const std::string&)> name_matcher(const std::string& pattern) {
  try {
    return [expression = std::regex(pattern)](const std::string& name) {
      const std::unique_ptr<char, decltype(&std::free)> readable(
          name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                                 : nullptr,
          &std::free);
      return std::regex_search(name, expression) ||
             (readable && std::regex_search(readable.get(), expression));
    };
  } catch (const std::regex_error& error) {
    throw std::invalid_argument(error.what());
  }
}

}  // namespace

std::string events_file_name(std::uint64_t launch_number) {
  return "launch-" + std::to_string(launch_number) + ".events";
}

std::string piece_file_name(const std::string& events_file, std::uint64_t piece) {
  return events_file + '.' + std::to_string(piece);
}

void write_request(std::ostream& out, const TracerRequest& request) {
  const LaunchFilter& filter = request.filter;
  out << "list " << request.list_only << '\n';
  out << "buffer " << request.buffer_bytes << '\n';
  out << "pattern " << filter.name_pattern << '\n';
  out << "profiler-range " << filter.profiler_range << '\n';
  out << "nth-of-each " << filter.nth_of_each << '\n';
  for (const LaunchRange& range : filter.ranges) {
    out << "range " << range.first << ' ' << range.last << '\n';
  }
  for (const auto& [name, nth] : filter.nth_by_name) {
    out << "nth " << name << ' ' << nth << '\n';
  }
}

TracerRequest read_request(std::istream& in) {
  TracerRequest request;
  LaunchFilter& filter = request.filter;
  for (std::string key; in >> key;) {
    if (key == "list") {
      in >> request.list_only;
    } else if (key == "buffer") {
      in >> request.buffer_bytes;
    } else if (key == "pattern") {
      in.ignore();
      std::getline(in, filter.name_pattern);
    } else if (key == "profiler-range") {
      in >> filter.profiler_range;
    } else if (key == "nth-of-each") {
      in >> filter.nth_of_each;
    } else if (key == "range") {
      LaunchRange& range = filter.ranges.emplace_back();
      in >> range.first >> range.last;
    } else if (key == "nth") {
      std::string name;
      in >> name;
      in >> filter.nth_by_name[name];
    }
  }
  return request;
}

void write_plan(std::ostream& out, const RecordingPlan& plan) {
  const record::BankSizes& banks = plan.banks;
  out << "banks " << banks.parameter_bytes << ' ' << banks.variable_bytes << ' '
      << banks.address_bytes << '\n';
  for (const std::uint32_t place : plan.loads) {
    out << "load " << place << '\n';
  }
  for (const FunctionSection& function : plan.functions) {
    out << "function " << function.name << ' ' << function.first << ' ' << function.count << '\n';
  }
  out << (plan.uses_tensor_maps ? "tensor-maps\n" : "");
}

RecordingPlan read_plan(std::istream& in) {
  RecordingPlan plan;
  for (std::string key; in >> key;) {
    if (key == "banks") {
      in >> plan.banks.parameter_bytes >> plan.banks.variable_bytes >> plan.banks.address_bytes;
    } else if (key == "load") {
      in >> plan.loads.emplace_back();
    } else if (key == "function") {
      FunctionSection& function = plan.functions.emplace_back();
      in >> function.name >> function.first >> function.count;
    } else if (key == "tensor-maps") {
      plan.uses_tensor_maps = true;
    }
  }
  return plan;
}

void write_launch(std::ostream& out, const EndedLaunch& launch) {
  out << launch.number << ' ' << launch.code_address << ' ' << launch.nanoseconds << ' '
      << launch.pieces;
  for (const auto* shape : {&launch.grid, &launch.block, &launch.cluster}) {
    for (const std::uint32_t side : *shape) {
      out << ' ' << side;
    }
  }
}

std::optional<EndedLaunch> read_launch(std::istream& in) {
  EndedLaunch launch;
  in >> launch.number >> launch.code_address >> launch.nanoseconds >> launch.pieces;
  for (auto* shape : {&launch.grid, &launch.block, &launch.cluster}) {
    for (std::uint32_t& side : *shape) {
      in >> side;
      side = std::max(side, 1U);  // A launch without clusters gives them a size of 0.
    }
  }
  return in ? std::optional(launch) : std::nullopt;
}

LaunchChooser::LaunchChooser(LaunchFilter filter)
    : filter_(std::move(filter)), matches_(name_matcher(filter_.name_pattern)) {}

bool LaunchChooser::choose(const std::string& name, std::uint64_t number, bool in_profiler_range) {
  return passes(name, number, in_profiler_range) && is_wanted_turn(name, ++kernels_[name].passed);
}

bool LaunchChooser::would_choose(const std::string& name, std::uint64_t number,
                                 bool in_profiler_range) {
  return passes(name, number, in_profiler_range) && is_wanted_turn(name, kernels_[name].passed + 1);
}

bool LaunchChooser::passes(const std::string& name, std::uint64_t number, bool in_profiler_range) {
  const auto [kernel, is_new] = kernels_.try_emplace(name);
  if (is_new) {
    kernel->second.name_matches = matches_(name);
  }
  return kernel->second.name_matches && in_ranges(number) &&
         (in_profiler_range || !filter_.profiler_range);
}

bool LaunchChooser::is_wanted_turn(const std::string& name, std::uint64_t turn) const {
  if (!filter_.nth_by_name.empty()) {
    const auto nth = filter_.nth_by_name.find(name);
    return nth != filter_.nth_by_name.end() && nth->second == turn;
  }
  return filter_.nth_of_each == 0 || filter_.nth_of_each == turn;
}

bool LaunchChooser::in_ranges(std::uint64_t number) const {
  return filter_.ranges.empty() || std::ranges::any_of(filter_.ranges, [&](const auto& range) {
           return range.first <= number && number <= range.last;
         });
}

}  // namespace gpusim::capture
