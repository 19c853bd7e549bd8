// Priorities, programmatic launches, graphs and profiler ranges, from journals to a trace's events.
#include "capture/trace_events.hpp"

#include <fmt/core.h>

#include <map>
#include <random>
#include <set>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "support/catch.hpp"
#include "support/listing.hpp"
#include "support/scratch_folder.hpp"
#include "trace/graph_rules.hpp"
#include "trace/text/vocabulary.hpp"

namespace gpusim::capture {
namespace {

/// A word for each event but allocations: its name, what it is about, and "@" and its stream. A
/// kernel is known by its number of blocks.
std::string outline_of(const Journal& journal) {
  std::vector<std::string> words;
  for (const Event& event : trace_events_of(journal).events) {
    const bool is_launch = event.kind == Event::Kind::Launch;
    const auto about = static_cast<std::int64_t>(
        is_launch ? journal.launches[event.kernel].info.grid.x
                  : event.bytes + event.marker + event.launches + event.priority);
    if (event.kind != Event::Kind::Allocate) {
      words.push_back(fmt::format(
          "{}{}{}", is_launch ? "k" : vocabulary::name_of(vocabulary::kEvents, event.kind),
          about != 0 ? std::to_string(about) : "",
          event.stream != 0 ? fmt::format("@{}", event.stream) : ""));
    }
  }
  return join(words, " ");
}

Journal journal_from(const std::string& text) {
  const ScratchFolder spool;
  spool.write("journal.txt", text);
  return read_journal(spool.path());
}

enum class Fate : std::uint8_t { Recorded, FilteredOut, OutsideRange };

/// A launch whose number is also its count of blocks.
std::string launch_line(std::size_t number, Fate fate = Fate::Recorded,
                        std::string_view stream = "1:0") {
  return fmt::format("launch {0} 1 {1:d} {2:d} {3} {0} 1 1 32 1 1 0 k\n", number,
                     fate == Fate::Recorded, fate != Fate::OutsideRange, stream) +
         (fate == Fate::Recorded ? fmt::format("recorded {} m.cubin 0\n", number) : "");
}

/// A launch of the graph g, in which these nodes run. Each is named by its number.
std::string graph_launch_lines(const std::vector<std::size_t>& nodes) {
  std::string lines = "run-graph g 1:0\n";
  for (const std::size_t node : nodes) {
    lines += fmt::format("run-node {}\n", node) + launch_line(node);
  }
  return lines + "end-graph\n";
}

std::string notes_from(const Journal& journal) {
  return text_of(trace_events_of(journal).notes);
}

TEST_CASE("What programs/overlap.cu did on an H200 becomes its events") {
  const Journal journal = read_journal("tests/frontend/capture/recorded/overlap");
  CHECK(outline_of(journal) ==
        // The copy of 256 MiB is outside the range, and the driver clamps -100 to -5.
        "nonblocking@1 nonblocking@2 outside_range1 priority-2@2 k2@2 programmatic@2 k3@2 "
        "priority-5@1 k4@1 priority@1 memset100@1 synchronize outside_range1 "
        // The captured graph was destroyed, so the driver launched copies of its nodes.
        "graph@1 k10@1 record3@1 k11@1 programmatic@1 k12@1 await3@5 memset200@5 priority-2@5 "
        "k13@5 record4@5 await4@1 k14@1 endgraph@1 "
        // The built graph, through its empty node, its child graph and its event.
        "graph@2 k20@2 record3@2 copy300@2 k21@5 await3@5 record4@5 k22@5 await4@6 k23@6 "
        "record5@6 await5@5 k24@5 endgraph@2 record1@2 "
        // Once that is destroyed too, nothing says where its child graph belongs.
        "graph@2 k20@2 copy300@2 k21@2 k22@2 k23@2 k24@2 endgraph@2 record2@2 "
        "graph k10 record3 k11 programmatic k12 await3@5 memset200@5 priority-2@5 k13@5 "
        "record4@5 await4 k14 endgraph");
  CHECK(notes_from(journal).starts_with("A graph's edges could not be read"));
}

TEST_CASE("A priority is written only where work has another than the last") {
  CHECK(outline_of(journal_from("priority 1:8 -1\npriority 1:9 -3\n" +
                                launch_line(1, Fate::Recorded, "1:8") + "memset 0 4 1:8\n" +
                                launch_line(2, Fate::Recorded, "1:8") +
                                "launch-priority 2 -2\ncopy on-device 0 8 4 1:8\n"
                                "stream 1:8 0\nmemset 0 4 1:8\n")) ==
        "priority-1@1 k1@1 memset4@1 priority-2@1 k2@1 priority-1@1 copy4@1 memset4@3");
}

TEST_CASE("A launch is programmatic only if the trace has the kernel just before it") {
  std::string text;
  for (std::size_t number = 1; number <= 6; ++number) {
    text += launch_line(number, number == 3 ? Fate::FilteredOut : Fate::Recorded) +
            fmt::format("programmatic {}\n", number) + (number == 5 ? "memset 0 4 1:0\n" : "");
  }
  CHECK(outline_of(journal_from(text)) == "k1 programmatic k2 k4 programmatic k5 memset4 k6");
}

TEST_CASE("A profiler range keeps its own work, and later ranges follow it") {
  const std::string text =
      "stream 1:8 1\ncopy to-device 0 8 100 1:0\nrecord 1:50 1:8\n" +
      launch_line(1, Fate::OutsideRange) + launch_line(2, Fate::OutsideRange) +
      "synchronize-device\nprofiler-start 1\nwait 1:50 1:0\nmemset 0 7 1:8\nrecord 1:51 1:8\n"
      "wait 1:51 1:0\n" +
      launch_line(3) + "profiler-stop 1\nprefetch to-host 0 9 1:0\nfree 16\nsynchronize-device\n" +
      launch_line(4, Fate::OutsideRange) + "profiler-start 1\n" + launch_line(5) +
      "profiler-stop 1\nprofiler-start 1\n" + launch_line(6) + "profiler-stop 1\n" +
      launch_line(7, Fate::OutsideRange);
  CHECK(outline_of(journal_from("only-profiler-range\n" + text)) ==
        "nonblocking@1 memset7@1 record2@1 await2 outside_range2 k3 synchronize free "
        "outside_range1 k5 synchronize k6");
  CHECK(outline_of(journal_from(text)) ==
        "nonblocking@1 copy100 record1@1 synchronize await1 memset7@1 record2@1 await2 k3 "
        "migrate9 free synchronize k5 k6");
}

TEST_CASE("A graph that forks again takes the same branches") {
  std::string text = "graph g\n";
  for (std::size_t root = 1; root <= 4; root += 3) {
    text += fmt::format("edge {0} {1} 0\nedge {0} {2} 0\nedge {1} {3} 0\nedge {2} {3} 0\n", root,
                        root + 1, root + 2, root + 3);
  }
  text += "node 1\nnode 2\nnode 3\nnode 4\nnode 5\nnode 6\nnode 7\n";
  CHECK(outline_of(journal_from(text + graph_launch_lines({1, 2, 3, 4, 5, 6, 7}))) ==
        "graph k1 record1 k2 await1@1 k3@1 record2@1 await2 k4 record3 k5 await3@1 k6@1 "
        "record4@1 await4 k7 endgraph");
}

TEST_CASE("A primary keeps its branch for its first programmatic dependent") {
  const Journal journal =
      journal_from("graph g\nnode 1\nnode 2\nnode 3\nnode 4\nedge 1 2 0\nedge 1 3 1\nedge 1 4 1\n" +
                   graph_launch_lines({1, 2, 3, 4}));
  CHECK(outline_of(journal) ==
        "graph k1 record1 await1@1 k2@1 programmatic k3 await1@2 k4@2 endgraph");
  CHECK_THAT(notes_from(journal), contains("several programmatic edges"));
}

TEST_CASE("A graph waits for its events first, and keeps its allocations in place") {
  CHECK(outline_of(journal_from(
            "graph g\nnode 1\nnode w\nnode f\nedge 1 w 0\nedge w f 0\nrun-graph g 1:8\n"
            "run-node 1\n" +
            launch_line(1) + "run-node w\nwait 1:50 1:9\nrun-node f\nfree 16\nend-graph\n")) ==
        "await1@1 graph@1 k1@1 free endgraph@1");
}

TEST_CASE("A graph whose edges cannot be trusted is one chain") {
  const std::string description =
      GENERATE("", "graph g\nnode 1\n", "graph g\nnode 1\nnode 2\nunknown-edges call\n",
               "graph g\nnode 1\nnode 2\nedge 2 1 0\n",
               "graph g\nnode 1\nnode 2\nnode a\nnode b\nedge a b 0\nedge b a 0\nedge b 2 0\n");
  const Journal journal = journal_from(description + graph_launch_lines({1, 2}));
  CHECK(outline_of(journal) == "graph k1 k2 endgraph");
  CHECK_THAT(notes_from(journal), contains("one after another"));
}

TEST_CASE("Copies of nodes that look alike take their priorities in turn, with a note") {
  const Journal journal = journal_from(
      "graph g\nnode a\nnode-priority a 0 1 1 1 32 1 1 k\nnode b\n"
      "node-priority b -1 1 1 1 32 1 1 k\nrun-graph g 1:0\nnode 1\nrun-node 1\n" +
      launch_line(1) + "node 2\nrun-node 2\n" + launch_line(1) + "end-graph\n");
  CHECK(outline_of(journal) == "graph k1 priority-1@1 k1@1 endgraph");
  CHECK_THAT(notes_from(journal), contains("could not be told apart"));
}

using Ancestors = std::map<std::size_t, std::set<std::size_t>>;

/// For each kernel, those that the events put before it.
Ancestors ancestors_in(const Journal& journal) {
  Ancestors kernels;
  Ancestors branches;
  Ancestors markers;
  GraphRules rules;
  for (const Event& event : trace_events_of(journal).events) {
    REQUIRE(!rules.take(event));
    std::set<std::size_t>& before = branches[event.stream];
    if (event.kind == Event::Kind::Launch) {
      const std::size_t number = journal.launches[event.kernel].info.number;
      kernels[number] = before;
      before.insert(number);
    } else if (event.kind == Event::Kind::Record) {
      markers[event.marker] = before;
    } else if (event.kind == Event::Kind::Wait) {
      before.insert(markers.at(event.marker).begin(), markers.at(event.marker).end());
    }
  }
  return kernels;
}

TEST_CASE("Branches order exactly the kernels that a random graph's edges do") {
  std::mt19937 random(GENERATE(range(0U, 200U)));
  std::string text = "graph g\n";
  std::vector<std::size_t> running;
  Ancestors all;
  Ancestors expected;
  for (std::size_t node = 1; node <= 24; ++node) {
    text += fmt::format("node {}\n", node);
    for (std::size_t from = 1; from < node; ++from) {
      if (random() % (node - from + 2) == 0) {
        text += fmt::format("edge {} {} {:d}\n", from, node, random() % 5 == 0);
        all[node].insert(all[from].begin(), all[from].end());
      }
    }
    if (random() % 4 != 0) {
      running.push_back(node);
      expected[node] = all[node];
      all[node].insert(node);
    }
  }
  CHECK(ancestors_in(journal_from(text + graph_launch_lines(running))) == expected);
}

TEST_CASE("A journal's bad graph or priority is refused with its line") {
  CHECK_THROWS_WITH(journal_from("edge a b 0\n"), contains("journal.txt:1: no such graph"));
  CHECK_THROWS_WITH(journal_from("priority 1:8 -1x\n"), contains("'-1x' is not a priority"));
  CHECK_THROWS_WITH(journal_from("programmatic 3\n"), contains("no such launch"));
}

}  // namespace
}  // namespace gpusim::capture
