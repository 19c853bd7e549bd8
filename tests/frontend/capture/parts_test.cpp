// The parts of a capture that read SASS, cubins and the journal, and that choose launches.
#include <fmt/core.h>

#include <fstream>
#include <set>
#include <sstream>

#include "base/read_text.hpp"
#include "base/text.hpp"
#include "capture/polling.hpp"
#include "capture/profile_plan.hpp"
#include "capture/retries.hpp"
#include "capture/silent_paths.hpp"
#include "capture/traced_run.hpp"
#include "gpusim/error.hpp"
#include "isa/opcodes.hpp"
#include "isa/sass/cubin.hpp"
#include "isa/sass/listing.hpp"
#include "isa/sass/sass.hpp"
#include "isa/texture.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim::capture {
namespace {

using Numbers = std::vector<std::uint64_t>;

/// Such as "R4:2 P0", with a star for reuse.
std::string spell(const std::vector<Operand>& operands) {
  std::vector<std::string> words;
  words.reserve(operands.size());
  for (const Operand& operand : operands) {
    words.push_back(register_name(operand.first) +
                    (operand.count > 1 ? fmt::format(":{}", operand.count) : "") +
                    (operand.reuse ? "*" : ""));
  }
  return join(words, " ");
}

/// Lines that end in a colon are labels; the others are instructions.
Listing listing_of(const std::vector<std::string>& lines) {
  std::stringstream text;
  text << ".target sm_90a\n.section .text.k,\"ax\",@progbits\n";
  unsigned pc = 0;
  for (const std::string& line : lines) {
    text << (line.ends_with(':') ? line : fmt::format("/*{:04x}*/ {} ;", 16 * pc++, line)) << '\n';
  }
  return read_listing(text, "k.sass", "k");
}

/// The numbers of the launches that a filter picks from three rounds of two kernels.
Numbers chosen_by(const LaunchFilter& filter) {
  std::stringstream file;
  write_request(file, {.filter = filter});
  LaunchChooser chooser(read_request(file).filter);
  Numbers chosen;
  for (std::uint64_t number = 1; number <= 6; ++number) {
    const std::string name = number % 2 == 1 ? "_Z5scalePfi" : "gemm";
    const bool in_range = number == 3 || number == 4;
    const bool foretold = chooser.would_choose(name, number, in_range);
    REQUIRE(chooser.choose(name, number, in_range) == foretold);
    if (foretold) {
      chosen.push_back(number);
    }
  }
  return chosen;
}

/// A launch for each letter, which is its kernel's name; capitals were recorded.
Journal journal_of(const std::string& letters) {
  Journal journal{.processes = 1};
  for (const char letter : letters) {
    Launch& launch = journal.launches.emplace_back();
    launch.info.name = to_lower(std::string(1, letter));
    launch.chosen = launch.info.name[0] != letter;
    launch.module_file = launch.chosen ? "module" : "";
  }
  return journal;
}

}  // namespace

TEST_CASE("An instruction's registers are read with their spans") {
  const std::vector<std::array<const char*, 3>> rows = {
      {"@!P1 LDG.E.128 R4, desc[UR6][R2.64+0x10]", "R4:4", "UR6:2 R2:2 P1"},
      {"STS.64 [R3+UR4+0x8], R6", "", "R3 UR4 R6:2"},
      {"LDGSTS.E.BYPASS.128 [R9], desc[UR6][R2.64], !P0", "", "R9 UR6:2 R2:2 P0"},
      {"FFMA R7, -|R20|.reuse, UR5, R7", "R7", "R20* UR5 R7"},
      {"IMAD.WIDE R2, R7, 0x4, R2", "R2:2", "R7 R2:2"},
      {"DFMA R4, R6, R8, RZ", "R4:2", "R6:2 R8:2"},
      {"IADD3 R30, P0, P1, R20, UR10, RZ", "R30 P0 P1", "R20 UR10"},
      {"IADD3.X R31, R21, UR11, RZ, P0, !PT", "R31", "R21 UR11 P0"},
      {"ISETP.NE.AND.EX P0, PT, RZ, UR7, PT, P2", "P0", "UR7 P2"},
      {"PLOP3.LUT P0, PT, P1, P2, UP0, 0x80, 0x0", "P0", "P1 P2 UP0"},
      {"LOP3.LUT P1, R4, R25, 0xff, R26, 0xc8, !PT", "P1 R4", "R25 R26"},
      {"FCHK P0, R22, R37", "P0", "R22 R37"},
      {"SHFL.UP PT, R13, R40, 0x1, RZ", "R13", "R40"},
      {"ATOMG.E.ADD.STRONG.GPU PT, R5, desc[UR2][R56.64], R0", "R5", "UR2:2 R56:2 R0"},
      {"VOTE.ANY R14, PT, !P2", "R14", "P2"},
      {"VOTE.ANY P0, !P3", "P0", "P3"},
      {"P2R R39, PR, RZ, 0xf", "R39", "P0:7"},
      {"R2P PR, R39, 0xf", "P0:7", "R39"},
      {"ULDC.64 UR4, c[0x0][0x208]", "UR4:2", ""},
      {"HMMA.16816.F32 R4, R8, R12, R4", "R4:4", "R8:4 R12:2 R4:4"},
      {"LDSM.16.M88.4 R4, [R9]", "R4:4", "R9"},
      {"TEX.LL R6, R4, R10, R20, UR6, 0x0, 2D", "R6:2 R4:2", "R10:2 R20 UR6"},
      {"TLD.LZ RZ, R21, R23, UR4, 0x0, 1D, 0x1", "R21", "R23 UR4"},
      {"@!P1 BRA P0, `(.L_x_3)", "", "P0 P1"},
      {"WARPSYNC R14", "", "R14"}};
  for (const auto& [text, destinations, sources] : rows) {
    CAPTURE(text);
    const Instruction instruction = parse_sass(text).instruction;
    CHECK(spell(instruction.destinations) == destinations);
    CHECK(spell(instruction.sources) == sources);
  }
  CHECK(parse_sass("FFMA R7, R20, 1.5, R7").instruction.sources.at(1).slot == 2);
}

TEST_CASE("Constants, barriers, waits and control fields are read") {
  const SassInstruction fixed = parse_sass("FADD R0, R1, -c[0x3][0x10]");
  CHECK(fixed.instruction.constant_address == 0x30010);
  CHECK_FALSE(fixed.indexed_bank);
  CHECK_FALSE(parse_sass("LDC R7, c[0x0][RZ]").indexed_bank);
  CHECK(parse_sass("LDC R7, c[0x3][R2+0x40]").indexed_bank == 3);
  CHECK(parse_sass("DEPBAR.LE SB0, 0x2").instruction.pending_groups == 2);
  CHECK(parse_sass("BAR.ARV 0x2, 0x120").instruction.barrier == BarrierFields{2, false, 288});
  CHECK(parse_sass("BRA.U !UP0, `(.L_x_1)").conditional);
  CHECK(parse_sass("BRA.DIV UR4, `(.L_x_1)").conditional);
  CHECK_FALSE(parse_sass("SEL R0, R1, R2, P0").conditional);
  CHECK(decode_control_fields(0x000ea2000c1e1900) == ControlFields{1, false, 2, 7, 0});
  CHECK(decode_control_fields(0x002fca00078e0204) == ControlFields{5, true, 7, 7, 2});
}

TEST_CASE("A listing gives each instruction its ways on") {
  using Kind = Edge::Kind;
  const Listing listing =
      listing_of({"@P0 CALL.REL.NOINC `(.L_out)", "CALL.REL.NOINC `($routine)", "CALL.ABS.NOINC R2",
                  "BRX R4 -0x40 (*\"BRANCH_TARGETS .L_one,.L_out,.L_one\"*)", ".L_one:", "@P0 EXIT",
                  ".L_out:", "EXIT", "$routine:", "RET.REL.NODEC R4 `(k)"});
  CHECK(listing.architecture == 90);
  CHECK(listing.flow[0].edges == std::vector<Edge>{{Kind::Jump, 5}, {Kind::Jump, 1}});
  CHECK(listing.flow[1].edges == std::vector<Edge>{{Kind::Call, 6}});
  CHECK(listing.flow[2].kind == Flow::Kind::OutsideCall);
  CHECK(listing.flow[3].edges == std::vector<Edge>{{Kind::Jump, 4}, {Kind::Jump, 5}});
  CHECK(listing.flow[4].edges == std::vector<Edge>{{Kind::Jump, 5}});
  CHECK(listing.flow[5].edges.empty());
  CHECK(listing.flow[6].edges == std::vector<Edge>{{Kind::Return}});
}

TEST_CASE("Only the loads that decide something have their values recorded") {
  const SlicedCode code(
      listing_of({"LDG.E R2, [R8.64]",  // An address, which its record gives.
                  "LDG.E R4, [R2.64]",  // A branch, through the stack frame.
                  "STL [R1+0x8], R4",
                  "LDG.E R4, [R2.64]",  // Only data.
                  "STL [R1+0xc], R4",
                  "LDS R5, [R2]",  // An index of a constant.
                  "LDC R6, c[0x3][R5]",
                  "LDS R7, [R2]",  // A store's guard.
                  "ISETP.NE.AND P1, PT, R7, RZ, PT", "@P1 STG.E [R2.64], R6", "LDL R4, [R1+0x8]",
                  "ISETP.NE.AND P0, PT, R4, RZ, PT", "@P0 EXIT", "EXIT"}));
  CHECK(code.loads() == std::vector<std::uint32_t>{1, 5, 7, 10});
  CHECK(SlicedCode(listing_of({"LD.E R0, [R2.64]", "LDC R0, c[0x3][R0]"})).loads().size() == 1);
}

TEST_CASE("What an atomic returns is recorded only where it may choose a copy's tile") {
  const auto loads_with = [](const std::string& last) {
    return SlicedCode(
               listing_of({"ATOMG.E.ADD.STRONG.GPU PT, R2, [R4.64], R6", "R2UR UR6, R2", last}))
        .loads();
  };
  CHECK(loads_with("UTMALDG.1D [UR4], [UR8]") == std::vector<std::uint32_t>{0});
  CHECK(loads_with("UTMALDG.1D [UR12], [UR8]").empty());
  CHECK(loads_with("ULDC UR4, c[0x3][UR6]").empty());
}

TEST_CASE("A look at an mbarrier is a spin unless work follows its failure") {
  const std::string look = "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4], R0";
  const std::string copy = "UTMALDG.1D [UR4], [UR8]";
  const auto spins_after = [&](const std::string& between) {
    const SlicedCode code(listing_of({look, between, "BRA !P0, `(.L_again)", ".L_on:", copy, "EXIT",
                                      ".L_again:", look, "@P0 BRA `(.L_on)", "BRA `(.L_again)"}));
    return is_spin(code, survey_sites(code, {}), 0);
  };
  CHECK(spins_after("IADD3 R2, R2, 0x1, RZ"));
  CHECK(spins_after("@P0 " + copy));
  CHECK_FALSE(spins_after(copy));
  CHECK_FALSE(spins_after("STS [R2], R3"));
  CHECK_FALSE(spins_after("ISETP.NE.AND P0, PT, R2, RZ, PT"));
}

TEST_CASE("An early look has retries if its result only decides whether to wait") {
  const std::string look = "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4], R0";
  const auto retries_with = [&](const std::string& first, const std::string& second) {
    const SlicedCode code(
        listing_of({look, first, second, "BRA !P0, `(.L_again)", ".L_on:", "EXIT",
                    ".L_again:", look, "@!P0 " + look, "@P0 BRA `(.L_on)", "BRA `(.L_again)"}));
    return retries_of(code, survey_sites(code, {}), 0);
  };
  const std::string product = "HGMMA.64x8x16.F32 R24, gdesc[UR8], R24";
  CHECK(retries_with(product, "STS [R2], R3") == std::set<std::uint32_t>{5, 6});
  CHECK(retries_with("SEL R2, RZ, 0x1, P0", "ISETP.EQ.AND P0, PT, R2, RZ, PT").size() == 2);
  CHECK(retries_with("SEL R3, RZ, 0x1, P0", "STS [R2], R3").empty());
  CHECK(retries_with(product, "ISETP.EQ.AND P0, PT, R2, RZ, PT").empty());
  // Without control fields, the warp may stall at once, and so before this arrival.
  CHECK(retries_with(product, "SYNCS.ARRIVE.TRANS64.A1T0 RZ, [UR5], RZ").empty());
}

TEST_CASE("A guess at a branch matters if its ways lead to different copies") {
  const std::string copy = "UTMASTG.1D [UR4], [UR8]";
  const auto matters_over = [&](const std::string& skipped) {
    const SlicedCode code(listing_of({"@P0 BRA `(.L_on)", skipped, ".L_on:", copy, "EXIT"}));
    return decides_silent_work(code, survey_sites(code, {}), 0);
  };
  CHECK(matters_over(copy));
  CHECK_FALSE(matters_over("FMUL R2, R2, R3"));
}

TEST_CASE("A poll is cut to one trip, even as lanes drop out and others run in between") {
  // A header, then one address for all lanes.
  const std::array<record::Word, 5> flag = {0, 0, 0, 0x1000, 0};
  const std::array<record::Word, 5> next_flag = {0, 0, 0, 0x1004, 0};
  const std::vector<Record> records = {{flag.data(), 0, 0xff},
                                       {flag.data(), 0, 0x0f},
                                       {flag.data(), 1, 0xf0},
                                       {flag.data(), 0, 0x03},
                                       {next_flag.data(), 0, 0x03}};
  const auto kept_with = [&](const std::string& tested) {
    const SlicedCode code(
        listing_of({".L_top:", "LDG.E.STRONG.SYS R0, [R2.64]", "STG.E [R4.64], R0",
                    "ISETP.EQ.AND P0, PT, " + tested + ", RZ, PT", "@P0 BRA `(.L_top)", "EXIT"}));
    return PollingFilter(code).apply(records).size();
  };
  CHECK(kept_with("R0") == 3);
  // This loop's length does not depend on what it reads.
  CHECK(kept_with("R6") == 5);
}

TEST_CASE("A cubin says what a kernel needs") {
  const std::string path = "tests/frontend/capture/recorded/staged.cubin";
  const sass::CubinKernel kernel = sass::Cubin(path).kernel("staged");
  CHECK(kernel.resources.registers_per_thread == 14);
  CHECK(kernel.resources.shared_section_bytes == 2048);
  CHECK_THROWS_AS(sass::Cubin(path).kernel("absent"), InputError);
  const ScratchFolder folder;
  CHECK_THROWS_AS(sass::Cubin(folder.write("cut", read_text(path).substr(0, 900))), InputError);
}

TEST_CASE("The texels of a tile fill it") {
  std::set<Address> offsets;
  for (unsigned texel = 0; texel < 32 * 16; ++texel) {
    offsets.insert(tiled_offset(texel % 32 * 4, texel / 32));
  }
  CHECK(offsets.size() == 32 * 16);
  CHECK(*offsets.rbegin() == 32 * 16 * 4 - 4);
  CHECK(tiled_offset(12, 1) / 32 == tiled_offset(0, 0) / 32);
}

TEST_CASE("A launch is chosen if it passes every test") {
  CHECK(chosen_by({}) == Numbers{1, 2, 3, 4, 5, 6});
  CHECK(chosen_by({.name_pattern = "scale\\(float\\*, int"}) == Numbers{1, 3, 5});
  CHECK(chosen_by({.name_pattern = "^_Z5"}) == Numbers{1, 3, 5});
  CHECK(chosen_by({.ranges = {{2, 2}, {5}}}) == Numbers{2, 5, 6});
  CHECK(chosen_by({.name_pattern = "gemm", .profiler_range = true}) == Numbers{4});
  CHECK(chosen_by({.ranges = {{2}}, .nth_of_each = 2}) == Numbers{4, 5});
  CHECK(chosen_by({.nth_by_name = {{"gemm", 3}}}) == Numbers{6});
  CHECK(last_of_each({}, journal_of("ABAcA")).nth_by_name ==
        std::map<std::string, std::uint64_t>{{"a", 3}, {"b", 1}});
}

TEST_CASE("The profiler is pointed at the recorded launches") {
  const std::vector<ProfileRun> near = plan_profile_runs(journal_of("abcAcbBa"), false);
  REQUIRE(near.size() == 1);
  CHECK(join(near[0].options, " ") ==
        "--disable-profiler-start-stop --kernel-name-base mangled -k regex:^(a|b)$ "
        "--launch-skip 2 --launch-count 3");
  CHECK(near[0].launches == std::vector<std::size_t>{3, 5, 6});

  const auto apart = plan_profile_runs(journal_of("A" + std::string(1000, 'b') + "B"), false);
  REQUIRE(apart.size() == 2);
  CHECK(join(apart[1].options, " ").ends_with("^(b)$ --launch-skip 1000 --launch-count 1"));

  Journal ranged = journal_of("aAa");
  ranged.launches[1].in_profiler_range = true;
  CHECK(join(plan_profile_runs(ranged, true).at(0).options, " ") ==
        "--profile-from-start off --kernel-name-base mangled -k regex:^(a)$ "
        "--launch-skip 0 --launch-count 1");
}

TEST_CASE("A GPU's name becomes a preset's") {
  CHECK(short_gpu_name("NVIDIA H100 80GB HBM3") == "h100");
  CHECK(short_gpu_name("NVIDIA A100-SXM4-40GB") == "a100");
  CHECK(short_gpu_name("NVIDIA GeForce RTX 4090") == "rtx4090");
  CHECK(short_gpu_name("") == "gpu");
}

}  // namespace gpusim::capture
