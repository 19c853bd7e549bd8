#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "isa/checks.hpp"
#include "trace/import/table_dialects.hpp"
#include "trace/text/words.hpp"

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
      address_first = named != words.begin();
      words.erase(named);
    }
    address = words.empty() ? line : words[0];
    bytes = words.size() == 2 ? words[1] : "";
    well_formed = rest.empty() && words.size() <= (operation ? 2 : 1);
  }

  /// A value of --columns for such lines, with "@" in place of the address's base.
  std::string columns() const {
    const char* const start = address_first ? "address@,op" : "op,address@";
    return std::string(operation ? start : "address@") + (bytes.empty() ? "" : ",bytes");
  }

  std::optional<AccessKind> operation;
  std::string_view address;
  std::string_view bytes;
  bool spelt_out = false;
  bool address_first = false;
  bool well_formed = false;
};

BareRow read_list_line(std::string_view text, Base base) {
  const ListLine line(text);
  if (!line.well_formed) {
    throw InputError(
        "expected 'ADDRESS' or 'R|W ADDRESS [BYTES]', or else a first line that names the "
        "columns, not " +
        quote(text));
  }
  BareRow row{.kind = line.operation.value_or(AccessKind{}),
              .address = parse_address(line.address, base)};
  if (line.bytes.empty() || row.kind.role == AccessRole::Fetch) {
    return row;
  }
  // Any other value suggests that the column is not a width.
  row.bytes = parse_whole_number(line.bytes);
  if (!row.bytes || *row.bytes > kMaxAccessBytes || !std::has_single_bit(*row.bytes)) {
    throw InputError("a lane accesses 1, 2, 4, 8, 16 or 32 bytes, not " + quote(line.bytes));
  }
  return row;
}

/// Returns the base of the addresses, and notes what else the first lines could mean.
Base settle_spelling(const std::vector<std::string_view>& sample, TraceWriter& trace) {
  std::vector<std::string> addresses;
  std::vector<std::optional<std::uint64_t>> widths;
  for (const std::string_view text : sample) {
    const ListLine line(text);
    addresses.emplace_back(line.address);
    widths.push_back(line.address_first ? parse_whole_number(line.bytes) : std::nullopt);
  }
  note_base(addresses, ListLine(sample.front()).columns(), trace);
  if (widths.front() && widths.front() != widths.back() && std::ranges::is_sorted(widths)) {
    trace.add_note({.text = "The last column was read as a width (--columns address,op,bytes). If "
                            "it is a time, give --columns address,op,cycle."});
  }
  return likely_base(addresses);
}

}  // namespace

bool is_address_list(std::string_view start) {
  const auto lines = first_rows(start);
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
  const std::string start(input.lines.peek());
  std::vector<std::string_view> sample = first_rows(start);
  const Base base = settle_spelling(sample, trace);
  BareKernels kernels(trace, input.options);
  for_each_line(input.lines, [&](std::string_view text) {
    BareRow row;
    try {
      row = read_list_line(text, base);
    } catch (const InputError& error) {
      sample.push_back(text);
      throw InputError(error.what() + columns_advice(sample));
    }
    kernels.add(row);
  });
  kernels.finish();
}

}  // namespace gpusim
