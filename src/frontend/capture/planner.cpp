#include "capture/planner.hpp"

#include <sstream>
#include <stdexcept>
#include <utility>

#include "base/output_file.hpp"
#include "capture/disassembly.hpp"
#include "capture/slice.hpp"

namespace gpusim::capture {
namespace {

bool reads_bank(const SlicedCode& code, unsigned bank) {
  const auto is_in_bank = [bank](const sass::Value& value) {
    return value.kind == sass::Value::Kind::Constant && value.bank == bank;
  };
  return std::ranges::any_of(
      code.ops, [&](const sass::Op& op) { return std::ranges::any_of(op.sources, is_in_bank); });
}

record::BankSizes banks_to_record(const SlicedCode& code, const sass::Cubin& cubin,
                                  const std::string& kernel) {
  const auto bytes_if = [&](bool is_needed, unsigned bank) {
    const std::optional<std::uint32_t> section = cubin.constant_section(kernel, bank);
    const std::uint64_t bytes = is_needed && section ? cubin.sections()[*section].size : 0;
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, kConstantBankBytes));
  };
  using namespace record;
  // The TMA reads a map in a bank by its generic address. No record has the address of a copy.
  const bool has_maps = code.has_any_of(kTensorCopies);
  const bool has_copies = has_maps || code.has_any_of(kLinearCopies);
  return {bytes_if(reads_bank(code, kParameterBank), kParameterBank),
          bytes_if(reads_bank(code, kVariableBank) || has_maps, kVariableBank),
          bytes_if(reads_bank(code, kAddressBank) && has_copies, kAddressBank)};
}

Dim3 shape_of(const std::array<std::uint32_t, 3>& sides) {
  return {sides[0], sides[1], sides[2]};
}

}  // namespace

Planner::Planner(const Spool& spool)
    : spool_(spool),
      listener_(spool.folder() / kQuestionsFile, 1,
                [this](const std::string& question) { answer(question); }) {}

void Planner::answer(const std::string& question) {
  std::istringstream words(question);
  std::string answer_file;
  Launch launch;
  if (!(words >> answer_file >> launch.module_file >> launch.info.name)) {
    throw std::runtime_error("not a question");
  }
  OutputFile file(spool_.folder() / answer_file);
  if (const std::optional<EndedLaunch> ended = read_launch(words)) {
    for (const Address address : maps_to_record(launch, *ended)) {
      file.stream() << address << '\n';
    }
  } else {
    write_plan(file.stream(), plan_for(launch));
  }
  file.commit();
}

RecordingPlan Planner::plan_for(const Launch& launch) try {
  if (!cubin_ || cubin_->path() != spool_.cubin_of(launch)) {
    cubin_.emplace(spool_.cubin_of(launch));
  }
  write_listing(spool_, launch, *cubin_);
  KernelFiles files(spool_, launch);
  RecordingPlan plan{banks_to_record(files.code, *cubin_, launch.info.name), files.code.loads(),
                     function_sections(files.code.listing), files.code.has_any_of(kTensorCopies)};
  plan.functions.erase(plan.functions.begin());
  if (plan.uses_tensor_maps) {
    kernels_with_maps_.emplace(spool_.listing_of(launch), std::move(files));
  }
  return plan;
} catch (const std::exception&) {
  // The program must run on. Making the trace meets the same failure, and reports it.
  return {};
}

std::set<Address> Planner::maps_to_record(Launch launch, const EndedLaunch& ended) try {
  launch.info.number = ended.number;
  launch.info.grid = shape_of(ended.grid);
  launch.info.block = shape_of(ended.block);
  launch.cluster = shape_of(ended.cluster);
  launch.code_address = ended.code_address;
  launch.nanoseconds = ended.nanoseconds;
  launch.pieces = ended.pieces;
  return missing_tensor_maps(spool_, launch, kernels_with_maps_.at(spool_.listing_of(launch)));
} catch (const std::exception&) {
  return {};  // As above.
}

}  // namespace gpusim::capture
