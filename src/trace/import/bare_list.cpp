#include <algorithm>

#include "trace/import/access_grouper.hpp"
#include "trace/import/bare_fields.hpp"

// A list with one access on each line.
namespace gpusim {
namespace {

/// The fields of "ADDRESS", "R ADDRESS" or "ADDRESS R", either of which a width may follow.
struct ListLine {
  explicit ListLine(std::string_view line) {
    std::vector<std::string_view> words;
    Words rest(line);
    while (!rest.peek().empty() && words.size() < 3) {
      words.push_back(plain_cell(rest.word("a word")));
    }
    const auto named =
        std::ranges::find_if(words, [](auto word) { return parse_operation(word).has_value(); });
    if (named != words.end() && words.size() > 1) {
      operation = parse_operation(*named);
      spelt_out = contains_word("load store atomic reduce", to_lower(*named));
      words.erase(named);
    }
    address = words.empty() ? line : words[0];
    bytes = words.size() == 2 ? words[1] : "";
    well_formed = rest.empty() && words.size() <= (operation ? 2 : 1);
  }

  std::optional<Operation> operation;
  std::string_view address;
  std::string_view bytes;
  bool spelt_out = false;
  bool well_formed = false;
};

}  // namespace

bool is_address_list(std::string_view start) {
  const auto lines = first_lines(start);
  if (lines.empty()) {
    return false;
  }
  // "read 0x100" could start a text trace too, so most of the other lines must agree.
  const auto is_bare = [](std::string_view text) {
    const ListLine line(text);
    return line.well_formed && !line.spelt_out && parse_hex(line.address);
  };
  const auto bare = std::ranges::count_if(lines, is_bare);
  return is_digit(lines[0].front()) || bare == std::ssize(lines) ||
         (is_bare(lines[0]) && std::ranges::all_of(lines, [](std::string_view text) {
            const ListLine line(text);
            return !line.spelt_out && (line.operation || !is_text_trace(text)) &&
                   (line.well_formed || !line.operation);
          }));
}

void read_address_list(TextInput& input, TraceWriter& trace) {
  const auto sample = first_lines(input.lines.peek());
  const AddressSpelling spelling{std::ranges::any_of(
      sample, [](std::string_view line) { return is_plainly_hex(ListLine(line).address); })};
  spelling.note_in(trace);
  AccessGrouper grouper(trace, "addresses", input.options);
  for_each_line(input.lines, [&](std::string_view text) {
    const ListLine line(text);
    if (!line.well_formed) {
      throw InputError(
          "expected 'ADDRESS' or 'R|W ADDRESS [BYTES]', or else a first line that "
          "names the columns, not " +
          quote(text));
    }
    BareAccess access{.kind = {line.operation.value_or(Operation::Load)},
                      .address = spelling.parse(line.address)};
    if (!line.bytes.empty()) {
      access.kind.bytes = static_cast<std::uint8_t>(parse_number(line.bytes, 255, "a width"));
    }
    grouper.add(access);
  });
  grouper.finish();
}

}  // namespace gpusim
