#include "cache/mshr.hpp"

#include <string>

#include "support/catch.hpp"

using namespace gpusim;

TEST_CASE("a target completes when the last of its sectors arrives, and the oldest first") {
  MshrFile<char> mshrs;
  MshrFile<char>::Targets line;
  mshrs.add_target(line, 0b0011) = 'a';
  mshrs.add_target(line, 0b0001) = 'b';
  mshrs.add_target(line, 0b0010) = 'c';
  const auto fill = [&](SectorMask sectors) {
    std::string completed;
    mshrs.fill(line, sectors, [&](char target) { completed += target; });
    return completed;
  };
  CHECK(fill(0b1000).empty());
  CHECK(fill(0b0001) == "b");
  CHECK(fill(0b0010) == "ac");
  CHECK(line.empty());
}

TEST_CASE("an MSHR is available until all are allocated") {
  MshrFile<char> mshrs;
  mshrs.reset(2);
  mshrs.allocate();
  CHECK(mshrs.available());
  mshrs.allocate();
  CHECK(!mshrs.available());
  mshrs.release();
  CHECK(mshrs.available());
}
