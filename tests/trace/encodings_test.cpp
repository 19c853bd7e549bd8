// Compressed files, and text in other encodings than UTF-8.

#include <rapidcheck.h>

#include "base/text_file.hpp"
#include "opening.hpp"
#include "packing.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

std::string text_in(const std::string& content, std::size_t most_bytes = SIZE_MAX) {
  return read_text_file(ScratchFolder().write("input", content), most_bytes);
}

std::string as_units(const std::u32string& units, unsigned unit_bytes, bool big_endian) {
  std::string bytes;
  for (const char32_t unit : units) {
    for (unsigned byte = 0; byte < unit_bytes; ++byte) {
      bytes += static_cast<char>(unit >> 8 * (big_endian ? unit_bytes - 1 - byte : byte));
    }
  }
  return bytes;
}

std::string as_powershell_writes(const std::string& ascii) {
  return as_units(U'\xfeff' + std::u32string(ascii.begin(), ascii.end()), 2, false);
}

TEST_CASE("a compressed trace reads as the plain one, and a damaged one is refused") {
  const std::string filter = GENERATE("gzip", "bzip2", "xz", "zstd");
  INFO(filter);
  std::string text = "kernel k\n";
  for (unsigned line = 1; line <= 12000; ++line) {
    text += "load " + std::to_string(line * 2654435761U / 4 * 4) + "\n";
  }
  const std::string packed = packed_with(filter, text);
  CHECK(open_content(packed).kernels().at(0).warp_instructions == 12000);
  CHECK(text_in(packed + packed) == text + text);
  CHECK(text_in(packed_with(filter, as_powershell_writes(text))) == text);
  for (const std::size_t lost : {std::size_t{1}, std::size_t{20}, packed.size() / 2}) {
    CHECK_THAT(error_from(packed.substr(0, packed.size() - lost)), contains("cut off"));
  }

  const ScratchFolder folder;
  open_content("load 4").save(folder.path() / "native");
  CHECK(open_content(packed_with(filter, folder.read("native"))).format() == "native");
}

TEST_CASE("a wrong checksum is found, though the text still parses") {
  const auto [filter, from_end] =
      GENERATE(table<std::string, std::size_t>({{"gzip", 6}, {"bzip2", 2}, {"xz", 26}}));
  std::string packed = packed_with(filter, "load 0x1000\n");
  packed[packed.size() - from_end] ^= 1;
  CHECK_THAT(error_from(packed), contains("damaged"));
}

TEST_CASE("a decompression bomb is refused before it is parsed") {
  const std::string filter = GENERATE("gzip", "zstd");
  // Had the parser come first, it would have refused the first lines.
  const std::string member = packed_with(filter, "load 4\n" + repeated(")\n", 1 << 19));
  CHECK_THAT(error_from(repeated(member, 300)), contains("if that is meant, unpack it first"));
  CHECK_THAT(error_from(repeated(member, 3)), contains("not a trace"));
}

TEST_CASE("UTF-16 and UTF-32 are decoded, in either byte order") {
  const bool big_endian = GENERATE(false, true);
  const std::u32string mark = GENERATE(U"", U"\xfeff");
  const std::string expected = "ke\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80\r\n";
  CHECK(text_in(as_units(mark + U"ke\xe9\x20ac\xd83d\xde00\r\n", 2, big_endian)) == expected);
  CHECK(text_in(as_units(mark + U"ke\xe9\x20ac\x1f600\r\n", 4, big_endian)) == expected);
  CHECK_THROWS_WITH(text_in(as_units(mark + U"ke\xd83d!", 2, big_endian)),
                    contains("starts as UTF-16 text, but has an invalid character"));
  CHECK_THROWS_WITH(text_in(as_units(mark + U"ke", 2, big_endian) + "!"), contains("cut off"));
}

TEST_CASE("the shortest files are read whole") {
  for (const char* empty : {"", "\xef\xbb\xbf", "\xff\xfe"}) {
    CHECK(text_in(empty).empty());
  }
  CHECK(text_in(packed_with("gzip", "")).empty());
  CHECK(text_in("4") == "4");
  CHECK(text_in("\xef\xbb\xbf!") == "!");
  CHECK(text_in("# caf\xe9") == "# caf\xe9");
  CHECK(text_in("abcdef", 4) == "abcd");
}

TEST_CASE("any text survives any compression and encoding") {
  CHECK(rc::check([] {
    const auto line = *rc::gen::container<std::string>(rc::gen::inRange('\t', '\x7f'));
    const std::string text = repeated(line, *rc::gen::element(1, 2, 1500));
    const std::string filter = *rc::gen::element<std::string>("", "gzip", "zstd");
    const std::string encoded =
        *rc::gen::element(text, "\xef\xbb\xbf" + text, as_powershell_writes(text));
    RC_ASSERT(text_in(filter.empty() ? encoded : packed_with(filter, encoded)) == text);
  }));
}

}  // namespace
}  // namespace gpusim
