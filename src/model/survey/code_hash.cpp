#include "survey/code_hash.hpp"

#include "base/digest.hpp"
#include "rules/occupancy.hpp"
#include "trace/native/record_codec.hpp"

namespace gpusim {

std::uint64_t hash_of_code(KernelCode code) {
  // These two are read from the text.
  const std::uint32_t barriers = count_barriers(code);
  for (Instruction& instruction : code.instructions) {
    instruction.source_line = instruction.reads_block_id ? 1 : 0;
    instruction.source_file = 0;
    instruction.text.clear();
  }
  code.source_files.clear();
  const ByteBuffer bytes = encode_record(code);
  return hash_of(std::as_bytes(std::span(bytes)), barriers);
}

}  // namespace gpusim
