#include "capture/journal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <map>
#include <set>
#include <string_view>

#include "base/text.hpp"
#include "capture/request.hpp"
#include "capture/tensors.hpp"
#include "gpusim/error.hpp"

namespace gpusim::capture {
namespace {

/// A line of the journal that stands for one event, and the fields that follow its keyword.
struct EventLine {
  std::string_view keyword;
  Event::Kind kind;
  std::string_view fields;
  std::string_view name = {};
};

constexpr std::array kEventLines = std::to_array<EventLine>({
    {"allocate", Event::Kind::Allocate, "address bytes managed"},
    {"free", Event::Kind::Free, "address"},
    {"tensor", Event::Kind::Allocate, "address bytes", kTensor},
    {"free-tensor", Event::Kind::Free, "address", kTensor},
    {"copy", Event::Kind::Copy, "direction address source bytes stream"},
    {"prefetch", Event::Kind::Prefetch, "direction address bytes stream"},
    {"memset", Event::Kind::Memset, "address bytes stream"},
    {"record", Event::Kind::Record, "marker stream"},
    {"wait", Event::Kind::Wait, "marker stream"},
    {"synchronize-event", Event::Kind::SynchronizeMarker, "marker"},
    {"synchronize-stream", Event::Kind::SynchronizeStream, "stream"},
    {"synchronize-device", Event::Kind::SynchronizeDevice, ""},
});

class JournalReader {
 public:
  explicit JournalReader(std::string file) : file_(std::move(file)) {}

  void read_line(std::string_view line);
  Journal take();

 private:
  struct Handles {
    std::map<std::string, std::uint64_t, std::less<>> numbers;
    std::uint64_t count = 0;
  };

  void read_event(std::string_view keyword);
  void read_launch();
  void read_recorded();
  void read_new_stream();
  void read_texture();
  Texture::Edge edge();
  // Each returns false if the keyword is not one of its own.
  bool read_execution(std::string_view keyword);
  bool read_scheduling(std::string_view keyword);
  bool read_graph_launch(std::string_view keyword);
  bool read_graph(std::string_view keyword);
  void read_range_edge(bool starts);
  void add(const Event& event);
  void begin_graph(const std::string& name);
  Graph& graph();
  std::size_t node();
  CopyDirection direction();
  Launch& earlier_launch();
  bool is_pinned(Address address) const;

  std::string_view word();
  std::uint64_t number();
  std::int32_t priority();
  Dim3 dimensions();
  std::uint64_t handle(Handles& known);
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(file_, line_number_, fmt::format("{} in {}", cause, quote(line_)));
  }

  std::string file_;
  std::uint64_t line_number_ = 0;
  std::string_view line_;
  std::string_view rest_;
  Journal journal_;
  std::map<std::uint64_t, std::size_t> launch_by_number_;
  std::map<Address, std::uint64_t> pinned_bytes_;
  Handles streams_;
  Handles markers_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t>
      arrays_;  ///< By process and handle.
  std::set<std::uint64_t> processes_in_range_;

  std::map<std::string, std::size_t> graph_by_name_;
  std::map<std::pair<std::size_t, std::string>, std::size_t> node_by_name_;
  /// The graph that was last described or launched. The tracer writes each one's lines together.
  std::optional<std::size_t> graph_;
  bool in_graph_launch_ = false;
  std::optional<std::size_t> running_node_;
};

Journal JournalReader::take() {
  journal_.stream_count = streams_.count;
  journal_.marker_count = markers_.count;
  return std::move(journal_);
}

void JournalReader::read_line(std::string_view line) {
  ++line_number_;
  rest_ = line_ = trim(line);
  if (line_.empty()) {
    return;
  }
  const std::string_view keyword = word();
  if (keyword == "process") {
    ++journal_.processes;
  } else if (keyword == "error") {
    journal_.errors.emplace_back(rest_);
  } else if (keyword == "unrecorded") {
    journal_.unrecorded_calls.emplace(word());
  } else if (keyword == "gpu") {
    journal_.provenance.gpu = rest_;
  } else if (keyword == "driver") {
    journal_.provenance.driver = rest_;
  } else if (keyword == "launch") {
    read_launch();
  } else if (keyword == "recorded") {
    read_recorded();
  } else if (keyword == "failed") {
    Launch& launch = earlier_launch();
    launch.failure = rest_;
  } else if (keyword == "pin") {
    const Address address = number();
    pinned_bytes_[address] = number();
  } else if (keyword == "unpin") {
    pinned_bytes_.erase(number());
  } else if (keyword == "stream") {
    read_new_stream();
  } else if (!read_execution(keyword) && !read_scheduling(keyword) && !read_graph_launch(keyword) &&
             !read_graph(keyword)) {
    read_event(keyword);
  }
}

bool JournalReader::read_execution(std::string_view keyword) {
  if (keyword == "texture") {
    read_texture();
  } else if (keyword == "took") {
    Launch& launch = earlier_launch();
    launch.nanoseconds = number();
  } else if (keyword == "pieces") {
    Launch& launch = earlier_launch();
    launch.pieces = number();
  } else if (keyword == "function") {
    Launch& launch = earlier_launch();
    const std::string name(word());
    launch.function_addresses[name] = number();
  } else if (keyword == "cluster") {
    Launch& launch = earlier_launch();
    launch.cluster = dimensions();
    if (launch.cluster.x == 0 || launch.cluster.y == 0 || launch.cluster.z == 0) {
      fail("an empty cluster");
    }
  } else {
    return false;
  }
  return true;
}

void JournalReader::read_texture() {
  const std::uint64_t process = number();
  const auto object = static_cast<std::uint32_t>(number());
  const bool is_array = word() == "array";
  TextureObject texture{.start = number(), .texel_bytes = static_cast<std::uint8_t>(number())};
  if (is_array) {
    texture.start =
        array_address(arrays_.try_emplace({process, texture.start}, arrays_.size()).first->second);
  }
  for (TextureObject::Axis& axis : texture.axes) {
    axis.size = static_cast<std::uint32_t>(number());
  }
  texture.pitch = number();
  const std::array edges = {edge(), edge()};
  texture.linear = number() != 0;
  texture.normalized = number() != 0;
  for (std::size_t axis = 0; axis < edges.size(); ++axis) {
    // Coordinates that count texels neither wrap nor mirror.
    const bool applies = texture.normalized || edges[axis] == Texture::Edge::Border;
    texture.axes[axis].edge = applies ? edges[axis] : Texture::Edge::Clamp;
  }
  journal_.textures.emplace(std::tuple(process, object, journal_.textures.size()), texture);
}

/// From a CUaddress_mode.
Texture::Edge JournalReader::edge() {
  using enum Texture::Edge;
  constexpr std::array kEdges = {Wrap, Clamp, Mirror, Border};
  const std::uint64_t mode = number();
  return mode < kEdges.size() ? kEdges[mode] : Clamp;
}

bool JournalReader::read_scheduling(std::string_view keyword) {
  if (keyword == "priority") {
    add({.kind = Event::Kind::Priority, .stream = handle(streams_), .priority = priority()});
  } else if (keyword == "launch-priority") {
    Launch& launch = earlier_launch();
    launch.priority = priority();
  } else if (keyword == "programmatic") {
    earlier_launch().programmatic = true;
  } else if (keyword == "only-profiler-range") {
    journal_.only_profiler_range = true;
  } else if (keyword == "profiler-start" || keyword == "profiler-stop") {
    read_range_edge(keyword == "profiler-start");
  } else {
    return false;
  }
  return true;
}

void JournalReader::read_range_edge(bool starts) {
  const bool was_outside = processes_in_range_.empty();
  if (starts) {
    processes_in_range_.insert(number());
  } else {
    processes_in_range_.erase(number());
  }
  if (processes_in_range_.empty() != was_outside) {
    journal_.range_edges.push_back(journal_.events.size());
  }
}

bool JournalReader::read_graph_launch(std::string_view keyword) {
  if (keyword == "run-graph") {
    const std::string name(word());
    if (!graph_by_name_.contains(name)) {
      begin_graph(name);
    }
    graph_ = graph_by_name_[name];
    journal_.events.push_back({.kind = Event::Kind::GraphBegin, .stream = handle(streams_)});
    journal_.graph_launches.push_back({.graph = graph_by_name_[name]});
    in_graph_launch_ = true;
    running_node_.reset();
  } else if (keyword == "run-node") {
    running_node_ = node();
  } else if (keyword == "end-graph") {
    in_graph_launch_ = false;
  } else {
    return false;
  }
  return true;
}

bool JournalReader::read_graph(std::string_view keyword) {
  if (keyword == "graph") {
    begin_graph(std::string(word()));
  } else if (keyword == "node") {
    const std::size_t described = node();
    graph().nodes[described].seen =
        in_graph_launch_ ? GraphNode::Seen::AtLaunch : GraphNode::Seen::AtInstantiation;
  } else if (keyword == "edge") {
    const std::size_t from = node();
    const std::size_t to = node();
    graph().nodes[to].dependencies.push_back({from, number() != 0});
  } else if (keyword == "child") {
    const std::size_t parent = node();
    const std::size_t child = node();
    graph().nodes[parent].children.push_back(child);
    graph().nodes[child].parent = parent;
  } else if (keyword == "node-priority") {
    graph().priorities.push_back(
        {node(), priority(), dimensions(), dimensions(), std::string(word())});
  } else if (keyword == "unknown-edges") {
    graph().has_unknown_edges = true;
  } else {
    return false;
  }
  return true;
}

/// The driver may give a new graph the handle of one that was destroyed.
void JournalReader::begin_graph(const std::string& name) {
  graph_ = graph_by_name_[name] = journal_.graphs.size();
  journal_.graphs.emplace_back();
  in_graph_launch_ = false;
}

Graph& JournalReader::graph() {
  if (!graph_) {
    fail("no such graph");
  }
  return journal_.graphs[*graph_];
}

/// Numbers the graph's nodes from 0 as they appear.
std::size_t JournalReader::node() {
  std::vector<GraphNode>& nodes = graph().nodes;
  const auto [entry, is_new] =
      node_by_name_.try_emplace({graph_.value_or(0), std::string(word())}, nodes.size());
  if (is_new) {
    nodes.emplace_back();
  }
  return entry->second;
}

void JournalReader::add(const Event& event) {
  if (in_graph_launch_) {
    journal_.graph_launches.back().events.push_back({event, running_node_});
  } else {
    journal_.events.push_back(event);
  }
}

void JournalReader::read_event(std::string_view keyword) {
  const auto* const line = std::ranges::find(kEventLines, keyword, &EventLine::keyword);
  if (line == kEventLines.end()) {
    fail("unknown entry");
  }
  // Every kind of line has its fields in this order.
  const auto has = [line](const char* field) {
    return line->fields.find(field) != std::string::npos;
  };
  Event event{.kind = line->kind,
              .direction = has("direction") ? direction() : Event().direction,
              .address = has("address") ? number() : 0,
              .source = has("source") ? number() : 0,
              .bytes = has("bytes") ? number() : 0,
              .managed = has("managed") && number() != 0,
              .marker = has("marker") ? handle(markers_) : 0,
              .name = std::string(line->name)};
  event.stream = has("stream") ? handle(streams_) : 0;
  if (event.kind == Event::Kind::Copy && event.direction != CopyDirection::DeviceToDevice) {
    event.pinned =
        is_pinned(event.direction == CopyDirection::HostToDevice ? event.source : event.address);
  }
  add(event);
}

void JournalReader::read_launch() {
  Launch launch;
  launch.info.number = number();
  launch.process = number();
  launch.chosen = number() != 0;
  launch.in_profiler_range = number() != 0;
  launch.info.stream = handle(streams_);
  launch.info.grid = dimensions();
  launch.info.block = dimensions();
  number();  // The blocks of a cluster, whose shape has a line of its own.
  launch.info.name = word();
  launch.earlier_textures = journal_.textures.size();
  launch_by_number_[launch.info.number] = journal_.launches.size();
  add({.kernel = journal_.launches.size(), .stream = launch.info.stream});
  journal_.launches.push_back(std::move(launch));
}

void JournalReader::read_recorded() {
  Launch& launch = earlier_launch();
  launch.module_file = word();
  launch.code_address = number();
  if (launch.module_file.find('/') != std::string::npos) {
    fail("a file outside the spool");
  }
}

/// The driver may give a new stream the handle of one that was destroyed.
void JournalReader::read_new_stream() {
  const std::string name(word());
  streams_.numbers.erase(name);
  if (number() != 0) {
    streams_.numbers[name] = ++streams_.count;
    journal_.events.push_back({.kind = Event::Kind::NonBlocking, .stream = streams_.count});
  }
}

CopyDirection JournalReader::direction() {
  const std::string_view name = word();
  if (name == "to-device") {
    return CopyDirection::HostToDevice;
  }
  if (name == "to-host") {
    return CopyDirection::DeviceToHost;
  }
  if (name != "on-device") {
    fail("unknown direction");
  }
  return CopyDirection::DeviceToDevice;
}

Launch& JournalReader::earlier_launch() {
  const auto entry = launch_by_number_.find(number());
  if (entry == launch_by_number_.end()) {
    fail("no such launch");
  }
  return journal_.launches[entry->second];
}

bool JournalReader::is_pinned(Address address) const {
  auto range = pinned_bytes_.upper_bound(address);
  if (range == pinned_bytes_.begin()) {
    return false;
  }
  --range;
  return address - range->first < range->second;
}

std::string_view JournalReader::word() {
  const std::string_view next = rest_.substr(0, rest_.find(' '));
  if (next.empty()) {
    fail("a field is missing");
  }
  rest_ = trim(rest_.substr(next.size()));
  return next;
}

std::uint64_t JournalReader::number() {
  const std::string_view text = word();
  const std::optional<std::uint64_t> value = parse_unsigned(text);
  if (!value) {
    fail(quote(text) + " is not a number");
  }
  return *value;
}

std::int32_t JournalReader::priority() {
  const std::string_view text = word();
  std::int32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    fail(quote(text) + " is not a priority");
  }
  return value;
}

Dim3 JournalReader::dimensions() {
  const auto next = [&] { return static_cast<std::uint32_t>(number()); };
  return {next(), next(), next()};
}

/// Numbers streams or markers from 1 as they appear. The default stream is 0, whether it is
/// named by a null handle or by cudaStreamLegacy.
std::uint64_t JournalReader::handle(Handles& known) {
  const std::string_view name = word();
  if (name.ends_with(":0") || name.ends_with(":1")) {
    return 0;
  }
  const auto [entry, is_new] = known.numbers.try_emplace(std::string(name), known.count + 1);
  known.count += is_new ? 1 : 0;
  return entry->second;
}

}  // namespace

const TextureObject* Journal::texture_of(const Launch& launch, std::uint32_t handle) const {
  const auto end = textures.lower_bound({launch.process, handle, launch.earlier_textures});
  return end == textures.lower_bound({launch.process, handle, 0}) ? nullptr
                                                                  : &std::prev(end)->second;
}

Journal read_journal(const std::filesystem::path& spool) {
  const std::filesystem::path path = spool / kJournalFile;
  JournalReader reader(path.string());
  std::ifstream in(path);
  for (std::string line; std::getline(in, line);) {
    reader.read_line(line);
  }
  return reader.take();
}

}  // namespace gpusim::capture
