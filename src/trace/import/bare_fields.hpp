#pragma once

#include <fmt/core.h>

#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "trace/formats.hpp"
#include "trace/text/vocabulary.hpp"
#include "trace/text/words.hpp"

/// What lists and tables of addresses have in common. InputErrors from here name no line.
namespace gpusim {

inline std::optional<Operation> parse_operation(std::string_view word) {
  const auto operation = Words(word).take_from<Operation>(vocabulary::kOperations);
  return operation >= Operation::Load && operation <= Operation::Reduction ? operation
                                                                           : std::nullopt;
}

/// Spreadsheets may put a cell in quotes, and data frames write whole numbers as "4.0".
inline std::string_view plain_cell(std::string_view cell) {
  if (cell.size() > 2 && cell.starts_with('"') && cell.ends_with('"')) {
    cell = cell.substr(1, cell.size() - 2);
  }
  return cell.substr(0, cell.size() - (cell.ends_with(".0") ? 2 : 0));
}

/// Whether a number without "0x" can only be hexadecimal.
inline bool is_plainly_hex(std::string_view word) {
  const bool padded = word.size() >= 8 && word.starts_with('0') && is_digit(word[1]);
  return parse_hex(word) && (padded || !parse_unsigned(word));
}

/// Addresses without "0x" are decimal, unless one near the top of the file shows them to be hex.
struct AddressSpelling {
  bool hex = false;

  Address parse(std::string_view word) const {
    const auto address = hex ? parse_hex(word) : parse_unsigned(word);
    if (!address && contains_ignoring_case(word, "e+")) {
      throw InputError(quote(word) +
                       " has lost digits, as in a spreadsheet; save the addresses as text");
    }
    if (!address) {
      throw InputError(fmt::format("expected {} address, not {}",
                                   hex ? "a hexadecimal" : "a decimal or 0x", quote(word)));
    }
    return *address;
  }

  void note_in(TraceWriter& trace) const {
    if (hex) {
      trace.add_note({.text = "Addresses were read as hexadecimal, though they have no '0x'."});
    }
  }
};

inline std::uint64_t parse_number(std::string_view word, std::uint64_t most,
                                  std::string_view what) {
  const auto number = parse_unsigned(word);
  if (!number || *number > most) {
    throw InputError(fmt::format("expected {} from 0 to {}, not {}", what, most, quote(word)));
  }
  return *number;
}

/// Such a cell at the start of a row would pass for a comment, and its access would be lost.
inline void refuse_spreadsheet_error(std::string_view line) {
  const std::string_view cell = line.substr(0, line.find_first_of(",;\t "));
  if (contains_word("#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL!", cell)) {
    throw InputError(quote(cell) + " is a spreadsheet's error, where a value should be");
  }
}

/// Calls `read` for each line that says something, and adds the line's number to its errors.
void for_each_line(LineReader& lines, const auto& read) {
  while (const auto line = lines.next()) {
    try {
      if (!is_blank_or_comment(*line)) {
        read(*line);
      } else {
        refuse_spreadsheet_error(*line);
      }
    } catch (const InputError& error) {
      lines.fail(error.what());
    }
  }
}

}  // namespace gpusim
