#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "gpusim/error.hpp"
#include "trace/formats.hpp"
#include "trace/import/access_grouper.hpp"

/// What lists and tables of addresses have in common. InputErrors from here name no line.
namespace gpusim {

/// Of numbers with no "0x".
enum class Base : std::uint8_t { Unstated, Decimal, Hex };

/// "R", "store", "M" and the like.
std::optional<AccessKind> parse_operation(std::string_view word);

/// Spreadsheets may put a cell in quotes, and data frames write whole numbers as "4.0".
std::string_view plain_cell(std::string_view cell);

/// Also takes a float that has all of its digits, as numpy.savetxt writes one.
std::optional<std::uint64_t> parse_whole_number(std::string_view word, Base base = Base::Decimal);
std::uint64_t parse_number(std::string_view word, Base base, std::uint64_t most,
                           std::string_view what);
Address parse_address(std::string_view word, Base base);

/// Hexadecimal if one of the words has a letter or is padded with zeros, and otherwise decimal.
Base likely_base(const std::vector<std::string>& words);
/// Says how addresses with no "0x" were read. `columns` is the value of --columns for the file,
/// with "@" after the address.
void note_base(const std::vector<std::string>& addresses, std::string_view columns,
               TraceWriter& trace);

/// Valgrind's own messages, such as "==123== Command: ./app".
bool is_valgrind_message(std::string_view line);
/// Those of first_lines() that for_each_line() would read.
std::vector<std::string_view> first_rows(std::string_view start);

/// Such a cell at the start of a row would pass for a comment, and its access would be lost.
void refuse_spreadsheet_error(std::string_view line);

/// Calls `read` for each line that says something, and adds the line's number to its errors.
void for_each_line(LineReader& lines, const auto& read) {
  while (const auto line = lines.next()) {
    try {
      if (is_blank_or_comment(*line)) {
        refuse_spreadsheet_error(*line);
      } else if (!is_valgrind_message(*line)) {
        read(*line);
      }
    } catch (const InputError& error) {
      lines.fail(error.what());
    }
  }
}

}  // namespace gpusim
