#include "support/kernel_builder.hpp"

#include "gpusim/trace_builder.hpp"
#include "isa/opcodes.hpp"

namespace gpusim::test {

Instruction op(std::string_view opcode, const std::vector<Register>& destinations,
               const std::vector<Register>& sources) {
  Instruction instruction = decode_opcode(opcode);
  if (instruction.space == Space::Constant || instruction.space == Space::Texture) {
    // These have an address only when a register supplies one.
    instruction.address_sets = sources.empty() ? 0 : 1;
  }
  const RegisterSpans spans = register_spans(opcode);
  const auto span_of = [](Register first, std::uint8_t span) {
    return first < kFirstUniformRegister ? span : std::uint8_t{1};
  };
  for (const Register first : destinations) {
    instruction.destinations.push_back({first, span_of(first, spans.destination)});
  }
  for (const Register first : sources) {
    const auto slot = static_cast<std::uint8_t>(instruction.sources.size());
    instruction.sources.push_back({first, span_of(first, spans.sources.at(slot)), slot});
  }
  return instruction;
}

KernelInfo launch(std::uint32_t blocks, std::uint32_t threads) {
  return {.name = "test", .grid = {blocks}, .block = {threads}, .registers_per_thread = 32};
}

LaneArray strided(Address base, std::uint64_t stride) {
  return strided_addresses(base, static_cast<std::int64_t>(stride));
}

void WarpScript::run(std::uint32_t first, std::uint32_t last, LaneMask mask) {
  writer_.append_run(id_, first, last - first + 1, mask);
}

void WarpScript::access(std::uint32_t instruction, const LaneArray& addresses, LaneMask mask) {
  const LaneAddresses set{.mask = mask, .offsets = &addresses};
  const std::array sets{set, set};
  const unsigned count = writer_.code().instructions[instruction].address_sets;
  writer_.append(id_, instruction, mask, std::span(sets).first(count));
}

void add_kernel(TraceWriter& trace, const KernelScript& kernel) {
  KernelWriter writer(trace, kernel.info, AppendOrder::WarpByWarp);
  for (Instruction instruction : kernel.code) {
    instruction.pc = static_cast<std::uint32_t>(16 * writer.code().instructions.size());
    writer.add_instruction(std::move(instruction));
  }
  const unsigned warps = warps_per_block(kernel.info);
  for (std::uint64_t block = 0; block < kernel.info.grid.volume(); ++block) {
    for (std::uint32_t warp = 0; warp < warps; ++warp) {
      WarpScript script(writer, {block, warp}, warps);
      kernel.each_warp(script);
    }
  }
  writer.finish();
}

Trace make_trace(const std::vector<KernelScript>& kernels, const std::vector<Event>& events) {
  TraceWriter trace;
  for (const Event& event : events) {
    trace.add_event(event);
  }
  for (const KernelScript& kernel : kernels) {
    add_kernel(trace, kernel);
  }
  return Trace(trace.finish());
}

KernelScript vector_add(std::uint64_t bytes) {
  constexpr Address kFirstArray = 0x7f0000000000;
  constexpr Register kGuard = kFirstPredicate;
  const std::vector code{op("LDC", {1}),
                         op("S2R", {9}),
                         op("S2R", {0}),
                         op("IMAD", {9}, {9, 0}),
                         op("ISETP.GE.AND", {kGuard}, {9}),
                         op("EXIT", {}, {kGuard}),
                         op("LDC.64", {2}),
                         op("LDC.64", {4}),
                         op("LDC.64", {6}),
                         op("IMAD.WIDE", {2}, {9, 1, 2}),
                         op("LDG.E", {3}, {2}),
                         op("IMAD.WIDE", {4}, {9, 1, 4}),
                         op("LDG.E", {4}, {4}),
                         op("IMAD.WIDE", {6}, {9, 1, 6}),
                         op("FADD", {9}, {3, 4}),
                         op("STG.E", {}, {6, 9}),
                         op("EXIT")};
  const auto each_warp = [bytes](WarpScript& warp) {
    const Address element = kFirstArray + warp.number() * 128;
    warp.run(0, 4);
    warp.run(5, 5, 0);
    warp.run(6, 9);
    warp.access(10, strided(element, 4));
    warp.run(11);
    warp.access(12, strided(element + bytes, 4));
    warp.run(13, 14);
    warp.access(15, strided(element + 2 * bytes, 4));
    warp.run(16);
  };
  return {launch(static_cast<std::uint32_t>(bytes / 1024), 256), code, each_warp};
}

}  // namespace gpusim::test
