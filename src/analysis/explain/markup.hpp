// An explanation as SVG and HTML. `explain`, the report of a run and the playground all use these.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "explain/explanation.hpp"

namespace gpusim::explain {

/// An <article> with the picture and its words, which page/picture.css styles.
std::string explanation_as_article(const Explanation& explanation);

/// A whole SVG file with each picture under its code and its verdict. `style` is page/picture.css.
std::string explanations_as_svg(const std::vector<Explanation>& explanations,
                                std::string_view style);

}  // namespace gpusim::explain
