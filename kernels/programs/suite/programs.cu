// The programs. Grids are sized for 132 SMs, and arrays for an L2 of 50 MiB.

#include "suite/programs.cuh"

#include "suite/operations.cuh"

namespace programs {
namespace {

constexpr unsigned kSms = 132;

Array& sums_for(Runner& runner, const Array& in) {
  return runner.random(in.bytes() / kBytesPerSum);
}

/// The size of an array on which each thread of `smooth` takes this many steps.
std::size_t bytes_of_rows(LaunchShape shape, unsigned rows) {
  return sizeof(float) * shape.blocks * shape.threads * rows;
}

void smooth_repeatedly(cudaStream_t stream, Array& values, LaunchShape shape, int kernels) {
  for (int kernel = 0; kernel < kernels; ++kernel) {
    smooth(stream, values, values, shape);
  }
}

void produce_and_consume(Runner& runner, std::size_t bytes, int rounds) {
  Array& values = runner.random(bytes);
  Array& sums = sums_for(runner, values);
  runner.run([&] {
    for (int round = 0; round < rounds; ++round) {
      generate(runner.stream(), values, round);
      sum(runner.stream(), values, sums);
    }
  });
}

/// Jacobi sweeps for Laplace's equation, from one grid to the other and back.
Work jacobi(Runner& runner, unsigned width, unsigned height, int sweeps) {
  const std::vector<Array*> grids = runner.several(2, sizeof(float) * width * height);
  return [=, stream = runner.stream()] {
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      apply(stream, {width, 0, 0.25F}, *grids[sweep % 2], *grids[1 - sweep % 2]);
    }
  };
}

/// Conjugate gradients for Poisson's equation, with a kernel for each vector operation.
Work conjugate_gradient(Runner& runner, unsigned width, unsigned height, int iterations) {
  const std::size_t bytes = sizeof(float) * width * height;
  Array& solution = runner.zeros(bytes);
  Array& residual = runner.random(bytes);
  Array& direction = runner.same_as(residual);
  Array& product = runner.random(bytes);
  std::vector<Array*> norms;
  std::vector<Array*> curvatures;
  for (int iteration = 0; iteration <= iterations; ++iteration) {
    norms.push_back(&runner.zeros(sizeof(float)));
    curvatures.push_back(&runner.zeros(sizeof(float)));
  }
  return [=, &solution, &residual, &direction, &product, stream = runner.stream()] {
    dot(stream, residual, residual, *norms[0]);
    for (int i = 0; i < iterations; ++i) {
      apply(stream, {width, 4, -1}, direction, product);
      dot(stream, direction, product, *curvatures[i]);
      add_scaled(stream, solution, {*norms[i], *curvatures[i]}, direction, solution);
      add_scaled(stream, residual, {*norms[i], *curvatures[i], -1}, product, residual);
      dot(stream, residual, residual, *norms[i + 1]);
      add_scaled(stream, residual, {*norms[i + 1], *norms[i]}, direction, direction);
    }
  };
}

/// Each stream has a chain of kernels on its own array. The host queues them a stream at a time.
void independent_chains(Runner& runner, unsigned streams, int kernels, LaunchShape shape,
                        unsigned rows) {
  const std::vector<Stream> branches(streams);
  const std::vector<Array*> arrays = runner.several(streams, bytes_of_rows(shape, rows));
  runner.run([&] {
    fork_join(runner.stream(), handles(branches), [&] {
      for (unsigned index = 0; index < streams; ++index) {
        smooth_repeatedly(branches[index], *arrays[index], shape, kernels);
      }
    });
  });
}

/// Chunks pass through three stages, each in its own stream, with events between them.
void pipeline(Runner& runner) {
  const Stream second;
  const Stream third;
  const std::vector<Array*> chunks = runner.several(8, 2 * kMiB);
  const std::vector<Array*> sums = runner.several(chunks.size(), 2 * kMiB / kBytesPerSum);
  runner.run([&] {
    for (std::size_t index = 0; index < chunks.size(); ++index) {
      transform(runner.stream(), *chunks[index], *chunks[index], /*blocks=*/16);
      wait_for(second, runner.stream());
      smooth(second, *chunks[index], *chunks[index], {64, 256});
      wait_for(third, second);
      sum(third, *chunks[index], *sums[index]);
    }
    wait_for(runner.stream(), third);
  });
}

/// Runs `work` beside a kernel that streams through DRAM in another stream. That kernel has three
/// blocks for each SM, so it leaves room for the others.
void beside_bandwidth_hog(Runner& runner, std::size_t bytes, const Work& work) {
  const Stream side;
  const std::vector<Array*> arrays = runner.several(2, bytes);
  runner.run([&] {
    fork_join(runner.stream(), {side}, [&] {
      transform(side, *arrays[0], *arrays[1], 3 * kSms);
      work();
    });
  });
}

void compute_beside_hog(Runner& runner) {
  Array& values = runner.random(sizeof(float) * 64 * kSms);
  beside_bandwidth_hog(runner, 64 * kMiB, [&] { iterate(runner.stream(), values, 24'000); });
}

void latency_beside_hog(Runner& runner) {
  constexpr LaunchShape kShape{32, 128};
  Array& values = runner.random(bytes_of_rows(kShape, 160));
  beside_bandwidth_hog(runner, 64 * kMiB, [&] { smooth(runner.stream(), values, values, kShape); });
}

/// A chain of small kernels beside one of eight waves, which has the least priority. Shared memory
/// limits that one to four blocks an SM, so there is room and bandwidth to spare, and only the
/// order of dispatch can hold the chain back.
void chain_beside_bulk(Runner& runner, int chain_priority) {
  constexpr LaunchShape kBulkShape{8 * 4 * kSms, 64, 48 * kKiB};
  constexpr LaunchShape kChainShape{16, 256};
  const Stream side(chain_priority);
  Array& bulk = runner.random(bytes_of_rows(kBulkShape, 24));
  Array& values = runner.random(bytes_of_rows(kChainShape, 32));
  runner.run([&] {
    fork_join(runner.stream(), {side}, [&] {
      smooth(runner.stream(), bulk, bulk, kBulkShape);
      smooth_repeatedly(side, values, kChainShape, 8);
    });
  });
}

/// Three streams each have a kernel of several waves and then a small one. The more urgent the
/// stream, the later the host queues it, and the longer its small kernel runs.
void three_priorities(Runner& runner) {
  constexpr LaunchShape kShape{16, 256};
  const Stream streams[] = {Stream(0), Stream(-1), Stream(-2)};
  const std::vector<Array*> bulk = runner.several(3, 32 * kMiB);
  Array* const tails[] = {&runner.random(bytes_of_rows(kShape, 16)),
                          &runner.random(bytes_of_rows(kShape, 48)),
                          &runner.random(bytes_of_rows(kShape, 128))};
  runner.run([&] {
    fork_join(runner.stream(), {streams[0], streams[1], streams[2]}, [&] {
      for (int level = 0; level < 3; ++level) {
        transform(streams[level], *bulk[level], *bulk[level]);
        smooth(streams[level], *tails[level], *tails[level], kShape);
      }
    });
  });
}

void graph_chain(Runner& runner) {
  const std::vector<Array*> arrays = runner.several(2, 2 * kMiB);
  runner.run_as_graph([&] {
    for (int node = 0; node < 32; ++node) {
      transform(runner.stream(), *arrays[node % 2], *arrays[1 - node % 2]);
    }
  });
}

/// Each round has a root, four branches of unequal length, and three nodes that merge them.
void graph_fork_join(Runner& runner) {
  const cudaStream_t origin = runner.stream();
  const std::vector<Stream> branches(4);
  Array& root = runner.random(kMiB);
  const std::vector<Array*> parts = runner.several(branches.size(), kMiB);
  runner.run_as_graph([&] {
    for (int round = 0; round < 3; ++round) {
      transform(origin, root, root);
      fork_join(origin, handles(branches), [&] {
        for (unsigned index = 0; index < branches.size(); ++index) {
          smooth(branches[index], root, *parts[index], {16 * (index + 1), 256});
        }
      });
      average(origin, *parts[0], *parts[1], *parts[0]);
      average(origin, *parts[2], *parts[3], *parts[2]);
      average(origin, *parts[0], *parts[2], root);
    }
  });
}

void layers(Runner& runner, Trigger trigger, std::size_t width, int count) {
  const std::vector<Array*> weights = runner.several(count, sizeof(float) * width * width);
  const std::vector<Array*> vectors = runner.several(count + 1, sizeof(float) * width);
  runner.run([&] {
    for (int index = 0; index < count; ++index) {
      layer(runner.stream(), trigger, *weights[index], *vectors[index], *vectors[index + 1]);
    }
  });
}

void memset_between_kernels(Runner& runner) {
  const std::vector<Array*> inputs = runner.several(4, 8 * kMiB);
  Array& totals = runner.random(4 * kMiB);
  Array& sums = sums_for(runner, totals);
  runner.run([&] {
    for (const Array* in : inputs) {
      clear(runner.stream(), totals);
      accumulate(runner.stream(), *in, totals);
      sum(runner.stream(), totals, sums);
    }
  });
}

void copy_between_kernels(Runner& runner) {
  Array& values = runner.random(8 * kMiB);
  const std::vector<Array*> snapshots = runner.several(4, values.bytes());
  Array& sums = sums_for(runner, values);
  runner.run([&] {
    for (Array* snapshot : snapshots) {
      transform(runner.stream(), values, values);
      copy(runner.stream(), values, *snapshot);
      sum(runner.stream(), *snapshot, sums);
    }
  });
}

void copy_beside_kernels(Runner& runner) {
  constexpr LaunchShape kShape{64, 128};
  const Stream side;
  const std::vector<Array*> copied = runner.several(2, 96 * kMiB);
  Array& values = runner.random(bytes_of_rows(kShape, 64));
  runner.run([&] {
    fork_join(runner.stream(), {side}, [&] {
      copy(side, *copied[0], *copied[1]);
      smooth_repeatedly(runner.stream(), values, kShape, 4);
    });
  });
}

}  // namespace

const std::vector<Program>& all_programs() {
  static const std::vector<Program> programs = {
      {"producer_8mib", [](Runner& r) { produce_and_consume(r, 8 * kMiB, 8); }},
      {"producer_32mib", [](Runner& r) { produce_and_consume(r, 32 * kMiB, 3); }},
      {"producer_96mib", [](Runner& r) { produce_and_consume(r, 96 * kMiB, 1); }},
      {"solver_jacobi_small", [](Runner& r) { r.run(jacobi(r, 1024, 512, 20)); }},
      {"solver_jacobi_large", [](Runner& r) { r.run(jacobi(r, 4096, 2048, 2)); }},
      {"solver_cg", [](Runner& r) { r.run(conjugate_gradient(r, 512, 512, 6)); }},
      {"streams_small_grids",
       [](Runner& r) {
         independent_chains(r, 4, 6, {16, 128}, 64);
       }},
      {"streams_oversubscribed",
       [](Runner& r) {
         independent_chains(r, 6, 3, {200, 64, 48 * kKiB}, 40);
       }},
      {"streams_pipeline", pipeline},
      {"overlap_compute", compute_beside_hog},
      {"overlap_latency", latency_beside_hog},
      {"overlap_reuse",
       [](Runner& r) { beside_bandwidth_hog(r, 80 * kMiB, jacobi(r, 1024, 512, 12)); }},
      {"priority_urgent_chain", [](Runner& r) { chain_beside_bulk(r, -1); }},
      {"priority_equal_chain", [](Runner& r) { chain_beside_bulk(r, 0); }},
      {"priority_three_levels", three_priorities},
      {"graph_chain", graph_chain},
      {"graph_fork_join", graph_fork_join},
      {"graph_cg", [](Runner& r) { r.run_as_graph(conjugate_gradient(r, 768, 512, 5)); }},
      {"dependent_none", [](Runner& r) { layers(r, Trigger::None, 1024, 24); }},
      {"dependent_at_start", [](Runner& r) { layers(r, Trigger::AtStart, 1024, 24); }},
      {"dependent_after_wait", [](Runner& r) { layers(r, Trigger::AfterWait, 2048, 8); }},
      {"copy_memset_between", memset_between_kernels},
      {"copy_between", copy_between_kernels},
      {"copy_beside", copy_beside_kernels},
  };
  return programs;
}

}  // namespace programs
