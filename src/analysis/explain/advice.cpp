#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/bits.hpp"
#include "base/text.hpp"
#include "explain/explanation.hpp"
#include "explain/snippet.hpp"
#include "gpusim/error.hpp"

namespace gpusim::explain {
namespace {

constexpr unsigned kMostPaddingSteps = 32;
constexpr unsigned kMostRowsPerStep = 32;

struct Edit {
  Span span;
  std::string text;
};

/// In parentheses, unless it is a single term.
std::string term(const Expression& expression) {
  const std::string text(expression.span.text());
  const bool single =
      expression.kind == Expression::Kind::Number || expression.kind == Expression::Kind::Variable;
  return single ? text : "(" + text + ")";
}

/// " * 4", or nothing for a number that changes nothing.
std::string step(char symbol, std::uint64_t number) {
  return number == 1 ? "" : fmt::format(" {} {}", symbol, number);
}

/// Writes each change out as code and runs that, so what is offered is exactly what was checked.
/// Within a kind, the simpler changes are tried first, and win a tie.
class Adviser {
 public:
  Adviser(const Snippet& snippet, const Hardware& hardware)
      : question_(snippet.question()),
        access_(snippet.access()),
        hardware_(hardware),
        warp_(snippet.run(question_.warp)),
        block_cost_(snippet.block_cost(hardware)),
        row_bytes_(snippet.row_bytes()),
        granule_(std::max(1U, std::max(access_.bytes, kWordBytes) / access_.element_bytes)) {}

  std::vector<Advice> run() {
    if (block_cost_.excess() == 0) {
      return {};
    }
    const bool has_rows = row_bytes_ != 0;
    if (question_.swizzle != 0) {
      swizzle_by_tma();  // The TMA writes this array, and follows no other layout.
    } else if (warp_.space == Space::Shared) {
      has_rows ? pad_rows() : pad_runs();
      swizzle();
      change_layout();
      swizzle_by_tma();
    } else if (warp_.space == Space::Global) {
      align();
      has_rows ? pad_rows() : gather_stride();
      change_layout();
    } else if (warp_.space == Space::Constant) {
      AccessQuestion moved = question_;
      moved.space = name_of(Space::Shared);
      consider("space", "Copy the table to shared memory, whose banks serve many addresses at once",
               moved);
    }
    std::stable_sort(advice_.begin(), advice_.end(), [](const Advice& a, const Advice& b) {
      return a.block_taken < b.block_taken;
    });
    return advice_;
  }

 private:
  const Expression& last_subscript() const { return access_.subscripts.back(); }
  std::int64_t last_extent() const {
    return access_.is_plain ? access_.array->dimensions.back().extent : 0;
  }
  /// How many elements fill one row of the banks.
  std::uint64_t elements_per_bank_row() const {
    return std::max(1U, hardware_.banks.count * kWordBytes / access_.element_bytes);
  }

  void pad_rows() {
    const Expression& size = *access_.array->dimensions.back().size;
    const unsigned together = std::max(access_.bytes, kWordBytes) / access_.array->element->bytes;
    for (unsigned spare = 1; spare <= kMostPaddingSteps * std::max(1U, together); ++spare) {
      consider("padding", "Pad each row with " + count_of(spare, "element"),
               edited({{size.span, fmt::format("{} + {}", term(size), spare)}}));
    }
  }

  void pad_runs() {
    if (access_.subscripts.empty()) {
      return;
    }
    const std::string index = term(last_subscript());
    for (unsigned rows = 1; rows <= kMostRowsPerStep; rows *= 2) {
      const std::uint64_t run = elements_per_bank_row() * rows;
      const std::string padded = fmt::format("{0} + {0} / {1}{2}", index, run, step('*', granule_));
      std::vector<Edit> edits(1, {last_subscript().span, padded});
      if (const auto extent = static_cast<std::uint64_t>(last_extent()); extent != 0) {
        const Expression& size = *access_.array->dimensions.back().size;
        edits.push_back({size.span, fmt::format("{} + {}", term(size), extent / run * granule_)});
      }
      consider("padding",
               fmt::format("Leave {} spare after every {}", count_of(granule_, "element"), run),
               edited(edits));
    }
  }

  /// XOR with a key below a power of two permutes each aligned run of that length, so elements stay
  /// distinct.
  void swizzle() {
    if (access_.subscripts.empty()) {
      return;
    }
    const bool has_rows = access_.subscripts.size() > 1;
    const std::string row =
        term(access_.subscripts[access_.subscripts.size() - (has_rows ? 2 : 1)]);
    const std::uint64_t row_length = has_rows ? 1 : std::bit_ceil(elements_per_bank_row());
    for (unsigned rows = 1; rows <= kMostRowsPerStep; rows *= 2) {
      for (std::uint64_t keys = 2; keys * granule_ <= std::bit_ceil(elements_per_bank_row());
           keys *= 2) {
        if (last_extent() % static_cast<std::int64_t>(keys * granule_) != 0) {
          continue;
        }
        const std::string index =
            fmt::format("{} ^ ({}{} % {}{})", term(last_subscript()), row,
                        step('/', rows * row_length), keys, step('*', granule_));
        consider("swizzle", "Swizzle every access to the array, which takes no more memory",
                 edited({{last_subscript().span, index}}));
      }
    }
  }

  /// A swizzle fits rows of its own length. It moves whole 16-byte chunks, so it often only lessens
  /// a conflict, and is then not worth a tensor map.
  void swizzle_by_tma() {
    if (!hardware_.has_tma || (row_bytes_ != 32 && row_bytes_ != 64 && row_bytes_ != 128)) {
      return;
    }
    AccessQuestion swizzled = question_;
    swizzled.swizzle = static_cast<unsigned>(row_bytes_);
    consider("tma_swizzle",
             fmt::format("If the TMA copies this tile, give its map the {0}-byte swizzle, as "
                         "--swizzle {0} shows",
                         row_bytes_),
             swizzled);
    std::erase_if(advice_, [this](const Advice& each) {
      return each.kind == "tma_swizzle" && each.block_taken > block_cost_.ideal;
    });
  }

  void align() {
    const unsigned boundary = alignment_under(warp_.coalescing(hardware_), access_.bytes);
    for (unsigned lead = 0; lead < boundary; lead += access_.bytes) {
      AccessQuestion moved = question_;
      moved.offset = lead;
      const std::string place = lead == 0 ? "on" : count_of(lead, "byte") + " past";
      consider("alignment", fmt::format("Start the array {} a {}-byte boundary", place, boundary),
               moved);
    }
  }

  /// For a strided access, in which the lanes use only every n-th element.
  void gather_stride() {
    std::uint64_t bytes_apart = 0;
    for (const unsigned lane : SetBits(warp_.mask)) {
      bytes_apart = std::gcd(bytes_apart, warp_.addresses[lane] - warp_.lowest());
    }
    const std::uint64_t period = bytes_apart / access_.element_bytes;
    if (period > 1 && !access_.subscripts.empty() && warp_.stride() &&
        access_.bytes == access_.element_bytes) {
      consider("layout",
               fmt::format("Keep this one of every {} elements in an array of its own, as a "
                           "transpose or a structure of arrays does",
                           period),
               edited({{last_subscript().span, term(last_subscript()) + step('/', period)}}));
    }
  }

  void change_layout() {
    // An access wider than its element relies on the order of the elements.
    if (!access_.is_plain || access_.is_recast || question_.bytes ||
        warp_.kind == BankAccess::Matrix) {
      return;
    }
    if (access_.member != nullptr && !access_.subscripts.empty()) {
      split_structure(*access_.array, *access_.member);
    }
    const std::size_t count = access_.subscripts.size();
    if (count > 1 && access_.array->dimensions[count - 2].size) {
      const Span& rows = access_.array->dimensions[count - 2].size->span;
      const Span& columns = access_.array->dimensions[count - 1].size->span;
      const Span& row = access_.subscripts[count - 2].span;
      const Span& column = last_subscript().span;
      consider("layout", "Swap rows and columns, if no other access runs along the rows",
               edited({{rows, std::string(columns.text())},
                       {columns, std::string(rows.text())},
                       {row, std::string(column.text())},
                       {column, std::string(row.text())}}));
    }
  }

  void split_structure(const Array& array, const Member& member) {
    const std::string name = fmt::format("{}_{}", array.name.text(), member.name);
    std::string declaration = member.type->name + " " + name;
    std::string access = name;
    for (std::size_t place = 0; place < array.dimensions.size(); ++place) {
      const std::optional<Expression>& size = array.dimensions[place].size;
      declaration += fmt::format("[{}]", size ? size->span.text() : "");
      access += fmt::format("[{}]", access_.subscripts[place].span.text());
    }
    // The old array stays, for the code's other accesses.
    const Span start{array.declaration.code, array.declaration.begin, array.declaration.begin};
    consider("layout", "Give each member an array of its own",
             edited({{start, declaration + (array.is_parameter ? ", " : "; ")},
                     {access_.span, access}}));
  }

  AccessQuestion edited(std::vector<Edit> edits) const {
    std::sort(edits.begin(), edits.end(),
              [](const Edit& a, const Edit& b) { return a.span.begin > b.span.begin; });
    AccessQuestion changed = question_;
    for (const Edit& edit : edits) {
      changed.code.replace(edit.span.begin, edit.span.end - edit.span.begin, edit.text);
    }
    return changed;
  }

  /// Keeps the change if it is the best of its kind so far, and does not cost the warp more.
  void consider(const std::string& kind, const std::string& text, const AccessQuestion& changed) {
    const auto rival = std::find_if(advice_.begin(), advice_.end(),
                                    [&](const Advice& each) { return each.kind == kind; });
    const std::uint64_t to_beat = rival == advice_.end() ? block_cost_.taken : rival->block_taken;
    if (to_beat <= block_cost_.ideal) {
      return;
    }
    try {
      Snippet snippet(changed);
      snippet.choose(changed.access.value_or(1));
      Advice advice{kind, text, changed};
      advice.taken = snippet.run(changed.warp).cost(hardware_).taken;
      if (advice.taken > warp_.cost(hardware_).taken) {
        return;
      }
      advice.block_taken = snippet.block_cost(hardware_).taken;
      advice.code = changed.code != question_.code ? snippet.lines_of_code() : advice.code;
      if (advice.block_taken < to_beat) {
        (rival == advice_.end() ? advice_.emplace_back() : *rival) = std::move(advice);
      }
    } catch (const InputError&) {
      // The change breaks the access, as by misaligning it.
    }
  }

  const AccessQuestion& question_;
  const Snippet::Access& access_;
  const Hardware& hardware_;
  WarpAccess warp_;
  AccessCost block_cost_;
  std::int64_t row_bytes_;
  unsigned granule_;  ///< Elements that must stay together: a word of them, or an access.
  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> advise(const Snippet& snippet, const Hardware& hardware) {
  return Adviser(snippet, hardware).run();
}

std::vector<Advice> advise(const WarpAccess& access, const Hardware& hardware) {
  AccessQuestion question{.space = std::string(name_of(access.space)),
                          .kind = std::string(name_of(access.kind)),
                          .code = "i",
                          .bytes = access.bytes};
  const Address start = moves_sectors(access.space) ? access.lowest() / kLineBytes * kLineBytes : 0;
  question.offset = moves_sectors(access.space) ? access.lowest() % kLineBytes : 0;
  for (const unsigned lane : SetBits(access.mask)) {
    if (access.addresses[lane] % access.bytes != 0) {
      return {};
    }
    question.lane_indices[lane] = (access.addresses[lane] - start - question.offset) / access.bytes;
  }
  // Code has no way to say that it bypasses the L1.
  Hardware effective = hardware;
  effective.coalescing = access.coalescing(hardware);
  try {
    Snippet snippet(question);
    snippet.choose(1);
    return advise(snippet, effective);
  } catch (const InputError&) {
    return {};  // A trace can hold what no code could do, such as an address beyond all memory.
  }
}

}  // namespace gpusim::explain
