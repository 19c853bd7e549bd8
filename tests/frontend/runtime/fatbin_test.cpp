#include "runtime/fatbin.hpp"

#include <zstd.h>

#include <cstring>

#include "gpusim/error.hpp"
#include "support/catch.hpp"

namespace gpusim::runtime {
namespace {

constexpr std::uint16_t kPtxEntry = 1;
constexpr std::uint16_t kCubinEntry = 2;

template <typename T>
void put(std::string& bytes, std::size_t offset, T value) {
  std::memcpy(&bytes[offset], &value, sizeof value);
}

std::string entry(std::uint16_t kind, std::uint32_t architecture, const std::string& payload,
                  std::size_t expanded_bytes = 0) {
  std::string header(64, '\0');
  put(header, 0, kind);
  put<std::uint32_t>(header, 4, 64);
  put<std::uint64_t>(header, 8, payload.size());
  put(header, 16, static_cast<std::uint32_t>(expanded_bytes == 0 ? 0 : payload.size()));
  put(header, 28, architecture);
  put<std::uint64_t>(header, 56, expanded_bytes);
  return header + payload;
}

std::string fatbin(const std::string& entries) {
  std::string header(16, '\0');
  put(header, 0, 0xba55ed50);
  put<std::uint16_t>(header, 6, 16);
  put<std::uint64_t>(header, 8, entries.size());
  return header + entries;
}

TEST_CASE("a fatbin gives the code that suits the GPU") {
  const std::string image =
      fatbin(entry(kCubinEntry, 75, "75") + entry(kCubinEntry, 80, "80") +
             entry(kCubinEntry, 90, "90") + entry(kCubinEntry, 120, "120") +
             entry(kPtxEntry, 120, "new") + entry(kPtxEntry, 52, {"old\0\0", 5}));
  CHECK(device_code_in(image, 90).cubin == "90");
  CHECK(device_code_in(image, 89).cubin == "80");
  CHECK(device_code_in(image, 70).cubin == "80");
  CHECK(device_code_in(image, 90).ptx == "old");
  CHECK(device_code_in(fatbin(entry(kPtxEntry, 120, "new")), 90).ptx == "new");
  CHECK(device_code_in(".version 8.0", 90).ptx == ".version 8.0");
  CHECK_THROWS_WITH(device_code_in(fatbin(entry(kCubinEntry, 52, "52")), 90),
                    Catch::Matchers::EndsWith("-arch=sm_90"));
}

TEST_CASE("code for sm_90a is chosen before that for sm_90") {
  std::string specific = entry(kCubinEntry, 90, "90a");
  put<std::uint64_t>(specific, 40, 1 << 20);
  CHECK(device_code_in(fatbin(entry(kCubinEntry, 90, "90") + specific), 90).cubin == "90a");
}

TEST_CASE("of compressed entries, those in zstd are read") {
  const std::string text(1000, 'x');
  std::string packed(100, '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  CHECK(device_code_in(fatbin(entry(kPtxEntry, 90, packed, text.size())), 90).ptx == text);

  const std::string unreadable = entry(kPtxEntry, 90, "lz4", 10);
  CHECK(device_code_in(fatbin(unreadable + entry(kCubinEntry, 90, "90")), 90).cubin == "90");
  CHECK_THROWS_WITH(device_code_in(fatbin(unreadable), 90),
                    Catch::Matchers::EndsWith("--no-compress"));
}

TEST_CASE("a fatbin that is cut short is refused") {
  const std::string whole = entry(kCubinEntry, 90, "machine code");
  for (std::size_t size = 1; size < whole.size(); size += 10) {
    CHECK_THROWS_AS(device_code_in(fatbin(whole.substr(0, size)), 90), InputError);
    CHECK_THROWS_AS(device_code_in(fatbin(whole).substr(0, size + 4), 90), InputError);
  }
}

}  // namespace
}  // namespace gpusim::runtime
