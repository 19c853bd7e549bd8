#include "validate/csv_records.hpp"

#include "base/text.hpp"
#include "gpusim/error.hpp"

namespace gpusim {

CsvRecords::CsvRecords(const std::filesystem::path& path)
    : name_(printable(path.string())), bytes_(File::open(path)) {}

bool CsvRecords::next_line() {
  constexpr std::size_t kLongestLine = std::size_t{4} << 20;
  if (bytes_.sgetc() == EOF) {
    return false;
  }
  ++line_;
  text_.clear();
  int next = bytes_.sbumpc();
  // A carriage return ends a line too: some spreadsheets write nothing else, as do progress bars.
  for (; next != EOF && next != '\n' && next != '\r'; next = bytes_.sbumpc()) {
    if (text_.size() == kLongestLine) {
      fail("the line is over 4 MiB long: " + quote(text_));
    }
    text_ += static_cast<char>(next);
  }
  if (next == '\r' && bytes_.sgetc() == '\n') {
    bytes_.sbumpc();
  }
  return true;
}

std::vector<std::string> CsvRecords::record(char separator) {
  constexpr std::uint64_t kMostLines = 100;
  const std::uint64_t first_line = line_;
  for (std::string text = text_;; text += '\n' + text_) {
    if (std::optional<std::vector<std::string>> cells = split_record(text, separator)) {
      return std::move(*cells);
    }
    if (line_ - first_line == kMostLines || !next_line()) {
      throw InputError(name_, first_line,
                       "a quote is never closed, as in a file that was cut off: " +
                           quote(text.substr(text.rfind('"'))));
    }
  }
}

void CsvRecords::fail(const std::string& cause) const {
  throw InputError(name_, line_, cause);
}

}  // namespace gpusim
