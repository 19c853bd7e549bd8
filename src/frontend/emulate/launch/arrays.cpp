#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "emulate/launch/values.hpp"
#include "gpusim/error.hpp"

namespace gpusim::ptx {
namespace {

constexpr std::string_view kFilePrefix = "file:";
constexpr std::string_view kRandom = "random";
constexpr Word kMostElements = Word{1} << 40;

/// A whole number, or a product such as "1024*1024".
Word parse_count(std::string_view text) {
  Word product = 1;
  for (const std::string_view factor : split(text, '*')) {
    const Word value = parse_number(factor, {Type::Kind::Unsigned, 64});
    if (value == 0 || value > kMostElements / product) {
      throw InputError(fmt::format("a count is from 1 to 2^40, not {}", quote(text)));
    }
    product *= value;
  }
  return product;
}

ElementType buffer_element_type(std::string_view name) {
  try {
    return element_type(name);
  } catch (const InputError& error) {
    throw InputError(fmt::format(
        "{}; give an array of structures as its words or bytes, such as 'float[4*1024]'",
        error.what()));
  }
}

void append_number(Bytes& bytes, std::string_view text, Type type) {
  bytes.resize(bytes.size() + type.bytes());
  store_word(&bytes[bytes.size() - type.bytes()], type.bytes(), parse_number(text, type));
}

constexpr std::size_t kMostFromStream = std::size_t{256} << 20;  // A device may never end.

[[noreturn]] void refuse_endless(const std::string& name) {
  throw InputError(fmt::format("'{}' is not a regular file, and gives over {} MiB", name,
                               kMostFromStream >> 20));
}

Bytes read_bytes(const std::filesystem::path& path) {
  constexpr std::size_t kStep = std::size_t{1} << 20;
  File file = File::open(path);
  Bytes bytes;
  bytes.reserve(file.seekable() ? file.size() + kStep : 0);
  for (std::size_t got = kStep; got == kStep;) {
    if (bytes.size() > kMostFromStream && !file.seekable()) {
      refuse_endless(file.name());
    }
    bytes.resize(bytes.size() + kStep);
    got = file.read_next(std::span(bytes).last(kStep));
    bytes.resize(bytes.size() - kStep + got);
  }
  return bytes;
}

/// Numbers stand between spaces, commas or semicolons. No cell may be empty.
void append_line(Bytes& bytes, std::string_view line, Type type) {
  // Between semicolons or tabs a comma may be a decimal mark, and is left to be refused.
  const char separator = line.find_first_of(";\t") == std::string_view::npos ? ',' : ';';
  const auto whole = std::vector{std::string(line)};
  std::vector<std::string> cells = split_record(line, separator).value_or(whole);
  while (!cells.empty() && cells.back().empty()) {
    cells.pop_back();
  }
  for (const std::string& cell : cells) {
    if (cell.empty()) {
      throw InputError(fmt::format("{} has an empty cell", quote(line)));
    }
    for (const std::string_view word : split_words(cell)) {
      append_number(bytes, word, type);
    }
  }
}

Bytes read_numbers(const std::filesystem::path& path, Type type) {
  std::error_code ignored;
  const bool is_regular = std::filesystem::is_regular_file(path, ignored);
  const std::string text = read_text_file(path, is_regular ? SIZE_MAX : kMostFromStream + 1);
  if (!is_regular && text.size() > kMostFromStream) {
    refuse_endless(printable(path.string()));
  }
  Bytes bytes;
  std::uint64_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    try {
      append_line(bytes, line.starts_with("# ") ? "" : line, type);
    } catch (const InputError& error) {
      throw InputError(path.string(), number, error.what());
    }
  }
  return bytes;
}

/// Reads the values of a list or a file, and counts them if no count was given.
void read_listed(ArraySpec& array) {
  const std::string_view fill = array.fill;
  const Type scalar = array.element.scalar;
  if (fill.starts_with(kFilePrefix)) {
    const std::filesystem::path path = fill.substr(kFilePrefix.size());
    array.listed = holds_text(path) ? read_numbers(path, scalar) : read_bytes(path);
  } else {
    for (const std::string_view item : split_list(fill.substr(1, fill.size() - 2))) {
      append_number(array.listed, item, scalar);
    }
  }
  if (array.width == 0) {
    array.width = std::max<Word>(array.listed.size() / scalar.bytes() / array.element.channels, 1);
  }
  if (array.listed.size() != array.bytes()) {
    throw InputError(fmt::format("{} has {} ({}), but the buffer has {}", quote(fill),
                                 count_of(array.listed.size() / scalar.bytes(), "value"),
                                 count_of(array.listed.size(), "byte"),
                                 with_thousands(array.bytes() / scalar.bytes())));
  }
}

template <typename Next>
void generate(const ArraySpec& array, std::uint8_t* bytes, Next next) {
  const unsigned size = array.element.scalar.bytes();
  for (Word index = 0; index < array.bytes() / size; ++index) {
    store_word(bytes + index * size, size, next(index));
  }
}

/// From the lower bound up to, but not including, the upper.
void fill_random(const ArraySpec& array, std::uint64_t seed, std::uint8_t* bytes) {
  const Type type = array.element.scalar;
  const std::string_view range = std::string_view(array.fill).substr(kRandom.size());
  const bool bracketed = range.starts_with('(') && range.ends_with(')');
  const auto bounds = split_list(bracketed ? range.substr(1, range.size() - 2) : "");
  if (!range.empty() && bounds.size() != 2) {
    throw InputError(fmt::format("write random or random(LOW,HIGH), not {}", quote(array.fill)));
  }
  const Type exact{type.is_float() ? Type::Kind::Float : Type::Kind::Signed, 64};
  const Word elements = array.bytes() / type.bytes();
  // By default, integers are valid indices into an array as long as their own.
  const Word usual = type.is_float() ? as_word(1.0) : std::min(elements - 1, type.largest()) + 1;
  const Word low = bounds.empty() ? 0 : parse_number(bounds[0], exact);
  const Word high = bounds.empty() ? usual : parse_number(bounds[1], exact);
  const bool fits =
      type.is_float() || (type.extend(low) == low && type.extend(high - 1) == high - 1);
  if (!(to_double(exact, low) < to_double(exact, high)) || !fits) {
    throw InputError(
        fmt::format("the range of {} is empty, or does not fit the type", quote(array.fill)));
  }
  // The standard fixes this engine's output, but not that of its distributions.
  std::mt19937_64 engine(seed);
  generate(array, bytes, [&](Word /*index*/) {
    if (!type.is_float()) {
      return low + engine() % (high - low);
    }
    const double share = static_cast<double>(engine() >> 40) * 0x1p-24;
    return to_float(type,
                    as_real<double>(low) + share * (as_real<double>(high) - as_real<double>(low)));
  });
}

}  // namespace

ArraySpec parse_array(std::string_view text) {
  const std::size_t open = text.find('[');
  const std::size_t close = text.find(']', open);
  const bool closed = close != std::string_view::npos;
  const std::string_view rest = closed ? trim(text.substr(close + 1)) : "";
  const auto sizes = split_list(closed ? text.substr(open + 1, close - open - 1) : "");
  if (!closed || (!rest.empty() && !rest.starts_with('=')) || sizes.size() > 2) {
    throw InputError(
        fmt::format("write a buffer as TYPE[COUNT] or TYPE[COUNT]=FILL, not {}", quote(text)));
  }
  ArraySpec array{.element = buffer_element_type(trim(text.substr(0, open))),
                  .fill = std::string(rest.empty() ? "zero" : trim(rest.substr(1)))};
  array.width = sizes.empty() ? 0 : parse_count(sizes[0]);
  array.height = sizes.size() == 2 ? parse_count(sizes[1]) : 0;
  if (array.height > 0 && array.width > kMostElements / array.height) {
    throw InputError(fmt::format("{} has over 2^40 elements", quote(text)));
  }
  if (array.fill.starts_with(kFilePrefix) ||
      (array.fill.starts_with('{') && array.fill.ends_with('}'))) {
    read_listed(array);
  } else if (array.width == 0) {
    throw InputError(fmt::format("{} needs a count", quote(text)));
  }
  return array;
}

void fill_array(const ArraySpec& array, std::uint64_t seed, std::uint8_t* bytes) {
  const Type type = array.element.scalar;
  const std::string& fill = array.fill;
  if (!array.listed.empty()) {
    std::ranges::copy(array.listed, bytes);
  } else if (fill == "iota") {
    generate(array, bytes, [type](Word index) {
      return type.is_float() ? to_float(type, static_cast<double>(index)) : index;
    });
  } else if (fill.starts_with(kRandom)) {
    fill_random(array, seed, bytes);
  } else if (fill != "zero" && fill != "zeros") {
    Word value = 0;
    try {
      value = parse_number(fill, type);
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{}; a fill is zero, iota, random, random(LOW,HIGH), a number, "
                      "{{A,B,...}} or file:PATH",
                      error.what()));
    }
    generate(array, bytes, [value](Word /*index*/) { return value; });
  }
}

std::vector<std::filesystem::path> files_named_in(std::string_view text) {
  text = trim(text);
  const std::size_t brace = text.find('{');
  const bool is_structure = brace < text.find(kFilePrefix) && text.ends_with('}');
  const std::vector<std::string_view> fields =
      is_structure ? split_list(text.substr(brace + 1, text.size() - brace - 2))
                   : std::vector{text};
  std::vector<std::filesystem::path> files;
  for (const std::string_view field : fields) {
    if (const std::size_t place = field.find(kFilePrefix); place != std::string_view::npos) {
      files.emplace_back(field.substr(place + kFilePrefix.size()));
    }
  }
  return files;
}

bool holds_text(const std::filesystem::path& path) {
  const std::string suffix = to_lower(path.extension().string());
  return suffix == ".txt" || suffix == ".csv" || suffix == ".tsv" || path == "-";
}

}  // namespace gpusim::ptx
