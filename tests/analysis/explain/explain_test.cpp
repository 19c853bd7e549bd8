#include "base/bits.hpp"
#include "base/text.hpp"
#include "explain/explanation.hpp"
#include "explain/snippet.hpp"
#include "explain/survey.hpp"
#include "gpusim/error.hpp"
#include "sites/sites.hpp"
#include "support/catch.hpp"
#include "support/run_gpusim.hpp"
#include "support/table.hpp"
#include "trace/trace_file.hpp"

using namespace gpusim;
using namespace gpusim::explain;

namespace {

const Hardware kH100{"h100", {32}, 233472};

Explanation ask(const std::string& code, Space space = Space::Shared) {
  return explain_question({.space = std::string(name_of(space)), .code = code}, kH100);
}

std::uint64_t index_of_lane_0(const std::string& code) {
  return ask("if (lane == 0) " + code, Space::Global).access.addresses[0] / 4;
}

/// A row of a pattern table, as the code that a user would type for it.
AccessQuestion question_for(const test::TableRow& row, Space space) {
  AccessQuestion question{.space = std::string(name_of(space)),
                          .condition = "0x" + row.at("mask") + " >> lane & 1"};
  question.kind = row.at("op") == "ld" ? "load" : "store";
  question.kind = row.at("op") == "ldmatrix" ? "matrix access" : question.kind;
  question.bytes = std::stoi(row.at("bytes"));
  unsigned lane = 0;
  for (const std::string_view offset : split_words(row.at("lane_offsets"))) {
    question.code += "lane == " + std::to_string(lane++) + " ? " + std::string(offset) + " / " +
                     row.at("bytes") + " : ";
  }
  question.code += "0";
  return question;
}

bool fits_the_screen(const std::string& text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  return std::ranges::all_of(lines, [](std::string_view line) { return line.size() <= 80; });
}

Advice advice_of_kind(const Explanation& explanation, const std::string& kind) {
  const auto found = std::ranges::find(explanation.advice, kind, &Advice::kind);
  REQUIRE(found != explanation.advice.end());
  return *found;
}

const std::string kWastefulKernel = R"(kernel wasteful grid 64 block 256
source "tile.cu"
load global 0x10000000 stride 128 line 3 pc 0x10
store shared 4*thread line 3 pc 0x20
load shared 0 stride 128 repeat 50 line 7 pc 0x30
load shared 0 stride 256 bytes 16 line 8 pc 0x40
load constant 0 stride 4 line 9 pc 0x50
load local 0 stride 4 line 10 pc 0x60
cp.async 0x20000000 stride 64 to 0 stride 128 line 11 pc 0x70
compute pc 0x80
)";

}  // namespace

TEST_CASE("the count and the picture agree with every measured pattern") {
  for (const Space space : {Space::Shared, Space::Global}) {
    const auto table = test::read_table("h100-" + std::string(name_of(space)) + "-patterns.csv");
    REQUIRE(table.size() > 100);
    for (const test::TableRow& row : table) {
      const AccessQuestion question = question_for(row, space);
      INFO(question.code);
      Snippet snippet(question);
      snippet.choose(1);
      const Explanation result = explain_access(snippet.run(0), kH100);
      const std::uint64_t measured = std::stoul(row.at(result.unit + "s"));
      std::uint64_t drawn = 0;
      LaneMask lanes = 0;
      for (const AccessPicture::Row& each : result.picture.rows) {
        drawn += space == Space::Shared ? 1 : each.moved_bytes / kSectorBytes;
        lanes |= each.lanes;
      }
      CHECK(result.cost.taken == measured);
      CHECK(drawn == measured);
      CHECK(lanes == std::stoul(row.at("mask"), nullptr, 16));
      CHECK(fits_the_screen(explanation_as_text(result, {})));
    }
  }
}

TEST_CASE("expressions mean what they do in CUDA") {
  CHECK(index_of_lane_0("1 + 2 * 3 << 1 | 1") == 15);
  CHECK(index_of_lane_0("(threadIdx.x - 1) % 32") == 31);
  CHECK(index_of_lane_0("((int)threadIdx.x - 1) % 32 + 5") == 4);
  CHECK(index_of_lane_0("(threadIdx.x > -1) + 2 * (lane > -1)") == 2);
  CHECK(index_of_lane_0("(threadIdx.x - 1 + 3000000001u) & ~31") == 3'000'000'000);
  CHECK(index_of_lane_0("3 * 2654435761u >> 28") == 13);
  CHECK(index_of_lane_0("010 + 0x10 + 0b11 + 1'000ull") == 1027);
  CHECK(index_of_lane_0("~0 & 7 ^ !0") == 6);
  CHECK(index_of_lane_0("lane && 1 / lane ? 1 / lane : min(9, max(2, sizeof(double)))") == 8);
  CHECK(index_of_lane_0("(unsigned char)300 /* wraps */ + blockDim.x + warpSize // end") == 108);
  CHECK(ask("int n = 64 / lane, m = 2; if (lane > 0) n * m").access.addresses[2] == 256);
  CHECK(ask("struct S { char c; double d; }; S s[32]; s[lane].d").access.addresses[1] == 24);
}

TEST_CASE("a block's shape decides its warps") {
  AccessQuestion question{.code = "threadIdx.y * 100 + threadIdx.x + blockIdx.x * N",
                          .definitions = {"M=500", "N = 2 * M"},
                          .block = {20, 2},
                          .grid = Dim3{4},
                          .block_index = {3, 0, 0},
                          .warp = 1};
  const AccessPattern access = explain_question(question, kH100).access;
  CHECK(access.mask == 0xff);
  CHECK(access.addresses[0] == 4 * 3112);
  question.warp = 2;
  CHECK_THROWS_WITH(explain_question(question, kH100), contains("no warp 2"));
}

TEST_CASE("a fault gets a caret") {
  CHECK_THROWS_WITH(ask("lane * / 2"), contains("not '/'\n  lane * / 2\n         ^"));
  CHECK_THROWS_WITH(ask("8 / (lane - 3) + 9"),
                    contains("lane 3 divides by zero\n  8 / (lane - 3) + 9\n    ^"));
  CHECK_THROWS_WITH(ask("threadidx.x"), contains("'threadIdx.x'?)\n  threadidx.x\n  ^~~~~~~~~~~"));
  using Case = std::pair<std::string, std::string>;
  for (const auto& [code, cause] : std::vector<Case>{
           {"", "expected an index"},
           {"(lane", "expected ')', not the end"},
           {"1.5", "'1.5' is not a whole number"},
           {"99999999999999999999", "64 bits"},
           {"threadIdx.x - 1", "lane 0 has a negative index, -1"},
           {"threadIdx.x * -2", "lane 1 has a negative index, -2"},
           {"(threadIdx.x - 16) / 2", "from a negative value that is unsigned"},
           {"double a[64]; lane", "name the array"},
           {"lane << 40", "shifts a 32-bit value by 40"},
           {"2147483647 + lane", "lane 1 overflows"},
           {"1ull << 62", "beyond any GPU's memory"},
           {std::string(100'000, '('), "nested over 64 deep"},
           {join(std::vector<std::string>(5000, "1"), "+"), "over 1000 operands"},
           {"flaot a[4]; a[0]", "did you mean 'float'"},
           {"float a[4][4]; a[0]", "needs 2 subscripts"},
           {"float a[0]; a[0]", "cannot have 0 elements"},
           {"float a[16]; a[lane]", "lane 16 has index 16, but the last is 15"},
           {"float3 a[32]; a[lane]", "name one member"},
           {"float2 a[32]; a[lane].z", "no member 'z'"},
           {"tile[lane]", "unknown array 'tile'"},
       }) {
    CHECK_THROWS_WITH(ask(code), contains(cause) && contains(" ^"));
  }
  CHECK_THROWS_WITH(explain_question({.code = "lane", .offset = 2}, kH100), contains("misaligned"));
}

TEST_CASE("a grouped number is not taken for two sides of a block") {
  CHECK_THROWS_WITH(parse_shape("1,024", "--block", 1), contains("one number or two"));
  CHECK(parse_shape("1,128", "--block", 1) == Dim3{1, 128, 1});
}

TEST_CASE("constant and local memory, and other numbers of banks") {
  CHECK(ask("lane / 8", Space::Constant).cost.taken == 4);
  CHECK(ask("5", Space::Local).cost.taken == 4);
  CHECK(ask("lane", Space::Local).cost.taken == 32);
  CHECK(explain_question({.code = "lane * 32"}, {"odd", {33}, 1 << 20}).cost.taken == 1);
  const Explanation wide = explain_question({.code = "lane * 32"}, {"wide", {256}, 1 << 20});
  CHECK(wide.cost.taken == 4);
  CHECK(fits_the_screen(explanation_as_text(wide, {})));
}

TEST_CASE("the usual remedies are found") {
  const Explanation column = ask("float tile[32][32]; tile[threadIdx.x][5]");
  CHECK(advice_of_kind(column, "padding").code.at(0) == "float tile[32][32 + 1];");
  CHECK(advice_of_kind(column, "swizzle").code.at(1) ==
        "tile[threadIdx.x][5 ^ (threadIdx.x % 32)]");
  const Explanation matrix =
      explain_question({.kind = "matrix access", .code = "half a[32][64]; a[lane][0]"}, kH100);
  CHECK(advice_of_kind(matrix, "padding").code.at(0) == "half a[32][64 + 8];");
  CHECK(advice_of_kind(matrix, "swizzle").taken == 4);
  CHECK(advice_of_kind(ask("lane + 1", Space::Global), "alignment").question.offset == 28);
  CHECK(advice_of_kind(ask("float4* p; p[lane].y", Space::Global), "layout").code.at(1) ==
        "p_y[lane]");
  CHECK(advice_of_kind(ask("lane", Space::Constant), "space").taken == 1);
  CHECK(ask("float tile[32][33]; tile[threadIdx.x][5]").advice.empty());
  CHECK(explain_question({.kind = "atomic", .code = "0"}, kH100).advice.empty());
}

TEST_CASE("advice lowers the count when it is typed in, and keeps elements apart") {
  unsigned offered = 0;
  for (const std::string type : {"char", "float", "double", "float4"}) {
    for (const std::string shape : {" a[4096]; a[lane * 24]", " a[4096]; a[lane * 128]",
                                    " a[64][48]; a[lane * 2][lane / 16]"}) {
      const Explanation before = ask(type + shape);
      for (const Advice& advice : before.advice) {
        const Explanation after = ask(join(advice.code, "\n"));
        CHECK(after.cost.taken == advice.taken);
        CHECK(after.cost.taken < before.cost.taken);
        CHECK(distinct_lanes({.mask = after.access.mask, .offsets = &after.access.addresses}) ==
              kAllLanes);
        ++offered;
      }
    }
  }
  CHECK(offered >= 24);
}

TEST_CASE("a traced access is counted as the engine counts it, and mended alone") {
  const ScratchFolder folder;
  const Trace trace = Trace::open(folder.write("wasteful.txt", kWastefulKernel));
  const Config config = Config::load(GENERATE("h100", "fermi", "g80"));
  const KernelReader kernel = trace.file().open_kernel(0);
  const auto sites_of = [&config](const KernelReader& each) {
    const auto all = [](const Instruction&) { return true; };
    return sum_by_site(find_sites(each, config.gpu(), all, Survey::Whole));
  };
  const std::vector<TracedSite> sites = sites_of(kernel);
  REQUIRE(sites.size() == 8);
  for (const TracedSite& site : sites) {
    TraceWriter writer;
    write_without_waste(writer, kernel, {site}, hardware_of(config));
    const KernelReader mended = Trace(writer.finish()).file().open_kernel(0);
    const std::vector<TracedSite> after = sites_of(mended);
    for (std::size_t place = 0; place < sites.size(); ++place) {
      const AccessCost& before = sites[place].cost();
      CHECK(after.at(place).cost().taken == (&sites[place] == &site ? before.ideal : before.taken));
    }
  }

  const TraceExplanation result = explain_trace(trace, config, {.kernels = {"1"}});
  const Metrics metrics = simulate(trace, config).at(0).metrics;
  CHECK(result.accesses.at(0).source == "tile.cu:7");
  CHECK(static_cast<double>(sites[5].cost().taken) == metrics["local.load.sectors"]);
  CHECK(static_cast<double>(sites[2].cost().taken + sites[3].cost().taken) ==
        metrics["shared.load.wavefronts"]);
  CHECK(static_cast<double>(result.cycles.value()) == metrics["cycles"]);
  CHECK(result.accesses[0].cycles_if_fixed.value() < result.cycles.value());
  CHECK(advice_of_kind(result.accesses[0].explanation.value(), "padding").taken ==
        result.accesses[0].explanation.value().cost.ideal);
  CHECK(fits_the_screen(explanation_as_text(result, {})));
}

TEST_CASE("the rules of older GPUs are drawn, and their reasons given") {
  const Hardware g80 = hardware_of(Config::load("g80"));
  const Hardware fermi = hardware_of(Config::load("fermi"));
  const auto why = [](const Hardware& gpu, const AccessQuestion& question) {
    const Explanation result = explain_question(question, gpu);
    CHECK(fits_the_screen(explanation_as_text(result, {})));
    return result.verdict + " " + join(result.reasons, " ");
  };
  const auto global = [](const std::string& code, const std::string& kind = "load") {
    return AccessQuestion{.space = "global", .kind = kind, .code = code};
  };
  CHECK_THAT(why(g80, global("lane")), contains("4 sectors:") && contains("2 transactions"));
  CHECK_THAT(why(g80, global("lane + 1")), contains("lanes 0-31: the words are in order, but start "
                                                    "4 bytes into a 64-byte segment"));
  CHECK_THAT(why(g80, global("lane < 16 ? lane : lane ^ 1")),
             contains("18 sectors where 4") && contains("lanes 16-31: neighbouring lanes do not"));
  CHECK_THAT(why(g80, global("0")), contains("there is no broadcast"));
  CHECK_THAT(why(g80, global("short* a; a[lane]")), contains("2 bytes is too narrow"));
  CHECK_THAT(why(g80, {.code = "char a[32]; a[lane]"}),
             contains("4-way") && contains("broadcasts only one word"));
  CHECK_THAT(why(g80, {.code = "double a[32]; a[lane]"}),
             contains("2-way") && contains("split into 2"));
  CHECK_THAT(why(fermi, global("lane + 1")),
             contains("8 sectors where 4") && contains("4 bytes into a line"));
  CHECK_THAT(why(fermi, global("lane + 1", "store")),
             contains("5 sectors where 4") && contains("only a load through the L1"));

  const Explanation shifted = explain_question(global("lane + 1"), g80);
  CHECK(advice_of_kind(shifted, "alignment").question.offset == 60);
  REQUIRE(shifted.picture.rows.size() == kWarpSize);
  CHECK(shifted.picture.rows[5].lanes == bit(5));
}

TEST_CASE("the command writes each form, and refuses what it cannot do") {
  const ScratchFolder folder;
  folder.write("k.txt", kWastefulKernel);
  const auto explain = [&](const std::string& rest) {
    return run_in(folder, "gpusim explain " + rest);
  };
  CHECK_THAT(explain("shared --bytes 8 --store --index 'threadIdx.x * 2' --json -").out,
             contains("\n  \"wavefronts\": 4,"));
  CHECK_THAT(explain("global --index 'threadIdx.x * 2' --json -").out,
             contains("\n  \"sectors\": 8,"));
  CHECK_THAT(explain("shared 'lane * 32' --set shared.banks=64").out, contains("16 wavefronts"));
  CHECK_THAT(explain("k.txt --line tile.cu:3 --no-simulation --svg a.svg").out,
             contains("Global load") && contains("Shared store"));
  CHECK_THAT(folder.read("a.svg"), contains("32 sectors where 4 would do"));
  CHECK_THAT(explain("k.txt --pc 0050").out, contains("Constant load") && contains("Simulated"));
  using Case = std::pair<std::string, std::string>;
  for (const auto& [rest, cause] : std::vector<Case>{
           {"shraed lane", "'shraed' is neither"},
           {"shared lane --bytes 3", "not '3'"},
           {"shared lane --block 64,64", "at most 1024"},
           {"shared lane --block 0", "not '0'"},
           {"shared lane --pc 0", "is for a trace"},
           {"constant lane --store", "takes no store"},
           {"shared lane --json a --svg a", "two outputs"},
           {"k.txt --pc 0x80", "at 0x0010, 0x0020"},
           {"k.txt --line other.cu:3", "at tile.cu:3, tile.cu:7"},
           {"k.txt --html k.txt", "k.txt"},
       }) {
    const Outcome outcome = explain(rest);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, contains(cause));
  }
  CHECK(folder.read("k.txt") == kWastefulKernel);
}
