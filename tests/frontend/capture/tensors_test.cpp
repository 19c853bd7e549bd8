// PyTorch's tensors take the place of its pools, from a journal's lines to a trace's events.
#include <fmt/core.h>

#include "base/text.hpp"
#include "capture/trace_events.hpp"
#include "gpusim/error.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace gpusim::capture {
namespace {

/// "+ADDRESS:BYTES NAME" for an allocation, "-ADDRESS" for a free, and "work" for any other event.
std::string buffers_in(const std::string& journal) {
  const ScratchFolder spool;
  spool.write("journal.txt", journal);
  std::vector<std::string> words;
  for (const Event& event : trace_events_of(read_journal(spool.path())).events) {
    const std::string word = event.kind == Event::Kind::Allocate
                                 ? fmt::format("+{}:{} {}", event.address, event.bytes, event.name)
                             : event.kind == Event::Kind::Free
                                 ? fmt::format("-{}{}", event.address, event.name)
                                 : "work";
    words.emplace_back(trim(word));
  }
  return join(words, ", ");
}

TEST_CASE("Tensors replace their pool, and its neighbours stay") {
  CHECK(buffers_in("allocate 0 1000 0\nallocate 1000 1000 0\nallocate 2000 1000 0\n"
                   "tensor 1000 600\ntensor 1600 400\nmemset 1000 8 1:0\n"
                   "free-tensor 1000\nfree-tensor 1600\nfree 1000\nfree 2000\n") ==
        "+0:1000, +2000:1000, +1000:600 tensor 1, +1600:400 tensor 2, work, -1000, -1600, -2000");
}

TEST_CASE("A block that is used again is a new tensor, and freeing one waits for nothing") {
  CHECK(buffers_in("allocate 1000 1000 0\ntensor 1000 600\nmemset 1000 8 1:0\nfree-tensor 1000\n"
                   "tensor 1000 200\nmemset 1000 8 1:0\n") ==
        "+1000:600 tensor 1, work, -1000, +1000:200 tensor 2, work");
}

TEST_CASE("Tensors that no recorded work could have used are left out") {
  CHECK(buffers_in("only-profiler-range\nallocate 1000 1000 0\ntensor 1000 100\ntensor 1500 100\n"
                   "memset 1000 8 1:0\nfree-tensor 1000\nprofiler-start 1\nmemset 1500 8 1:0\n"
                   "tensor 1000 300\n") == "+1500:100 tensor 1, work");
}

TEST_CASE("A tensor replaces every part of an expandable segment that it spans") {
  CHECK(buffers_in("allocate 1000 1000 0\nallocate 2000 1000 0\ntensor 1500 1000\n"
                   "memset 1500 8 1:0\n") == "+1500:1000 tensor 1, work");
}

TEST_CASE("Memory that takes a freed pool's address is a buffer of its own") {
  CHECK(buffers_in("allocate 1000 1000 0\ntensor 1000 100\nfree-tensor 1000\nfree 1000\n"
                   "allocate 1000 500 0\nmemset 1000 8 1:0\nfree 1000\n") ==
        "+1000:500, work, -1000");
}

TEST_CASE("A managed pool stays whole, as does a graph's, whose tensors are only seen freed") {
  CHECK(buffers_in("allocate 1000 1000 1\ntensor 1000 100\nallocate 2000 1000 0\n"
                   "free-tensor 2000\nmemset 1000 8 1:0\nfree-tensor 1000\n") ==
        "+1000:1000, +2000:1000, work");
}

TEST_CASE("A tensor's line needs its size") {
  CHECK_THROWS_AS(buffers_in("tensor 1000\n"), InputError);
}

}  // namespace
}  // namespace gpusim::capture
