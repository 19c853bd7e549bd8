// A mangled name can refer back to its own parts, so a few hundred bytes can stand for terabytes.
// The C++ library's demangler takes no limit and cannot be stopped, so a name with many references
// is measured first, by a walk over the grammar of the Itanium C++ ABI that expands nothing.

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace gpusim {
namespace {

/// Several times the longest of CUTLASS, Thrust and PyTorch.
constexpr std::size_t kLongestDemangled = std::size_t{64} << 10;
/// ExpansionBound overestimates, so it gets room to spare.
constexpr std::uint64_t kLargestExpansion = 16 * kLongestDemangled;
/// This bounds the depth of the walk. GNU's demangler stops at a quarter of it.
constexpr std::size_t kLongestMangled = 4096;

/// An upper bound on a mangled name's length once its substitutions (S0_), template parameters (T_)
/// and pack expansions are written out. Each private function reads the ABI's rule of that name.
class ExpansionBound {
 public:
  /// GCC has mangled `A::b` in two ways, and the demangler tries both: with `sr_as_type`, A is a
  /// type, and otherwise a list of qualifiers.
  ExpansionBound(std::string_view name, bool sr_as_type) : name_(name), sr_as_type_(sr_as_type) {}

  /// 0 if the name is malformed, or uses a part of the grammar that no kernel's name needs.
  std::uint64_t measure() {
    // The first pass finds the longest pack, which may come after an expansion.
    for (int pass = 0; pass < 2 && !failed_; ++pass) {
      rest_ = name_.substr(2, name_.find('.') - 2);
      total_ = {};
      candidates_.clear();
      encoding();
      failed_ = failed_ || !rest_.empty();
    }
    return failed_ && total_.length <= kLargestExpansion ? 0 : total_.length;
  }

 private:
  struct Size {
    std::uint64_t length = 0;
    std::uint64_t parameters = 0;  ///< Uses of template parameters, whose lengths depend on scope.
  };

  Size since(Size start) const {
    return {total_.length - start.length, total_.parameters - start.parameters};
  }

  void add(Size size, std::uint64_t times = 1) {
    if (!failed_) {
      total_ = {total_.length + times * size.length, total_.parameters + times * size.parameters};
      require(total_.length <= kLargestExpansion);
    }
  }

  /// A failure ends the text, and so every loop.
  void require(bool condition) {
    failed_ = failed_ || !condition;
    rest_ = failed_ ? "" : rest_;
  }

  bool at(std::string_view characters) const {
    return rest_.substr(0, 1).find_first_of(characters) == 0;
  }

  void skip(std::size_t count) {
    require(count <= rest_.size());
    rest_.remove_prefix(std::min(count, rest_.size()));
    add({count});
  }

  /// Reads one of the codes, which have spaces between them, if the text starts with it.
  bool take(std::string_view codes) {
    for (std::size_t start = 0, end = 0; end < codes.size(); start = end + 1) {
      end = std::min(codes.find(' ', start), codes.size());
      if (rest_.starts_with(codes.substr(start, end - start))) {
        skip(end - start);
        return true;
      }
    }
    return false;
  }

  std::size_t number(std::size_t base = 10) {
    const std::string_view digits = kDigits.substr(0, base);
    std::size_t value = 0;
    for (; at(digits); skip(1)) {
      value = std::min(value * base + digits.find(rest_.front()), kLongestMangled);
    }
    return value;
  }

  void number_and_underscore() {
    number();
    require(take("_"));
  }

  /// Reads a rule again and again, and then the closing E. Returns how many times.
  std::uint64_t list_of(void (ExpansionBound::*rule)()) {
    std::uint64_t count = 0;
    for (; !failed_ && !take("E"); ++count) {
      (this->*rule)();
    }
    return count;
  }

  void encoding() {
    const Size start = total_;
    name();
    // No template argument is longer than the name that holds them all.
    const Size arguments = since(start);
    const Size outer_arguments = std::exchange(arguments_, arguments);
    const Size after_name = total_;
    while (!rest_.empty() && !at("E")) {
      type();
    }
    add(arguments, since(after_name).parameters);
    arguments_ = outer_arguments;
  }

  void name() {
    const Size start = total_;
    if (take("N")) {
      while (take("r V K R O")) {
      }
      prefix(true);
    } else if (take("Z")) {
      encoding();
      require(take("E"));
      take("d_ d0_ d1_ d2_");  // In a default argument.
      name();
      discriminator();
    } else {
      take("St");
      unqualified_name();
      if (at("I")) {
        candidates_.push_back(since(start));
        template_arguments();
      }
    }
  }

  void prefix(bool makes_candidates) {
    const Size start = total_;
    while (!failed_ && !take("E")) {
      if (take("M St") || substitution()) {
        continue;
      }
      if (at("I")) {
        template_arguments();
      } else if (rest_.starts_with("DT") || rest_.starts_with("Dt")) {
        type();
      } else if (!template_parameter()) {
        unqualified_name();
      }
      if (makes_candidates && !at("E")) {
        candidates_.push_back(since(start));
      }
    }
  }

  void source_name() {
    require(at("0123456789"));
    skip(number());
  }

  void discriminator() {
    if (take("__")) {
      number_and_underscore();
    } else if (take("_")) {
      number();
    }
  }

  void unqualified_name() {
    const Size start = total_;
    if (take("Ul")) {
      list_of(&ExpansionBound::type);
      number_and_underscore();
    } else if (take("Ut")) {
      number_and_underscore();
      candidates_.push_back(since(start));
    } else if (take("L")) {
      source_name();
      discriminator();
    } else if (take("C1 C2 C3 C4 C5 D0 D1 D2 D4 D5")) {
      add({name_.size()});  // A constructor repeats an identifier.
    } else if (!take(kUnaryOperators) && !take(kBinaryOperators) && !take("cl pp mm")) {
      source_name();
    }
    while (take("B")) {
      source_name();
    }
  }

  bool substitution() {
    if (take("Sa Sb Ss Si So Sd")) {
      return true;
    }
    if (rest_.starts_with("St") || !take("S")) {
      return false;
    }
    const std::size_t index = at("_") ? 0 : number(kDigits.size()) + 1;
    require(take("_") && index < candidates_.size());
    add(failed_ ? Size() : candidates_[index]);
    return true;
  }

  bool template_parameter() {
    if (!take("T")) {
      return false;
    }
    number_and_underscore();
    add({arguments_.length, arguments_.parameters + 1});
    return true;
  }

  void template_arguments() {
    if (take("I")) {
      list_of(&ExpansionBound::template_argument);
    }
  }

  void template_argument() {
    if (take("J I")) {
      longest_pack_ = std::max(list_of(&ExpansionBound::template_argument), longest_pack_);
    } else if (take("X")) {
      list_of(&ExpansionBound::expression);
    } else if (at("L")) {
      expression();
    } else {
      type();
    }
  }

  void pack_expansion(void (ExpansionBound::*pattern)()) {
    const Size start = total_;
    (this->*pattern)();
    add(since(start), longest_pack_);
  }

  void type() {
    const Size start = total_;
    if (take(kBuiltInTypes)) {
      return;
    }
    if (substitution()) {
      if (!at("I")) {
        return;
      }
      template_arguments();
    } else if (template_parameter()) {
      if (at("I")) {
        candidates_.push_back(since(start));
        template_arguments();
      }
    } else {
      compound_type();
    }
    candidates_.push_back(since(start));
  }

  void compound_type() {
    bool qualified = false;
    while (take("r V K Do")) {
      qualified = true;
    }
    if (take("FY F")) {
      while (!failed_ && !take("E RE OE")) {
        type();
      }
    } else if (qualified || take("P R O C G")) {
      type();
    } else if (take("A Dv")) {
      if (!at("_0123456789")) {
        expression();
      }
      number_and_underscore();
      type();
    } else if (take("M")) {
      type();
      type();
    } else if (take("Dp")) {
      pack_expansion(&ExpansionBound::type);
    } else if (take("DT Dt")) {
      list_of(&ExpansionBound::expression);
    } else if (take("u")) {
      source_name();
    } else {
      name();
    }
  }

  void expression() {
    if (take("L_Z LZ")) {
      encoding();
      require(take("E"));
    } else if (take("L")) {
      type();
      skip(std::min(rest_.find('E'), rest_.size()) + 1);
    } else if (take("fp")) {
      number_and_underscore();
    } else if (take("sp")) {
      pack_expansion(&ExpansionBound::expression);
    } else if (take("st")) {
      type();
    } else if (take("cl il")) {
      list_of(&ExpansionBound::expression);
    } else if (const bool is_braced = take("tl"); is_braced || take("cv sc rc cc dc")) {
      type();
      is_braced || take("_") ? void(list_of(&ExpansionBound::expression)) : expression();
    } else if (take("qu")) {
      operands(3);
    } else if (take(kBinaryOperators)) {
      operands(2);
    } else if (take(kUnaryOperators)) {
      operands(1);
    } else if (!template_parameter()) {
      unresolved_name();
    }
  }

  void operands(int count) {
    for (; count > 0; --count) {
      expression();
    }
  }

  void unresolved_name() {
    if (take("sr")) {
      sr_as_type_ || !at("0123456789") ? type() : prefix(false);
    }
    take("on");
    unqualified_name();
    template_arguments();
  }

  static constexpr std::string_view kDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  static constexpr std::string_view kBuiltInTypes =
      "a b c d e f g h i j l m n o s t v w x y z Da Dc Dd De Df Dh Di Dn Ds Du DF16_ DF16b";
  static constexpr std::string_view kUnaryOperators = "ad at az co de gs ng nt ps sZ sz";
  static constexpr std::string_view kBinaryOperators =
      "aS aa an cm ds dt dv eo eq ge gt ix le ls lt mI mi ml ne oo or pL pl pt rm rs";

  std::string_view name_;
  bool sr_as_type_;
  std::string_view rest_;
  bool failed_ = false;
  Size total_;                    ///< Of what has been read.
  Size arguments_;                ///< Of the template whose parameters are in scope.
  std::vector<Size> candidates_;  ///< What S_, S0_, S1_ and so on stand for.
  std::uint64_t longest_pack_ = 0;
};

/// Counts what reads as "S_", "S1A_" or "T0_", even inside an identifier.
unsigned count_references(std::string_view name) {
  unsigned count = 0;
  bool started = false;
  for (const char character : name) {
    count += started && character == '_' ? 1 : 0;
    const bool continues = is_digit(character) || (character >= 'A' && character <= 'Z');
    started = character == 'S' || character == 'T' || (started && continues);
  }
  return count;
}

bool is_safe_to_demangle(std::string_view name) {
  // A reference can double a name. In a pack expansion it can multiply it by the pack's size.
  const bool may_expand_packs =
      name.find("Dp") != std::string_view::npos || name.find("sp") != std::string_view::npos;
  if (count_references(name) <= (may_expand_packs ? 2 : 8)) {
    return true;
  }
  if (name.size() > kLongestMangled) {
    return false;
  }
  const std::uint64_t bound =
      std::max(ExpansionBound(name, false).measure(), ExpansionBound(name, true).measure());
  return bound > 0 && bound <= kLargestExpansion;
}

}  // namespace

std::string demangle(const std::string& name) {
  // Without the prefix, a kernel named "f" would come back as the type "float".
  if (!name.starts_with("_Z") || !is_safe_to_demangle(name)) {
    return name;
  }
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string_view text = plain ? plain.get() : "";
  return text.empty() || text.size() > kLongestDemangled ? name : std::string(text);
}

}  // namespace gpusim
