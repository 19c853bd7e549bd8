#include "validate/profile.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "validate/nsight_csv.hpp"
#include "validate/nsight_text.hpp"

namespace gpusim {

bool MeasuredShape::allows(const Dim3& shape) const {
  return dimensions ? *dimensions == shape : volume.value_or(shape.volume()) == shape.volume();
}

Profile read_profile(const std::filesystem::path& path) {
  if (path.extension() == ".ncu-rep") {
    throw InputError(
        fmt::format("'{0}' is a binary report; export it with ncu --import {0} --csv --page raw",
                    printable(path.string())));
  }
  CsvRecords file(path);
  ProfileBuilder profile(file);
  NsightCsv csv(file, profile);
  NsightText text(file, profile);
  // Whichever layout shows itself first is the file's.
  while (file.next_line()) {
    if (!text.has_started()) {
      csv.read_line();
    }
    if (!csv.has_started()) {
      text.read_line();
    }
  }
  if (!csv.has_started() && !text.has_started()) {
    throw InputError(fmt::format(
        "'{}' is not the output of ncu: it has no header with \"Kernel Name\", and no line such as "
        "\"name (1, 1, 1)x(32, 1, 1), Context 1, Stream 7\"",
        file.name()));
  }
  if (!profile.has_kernel()) {
    file.fail("the table has no kernel");
  }
  return profile.finish();
}

}  // namespace gpusim
