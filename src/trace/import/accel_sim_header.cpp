#include "trace/import/accel_sim_header.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "base/text.hpp"
#include "isa/checks.hpp"

namespace gpusim {
namespace {

constexpr std::uint64_t kNewestVersion = 6;

std::optional<std::uint32_t> parse_small(std::string_view text) {
  const auto value = parse_unsigned(text);
  return value && std::in_range<std::uint32_t>(*value) ? value : std::nullopt;
}

/// Old tracers print a stream's handle as a signed number.
std::optional<std::uint64_t> parse_stream(std::string_view text) {
  const std::optional<std::uint64_t> value = parse_signed(text);
  return value ? value : parse_unsigned(text);
}

void set_key(AccelSimHeader& header, const std::string& key, std::string_view value,
             const LineReader& lines) {
  const auto checked = [&](const auto& parsed) {
    if (!parsed) {
      lines.fail(fmt::format("{} is not a value for {}", quote(value), quote(key)));
    }
    return *parsed;
  };
  KernelInfo& info = header.info;
  if (key == "kernel name") {
    info.name = value;
  } else if (key == "kernel id") {
    info.number = checked(parse_unsigned(value));
  } else if (key == "grid dim") {
    info.grid = checked(parse_dim3(value));
  } else if (key == "block dim") {
    info.block = checked(parse_dim3(value));
  } else if (key == "shmem") {
    info.shared_bytes = checked(parse_small(value));
  } else if (key == "nregs") {
    info.registers_per_thread = checked(parse_small(value));
  } else if (key == "binary version" || key == "original binary version") {
    info.architecture = checked(parse_small(value));
  } else if (key == "cuda stream id") {
    info.stream = checked(parse_stream(value));
  } else if (key == "shmem base_addr") {
    header.shared_base = checked(parse_hex(value));
  } else if (key == "local mem base_addr") {
    header.local_base = checked(parse_hex(value));
  } else if (key == "accelsim tracer version") {
    header.version = checked(parse_unsigned(value.substr(0, value.find('.'))));
  } else if (key == "enable lineinfo") {
    header.has_source_lines = checked(parse_unsigned(value)) != 0;
  }
  if (header.version > kNewestVersion) {
    lines.fail(
        fmt::format("tracer version {} is newer than this gpusim, which reads up to version {}",
                    quote(value), kNewestVersion));
  }
  if (const auto fault = launch_fault(info)) {
    lines.fail(*fault);
  }
}

/// The columns up to the addresses are not always those of the file, so only the later ones count.
void read_format_line(AccelSimHeader& header, std::string_view line) {
  constexpr std::string_view kAddresses = "[mem_addresses]";
  const std::size_t addresses = line.find(kAddresses);
  if (addresses == std::string_view::npos) {
    header.immediates = line.ends_with("immediate") ? 1 : 0;
    return;
  }
  std::string_view rest = trim(line.substr(addresses + kAddresses.size()));
  for (header.immediates = 0; rest.starts_with("imm") || rest.starts_with("[imm");) {
    ++header.immediates;
    rest = trim(rest.substr(std::min(rest.find_first_of(" \t"), rest.size())));
  }
  header.extra_columns = rest.starts_with("Val|NoVal") ? "" : rest;
}

}  // namespace

bool AccelSimHeader::in_cluster_window(Address address) const {
  // From Hopper on, the window is aligned to 4 GiB and has a part for each rank.
  return info.architecture >= 90 && shared_base != 0 && shared_base % (Address{1} << 32) == 0 &&
         address - shared_base < kMaxClusterBlocks * kWindowBytes;
}

Space AccelSimHeader::space_of_generic(Address address) const {
  if (address - shared_base < kWindowBytes || in_cluster_window(address)) {
    return Space::Shared;
  }
  return address - local_base < kWindowBytes ? Space::Local : Space::Global;
}

Address AccelSimHeader::window_of(Address address, Space space) const {
  if (space != Space::Shared && space != Space::Local) {
    return 0;
  }
  const Address base = space == Space::Shared ? shared_base : local_base;
  // In a cluster, a block's rank lies above its shared offsets.
  return address - base < kWindowBytes ? base : address - address % kWindowBytes;
}

AccelSimHeader read_accel_sim_header(LineReader& lines,
                                     std::optional<std::string_view>& first_line) {
  AccelSimHeader header;
  std::set<std::string> missing{"grid dim", "block dim"};
  while ((first_line = lines.next())) {
    const std::string_view line = *first_line;
    if (line.starts_with('-')) {
      const std::size_t equals = line.find('=');
      if (equals == std::string_view::npos) {
        lines.fail("expected '-key = value', not " + quote(line));
      }
      const std::string key = to_lower(trim(line.substr(1, equals - 1)));
      set_key(header, key, trim(line.substr(equals + 1)), lines);
      missing.erase(key);
    } else if (line.starts_with("#traces")) {
      read_format_line(header, line);
    } else if (line == "#BEGIN_TB" || (!line.empty() && !line.starts_with('#'))) {
      break;
    }
  }
  if (!missing.empty()) {
    lines.fail(fmt::format("the kernel's header has no '-{}' line", *missing.rbegin()));
  }
  return header;
}

std::optional<Dim3> parse_dim3(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2);
  }
  const auto parts = split(text, ',');
  if (parts.size() != 3) {
    return std::nullopt;
  }
  const auto x = parse_small(parts[0]);
  const auto y = parse_small(parts[1]);
  const auto z = parse_small(parts[2]);
  return x && y && z ? std::optional(Dim3{*x, *y, *z}) : std::nullopt;
}

std::string outside_grid(const Dim3& place, const Dim3& grid) {
  return fmt::format("block {},{},{} is outside the grid of {} x {} x {}", place.x, place.y,
                     place.z, grid.x, grid.y, grid.z);
}

std::uint64_t block_index(const Dim3& place, const Dim3& grid, const LineReader& lines) {
  if (!is_in_grid(place, grid)) {
    lines.fail(outside_grid(place, grid));
  }
  return (std::uint64_t{place.z} * grid.y + place.y) * grid.x + place.x;
}

}  // namespace gpusim
