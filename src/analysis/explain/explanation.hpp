#pragma once

#include "explain/warp_access.hpp"
#include "gpusim/explain.hpp"
#include "render/page.hpp"

namespace gpusim {
/// The style of the lane pictures, and the script that steps through one.
PageFiles picture_page_files();
}  // namespace gpusim

namespace gpusim::explain {

class Snippet;

constexpr unsigned kWordsPerSector = kSectorBytes / kWordBytes;
/// No line of text is wider.
constexpr std::size_t kExplanationWidth = 80;

Hardware hardware_of(const Config& config);

/// Without advice, which needs to know the array.
Explanation explain_access(const WarpAccess& access, const Hardware& hardware);
/// explain_code() for the playground, which has no Config. Throws InputError.
Explanation explain_question(const AccessQuestion& question, const Hardware& hardware);

AccessPicture draw(const WarpAccess& access, const Hardware& hardware);
/// The rule that applies to an access, and why it then costs what it does, in plain sentences.
/// The access has at least one active lane.
std::vector<std::string> reasons_for(const WarpAccess& access, const Hardware& hardware,
                                     const AccessPicture& picture);
/// The best change of each kind, if it lowers the block's count and does not raise the warp's.
/// The best of them comes first.
std::vector<Advice> advise(const Snippet& snippet, const Hardware& hardware);
/// The same for an access of which only the addresses are known. The code calls its index `i`.
std::vector<Advice> advise(const WarpAccess& access, const Hardware& hardware);

inline bool counts_sectors(const Explanation& explanation) {
  return explanation.unit == "sector";
}
/// "sectors" or "wavefronts".
inline std::string units_of(const CodeSite& site) {
  return &site.cost() == &site.sectors ? "sectors" : "wavefronts";
}
/// "Pad each row with 1 element: 1 wavefront instead of 32."
std::string describe(const Advice& advice, const Explanation& explanation);

// The pieces of an article or a picture. Each escapes the text that it is given, but not the
// markup.
struct ArticleParts {
  std::string verdict;
  std::string title;
  std::string code;
  std::string picture_markup;
  std::vector<std::string> points;
  std::string closing_markup;
};
std::string article_of(const ArticleParts& parts);
/// Nothing for an empty text.
std::string text_element(std::string_view name, std::string_view text);
std::string svg_label(std::string_view kind, unsigned x, unsigned y, std::string_view text);
std::string inline_picture(std::string_view description, unsigned width, unsigned height,
                           std::string_view markup);
std::string svg_file(unsigned width, unsigned height, std::string_view style,
                     std::string_view markup);

/// An <article> with the picture and its words, which page/picture.css styles. The run report and
/// the playground use it too.
std::string explanation_as_article(const Explanation& explanation);

/// A whole SVG file with each picture under its code and its verdict. `style` is page/picture.css.
std::string explanations_as_svg(const std::vector<Explanation>& explanations,
                                std::string_view style);

}  // namespace gpusim::explain
