#include "trace/import/bare_fields.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "trace/text/vocabulary.hpp"
#include "trace/text/words.hpp"

namespace gpusim {
namespace {

bool is_all_digits(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, is_digit);
}

/// "4096.000000" or "4.096000e+03", but not "4.1e+03", which may have been rounded, nor "4.000",
/// whose point may separate thousands.
std::optional<std::uint64_t> parse_exact_float(std::string_view word) {
  constexpr std::uint64_t kFirstInexactDouble = std::uint64_t{1} << 53;
  const std::size_t mark = std::min(word.find_first_of("eE"), word.size());
  const std::size_t point = std::min(word.find('.'), mark);
  const std::string_view fraction = word.substr(0, mark).substr(std::min(point + 1, mark));
  if (mark == word.size() && fraction.size() == 3 && point <= 3 && !word.starts_with('0')) {
    return std::nullopt;
  }
  const auto exponent = mark == word.size() ? 0 : parse_signed(word.substr(mark + 1));
  if (!exponent || *exponent < 0 || *exponent > std::ssize(fraction) ||
      fraction.find_first_not_of('0', *exponent) != std::string_view::npos) {
    return std::nullopt;
  }
  const std::string digits = std::string(word.substr(0, point)).append(fraction, 0, *exponent);
  const auto value = is_all_digits(digits) ? parse_unsigned(digits) : std::nullopt;
  return value < kFirstInexactDouble ? value : std::nullopt;
}

bool is_plainly_hex(std::string_view word) {
  const bool padded = word.size() >= 8 && word.starts_with('0') && is_digit(word[1]);
  return parse_hex(word) && (padded || !parse_unsigned(word));
}

}  // namespace

std::optional<AccessKind> parse_operation(std::string_view word) {
  // The names that start with "p_" are DRAMsim's.
  constexpr auto kOtherTools = std::to_array<std::string_view>(
      {"rd p_mem_rd", "wr p_mem_wr", "m modify", "i ifetch fetch p_fetch"});
  constexpr auto kMeanings = std::to_array<AccessKind>({{Operation::Load},
                                                        {Operation::Store},
                                                        {.role = AccessRole::Modify},
                                                        {.role = AccessRole::Fetch}});
  if (word.empty() || is_digit(word.front())) {
    return std::nullopt;
  }
  Words words(word);
  if (const auto operation = words.take_from<Operation>(vocabulary::kOperations)) {
    const bool accesses = *operation >= Operation::Load && *operation <= Operation::Reduction;
    return accesses ? std::optional(AccessKind{*operation}) : std::nullopt;
  }
  const auto other = words.take_from(kOtherTools);
  return other ? std::optional(kMeanings[*other]) : std::nullopt;
}

std::string_view plain_cell(std::string_view cell) {
  if (cell.size() > 2 && cell.starts_with('"') && cell.ends_with('"')) {
    cell = cell.substr(1, cell.size() - 2);
  }
  return cell.substr(0, cell.size() - (cell.ends_with(".0") ? 2 : 0));
}

std::optional<std::uint64_t> parse_whole_number(std::string_view word, Base base) {
  if (base == Base::Hex) {
    return parse_hex(word);
  }
  const auto number = parse_unsigned(word);
  return number ? number : parse_exact_float(word);
}

std::uint64_t parse_number(std::string_view word, Base base, std::uint64_t most,
                           std::string_view what) {
  const auto number = parse_whole_number(word, base);
  if (!number || *number > most) {
    throw InputError(fmt::format("expected {} from 0 to {}, not {}", what, most, quote(word)));
  }
  return *number;
}

Address parse_address(std::string_view word, Base base) {
  if (const auto address = parse_whole_number(word, base)) {
    return *address;
  }
  if (word == "(nil)") {  // What printf makes of a null pointer.
    return 0;
  }
  if (contains_ignoring_case(word, "e+")) {
    throw InputError(quote(word) +
                     " has lost digits or has a fraction, as in a spreadsheet; save the addresses "
                     "as integers or as text");
  }
  throw InputError(fmt::format("expected {} address, not {}",
                               base == Base::Hex ? "a hexadecimal" : "a decimal or 0x",
                               quote(word)));
}

Base likely_base(const std::vector<std::string>& words) {
  return std::ranges::any_of(words, is_plainly_hex) ? Base::Hex : Base::Decimal;
}

void note_base(const std::vector<std::string>& addresses, std::string_view columns,
               TraceWriter& trace) {
  const bool is_hex = likely_base(addresses) == Base::Hex;
  const bool base_matters = std::ranges::any_of(
      addresses, [](std::string_view word) { return word.size() > 1 && is_all_digits(word); });
  const bool may_be_either =
      base_matters && std::ranges::all_of(addresses, [](std::string_view word) {
        return parse_unsigned(word).has_value();
      });
  if (may_be_either) {
    trace.add_note(
        {.text = fmt::format("Addresses have no '0x', and were read as {} (--columns {}). If they "
                             "are {}, give --columns {}.",
                             is_hex ? "hexadecimal" : "decimal",
                             replace_all(columns, "@", is_hex ? ":hex" : ":dec"),
                             is_hex ? "decimal" : "hexadecimal",
                             replace_all(columns, "@", is_hex ? ":dec" : ":hex"))});
  } else if (is_hex) {
    trace.add_note({.text = "Addresses were read as hexadecimal, though they have no '0x'."});
  }
}

bool is_valgrind_message(std::string_view line) {
  const std::string_view mark = line.substr(0, 2);
  return (mark == "==" || mark == "--") && line.find(mark, 2) != std::string_view::npos &&
         is_all_digits(line.substr(2, line.find(mark, 2) - 2));
}

std::vector<std::string_view> first_rows(std::string_view start) {
  std::vector<std::string_view> lines = first_lines(start);
  std::erase_if(lines, is_valgrind_message);
  return lines;
}

void refuse_spreadsheet_error(std::string_view line) {
  const std::string_view cell = line.substr(0, line.find_first_of(",;\t "));
  if (contains_word("#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL!", cell)) {
    throw InputError(quote(cell) + " is a spreadsheet's error, where a value should be");
  }
}

}  // namespace gpusim
