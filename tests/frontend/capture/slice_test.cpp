// The slice is only as good as its lists of what each instruction reads and writes.
#include "capture/slice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <random>
#include <set>
#include <sstream>

#include "base/read_text.hpp"
#include "capture/recorded_surroundings.hpp"
#include "isa/opcodes.hpp"
#include "support/catch.hpp"

namespace gpusim::capture {
namespace {

using Registers = std::array<sass::Row, kRegisterCount>;

sass::Value value_of(Register number) {
  return number < kFirstPredicate
             ? sass::Value{.index = number}
             : sass::Value{.kind = sass::Value::Kind::Predicate,
                           .index = static_cast<std::uint16_t>(number - kFirstPredicate)};
}

/// A predicate's mask is the first lane of its row.
Registers after(const sass::Op* op, const Registers& before) {
  static constexpr sass::ConstantBanks kNoBanks;
  const Journal journal;
  const Launch launch;
  RecordedSurroundings surroundings(journal, launch, kNoBanks, 0);
  const auto warp = std::make_unique<sass::Warp>(surroundings, kNoBanks);
  warp->reset();
  warp->mask = kAllLanes;
  for (Register number = 0; number < kRegisterCount; ++number) {
    number < kFirstPredicate ? warp->write(value_of(number), before[number])
                             : warp->set(value_of(number), before[number][0]);
  }
  if (op != nullptr) {
    op->run(*op, *warp);
  }
  Registers result{};
  for (Register number = 0; number < kRegisterCount; ++number) {
    result[number] = number < kFirstPredicate ? warp->read(value_of(number))
                                              : sass::Row{warp->test(value_of(number))};
  }
  return result;
}

/// Few different values, so that comparisons go both ways.
Registers random_registers(std::uint32_t seed) {
  constexpr std::array<std::uint32_t, 4> kValues = {0, 5, 0x3fc13c01, 0xc0404000};
  std::minstd_rand random(seed);
  Registers registers;
  for (sass::Row& row : registers) {
    std::ranges::generate(row, [&] { return kValues[random() / 7 % kValues.size()]; });
  }
  return after(nullptr, registers);
}

/// Runs each new form of instruction on two sets of registers that agree only in its inputs.
void check_dataflow(const SlicedCode& code, std::set<std::string>& forms) {
  static const Registers first = random_registers(1);
  static const Registers other = random_registers(2);
  for (std::uint32_t place = 0; place < code.listing.size(); ++place) {
    const Dataflow& dataflow = code.dataflow[place];
    const std::string form = fmt::format("{} {} {}", code.instruction(place).opcode,
                                         dataflow.inputs.size(), dataflow.results.size());
    if (dataflow.source != Dataflow::Source::Registers || !forms.insert(form).second) {
      continue;
    }
    Registers second = other;
    for (const Register number : dataflow.inputs) {
      second[number] = first[number];
    }
    const Registers from_first = after(&code.ops[place], first);
    const Registers from_second = after(&code.ops[place], second);
    std::string faults;
    for (Register number = 0; number < kRegisterCount; ++number) {
      const bool is_result = std::ranges::count(dataflow.results, number) > 0;
      const bool holds = from_first[number] == (is_result ? from_second : first)[number];
      faults += holds ? "" : register_name(number) + ' ';
    }
    CAPTURE(code.instruction(place).text, faults);
    CHECK(faults.empty());
  }
}

SlicedCode sliced(const std::string& text) {
  const std::size_t name = text.find(".text.") + 6;
  std::istringstream in(text);
  return SlicedCode(
      read_listing(in, "k.sass", text.substr(name, text.find_first_of(", \n", name) - name)));
}

}  // namespace

TEST_CASE("An instruction reads only its inputs, and writes all of its results and no more") {
  std::set<std::string> forms;
  for (const auto& file :
       std::filesystem::directory_iterator("tests/frontend/capture/recorded/small")) {
    if (file.path().extension() == ".sass") {
      check_dataflow(sliced(read_text(file.path())), forms);
    }
  }
  for (const char* text :
       {"MATCH.ANY.U64 R0, R2", "MATCH.ALL.U64 P0, R0, R2", "P2R R0, PR, R2, 0x5",
        "R2P PR, R2, 0x6", "LEPC R4", "IMAD.HI.U32 R0, R2, R3, R4",
        "DSETP.GT.AND P0, PT, R2, R4, PT", "F2I.S64.F64 R0, R2", "I2F.F64.U64 R0, R2",
        "HMMA.16816.F32 R4, R8, R12, R16", "IMMA.16832.S8.S8 R4, R8.ROW, R12.COL, R16",
        "DMMA.884 R4, R8, R12, R16", "REDUX.SUM UR4, R2", "VOTEU.ANY UR4, UP0, P1",
        "UIMAD.WIDE.U32 UR4, UR6, UR7, UR8", "UIADD3.64 UR4, UR6, UR8, UR10"}) {
    const SlicedCode code = sliced(fmt::format(".section .text.k\n/*0000*/ {} ;\n", text));
    CAPTURE(text);
    CHECK(code.dataflow[0].source == Dataflow::Source::Registers);
    check_dataflow(code, forms);
  }
  CHECK(forms.size() > 100);
}

}  // namespace gpusim::capture
