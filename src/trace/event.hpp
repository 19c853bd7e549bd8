#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "isa/lanes.hpp"

namespace gpusim {

enum class CopyDirection : std::uint8_t { HostToDevice, DeviceToHost, DeviceToDevice };

/// One thing that the host asked of the GPU. Fields that its kind does not use are zero.
///
/// A graph is written as CUDA's stream capture builds it. Between GraphBegin and GraphEnd each
/// stream number is a branch of that launch, which has nothing to do with a real stream of that
/// number. All branches start when the graph does, Record and Wait give the edges between them, and
/// GraphEnd joins them. A branch has the launch stream's priority until a Priority changes it.
/// Graphs do not nest, and hold no synchronisation.
struct Event {
  enum class Kind : std::uint8_t {
    Launch,             ///< kernel, stream.
    Copy,               ///< direction, address (the destination), source, bytes, pinned, stream.
    Memset,             ///< address, bytes, stream.
    Allocate,           ///< address, bytes, name, managed.
    Free,               ///< address.
    Record,             ///< marker, stream: cudaEventRecord.
    Wait,               ///< marker, stream: cudaStreamWaitEvent.
    SynchronizeStream,  ///< stream.
    SynchronizeDevice,
    SynchronizeMarker,  ///< marker: cudaEventSynchronize.
    Prefetch,           ///< direction, address, bytes, stream: of managed memory.
    NonBlocking,        ///< stream: from here on it and the default stream ignore each other.
    Priority,           ///< stream, priority: of the stream's work from here on.
    GraphBegin,         ///< stream: the one that the graph is launched in.
    GraphEnd,           ///< stream: the same.
    Programmatic,       ///< stream: its next kernel is a programmatic dependent of its last one.
    OutsideRange,       ///< launches: so many of the program's ran outside the profiler range.
  };

  Kind kind = Kind::Launch;
  std::size_t kernel = 0;  ///< An index in TraceFile::kernels().
  std::uint64_t stream = 0;
  CopyDirection direction = CopyDirection::HostToDevice;
  Address address = 0;
  Address source = 0;
  std::uint64_t bytes = 0;
  bool pinned = false;
  bool managed = false;
  std::uint64_t marker = 0;  ///< Identifies a CUDA event.
  std::string name;
  std::int32_t priority = 0;  ///< As in CUDA, a lower number is more urgent.
  std::uint64_t launches = 0;

  bool operator==(const Event&) const = default;
};

/// Whether the event moves or sets bytes, and so takes time.
inline bool is_transfer(const Event& event) {
  return event.kind == Event::Kind::Copy || event.kind == Event::Kind::Memset ||
         event.kind == Event::Kind::Prefetch;
}

/// Whether the host waits for the GPU.
inline bool is_synchronization(const Event& event) {
  return event.kind == Event::Kind::SynchronizeStream ||
         event.kind == Event::Kind::SynchronizeDevice ||
         event.kind == Event::Kind::SynchronizeMarker;
}

/// The lowest version of the native and text formats that holds the event. A trace is written in
/// the lowest that holds all of its events, so that as many readers as possible can open it.
inline std::uint32_t format_version_for(const Event& event) {
  return event.kind > Event::Kind::NonBlocking ? 2 : 1;
}

/// Where a trace was recorded. What is unknown is empty.
struct Provenance {
  std::string gpu;
  std::string driver;
  std::string tool;

  bool operator==(const Provenance&) const = default;
};

}  // namespace gpusim
