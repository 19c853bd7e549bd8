#include "trace/missing_arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "isa/opcodes.hpp"
#include "trace/kernel_walk.hpp"

namespace gpusim {

bool marks_incomplete(const std::vector<Note>& notes) {
  return std::ranges::count(notes, Note::Level::Incomplete, &Note::level) > 0;
}

bool is_incomplete(const KernelInfo& kernel) {
  return marks_incomplete(kernel.notes);
}

Note missing_arguments_note(const std::set<std::string>& mnemonics) {
  return {Note::Level::Incomplete,
          fmt::format("The trace lacks the arguments of {}, so the copies, products or waits that "
                      "they make are not simulated.",
                      fmt::join(mnemonics, ", "))};
}

bool may_lack_arguments(ByteView code_record) {
  const std::string_view text(reinterpret_cast<const char*>(code_record.data()),
                              code_record.size());
  return std::ranges::any_of(split_words("GMMA UTMA UBLK SYNCS ARRIVES STAS REDAS"),
                             [&](auto part) { return text.find(part) != std::string_view::npos; });
}

std::optional<Note> find_missing_arguments(const KernelReader& kernel) {
  const std::vector<Instruction>& code = kernel.code().instructions;
  std::vector<bool> executed(code.size());
  for_each_execution(kernel, [&](const Execution& each) { executed[each.instruction] = true; });
  std::set<std::string> mnemonics;
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (executed[index] && lacks_arguments(code[index])) {
      mnemonics.emplace(mnemonic_of(code[index].opcode));
    }
  }
  return mnemonics.empty() ? std::nullopt : std::optional(missing_arguments_note(mnemonics));
}

}  // namespace gpusim
