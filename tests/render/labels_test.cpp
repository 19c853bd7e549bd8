#include "render/labels/labels.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "render/labels/phrases.hpp"
#include "support/catch.hpp"

namespace gpusim {
namespace {

std::string key_title(std::string_view key, const std::vector<double>& amounts = {}) {
  return label_of(all_keys()[find_key(key)], amounts).label.title();
}

std::string metric_title(std::string_view key, double most = 0) {
  return label_of(*std::ranges::find(kernel_metrics(), key, &MetricDefinition::key), most)
      .label.title();
}

/// `others` has the words of the labels before it.
void check_is_in_words(const Label& label, std::set<std::string>& others) {
  constexpr std::size_t kLongest = 50;
  INFO(label.key << " is " << label.title());
  CHECK(label.words.find_first_of("._*") == std::string::npos);
  CHECK((label.title().front() >= 'A' && label.title().front() <= 'Z'));
  CHECK(label.words.size() <= kLongest);
  CHECK(others.insert(label.words).second);
  for (const std::string_view word : split_words(label.words)) {
    CHECK_FALSE(contains_word("l1 l2 sm dram tlb tma fp32 pj uj us mhz gb w", word));
  }
}

TEST_CASE("Every config key has words of its own, and a unit if it is an amount of something") {
  std::set<std::string> seen;
  for (const Key& key : all_keys()) {
    const Label label = label_of(key, {key.allowed.least, key.allowed.most}).label;
    check_is_in_words(label, seen);
    INFO(key.name);
    CHECK(label.key == key.name);
    const bool may_be_bare = key.kind == ValueKind::Count || key.kind == ValueKind::Number ||
                             key.kind == ValueKind::Boolean || key.kind == ValueKind::Choice;
    const bool is_time = key.name.ends_with("latency") || key.name.ends_with("interval");
    CHECK((!label.unit.empty() || (may_be_bare && !is_time && !key.name.ends_with("_pj"))));
  }
}

TEST_CASE("Every metric has words of its own, and a unit unless it is a count or a ratio") {
  std::set<std::string> seen;
  for (const MetricDefinition& metric : kernel_metrics()) {
    const Label label = label_of(metric).label;
    check_is_in_words(label, seen);
    INFO(metric.key);
    CHECK((!label.unit.empty() || metric.unit == MetricUnit::Count ||
           metric.unit == MetricUnit::Ratio));
  }
}

TEST_CASE("No phrase is left over, or hidden by an earlier one") {
  std::set<const Phrase*> used{find_phrase(metric_phrases(), "dram.bytes")};  // Of validate.
  for (const Key& key : all_keys()) {
    used.insert(find_phrase(key_phrases(), key.name));
  }
  for (const MetricDefinition& metric : kernel_metrics()) {
    used.insert(find_phrase(metric_phrases(), metric.key));
  }
  for (const std::span<const Phrase> phrases : {key_phrases(), metric_phrases()}) {
    for (const Phrase& phrase : phrases) {
      INFO(phrase.pattern);
      CHECK(used.contains(&phrase));
    }
  }
}

TEST_CASE("A label's unit suits its values") {
  CHECK(key_title("l2.size", {512 * kKiB, 50 * kMiB}) == "L2 size (MiB)");
  CHECK(key_title("l2.size", {100 * kKiB, 50 * kMiB}) == "L2 size (KiB)");
  CHECK(label_of(all_keys()[find_key("l2.size")], {kMiB}).number(512 * kKiB) == "0.5");
  CHECK(key_title("dram.channels") == "DRAM channels");
  CHECK(key_title("dram.latency") == "DRAM latency (L2 cycles)");
  CHECK(key_title("dram.timing.precharge", {16 * kNanosecond}) == "DRAM precharge time (ns)");
  CHECK(key_title("energy.l2.read_pj") == "Energy per L2 read (pJ)");
  CHECK(metric_title("dram.read.bytes", 3 * kMiB) == "Bytes read from DRAM (MiB)");
  CHECK(metric_title("dram.read.bytes", 32) == "Bytes read from DRAM");
  CHECK(metric_title("energy_uj", 2500) == "Energy (mJ)");
  CHECK(metric_title("use.dram") == "Use of DRAM bandwidth (%)");
}

TEST_CASE("A key that a new policy declares is spelled out") {
  const MetricDefinition metric{"l2.my_policy.dead_lines"};
  CHECK(label_of(metric).label.title() == "L2 my policy dead lines");
}

}  // namespace
}  // namespace gpusim
