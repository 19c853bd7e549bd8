// What page/instructions.js shows of a kernel: its code with the source, the costs and the
// pictures.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "config/gpu_config.hpp"
#include "explain/warp_access.hpp"
#include "gpusim/report.hpp"
#include "render/source_lines.hpp"
#include "report/page_store.hpp"

namespace gpusim {

class InstructionPanels {
 public:
  /// The sources and the store must outlive it.
  InstructionPanels(const HtmlSources& sources, const Config& config, PageStore& store);

  /// `launch` is the result's place among those of the run.
  Json panel_of(const KernelResult& result, std::size_t launch);
  /// The user's source files that the panels so far could not quote, printable.
  const std::set<std::string>& missing_files() const { return missing_files_; }

 private:
  using PictureKey = std::tuple<Space, BankAccess, bool, bool, unsigned, LaneMask, LaneArray>;

  static PictureKey key_of(explain::WarpAccess access);
  Json line_of(const InstructionResult& instruction);
  Json pictures_of(const KernelResult& result, std::size_t launch);
  Json picture_of(const explain::WarpAccess& access);

  const HtmlSources& sources_;
  PageStore& store_;
  SourceLines lines_;
  GpuConfig gpu_;
  explain::Hardware hardware_;
  std::set<std::string> missing_files_;
  std::map<PictureKey, std::size_t> pictures_;
  std::size_t picture_bytes_ = 0;
};

}  // namespace gpusim
