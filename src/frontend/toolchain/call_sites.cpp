#include "toolchain/call_sites.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/read_text.hpp"
#include "base/text.hpp"
#include "isa/system_header.hpp"
#include "toolchain/source_code.hpp"
#include "toolchain/symbolizer.hpp"

namespace gpusim::toolchain {

struct CallSites::State {
  /// A line of the program's own, and the return address that tells it from others on that line.
  struct Site {
    const SourceFrame* frame;
    std::uint64_t address;
  };

  std::filesystem::path executable;
  std::optional<Symbolizer> symbolizer;
  std::map<std::uint64_t, std::vector<SourceFrame>> frames;  ///< By return address.
  std::map<std::string, SourceCode> sources;                 ///< By path.
  /// The return addresses seen so far for each line and thing called, in order.
  std::map<std::string, std::vector<std::uint64_t>> calls_seen;
  std::map<std::vector<std::uint64_t>, std::string> variables;  ///< By backtrace.

  const std::vector<SourceFrame>& frames_at(std::uint64_t address) {
    const auto [entry, is_new] = frames.try_emplace(address);
    if (is_new) {
      if (!symbolizer) {
        symbolizer.emplace(executable);
      }
      entry->second = symbolizer->frames_at(address - 1);  // Within the call instruction.
    }
    return entry->second;
  }

  std::vector<Site> own_sites(Backtrace backtrace) {
    std::vector<Site> sites;
    bool follows_stub = false;
    for (const std::uint64_t address : backtrace) {
      for (const SourceFrame& frame : frames_at(address)) {
        // A launch passes through host functions that the compilers place on the kernel's first
        // line: clang's stub, and the caller of nvcc's.
        const bool is_nvcc_stub = frame.file.ends_with(".stub.c");
        if (frame.line != 0 && !is_system_header(frame.file) && !is_nvcc_stub && !follows_stub &&
            frame.function.find("__device_stub_") == std::string::npos) {
          sites.push_back({&frame, address});
        }
        follows_stub = is_nvcc_stub;
      }
    }
    return sites;
  }

  const SourceCode& source_of(const Site& site) {
    const std::string& path = site.frame->file;
    std::string text;
    if (std::error_code unreadable;
        !sources.contains(path) && std::filesystem::is_regular_file(path, unreadable)) {
      // Compilers count a CR alone as the end of a line too.
      text = replace_all(replace_all(read_text(path), "\r\n", "\n"), "\r", "\n");
    }
    return sources.try_emplace(path, std::move(text)).first->second;
  }

  /// The line table has no columns, so calls on one line are matched in the order that they happen.
  Destination choose(const std::vector<Destination>& candidates, const Site& site,
                     const std::string& called) {
    if (candidates.empty()) {
      return {};
    }
    std::vector<std::uint64_t>& seen =
        calls_seen[fmt::format("{}:{}:{}", site.frame->file, site.frame->line, called)];
    const std::size_t place = std::ranges::find(seen, site.address) - seen.begin();
    if (place == seen.size()) {
      seen.push_back(site.address);
    }
    return candidates[place % candidates.size()];
  }

  std::string variable_of(const std::vector<Site>& sites) {
    std::string name;
    std::optional<Handover> callee;
    for (const Site& site : sites) {
      const SourceCode& code = source_of(site);
      const std::uint32_t line = site.frame->line;
      const Destination found =
          callee ? choose(code.calls_at(line, *callee), site, callee->function + name)
                 : choose(code.allocations_at(line), site, "");
      name = found.name.empty() ? name : found.name;
      callee = found.handover;
      if (!callee) {
        break;
      }
    }
    return name;
  }
};

CallSites::CallSites(const std::filesystem::path& executable) : state_(std::make_unique<State>()) {
  state_->executable = executable;
}

CallSites::~CallSites() = default;

std::string CallSites::where(Backtrace backtrace) {
  const std::vector<State::Site> sites = state_->own_sites(backtrace);
  if (sites.empty()) {
    return "";
  }
  const SourceFrame& frame = *sites.front().frame;
  return fmt::format("{}:{}", frame.file.substr(frame.file.rfind('/') + 1), frame.line);
}

std::string CallSites::variable(Backtrace backtrace) {
  const auto [entry, is_new] = state_->variables.try_emplace({backtrace.begin(), backtrace.end()});
  if (is_new) {
    entry->second = state_->variable_of(state_->own_sites(backtrace));
  }
  return entry->second;
}

}  // namespace gpusim::toolchain
