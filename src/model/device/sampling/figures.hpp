#pragma once

#include <valarray>
#include <vector>

#include "device/launches.hpp"
#include "survey/survey.hpp"

namespace gpusim {

/// A launch's cycles and counts as one vector, so that all are subtracted, scaled and averaged
/// alike. Allocations are in the order of the launch's survey.
using Figures = std::valarray<double>;

Figures figures_of(const LaunchReport& report, const Survey& survey);
/// Rounds them into the report, and takes the counts that need no timing from the survey.
void set_figures(const Figures& figures, const Survey& survey, LaunchReport& report);

double cycles_in(const Figures& figures);
double& cycles_in(Figures& figures);
double instructions_in(const Figures& figures);
double warp_cycles_in(const Figures& figures);
double count_in(const Figures& figures, MachineCount count);
double& count_in(Figures& figures, MachineCount count);

/// The 95% interval of any function of some figures is the root of the summed squares of what each
/// of these changes it by.
using Deviations = std::vector<Figures>;

/// Student's t for a 95% interval around the mean of so many samples, at least 2.
double student_t(std::size_t samples);

}  // namespace gpusim
