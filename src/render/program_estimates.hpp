// The intervals of what is worked out from the steps of a sampled program.
#pragma once

#include <vector>

#include "gpusim/program.hpp"
#include "render/estimates.hpp"

namespace gpusim {

Figure duration_of(const ProgramStep& step);
/// ProgramResult::time_us and ::kernel_time_us.
Figure duration_of(const ProgramResult& program);
Figure kernel_sum_of(const ProgramResult& program);
/// A time that the steps of a kind take, which is as uncertain as their sum.
Figure time_of_kind(double microseconds, const ProgramResult& program,
                    bool (*is_of_kind)(Activity));

/// Exactly 100 if the part is the whole.
Figure percent_of_time(const Figure& part_us, const Figure& whole_us);

/// A time that depends on how the steps fall beside each other, such as an overlap. It can move by
/// as much as the kernels do, unless the steps run one after another.
class ScheduleFigures {
 public:
  explicit ScheduleFigures(const ProgramResult& program);

  Figure operator()(double microseconds) const;

 private:
  Figure cause_;
};

/// When each step starts. It is as uncertain as the steps that end before it, added up.
std::vector<Figure> starts_of(const ProgramResult& program);

struct WrittenFigures {
  Figure to_dram;
  Figure overwritten;
  Figure still_dirty;
};

WrittenFigures written_by(const ProgramResult& program);

}  // namespace gpusim
