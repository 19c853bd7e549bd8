// Priorities, graphs and programmatic launches, in each format.
#include "opening.hpp"
#include "support/catch.hpp"
#include "trace/native/sections.hpp"

namespace gpusim {
namespace {

constexpr const char* kOverlapping = R"(outside_range 3
priority -2 stream 4
graph stream 4
kernel first stream 4
launch_dependents
record 1 stream 4
kernel second programmatic stream 4
wait_for_primary
await 1 stream 9
priority -2147483648 stream 9
kernel third stream 9
programmatic
griddepcontrol.launch_dependents
griddepcontrol.wait
endgraph
priority 2147483647
)";

/// The version that the trace has when it is saved as a native file and as text.
std::pair<int, std::string> versions_of(const Trace& trace) {
  const ScratchFolder folder;
  trace.save(folder.path() / "native");
  trace.save(folder.path() / "text", TraceFormat::Text);
  return {folder.read("native").at(kNativeMagic.size()), folder.read("text").substr(0, 9)};
}

TEST_CASE("priorities, graphs and programmatic launches are read, and both formats keep them") {
  using enum Event::Kind;
  const std::vector<Event> expected{{.kind = OutsideRange, .launches = 3},
                                    {.kind = Priority, .stream = 4, .priority = -2},
                                    {.kind = GraphBegin, .stream = 4},
                                    {.stream = 4},
                                    {.kind = Record, .stream = 4, .marker = 1},
                                    {.kind = Programmatic, .stream = 4},
                                    {.kernel = 1, .stream = 4},
                                    {.kind = Wait, .stream = 9, .marker = 1},
                                    {.kind = Priority, .stream = 9, .priority = INT32_MIN},
                                    {.kind = Programmatic, .stream = 9},
                                    {.kernel = 2, .stream = 9},
                                    {.kind = GraphEnd, .stream = 4},
                                    {.kind = Priority, .priority = INT32_MAX}};
  const Trace typed = open_content(kOverlapping);
  CHECK(bool(typed.file().events() == expected));
  const ScratchFolder folder;
  typed.save(folder.path() / "copy", GENERATE(TraceFormat::Text, TraceFormat::Native));
  const Trace copy = Trace::open(folder.path() / "copy");
  CHECK(bool(copy.file().events() == expected));
  CHECK(list_kernel(copy.file(), 0).at(0).operation == Operation::LaunchDependents);
  CHECK(list_kernel(copy.file(), 1).at(0).operation == Operation::WaitForPrimary);
  CHECK(list_kernel(copy.file(), 2).at(0).opcode == "PREEXIT");
  CHECK(list_kernel(copy.file(), 2).at(1).opcode == "ACQBULK");
}

TEST_CASE("only a trace with one of the events of version 2 has that version") {
  CHECK(versions_of(open_content(kOverlapping)) == std::pair<int, std::string>{2, "version 2"});
  const Trace older = open_content("define 0 compute opcode=PREEXIT\nrun 0\nnonblocking stream 1");
  CHECK(list_kernel(older.file()).at(0).operation == Operation::LaunchDependents);
  CHECK(versions_of(older) == std::pair<int, std::string>{1, "version 1"});
}

TEST_CASE("text marks the next kernel of a programmatic event's own stream") {
  TraceWriter writer;
  writer.add_event({.kind = Event::Kind::Programmatic, .stream = 1});
  writer.add_event({.kind = Event::Kind::GraphBegin, .stream = 1});
  KernelWriter(writer, {.name = "branch", .stream = 1}).finish();
  writer.add_event({.kind = Event::Kind::GraphEnd, .stream = 1});
  KernelWriter(writer, {.name = "other", .stream = 2}).finish();
  KernelWriter(writer, {.name = "marked", .stream = 1}).finish();
  const ScratchFolder folder;
  Trace(writer.finish()).save(folder.path() / "text", TraceFormat::Text);
  const std::string text = folder.read("text");
  CHECK(text.find("programmatic") > text.find("marked"));
  CHECK_THAT(text, contains("stream=1 programmatic"));
}

TEST_CASE("a misused graph or priority is named with its line") {
  check_errors({
      {"exit\ngraph\nexit", "input:2: this 'graph' has no 'endgraph'"},
      {"exit\nendgraph", "input:2: a graph ends that has not begun"},
      {"graph\ngraph stream 1", "input:2: a graph cannot begin inside another"},
      {"graph\nsynchronize stream 1", "input:2: the host cannot synchronise inside a graph"},
      {"graph\nnonblocking stream 1", "input:2: a graph's branch cannot be made non-blocking"},
      {"graph stream 1\nendgraph stream 2", "began in stream 1 ends in stream 2"},
      {"priority stream 1", "expected a priority"},
      {"priority 2147483648", "not '2147483648'"},
      {"outside_range", "expected a count of launches"},
      {"exit\nprogrammatic", "input:2: a kernel's settings come before"},
      {"launch_dependents opcode NOP", "opcode is PREEXIT, not 'NOP'"},
  });
}

TEST_CASE("a native file with a misused graph is refused") {
  TraceWriter writer;
  writer.add_event({.kind = Event::Kind::GraphBegin});
  SECTION("unclosed") {
    CHECK_THROWS_WITH(writer.finish(), contains("a graph begins and never ends"));
  }
  SECTION("with a synchronisation") {
    writer.add_event({.kind = Event::Kind::SynchronizeDevice});
    writer.add_event({.kind = Event::Kind::GraphEnd});
    CHECK_THROWS_WITH(writer.finish(), contains("cannot synchronise inside a graph"));
  }
}

TEST_CASE("an export to Accel-Sim says what it loses, and keeps the two instructions") {
  const ScratchFolder folder;
  CHECK_THAT(text_of(open_content(kOverlapping).save(folder.path(), TraceFormat::AccelSim)),
             contains("no priorities, graphs or programmatic launches"));
  CHECK_THAT(folder.read("kernel-1.traceg"), contains("NOP.FOR.PREEXIT"));
  CHECK(list_kernel(Trace::open(folder.path()).file()).at(0).operation ==
        Operation::LaunchDependents);
}

TEST_CASE("a recorded block's place in the grid is known without opening it") {
  const Trace trace = open_content(
      "kernel sparse grid 9 block 32\nblock 2,3,7\nexit\nkernel whole grid 3 block 32\nexit");
  BlockReader sparse(trace.file().open_kernel(0));
  CHECK(sparse.index_in_grid(0) == 2);
  CHECK(sparse.index_in_grid(2) == 7);
  CHECK(BlockReader(trace.file().open_kernel(1)).index_in_grid(2) == 2);
}

}  // namespace
}  // namespace gpusim
