#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "gpusim/kernel_info.hpp"
#include "trace/event.hpp"
#include "trace/kernel_reader.hpp"
#include "trace/native/code_cache.hpp"
#include "trace/native/launch_list.hpp"

namespace gpusim {

struct Section;

/// An open native trace. Any thread may use it. Damage is reported as InputError, when the
/// damaged part is first read.
class TraceFile {
 public:
  /// `format` names what the file was made from.
  TraceFile(File file, std::string format);
  /// Follows a file that is still being written. It is empty until read_up_to().
  explicit TraceFile(std::shared_ptr<const File> unfinished);
  /// Adds the sections before `end` that are new. They must be whole, and leave no graph open.
  void read_up_to(std::uint64_t end);

  const std::string& format() const { return format_; }
  const File& bytes() const { return *file_; }
  const Provenance& provenance() const { return provenance_; }
  const std::vector<Note>& notes() const { return notes_; }
  std::size_t kernel_count() const { return launches_.size(); }
  KernelInfo kernel(std::size_t index) const { return launches_.info(index); }
  /// All of those at once. The first call makes the list, with a name and notes for each launch.
  const std::vector<KernelInfo>& kernels() const { return launches_.all(); }
  /// The program in host order, with one Launch for each kernel.
  const std::vector<Event>& events() const { return events_; }

  /// The reader may outlive this object.
  KernelReader open_kernel(std::size_t index) const;
  /// A number that is the same for launches of the same code.
  std::uint64_t code_of(std::size_t kernel) const { return launches_.code_offset(kernel); }
  /// Where the kernel's packed warps lie in the file, and the tables that they refer to.
  KernelIndex index_of(std::size_t kernel) const;

 private:
  void read(const std::vector<Section>& sections);
  void mark_missing_arguments();

  std::shared_ptr<const File> file_;
  std::string format_;
  std::uint64_t followed_to_ = 0;  ///< In an unfinished file.
  Provenance provenance_;
  std::vector<Note> notes_;
  LaunchList launches_;
  std::vector<Event> events_;
  mutable CodeCache code_;
};

}  // namespace gpusim
