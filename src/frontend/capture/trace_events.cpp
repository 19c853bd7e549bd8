#include "capture/trace_events.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "capture/graph_branches.hpp"
#include "capture/node_priorities.hpp"
#include "capture/tensors.hpp"

namespace gpusim::capture {
namespace {

using Priorities = std::map<std::uint64_t, std::int32_t>;

bool is_about_memory(const Event& event) {
  return event.kind == Event::Kind::Allocate || event.kind == Event::Kind::Free;
}

class EventTranslator {
  using enum Event::Kind;

 public:
  explicit EventTranslator(const Journal& journal) : journal_(journal) {}

  TraceEvents translate() {
    auto graph_launch = journal_.graph_launches.begin();
    auto range_edge = journal_.range_edges.begin();
    in_range_ = !journal_.only_profiler_range;
    for (std::size_t place = 0; place < journal_.events.size(); ++place) {
      for (; range_edge != journal_.range_edges.end() && *range_edge <= place; ++range_edge) {
        cross_range_edge();
      }
      const Event& event = journal_.events[place];
      if (event.kind == GraphBegin) {
        take_graph(event.stream, *graph_launch++);
      } else {
        take(event);
      }
    }
    result_.events = with_tensors_for_pools(result_.events);
    return std::move(result_);
  }

 private:
  void cross_range_edge() {
    if (journal_.only_profiler_range) {
      in_range_ = !in_range_;
      owes_synchronization_ = has_running_work_;
    }
  }

  /// Whatever follows a range waits for its work, since what ordered the two is left out.
  void add(const Event& event) {
    if (std::exchange(owes_synchronization_, false) && event.kind != SynchronizeDevice) {
      result_.events.push_back({.kind = SynchronizeDevice});
      has_running_work_ = false;
    }
    const bool is_work = event.kind == Launch || is_transfer(event);
    has_running_work_ = is_work || (has_running_work_ && event.kind != SynchronizeDevice);
    result_.events.push_back(event);
  }

  void add_note(const char* text) {
    const Note note{Note::Level::Warning, text};
    if (std::ranges::find(result_.notes, note) == result_.notes.end()) {
      result_.notes.push_back(note);
    }
  }

  void take(const Event& event) {
    if (event.kind == Launch) {
      take_launch(event);
    } else if (event.kind == Priority) {
      stream_priorities_[event.stream] = event.priority;
    } else if (is_transfer(event)) {
      ends_in_kernel_.erase(event.stream);
      if (in_range_) {
        set_priority(written_priorities_, event.stream, stream_priorities_[event.stream]);
        add(event);
      }
    } else if (is_about_memory(event) || event.kind == NonBlocking || keeps_order(event)) {
      add(event);
    }
  }

  /// Whether to keep an event operation or a synchronisation.
  bool keeps_order(const Event& event) {
    if (event.kind == Record && in_range_) {
      recorded_outside_.erase(event.marker);
    } else if (event.kind == Record) {
      recorded_outside_.insert(event.marker);
    }
    return in_range_ && !recorded_outside_.contains(event.marker);
  }

  /// Says whether the trace has the launch, and counts it if it ran outside the range.
  bool admit(const capture::Launch& launch) {
    launches_outside_ += journal_.only_profiler_range && !launch.in_profiler_range ? 1 : 0;
    return launch.is_recorded();
  }

  /// They explain a gap in the numbering, and those after the last kernel leave none.
  void add_launches_outside() {
    if (launches_outside_ > 0) {
      add({.kind = OutsideRange, .launches = std::exchange(launches_outside_, 0)});
    }
  }

  void take_launch(const Event& event) {
    const capture::Launch& launch = journal_.launches[event.kernel];
    const bool has_primary = ends_in_kernel_.erase(event.stream) > 0;
    if (!admit(launch)) {
      return;
    }
    add_launches_outside();
    set_priority(written_priorities_, event.stream,
                 launch.priority.value_or(stream_priorities_[event.stream]));
    if (launch.programmatic && has_primary) {
      add({.kind = Programmatic, .stream = event.stream});
    }
    add(event);
    ends_in_kernel_.insert(event.stream);
  }

  /// `written` has what the trace has said so far, and `usual` is a stream's until it says any.
  void set_priority(Priorities& written, std::uint64_t stream, std::int32_t priority,
                    std::int32_t usual = 0) {
    if (std::exchange(written.try_emplace(stream, usual).first->second, priority) != priority) {
      add({.kind = Priority, .stream = stream, .priority = priority});
    }
  }

  /// A branch cannot wait for an event outside its graph, or record one. So the whole graph does.
  void take_graph(std::uint64_t stream, const GraphLaunch& launch) {
    const auto take_all = [&](Event::Kind kind) {
      for (const NodeEvent& each : launch.events) {
        if (each.event.kind == kind) {
          take({.kind = kind, .stream = stream, .marker = each.event.marker});
        }
      }
    };
    std::vector<NodeEvent> kept;
    for (const NodeEvent& each : launch.events) {
      if (each.event.kind == Launch
              ? admit(journal_.launches[each.event.kernel])
              : is_about_memory(each.event) || (is_transfer(each.event) && in_range_)) {
        kept.push_back(each);
      }
    }
    ends_in_kernel_.erase(stream);
    take_all(Wait);
    add_graph(stream, journal_.graphs[launch.graph], kept);
    take_all(Record);
  }

  void add_graph(std::uint64_t stream, const Graph& graph, std::span<const NodeEvent> events) {
    std::vector<NodeWork> work;
    for (const NodeEvent& each : events) {
      if (!is_about_memory(each.event)) {
        work.push_back({each.node, each.event.kind == Launch});
      }
    }
    if (work.empty()) {
      add_memory_events(events);
      return;
    }
    const GraphTasks found = tasks_of(graph, work);
    if (!found.edges_known && work.size() > 1) {
      add_note("A graph's edges could not be read, so its nodes run one after another.");
    }
    if (found.lost_programmatic_edges) {
      add_note(
          "Where a graph's kernel has several programmatic edges in or out, all but one are "
          "ordinary edges.");
    }
    if (std::ranges::any_of(work, &NodeWork::is_kernel)) {
      add_launches_outside();
    }
    set_priority(written_priorities_, stream, stream_priorities_[stream]);
    add({.kind = GraphBegin, .stream = stream});
    NodePriorities priorities(graph);
    add_branches(stream, found.tasks, events, priorities);
    if (priorities.had_to_guess()) {
      add_note(
          "Some of a graph's kernels could not be told apart, so their priorities may be mixed "
          "up.");
    }
    add({.kind = GraphEnd, .stream = stream});
  }

  /// Takes the allocations and frees at the front of `events`.
  void add_memory_events(std::span<const NodeEvent>& events) {
    for (; !events.empty() && is_about_memory(events.front().event); events = events.subspan(1)) {
      add(events.front().event);
    }
  }

  /// Branches and their events take numbers above all of the program's own.
  void add_branches(std::uint64_t stream, std::span<const GraphTask> tasks,
                    std::span<const NodeEvent> events, NodePriorities& priorities) {
    const std::vector<BranchPlace> places = cover_with_branches(tasks);
    const std::int32_t usual = stream_priorities_[stream];
    Priorities written;
    std::vector<std::uint64_t> markers(tasks.size());
    std::uint64_t last_marker = journal_.marker_count;
    for (std::size_t task = 0; task < tasks.size(); ++task) {
      const BranchPlace& place = places[task];
      const std::uint64_t branch =
          place.branch == 0 ? stream : journal_.stream_count + place.branch;
      add_memory_events(events);
      for (const std::size_t awaited : place.awaits) {
        add({.kind = Wait, .stream = branch, .marker = markers[awaited]});
      }
      if (tasks[task].work) {
        auto [event, node] = events.front();
        events = events.subspan(1);
        event.stream = branch;
        const std::optional<std::int32_t> own =
            event.kind == Launch ? priorities.take(node, journal_.launches[event.kernel].info)
                                 : std::nullopt;
        set_priority(written, branch, own.value_or(usual), usual);
        if (tasks[task].primary) {
          add({.kind = Programmatic, .stream = branch});
        }
        add(event);
      }
      if (place.is_awaited) {
        markers[task] = ++last_marker;
        add({.kind = Record, .stream = branch, .marker = last_marker});
      }
    }
    add_memory_events(events);
  }

  const Journal& journal_;
  TraceEvents result_;

  bool in_range_ = true;
  bool has_running_work_ = false;
  bool owes_synchronization_ = false;
  std::uint64_t launches_outside_ = 0;
  std::set<std::uint64_t> recorded_outside_;  ///< The markers whose last record is left out.

  Priorities stream_priorities_;
  Priorities written_priorities_;
  /// The streams whose last work is a kernel of the trace, which can thus be a primary.
  std::set<std::uint64_t> ends_in_kernel_;
};

}  // namespace

TraceEvents trace_events_of(const Journal& journal) {
  return EventTranslator(journal).translate();
}

}  // namespace gpusim::capture
