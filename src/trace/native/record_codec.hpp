#pragma once

#include <concepts>
#include <limits>
#include <type_traits>

#include "isa/instruction.hpp"
#include "trace/event.hpp"
#include "trace/native/bytes.hpp"
#include "trace/native/records.hpp"
#include "trace/native/sections.hpp"
#include "trace/native/varint.hpp"

namespace gpusim {
namespace codec {

template <typename Value, typename Wanted>
concept Is = std::same_as<std::remove_const_t<Value>, Wanted>;

// Each record's fields are listed once, in file order, for both the encoder and the decoder.

void fields(auto& visit, Is<Dim3> auto& it) {
  visit(it.x, it.y, it.z);
}

void fields(auto& visit, Is<Note> auto& it) {
  visit(it.level, it.text);
}

void fields(auto& visit, Is<Provenance> auto& it) {
  visit(it.gpu, it.driver, it.tool);
}

void fields(auto& visit, Is<Event> auto& it) {
  visit(it.kind, it.stream, it.direction, it.address, it.source, it.bytes, it.pinned, it.managed,
        it.marker, it.name);
  if (it.kind == Event::Kind::Priority) {
    visit(it.priority);
  } else if (it.kind == Event::Kind::OutsideRange) {
    visit(it.launches);
  }
}

void fields(auto& visit, Is<KernelRecord> auto& it) {
  auto& info = it.info;
  visit(info.name, info.number, info.grid, info.block, info.registers_per_thread, info.shared_bytes,
        info.architecture, info.stream, info.recorded_blocks, info.warp_instructions, info.notes,
        it.code_offset, it.index_offset);
  visit.last(info.cluster);
}

void fields(auto& visit, Is<Operand> auto& it) {
  visit(it.first, it.count, it.slot, it.reuse);
}

void fields(auto& visit, Is<ControlFields> auto& it) {
  visit(it.stall, it.yield, it.write_counter, it.read_counter, it.wait_mask);
}

void fields(auto& visit, Is<Instruction> auto& it) {
  visit(it.pc, it.opcode, it.text, it.operation, it.space, it.cache_policy, it.bytes,
        it.address_sets, it.constant_address, it.destinations, it.sources, it.control,
        it.barrier.number, it.barrier.waits, it.barrier.threads, it.pending_groups, it.source_file,
        it.source_line);
  if (it.operation == Operation::ResizeRegisters) {
    visit(it.registers);
  }
}

void fields(auto& visit, Is<KernelCode> auto& it) {
  visit(it.instructions, it.source_files);
}

void fields(auto& visit, Is<FrameEntry> auto& it) {
  visit(it.first_block, it.tails_offset, it.tails_size, it.size);
}

void fields(auto& visit, Is<TensorMap> auto& it) {
  visit(it.mode, it.address, it.rank, it.element_bytes, it.sizes, it.strides, it.box,
        it.element_strides, it.lower_corner, it.upper_corner, it.swizzle_bytes,
        it.l2_promotion_bytes);
}

void fields(auto& visit, Is<KernelIndex> auto& it) {
  visit(it.shapes, it.frames);
  visit.last(it.tensor_maps);
}

void fields(auto& visit, Is<SharingIndex> auto& it) {
  visit(it.shapes_offset, it.index.shapes, it.index.frames, it.index.tensor_maps);
  for (auto& frame : it.index.frames) {
    visit(frame.base_shifts, frame.tail_gaps);
  }
}

class Encoder {
 public:
  void operator()(const auto&... values) { (put(values), ...); }
  /// The last field of a section's record, which is left out if it has its default value.
  template <typename Value>
  void last(const Value& value) {
    if (value != Value{}) {
      put(value);
    }
  }
  ByteBuffer take() { return std::move(bytes_); }

 private:
  template <typename Value>
  void put(const Value& value) {
    if constexpr (std::is_scalar_v<Value>) {
      append_number(bytes_, static_cast<std::uint64_t>(value));
    } else {
      fields(*this, value);
    }
  }

  void put(std::int32_t value) { put(zigzag(static_cast<std::uint64_t>(std::int64_t{value}))); }

  void put(const Difference& difference) { put(zigzag(difference.value)); }

  void put(const std::string& text) {
    put(text.size());
    bytes_.insert(bytes_.end(), text.begin(), text.end());
  }

  void put(const LaneArray& offsets) {
    Address previous = 0;
    for (const Address offset : offsets) {
      put(zigzag(offset - previous));
      previous = offset;
    }
  }

  template <typename Value, std::size_t kSize>
  void put(const std::array<Value, kSize>& values) {
    for (const Value& value : values) {
      put(value);
    }
  }

  template <typename Value>
  void put(const std::optional<Value>& value) {
    put(value.has_value());
    if (value) {
      put(*value);
    }
  }

  template <typename Value>
  void put(const std::vector<Value>& values) {
    put(values.size());
    for (const Value& value : values) {
      put(value);
    }
  }

  ByteBuffer bytes_;
};

class Decoder {
 public:
  Decoder(ByteView bytes, MemoryBudget& budget)
      : reader_(bytes, budget.file().name()), budget_(budget) {}

  void operator()(auto&... values) { (get(values), ...); }
  /// Before version 3, any bytes after a record are to be skipped.
  void last(auto& value) {
    if (!reader_.empty() && read_format_version(budget_.file()) >= 3) {
      get(value);
    }
  }

 private:
  std::uint64_t number_up_to(std::uint64_t limit) {
    const std::uint64_t value = reader_.number();
    if (value > limit) {
      reader_.fail("a number is too large for its field");
    }
    return value;
  }

  template <typename Value>
  void get(Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      value = static_cast<Value>(
          number_up_to(std::numeric_limits<std::underlying_type_t<Value>>::max()));
    } else if constexpr (std::is_integral_v<Value>) {
      value = static_cast<Value>(number_up_to(std::numeric_limits<Value>::max()));
    } else {
      fields(*this, value);
    }
  }

  void get(std::int32_t& value) {
    value = static_cast<std::int32_t>(
        unzigzag(number_up_to(std::numeric_limits<std::uint32_t>::max())));
  }

  void get(Difference& difference) { difference.value = unzigzag(reader_.number()); }

  void get(std::string& text) {
    const ByteView bytes = reader_.bytes(reader_.number());
    budget_.spend(bytes.size(), 1);
    text.assign(bytes.begin(), bytes.end());
  }

  void get(LaneArray& offsets) {
    Address previous = 0;
    for (Address& offset : offsets) {
      previous += unzigzag(reader_.number());
      offset = previous;
    }
  }

  template <typename Value, std::size_t kSize>
  void get(std::array<Value, kSize>& values) {
    for (Value& value : values) {
      get(value);
    }
  }

  template <typename Value>
  void get(std::optional<Value>& value) {
    if (number_up_to(1) == 1) {
      get(value.emplace());
    }
  }

  template <typename Value>
  void get(std::vector<Value>& values) {
    const std::uint64_t count = reader_.number();
    budget_.spend(count, sizeof(Value));
    values.reserve(count);
    for (std::uint64_t left = count; left > 0; --left) {
      get(values.emplace_back());
    }
  }

  ByteReader reader_;
  MemoryBudget& budget_;
};

}  // namespace codec

ByteBuffer encode_record(const auto& record) {
  codec::Encoder encoder;
  encoder(record);
  return encoder.take();
}

/// Checks that each number fits its field, and nothing more.
template <typename Record>
Record decode_record(ByteView bytes, MemoryBudget& budget) {
  Record record;
  budget.spend(1, sizeof record);
  codec::Decoder(bytes, budget)(record);
  return record;
}

/// The same for the section at `offset` in the budget's file, which must be of this kind.
template <typename Record>
Record read_record(MemoryBudget& budget, std::uint64_t offset, SectionKind kind) {
  return decode_record<Record>(read_section(budget, offset, kind), budget);
}

}  // namespace gpusim
