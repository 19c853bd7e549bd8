#include "base/suggest.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/text.hpp"

namespace gpusim {
namespace {

/// Longer text is no misspelling of anything, and comparing all of it would be slow.
constexpr std::size_t kLongestCompared = 200;

/// The Damerau-Levenshtein distance: insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::vector<std::size_t>> cost(from.size() + 1,
                                             std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const std::size_t replace = cost[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      cost[i][j] = std::min({replace, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[from.size()][to.size()];
}

/// How far a candidate is from what was typed; the first member decides.
std::pair<std::size_t, std::size_t> typos_and_distance(std::string_view typed,
                                                       std::string_view candidate) {
  const std::string wanted = to_lower(typed.substr(0, kLongestCompared));
  const std::string offered = to_lower(candidate.substr(0, kLongestCompared));
  const std::size_t distance = edit_distance(wanted, offered);
  // Typing only a part of a name counts as one typo, however much was left out.
  const bool is_part = wanted.size() >= 3 && offered.find(wanted) != std::string::npos;
  return {is_part ? std::min<std::size_t>(distance, 1) : distance, distance};
}

}  // namespace

std::string nearest(std::string_view typed, const std::vector<std::string>& candidates) {
  std::string best;
  std::pair<std::size_t, std::size_t> best_score{std::numeric_limits<std::size_t>::max(), 0};
  for (const std::string& candidate : candidates) {
    if (const auto score = typos_and_distance(typed, candidate); score < best_score) {
      best_score = score;
      best = candidate;
    }
  }
  return best;
}

std::string did_you_mean(std::string_view typed, const std::vector<std::string>& candidates) {
  const std::string best = nearest(typed, candidates);
  // With under a third in common, it is another word altogether, unless it is one typo away.
  const std::size_t most_typos = std::max({typed.size(), best.size(), std::size_t{2}}) * 2 / 3;
  const bool is_near = !best.empty() && typos_and_distance(typed, best).first <= most_typos;
  return is_near ? " (did you mean " + quote(best) + "?)" : "";
}

}  // namespace gpusim
