// The time between queued steps: in a stream, in a graph, across streams, and with programmatic
// dependent launch.

#include <optional>

#include "probe/families.cuh"
#include "probe/spans.cuh"
#include "probe/transfers.cuh"

namespace programs {
namespace {

constexpr unsigned kThreads = 128;
constexpr unsigned kChainLength = 48;

/// What orders each kernel of a chain after the one before.
struct Link {
  const char* name;
  Dependence dependence = Dependence::Ordinary;
  bool in_graph = false;
  bool alternates_streams = false;
};

constexpr Link kLinks[] = {
    {"stream"},
    {"event", Dependence::Ordinary, false, true},
    {"graph", Dependence::Ordinary, true},
    {"programmatic", Dependence::Programmatic},
    {"programmatic_early", Dependence::ProgrammaticEarly},
    {"graph_programmatic_early", Dependence::ProgrammaticEarly, true},
};

/// Work that is queued step by step, or else as one graph.
class Submission {
 public:
  Submission(cudaStream_t stream, bool in_graph, const Work& work) : stream_(stream), work_(work) {
    if (in_graph) {
      graph_.emplace(stream, work);
    }
  }

  double time(const Work& prepare = [] {}) const {
    return time_queued(
        stream_, [this] { graph_ ? graph_->launch() : work_(); }, prepare);
  }

 private:
  cudaStream_t stream_;
  Work work_;
  std::optional<Graph> graph_;
};

const char* launch_name(bool in_graph) {
  return in_graph ? "graph" : "stream";
}

__global__ void do_nothing(Dependence dependence) {
  if (dependence == Dependence::ProgrammaticEarly) {
    cudaTriggerProgrammaticLaunchCompletion();
  }
  if (dependence != Dependence::Ordinary) {
    cudaGridDependencySynchronize();
  }
}

using LaunchOne = std::function<void(cudaStream_t, unsigned index)>;

Work chain(const Link& link, const Stream (&streams)[2], unsigned length, LaunchOne launch_one) {
  return [&link, &streams, length, launch_one] {
    for (unsigned index = 0; index < length; ++index) {
      const unsigned turn = link.alternates_streams ? index % 2 : 0;
      launch_one(streams[turn], index);
      if (link.alternates_streams) {
        wait_for(streams[1 - turn], streams[turn]);
      }
    }
  };
}

/// What one more empty kernel adds to a chain.
void report_period(const Link& link, unsigned blocks) {
  const Stream streams[2];
  const LaunchOne launch_one = [&](cudaStream_t stream, unsigned) {
    launch(do_nothing, {blocks, kThreads}, stream, link.dependence != Dependence::Ordinary,
           link.dependence);
  };
  const Submission once(streams[0], link.in_graph, chain(link, streams, kChainLength, launch_one));
  const Submission twice(streams[0], link.in_graph,
                         chain(link, streams, 2 * kChainLength, launch_one));
  report_medians({{"link", link.name}, {"blocks", blocks}}, [&] {
    return Figures{{"gap.empty_period", (twice.time() - once.time()) / kChainLength, "us"}};
  });
}

/// From the end of a kernel's last block until the next kernel starts, and until it may read.
Figures gaps_of(const std::vector<Spans>& kernels) {
  std::vector<double> to_start;
  std::vector<double> to_ready;
  for (std::size_t index = 1; index < kernels.size(); ++index) {
    const std::int64_t end = latest(kernels[index - 1], &Span::end);
    to_start.push_back(idle_between(kernels[index - 1], kernels[index]));
    to_ready.push_back((earliest(kernels[index], &Span::ready) - end) / 1e3);
  }
  return {{"gap.end_to_start", probes::mean(to_start), "us"},
          {"gap.end_to_ready", probes::mean(to_ready), "us"}};
}

void report_gaps(const Link& link, unsigned blocks, unsigned microseconds) {
  const Stream streams[2];
  const Occupier kernels({blocks, kThreads}, microseconds, kChainLength);
  const Submission submission(
      streams[0], link.in_graph,
      chain(link, streams, kChainLength, [&](cudaStream_t stream, unsigned index) {
        kernels.launch(stream, index, link.dependence);
      }));
  report_medians({{"link", link.name}, {"blocks", blocks}, {"kernel_us", microseconds}}, [&] {
    submission.time();
    return gaps_of(kernels.read());
  });
}

/// What the two events of a timing add to it. Every program's time includes this once.
void report_brackets(bool in_graph) {
  const Stream stream;
  const Occupier kernel({sm_count(), kThreads}, 10);
  const Submission submission(stream, in_graph, [&] { kernel.launch(stream); });
  for (const bool flushed : {false, true}) {
    report_medians({{"launch", launch_name(in_graph)}, {"l2", flushed ? "flushed" : "warm"}}, [&] {
      const double timed = flushed ? submission.time(probes::flush_l2) : submission.time();
      const Spans blocks = kernel.read().front();
      const double running = (latest(blocks, &Span::end) - earliest(blocks, &Span::start)) / 1e3;
      return Figures{{"gap.events_around_kernel", timed - running, "us"}};
    });
  }
}

/// A root, one kernel in each branch, and a kernel that waits for them all.
void report_fork_join(bool in_graph, unsigned width) {
  const Stream origin;
  const std::vector<Stream> branches(width);
  const Occupier ends({1, kThreads}, 10, 2);
  const Occupier middles({1, kThreads}, 20, width);
  const Submission submission(origin, in_graph, [&] {
    ends.launch(origin, 0);
    fork_join(origin, handles(branches), [&] {
      for (unsigned index = 0; index < width; ++index) {
        middles.launch(branches[index], index);
      }
    });
    ends.launch(origin, 1);
  });
  report_medians({{"launch", launch_name(in_graph)}, {"branches", width}}, [&] {
    submission.time();
    const std::vector<Spans> outer = ends.read();
    Spans inner;
    for (const Spans& branch : middles.read()) {
      inner.push_back(branch.front());
    }
    return Figures{
        {"gap.fork_to_first", idle_between(outer[0], inner), "us"},
        {"gap.fork_to_last", (latest(inner, &Span::start) - outer[0][0].end) / 1e3, "us"},
        {"gap.join", idle_between(inner, outer[1]), "us"}};
  });
}

/// The time between two kernels that have a copy or a memset between them, from a flushed L2.
void report_step_between(const Transfers& transfers, Transfer transfer, std::size_t bytes,
                         bool in_graph) {
  const Stream stream;
  const Occupier kernels({sm_count(), kThreads}, 10, 2);
  const Submission submission(stream, in_graph, [&] {
    kernels.launch(stream, 0);
    transfers.queue(transfer, bytes, stream);
    kernels.launch(stream, 1);
  });
  report_medians(
      {{"step", name_of(transfer)}, {"launch", launch_name(in_graph)}, {"bytes", bytes}}, [&] {
        submission.time(probes::flush_l2);
        const std::vector<Spans> spans = kernels.read();
        return Figures{{"gap.with_step_between", idle_between(spans[0], spans[1]), "us"}};
      });
}

void report_chains() {
  for (const Link& link : kLinks) {
    for (const unsigned blocks : {1U, sm_count(), 8 * sm_count()}) {
      report_period(link, blocks);
      for (const unsigned microseconds : {1, 10}) {
        report_gaps(link, blocks, microseconds);
      }
    }
  }
}

void report_steps_between(bool in_graph) {
  const Transfers transfers;
  for (const Transfer transfer :
       {Transfer::OnDevice, Transfer::Memset, Transfer::ToDevice, Transfer::ToHost}) {
    for (const std::size_t kib : {4, 64, 1024, 4096, 16384, 65536, 131072}) {
      report_step_between(transfers, transfer, kib * kKiB, in_graph);
    }
  }
}

}  // namespace

void probe_gaps() {
  const Stream stream;
  report_medians({}, [&] {
    return Figures{{"gap.events_alone", time_queued(stream, [] {}), "us"}};
  });
  report_chains();
  for (const bool in_graph : {false, true}) {
    report_brackets(in_graph);
    for (const unsigned width : {1, 2, 4, 7}) {
      report_fork_join(in_graph, width);
    }
    report_steps_between(in_graph);
  }
}

}  // namespace programs
