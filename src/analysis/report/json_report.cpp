#include <nlohmann/json.hpp>
#include <ostream>
#include <utility>

#include "advice/output.hpp"
#include "base/lists.hpp"
#include "gpusim/report.hpp"
#include "render/json.hpp"
#include "render/program_time.hpp"
#include "render/wording.hpp"
#include "report/step_estimates.hpp"

namespace gpusim {
namespace {

Json occupancy_json(const Occupancy& occupancy) {
  return {{"blocks_per_sm", occupancy.blocks_per_sm},
          {"warps_per_sm", occupancy.warps_per_sm},
          {"max_warps_per_sm", occupancy.max_warps_per_sm},
          {"limit", occupancy.limit},
          {"shared_carve_out_bytes", occupancy.shared_carve_out_bytes},
          {"l1_bytes", occupancy.l1_bytes}};
}

Json with_intervals(Json json, const Metrics& metrics) {
  add_intervals(json, metrics);
  return json;
}

Json instruction_json(const InstructionResult& instruction) {
  return with_intervals({{"pc", instruction.pc},
                         {"text", instruction.text},
                         {"space", instruction.space},
                         {"source_file", instruction.source_file},
                         {"source_line", instruction.source_line},
                         {"metrics", json_of(instruction.metrics)}},
                        instruction.metrics);
}

Json allocation_json(const AllocationResult& allocation) {
  return with_intervals({{"name", allocation.name},
                         {"address", allocation.address},
                         {"bytes", allocation.bytes},
                         {"metrics", json_of(allocation.metrics)}},
                        allocation.metrics);
}

Json step_json(const ProgramStep& step, const Overlap& overlap, const ProgramResult& program) {
  const auto neighbour_json = [&program](const Overlap::Neighbour& neighbour) {
    return Json{{"kernel", program.steps[neighbour.step].kernel},
                {"time_us", neighbour.microseconds}};
  };
  const bool is_placed = !misses_work(program);
  const auto if_placed = [is_placed](const Json& figure) { return is_placed ? figure : Json(); };
  return {{"activity", name_of(step.activity)},
          {"engine", name_of(step.engine)},
          {"stream", step.stream},
          {"kernel", step.kernel},
          {"bytes", step.bytes},
          {"pageable", step.pageable},
          {"start_us", if_placed(step.start_us)},
          {"time_us", step.complete ? Json(step.time_us) : Json()},
          {"launch_us", step.launch_us},
          {"priority", step.priority},
          {"graph", step.graph},
          {"programmatic", step.programmatic},
          {"dram_read_bytes", step.dram_read_bytes},
          {"dram_write_bytes", step.dram_write_bytes},
          {"beside_kernels_us", if_placed(overlap.with_kernels_us)},
          {"beside_copies_us", if_placed(overlap.with_copies_us)},
          {"kernels_beside", if_placed(overlap.kernels)},
          {"longest_beside", if_placed(transformed(overlap.neighbours, neighbour_json))},
          {"complete", step.complete}};
}

void add_step_intervals(Json& step, const StepEstimates::Intervals& intervals) {
  for (std::size_t place = 0; place < intervals.size(); ++place) {
    const auto& [key, unit] = StepEstimates::kMembers.at(place);
    add_interval(step, key, intervals[place], unit);
  }
}

Json kernel_json(const KernelResult& result) {
  const std::optional<Bottleneck>& limit = result.bottleneck;
  Json json = json_of(result.kernel);
  json.update({{"complete", !is_incomplete(result)},
               {"metrics", json_of(result.metrics)},
               {"occupancy", occupancy_json(result.occupancy)},
               {"bottleneck", limit ? Json{{"name", limit->name},
                                           {"explanation", limit->explanation},
                                           {"close", limit->close}}
                                    : Json()},
               {"notes", json_of(result.notes)},
               {"instructions", transformed(result.instructions, instruction_json)},
               {"allocations", transformed(result.allocations, allocation_json)},
               {"link_bytes", result.link_bytes}});
  if (result.sampling) {
    json["sampling"] = json_of(*result.sampling);
  }
  return with_intervals(std::move(json), result.metrics);
}

class JsonReport : public RunReport {
 public:
  JsonReport(std::ostream& out, const RunDescription& run) : out_(out), run_(run) {}

  void add(const KernelResult& result) override {
    out_ << (started_ ? "," : opening()) << "\n    " << dump(kernel_json(result));
    started_ = true;
    estimates_.add(result);
    count_sampling(result, sampling_);
  }

  void add_program(const ProgramResult& program) override {
    end_kernels();
    // The steps are written one at a time, into the list that ends the object.
    Json totals = json_of(program);
    totals["steps"] = Json::array();
    const std::string text = dump(totals);
    out_ << ",\n  \"program\": " << text.substr(0, text.rfind(']'));
    const std::vector<Overlap> overlaps = overlaps_of(program);
    const auto estimates =
        run_.sampled ? estimates_.of(program, overlaps) : std::vector<StepEstimates::Intervals>();
    for (std::size_t place = 0; place < program.steps.size(); ++place) {
      Json step = step_json(program.steps[place], overlaps[place], program);
      if (run_.sampled) {
        add_step_intervals(step, estimates[place]);
      }
      out_ << (place == 0 ? "\n    " : ",\n    ") << dump(step);
    }
    out_ << "\n  ]}";
  }

  void add_advice(const RunAdvice& advice) override {
    end_kernels();
    out_ << ",\n  \"advice\": " << dump(advice::json_of(advice));
  }

  void finish() override {
    end_kernels();
    if (sampling_) {
      out_ << ",\n  \"sampling\": " << dump(json_of(*sampling_));
    }
    out_ << "\n}\n";
  }

 private:
  void end_kernels() {
    if (!std::exchange(kernels_ended_, true)) {
      out_ << (started_ ? "" : opening()) << "\n  ]";
    }
  }

  /// The whole document up to the first kernel.
  std::string opening() const {
    Json document = result_header(run_.config);
    document["caches"] = name_of(run_.caches);
    if (run_.sampled) {
      document["sampled"] = true;
    }
    document["trace"] = {
        {"path", run_.trace}, {"format", run_.format}, {"notes", json_of(run_.notes)}};
    document["kernels"] = Json::array();
    const std::string text = dump(document, 2);
    return text.substr(0, text.rfind(']'));
  }

  std::ostream& out_;
  const RunDescription& run_;
  StepEstimates estimates_;
  std::optional<SamplingTotals> sampling_;
  bool started_ = false;
  bool kernels_ended_ = false;
};

}  // namespace

std::unique_ptr<RunReport> json_report(std::ostream& out, const RunDescription& run) {
  return std::make_unique<JsonReport>(out, run);
}

}  // namespace gpusim
