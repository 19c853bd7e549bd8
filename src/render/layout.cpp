#include "render/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/text.hpp"

namespace gpusim {
namespace {

constexpr std::string_view kEllipsis = "...";
constexpr std::size_t kGap = 2;
constexpr std::size_t kNarrowestShrunk = 8;

bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0) != 0x80;
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  for (std::size_t end = 0; end < text.size(); ++end) {
    if (starts_character(text[end]) && count-- == 0) {
      return text.substr(0, end);
    }
  }
  return text;
}

std::string repeat(std::string_view piece, std::size_t count) {
  return join(std::vector(count, std::string(piece)), "");
}

}  // namespace

std::string Style::strong(std::string_view text) const {
  return colour ? fmt::format("\x1b[1m{}\x1b[0m", text) : std::string(text);
}

std::string Style::alarm(std::string_view text) const {
  return colour ? fmt::format("\x1b[1;31m{}\x1b[0m", text) : std::string(text);
}

std::string Style::bar(double percent, std::size_t width) const {
  const double share = std::clamp(percent / 100, 0.0, 1.0);
  const auto filled = static_cast<std::size_t>(std::round(share * static_cast<double>(width)));
  return repeat(unicode ? "█" : "#", filled) + repeat(unicode ? "·" : ".", width - filled);
}

std::string Style::heading(std::string_view title, std::size_t width) const {
  constexpr std::size_t kLead = 2;
  const std::string_view rule = unicode ? "━" : "=";
  const std::string fitted = " " + fit(title, width - 2 * (kLead + 1)) + " ";
  return repeat(rule, kLead) + strong(fitted) + repeat(rule, width - kLead - width_of(fitted)) +
         "\n";
}

std::size_t width_of(std::string_view text) {
  return std::count_if(text.begin(), text.end(), starts_character);
}

std::string fit(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) {
    return std::string(text);
  }
  const std::size_t kept = width - std::min(width, kEllipsis.size());
  return std::string(first_characters(text, kept)).append(kEllipsis.substr(0, width));
}

std::string pad(std::string_view text, std::size_t width) {
  return std::string(text).append(width - std::min(width, width_of(text)), ' ');
}

std::string wrap(std::string_view lead, std::string_view text, std::size_t width) {
  const std::size_t indent = width_of(lead);
  const std::size_t room = width - std::min(indent, width / 2);
  std::string lines(lead);
  text = trim(text);
  while (width_of(text) > room) {
    const std::size_t space = first_characters(text, room + 1).rfind(' ');
    const std::string_view line =
        space == std::string_view::npos ? first_characters(text, room) : text.substr(0, space);
    lines.append(trim(line)).append("\n").append(indent, ' ');
    text = trim(text.substr(line.size()));
  }
  return lines.append(text).append("\n");
}

std::string labelled(std::string_view label, std::string_view text, std::size_t width) {
  return wrap(pad(label, kLabelWidth), text, width);
}

void Table::add_row(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  rows_.push_back(std::move(cells));
}

std::vector<std::size_t> Table::widths(std::size_t available) const {
  std::vector<std::size_t> widths(columns_.size());
  std::size_t total = 0;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    for (const std::vector<std::string>& row : rows_) {
      widths[column] = std::max(widths[column], width_of(row[column]));
    }
    if (widths[column] > 0) {
      widths[column] = std::max(widths[column], width_of(columns_[column].heading));
      total += (total > 0 ? kGap : 0) + widths[column];
    }
  }
  for (; total > available; --total) {
    std::size_t* widest = nullptr;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const std::size_t to_beat = widest == nullptr ? kNarrowestShrunk : *widest;
      if (columns_[column].align == Align::Shrink && widths[column] > to_beat) {
        widest = &widths[column];
      }
    }
    if (widest == nullptr) {
      break;
    }
    --*widest;
  }
  return widths;
}

std::string Table::render_row(const std::vector<std::string>& cells,
                              const std::vector<std::size_t>& widths) const {
  std::string line;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (widths[column] == 0) {
      continue;
    }
    const std::string cell = fit(cells[column], widths[column]);
    const std::string filler(widths[column] - width_of(cell), ' ');
    line += columns_[column].align == Align::Right ? filler + cell : cell + filler;
    line.append(kGap, ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

std::string Table::render(const Style& style, std::size_t width) const {
  const std::vector<std::size_t> column_widths = widths(width);
  std::vector<std::string> headings(columns_.size());
  std::transform(columns_.begin(), columns_.end(), headings.begin(), std::mem_fn(&Column::heading));
  std::string text = render_row(headings, column_widths);
  text += text.empty() ? "" : "\n";
  for (const std::vector<std::string>& row : rows_) {
    text += render_row(row, column_widths) + "\n";
  }
  const std::size_t end = text.find('\n');
  return empty() ? "" : text.replace(0, end, style.strong(text.substr(0, end)));
}

}  // namespace gpusim
