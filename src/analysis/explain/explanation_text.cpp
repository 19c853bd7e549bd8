#include <fmt/core.h>

#include <algorithm>

#include "base/bits.hpp"
#include "base/kernel_name.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "explain/explanation.hpp"
#include "render/figures.hpp"
#include "render/layout.hpp"
#include "sites/sites.hpp"

namespace gpusim {
namespace {

using Mark = AccessPicture::Mark;

using explain::kExplanationWidth;

constexpr unsigned kColumnsAcross = 32;

std::string paragraph(std::string_view lead, std::string_view text) {
  return wrap(lead, text, kExplanationWidth);
}

std::string line_of(std::string text) {
  return text.erase(text.find_last_not_of(' ') + 1) + "\n";
}

/// Where each lane's first word goes, sixteen lanes across.
std::string lane_table(const AccessPicture& picture, LaneMask mask) {
  constexpr unsigned kAcross = 16;
  std::array<std::string, kWarpSize> banks;
  std::array<std::string, kWarpSize> wavefronts;
  LaneMask left = mask;
  for (const AccessPicture::Row& row : picture.rows) {
    for (unsigned bank = 0; bank < row.cells.size(); ++bank) {
      for (const unsigned lane : SetBits(row.cells[bank].lanes & left)) {
        banks[lane] = std::to_string(bank);
        wavefronts[lane] = row.label;
      }
      left &= ~row.cells[bank].lanes;
    }
  }
  std::string table;
  for (unsigned first = 0; first < kWarpSize; first += kAcross) {
    std::array<std::string, 3> lines = {"lane     ", "bank     ", "wavefront"};
    for (unsigned lane = first; lane < first + kAcross; ++lane) {
      lines[0] += fmt::format("{:>4}", lane);
      lines[1] += fmt::format("{:>4}", banks[lane].empty() ? "-" : banks[lane]);
      lines[2] += fmt::format("{:>4}", wavefronts[lane]);
    }
    const bool any_active = ((mask >> first) & low_bits(kAcross)) != 0;
    table += any_active ? line_of(lines[0]) + line_of(lines[1]) + line_of(lines[2]) + "\n" : "";
  }
  return table;
}

std::string wavefront_mark(const AccessPicture::Cell& cell, const Style& style) {
  if (cell.mark == Mark::Idle) {
    return ".";
  }
  if (cell.mark == Mark::Conflict) {
    return style.alarm("X");
  }
  return style.strong(count_bits(cell.lanes) > 1 ? "*" : "#");
}

/// The columns from `first` on that fit across the screen.
std::string wavefront_grid(const AccessPicture& picture, unsigned first, const Style& style) {
  constexpr std::size_t kLanesWidth = 10;
  const unsigned end = std::min(picture.columns, first + kColumnsAcross);
  std::string heading = fmt::format("{:<4} ", picture.column_name);
  for (unsigned column = first; column < end; column += 4) {
    heading += pad(std::to_string(column), 2 * std::min(4U, end - column));
  }
  std::string grid = heading + " lanes\n";
  for (const AccessPicture::Row& row : picture.rows) {
    std::string marks;
    LaneMask lanes = 0;
    for (unsigned column = first; column < end; ++column) {
      marks += wavefront_mark(row.cells[column], style) + " ";
      lanes |= row.cells[column].lanes;
    }
    const std::string list = explain::list_lanes(lanes);
    const std::string who = list.size() <= kLanesWidth ? list : count_of(count_bits(lanes), "lane");
    grid += lanes != 0 ? fmt::format("{:>3}  {} {}\n", row.label, marks, who) : "";
  }
  return grid;
}

std::string draw_wavefronts(const Explanation& explanation, const Style& style) {
  const AccessPicture& picture = explanation.picture;
  const bool shared = explanation.access.space == "shared";
  std::string text = shared ? lane_table(picture, explanation.access.mask) : "";
  for (unsigned first = 0; first < picture.columns; first += kColumnsAcross) {
    text += wavefront_grid(picture, first, style);
  }
  return text + "A row is a wavefront.  # served  " + (shared ? "* broadcast  " : "") +
         "X served late  . idle\n";
}

std::string draw_lines(const AccessPicture& picture, const Style& style) {
  constexpr std::size_t kHeadingsWidth = 51;
  std::size_t width = picture.row_name.size();
  for (const AccessPicture::Row& row : picture.rows) {
    width = std::max(width, row.label.size());
  }
  std::string text =
      fmt::format("{:>{}}  sector 0 sector 1 sector 2 sector 3      used  lanes\n", "line", width);
  for (const AccessPicture::Row& row : picture.rows) {
    std::string marks;
    for (unsigned word = 0; word < picture.columns; ++word) {
      const std::string mark(1, " #+."[static_cast<unsigned>(row.cells[word].mark)]);
      marks += word % explain::kWordsPerSector == 0 ? "|" : "";
      marks += mark == "." ? style.alarm(mark) : mark;
    }
    text += fmt::format(
        "{:>{}} {}| {:>3}/{:<3}  {}\n", row.label, width, marks, row.used_bytes, row.moved_bytes,
        fit(explain::list_lanes(row.lanes), kExplanationWidth - kHeadingsWidth - width));
  }
  return text + "A mark is 4 bytes.  # used  + partly used  . moved but wasted  blank: not moved\n";
}

std::string indented(const std::vector<std::string>& code, std::string_view margin) {
  return join(transformed(code, [margin](const auto& line) { return paragraph(margin, line); }),
              "");
}

std::string access_table(const TraceExplanation& explanation) {
  constexpr std::size_t kLongestSource = 20;
  constexpr std::size_t kLongestOpcode = 9;
  using Align = Table::Align;
  Table table({{"PC"},
               {"Source", Align::Left},
               {"Opcode", Align::Left},
               {"Requests"},
               {"Each took"},
               {"", Align::Left},
               {"Best"}});
  for (const TracedAccess& access : explanation.accesses) {
    const CodeSite& site = access.site;
    const auto each = [&site](std::uint64_t total) {
      return fmt::format("{:.1f}", per_request(total, site));
    };
    table.add_row({format_pc(access.pcs.front()), fit(access.source, kLongestSource),
                   fit(site.opcode.substr(0, site.opcode.find('.')), kLongestOpcode),
                   with_thousands(site.requests), each(site.cost().taken), explain::units_of(site),
                   each(site.cost().ideal)});
  }
  return table.render();
}

}  // namespace

std::string explanation_as_text(const Explanation& explanation, const Style& style) {
  std::string text = paragraph("", explanation.title + ", on " + explanation.gpu);
  text += indented(explanation.code, "    ") + "\n";
  if (explanation.access.mask != 0) {
    text += explain::counts_sectors(explanation) ? draw_lines(explanation.picture, style)
                                                 : draw_wavefronts(explanation, style);
    text += "\n";
  }
  text += style.strong(explanation.verdict) + "\n";
  for (const std::string& reason : explanation.reasons) {
    text += paragraph("  - ", reason);
  }
  text += explanation.advice.empty() ? "" : "\n" + style.strong("Tried, and better:") + "\n";
  for (const Advice& advice : explanation.advice) {
    text += paragraph("  - ", explain::describe(advice, explanation)) +
            indented(advice.code, "        ");
  }
  return text + (explanation.saving.empty() ? "" : "\n" + paragraph("", explanation.saving));
}

std::string explanation_as_text(const TraceExplanation& explanation, const Style& style) {
  std::string text = paragraph(fmt::format("Kernel {}: ", explanation.kernel.number),
                               printable(short_kernel_name(explanation.kernel.name)));
  text += explanation.accesses.size() > 1 ? "\n" + access_table(explanation) : "";
  for (const TracedAccess& access : explanation.accesses) {
    text += access.explanation ? "\n" + explanation_as_text(*access.explanation, style) : "";
  }
  return text;
}

}  // namespace gpusim
