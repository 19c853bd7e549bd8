// The whole SVG and HTML files. The playground is built without this, as it embeds no styles.
#include "base/text.hpp"
#include "explain/explanation.hpp"
#include "explain/layouts.hpp"

namespace gpusim {
namespace {

std::vector<Explanation> explanations_in(const TraceExplanation& explanation) {
  std::vector<Explanation> drawn;
  for (const TracedAccess& access : explanation.accesses) {
    if (access.explanation) {
      drawn.push_back(*access.explanation);
    }
  }
  return drawn;
}

/// An SVG file has a picture alone, without the article around it.
std::string svg_style() {
  return concatenate({picture_page_files()}, "picture.css");
}

std::string svg_of(const std::vector<Explanation>& drawn) {
  return explain::explanations_as_svg(drawn, svg_style());
}

std::string page_of(const std::vector<Explanation>& drawn, const std::string& subtitle) {
  std::string page = page_opening("One warp's access", subtitle, {picture_page_files()});
  for (const Explanation& explanation : drawn) {
    page += explain::explanation_as_article(explanation) + "\n";
  }
  return page + page_closing({picture_page_files()});
}

}  // namespace

std::string explanation_as_svg(const Explanation& explanation) {
  return svg_of({explanation});
}

std::string explanation_as_svg(const TraceExplanation& explanation) {
  return svg_of(explanations_in(explanation));
}

std::string explanation_as_html(const Explanation& explanation) {
  return page_of({explanation}, "");
}

std::string explanation_as_html(const TraceExplanation& explanation) {
  return page_of(explanations_in(explanation), demangle(explanation.kernel.name));
}

std::string explanation_as_svg(const LayoutExplanation& layout) {
  return explain::layout_as_svg(layout, svg_style());
}

std::string explanation_as_html(const LayoutExplanation& layout) {
  return page_opening("A layout", "", {picture_page_files()}) + explain::layout_as_article(layout) +
         "\n" + page_closing({picture_page_files()});
}

}  // namespace gpusim
