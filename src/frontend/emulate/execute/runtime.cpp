// The functions that the CUDA runtime gives a kernel: printf and assert.

#include <fmt/core.h>

#include <cstdio>
#include <ostream>

#include "base/text.hpp"
#include "emulate/execute/warp.hpp"

namespace gpusim::ptx {
namespace {

std::string read_string(Context& context, unsigned lane, Address address) {
  std::string text;
  while (const auto letter = static_cast<char>(read_generic(context, lane, address++, 1))) {
    text += letter;
  }
  return text;
}

class Formatter {
 public:
  Formatter(Context& context, unsigned lane, Address values)
      : context_(context), lane_(lane), values_(values) {}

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
    return read_generic(context_, lane_, values_ - bytes, bytes);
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
      const Address text = next(8);
      return print(flags + 's',
                   (text == 0 ? "(null)" : read_string(context_, lane_, text)).c_str());
    }
    if (conversion == 'p') {
      return fmt::format("{:#x}", next(8));
    }
    return conversion == '%' ? "%" : std::string(start) + conversion;
  }

  Context& context_;
  unsigned lane_;
  Address values_;
  unsigned values_read_ = 0;
};

}  // namespace

void run_builtin(const Function& function, Context& context, Launch& launch) {
  for (const unsigned lane : SetBits(context.mask)) {
    if (function.passed.size() < 3) {
      throw Fault(lane, fmt::format("calls {} with too few arguments", quote(function.name)));
    }
    const auto field = [&](std::size_t place) {
      return context.read(kFrameSlot)[lane] + function.passed[place].offset;
    };
    const auto argument = [&](std::size_t place) {
      return read_generic(context, lane, window_of(Space::Local) + field(place), sizeof(Address));
    };
    if (function.builtin == Builtin::AssertionFailure) {
      throw Fault(lane, "fails the assertion " + quote(read_string(context, lane, argument(0))));
    }
    Formatter formatter(context, lane, argument(2));
    const std::string text = formatter.format(read_string(context, lane, argument(1)));
    launch.printed_bytes += text.size();
    if (launch.console != nullptr && launch.printed_bytes <= kMostPrintedBytes) {
      *launch.console << text;
    }
    store_word(&context.stacks[lane][field(0)], 4, formatter.values_read());
  }
}

}  // namespace gpusim::ptx
