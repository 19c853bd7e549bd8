#include "emulate/execute/console.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <ostream>

#include "base/text.hpp"

namespace gpusim::ptx {
namespace {

/// The size of CUDA's own buffer for printf.
constexpr std::size_t kMostPrintedBytes = std::size_t{1} << 20;

class Formatter {
 public:
  Formatter(const ReadMemory& read, Address values) : read_(read), values_(values) {}

  std::string format(std::string_view pattern) {
    std::string text;
    for (std::size_t start = 0; (start = pattern.find('%')) != std::string_view::npos;) {
      const std::size_t end = pattern.find_first_not_of("#0- +123456789.*hlzjt", start + 1);
      if (end == std::string_view::npos) {
        break;
      }
      text += pattern.substr(0, start);
      text += convert(pattern.substr(start, end - start), pattern[end]);
      pattern.remove_prefix(end + 1);
    }
    return text + std::string(pattern);
  }

  unsigned values_read() const { return values_read_; }

 private:
  Word next(unsigned bytes) {
    ++values_read_;
    values_ = round_up<Address>(values_, bytes) + bytes;
    return read_(values_ - bytes, bytes);
  }

  template <typename Value>
  static std::string print(const std::string& specifier, Value value) {
    std::array<char, 4096> text{};
    return std::snprintf(text.data(), text.size(), specifier.c_str(), value) < 0 ? specifier
                                                                                 : text.data();
  }

  std::string convert(std::string_view start, char conversion) {
    const std::size_t length = std::min(start.find_first_of("hlzjt"), start.size());
    std::string flags;
    for (const char flag : start.substr(0, length)) {
      flags += flag == '*' ? std::to_string(static_cast<std::int32_t>(next(4))) : std::string{flag};
    }
    const auto is_one_of = [conversion](std::string_view letters) {
      return letters.find(conversion) != std::string_view::npos;
    };
    if (is_one_of("diouxX") && start.find_first_of("lzjt") != std::string_view::npos) {
      return print(flags + "ll" + conversion, static_cast<long long>(next(8)));
    }
    if (is_one_of("diouxXc")) {
      return print(flags + (start.ends_with('h') ? "h" : "") + conversion,
                   static_cast<int>(next(4)));
    }
    if (is_one_of("eEfFgGaA")) {
      return print(flags + conversion, as_real<double>(next(8)));
    }
    if (conversion == 's') {
      return print(flags + 's', read_string(read_, next(8)).c_str());
    }
    if (conversion == 'p') {
      return fmt::format("{:#x}", next(8));
    }
    return conversion == '%' ? "%" : std::string(start) + conversion;
  }

  const ReadMemory& read_;
  Address values_;
  unsigned values_read_ = 0;
};

}  // namespace

unsigned Console::print(const ReadMemory& read, Address pattern, Address values) {
  Formatter formatter(read, values);
  const std::string text = formatter.format(read_string(read, pattern));
  printed_bytes_ += text.size();
  if (out_ != nullptr && printed_bytes_ <= kMostPrintedBytes) {
    *out_ << text;
  }
  return formatter.values_read();
}

void Console::add_notes(std::vector<Note>& notes) const {
  if (printed_bytes_ > kMostPrintedBytes) {
    notes.push_back(
        {Note::Level::Warning, "Only the first MiB of what the kernel printed was shown."});
  }
}

std::string read_string(const ReadMemory& read, Address address) {
  if (address == 0) {
    return "(null)";
  }
  std::string text;
  while (const auto letter = static_cast<char>(read(address++, 1))) {
    text += letter;
  }
  return text;
}

}  // namespace gpusim::ptx
