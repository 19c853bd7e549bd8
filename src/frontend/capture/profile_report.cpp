#include "capture/profile_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "isa/sass/listing.hpp"

namespace gpusim::capture {
namespace {

using Fields = std::vector<std::string>;

/// Counted in instructions. A PC further than this from a kernel's start is in a function that it
/// calls.
constexpr std::uint64_t kLongestKernel = 1 << 20;

Fields fields_of(std::string_view line) {
  return split_record(line, ',').value_or(Fields());
}

std::string_view field(const Fields& headings, const Fields& row, std::string_view heading) {
  const auto column =
      static_cast<std::size_t>(std::ranges::find(headings, heading) - headings.begin());
  return column < std::min(row.size(), headings.size()) ? std::string_view(row[column]) : "";
}

/// Reads a whole number, ignoring whatever separators the locale groups its digits with.
std::uint64_t number_in(std::string_view text) {
  std::uint64_t number = 0;
  for (const char letter : text) {
    number = is_digit(letter) ? number * 10 + static_cast<unsigned>(letter - '0') : number;
  }
  return number;
}

struct Instance {
  std::uint64_t key = 0;
  std::uint64_t value = 0;
};

/// Reads "12 (0x1000: 8; 0x1010: 4)".
std::vector<Instance> instances_in(std::string_view text) {
  std::vector<Instance> instances;
  for (const std::string_view entry : split(text.substr(text.find('(') + 1), ';')) {
    if (const std::size_t colon = entry.find(':'); colon != std::string_view::npos) {
      instances.push_back(
          {parse_hex(entry.substr(0, colon)).value_or(0), number_in(entry.substr(colon + 1))});
    }
  }
  return instances;
}

ExecutionCounts read_execution_counts(const Fields& headings, const Fields& row) {
  const std::vector<Instance> functions =
      instances_in(field(headings, row, "launch__function_pcs"));
  if (functions.empty()) {
    return {};
  }
  ExecutionCounts counts;
  const auto read = [&](std::string_view metric, std::uint64_t ExecutionCount::*member) {
    for (const Instance& instance : instances_in(field(headings, row, metric))) {
      const std::uint64_t place = (instance.key - functions.front().value) / kInstructionBytes;
      if (instance.value > 0 && place < kLongestKernel) {
        counts.resize(std::max(counts.size(), place + 1));
        counts[place].*member = instance.value;
      }
    }
  };
  read("inst_executed", &ExecutionCount::warps);
  read("thread_inst_executed", &ExecutionCount::lanes);
  read("thread_inst_executed_true", &ExecutionCount::enabled_lanes);
  return counts;
}

std::string shape_of(const Dim3& size) {
  return fmt::format("({}, {}, {})", size.x, size.y, size.z);
}

}  // namespace

std::vector<std::string_view> table_lines(std::string_view page) {
  std::vector<std::string_view> lines = split(page, '\n');
  std::erase_if(lines, [](std::string_view line) { return !line.starts_with('"'); });
  return lines;
}

std::vector<ProfiledLaunch> read_profile(std::string_view raw_page,
                                         const std::vector<const Launch*>& expected) {
  const std::vector<std::string_view> lines = table_lines(raw_page);
  const Fields headings = lines.empty() ? Fields() : fields_of(lines.front());
  std::multimap<Fields, ProfiledLaunch> unpaired;  // Equal keys stay in the table's order.
  for (std::size_t index = kHeadingLines; index < lines.size(); ++index) {
    const Fields row = fields_of(lines[index]);
    const auto cell = [&](const char* heading) {
      return std::string(field(headings, row, heading));
    };
    unpaired.emplace(Fields{cell("Kernel Name"), cell("Grid Size"), cell("Block Size")},
                     ProfiledLaunch{index - kHeadingLines, read_execution_counts(headings, row)});
  }
  return transformed(expected, [&](const Launch* launch) {
    const KernelInfo& info = launch->info;
    const auto [first, end] =
        unpaired.equal_range({info.name, shape_of(info.grid), shape_of(info.block)});
    return first == end ? ProfiledLaunch() : std::move(unpaired.extract(first).mapped());
  });
}

}  // namespace gpusim::capture
