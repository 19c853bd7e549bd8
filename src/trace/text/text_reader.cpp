#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "trace/formats.hpp"
#include "trace/graph_rules.hpp"
#include "trace/text/text_kernel.hpp"
#include "trace/text/vocabulary.hpp"

namespace gpusim {
namespace {

constexpr auto kKeywords =
    std::to_array<std::string_view>({"kernel launch", "note", "recorded", "version", "let"});

/// Every word that can start a line, but for SASS opcodes and memory spaces.
const std::initializer_list<Spellings> kFirstWords{
    vocabulary::kOperations, kActionWords,    kKeywords,
    kKernelStatements,       kKernelSettings, vocabulary::kEvents};

/// Text copied from a web page may have no-break spaces. Those in quotes are kept.
std::string_view with_plain_spaces(std::string_view line, std::string& storage) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  storage = line;
  const std::size_t end = storage.find('"');
  for (std::size_t place = storage.find(kNoBreakSpace); place < end;
       place = storage.find(kNoBreakSpace, place)) {
    storage.replace(place, kNoBreakSpace.size(), "  ");
  }
  return storage;
}

/// Takes one word that qualifies an event.
void read_event_option(Words& words, Event& event, std::optional<Address>& source) {
  constexpr auto kEventOptions = std::to_array<std::string_view>(
      {"stream from event name pinned pageable managed h2d d2h d2d"});
  if (const auto direction = words.take_from<CopyDirection>(vocabulary::kDirections)) {
    event.direction = *direction;
  } else if (words.take("stream")) {
    event.stream = words.number("a stream's number");
    event.kind =
        event.kind == Event::Kind::SynchronizeDevice ? Event::Kind::SynchronizeStream : event.kind;
  } else if (words.take("event")) {
    event.marker = words.number("an event's number");
    event.kind =
        event.kind == Event::Kind::SynchronizeDevice ? Event::Kind::SynchronizeMarker : event.kind;
  } else if (words.take("from")) {
    source = words.number("an address");
  } else if (words.take("pinned")) {
    event.pinned = true;
  } else if (words.take("pageable")) {
    event.pinned = false;
  } else if (words.take("managed")) {
    event.managed = true;
  } else if (event.kind == Event::Kind::Allocate && event.name.empty() && !words.at_number()) {
    words.take("name");
    event.name = words.text("a name", "managed pinned");
  } else {
    words.unknown("an option of this event", {kEventOptions});
  }
}

/// "programmatic" is not among them, since it is written as a setting of its kernel.
std::optional<Event::Kind> take_event_kind(Words& words) {
  return words.peek() == vocabulary::name_of(vocabulary::kEvents, Event::Kind::Programmatic)
             ? std::nullopt
             : words.take_from<Event::Kind>(vocabulary::kEvents);
}

std::int32_t read_priority(Words& words) {
  const bool negative = words.take_symbol('-');
  const std::uint64_t most = std::uint64_t{std::numeric_limits<std::int32_t>::max()} + negative;
  const auto size = static_cast<std::int64_t>(words.number_up_to(most, "a priority"));
  return static_cast<std::int32_t>(negative ? -size : size);
}

/// `stream` is the event's unless the line names one.
Event read_event(Event::Kind kind, std::uint64_t stream, Words& words) {
  using enum Event::Kind;
  // Options narrow a synchronisation down from the whole device.
  Event event{.kind = kind == SynchronizeStream ? SynchronizeDevice : kind, .stream = stream};
  std::optional<Address> source;
  const auto operand = [&](const char* what) {
    while (!words.empty() && !words.at_number() && !words.take("address to at bytes size")) {
      read_event_option(words, event, source);
    }
    if (words.rest().starts_with('-')) {
      words.expected(what);
    }
    return words.number(what);
  };
  if (is_transfer(event) || kind == Allocate) {
    event.address = operand("an address");
    event.bytes = operand("a size in bytes");
  } else if (kind == Free) {
    event.address = operand("an address");
  } else if (kind == Record || kind == Wait) {
    words.take("event");
    event.marker = operand("an event's number");
  } else if (kind == NonBlocking) {
    words.take("stream");
    event.stream = operand("a stream's number");
  } else if (kind == Priority) {
    event.priority = read_priority(words);
  } else if (kind == OutsideRange) {
    event.launches = operand("a count of launches");
  }
  while (!words.empty()) {
    read_event_option(words, event, source);
  }
  if (kind == NonBlocking && event.stream == 0) {
    throw InputError("'stream 0' is the default stream, which cannot be non-blocking");
  }
  if (kind == Prefetch && event.direction == CopyDirection::DeviceToDevice) {
    throw InputError("managed memory migrates h2d or d2h, not 'd2d'");
  }
  event.source = source.value_or(0);
  // A copy to the host that names one address names the GPU's.
  if (kind == Copy && event.direction == CopyDirection::DeviceToHost && !source) {
    std::swap(event.address, event.source);
  }
  return event;
}

Provenance read_provenance(Words& words) {
  constexpr auto kKeys = std::to_array<std::string_view>({"gpu", "driver", "tool"});
  std::array<std::string, kKeys.size()> values;
  while (!words.empty()) {
    std::string& value = values[words.choice<std::size_t>("gpu, driver or tool", kKeys)];
    value = words.text("a name");
  }
  return {values[0], values[1], values[2]};
}

void read_version(Words& words) {
  const Words start = words;
  const std::uint64_t version = words.number("a version");
  if (version == 0) {
    start.expected("a version from 1");
  }
  if (version > vocabulary::kVersion) {
    throw InputError(fmt::format(
        "the text has version {}, but this gpusim reads up to version {}; get a newer gpusim",
        version, vocabulary::kVersion));
  }
}

class TextReader {
 public:
  TextReader(TextInput& input, TraceWriter& trace)
      : lines_(input.lines), trace_(trace), threads_(logging_threads(input.options.threads)) {}

  void read() {
    std::string storage;
    while (const auto line = lines_.next()) {
      if (is_blank_or_comment(*line) || (kernel_ && kernel_->take_warp_read_ahead())) {
        continue;
      }
      Words words(with_plain_spaces(*line, storage), &named_);
      for (bool starts_line = true; !words.empty(); starts_line = false) {
        read_statement(words, starts_line);
      }
      if (kernel_) {
        kernel_->flush();
      }
    }
    finish_kernel();
    if (graphs_.open_stream()) {
      throw InputError(lines_.name(), graph_line_, "this 'graph' has no 'endgraph'");
    }
    trace_.set_provenance(provenance_);
  }

 private:
  void read_statement(Words& words, bool starts_line) {
    const Words start = words;
    const std::string_view keyword = words.take_keyword(kKeywords);
    const auto event = keyword.empty() ? take_event_kind(words) : std::nullopt;
    const bool ends_kernel = kernel_ && (event || keyword == "kernel");
    if (ends_kernel && starts_line) {
      finish_kernel();  // Its errors name their own lines.
    }
    try {
      if (ends_kernel && !starts_line) {
        start.expected("the end of the line");
      }
      event ? add_event(*event, words) : read_after(keyword, words);
    } catch (const InputError& error) {
      lines_.fail(error.what());
    }
  }

  void add_event(Event::Kind kind, Words& words) {
    const bool ends_graph = kind == Event::Kind::GraphEnd;
    const Event event = read_event(kind, ends_graph ? graphs_.open_stream().value_or(0) : 0, words);
    if (const auto fault = graphs_.take(event)) {
      throw InputError(*fault);
    }
    if (kind == Event::Kind::GraphBegin) {
      graph_line_ = lines_.line_number();
    }
    trace_.add_event(event);
  }

  /// Without a keyword, the statement is a kernel's.
  void read_after(std::string_view keyword, Words& words) {
    if (keyword == "kernel") {
      open_kernel().read_heading(words);
    } else if (keyword == "note") {
      const auto level = words.take_from<Note::Level>(vocabulary::kNoteLevels);
      const Note note{level.value_or(Note::Level::Assumption),
                      words.text("the note, in double quotes")};
      kernel_ ? kernel_->add_note(note) : trace_.add_note(note);
    } else if (keyword == "recorded") {
      provenance_ = read_provenance(words);
    } else if (keyword == "version") {
      read_version(words);
    } else if (keyword == "let") {
      read_named_value(words);
    } else if (!open_kernel().read(words)) {
      words.unknown("a word that starts a line of a trace", kFirstWords);
    }
  }

  void read_named_value(Words& words) {
    const std::vector<std::string> usual(kVariableNames.begin(), kVariableNames.end());
    const Variables variables = kernel_ ? kernel_->variables() : usual;
    const std::string name = words.peek();
    if (!is_name(name)) {
      words.expected("a name, as in 'let stages = 4'");
    }
    const auto is_in = [&](Spellings table) { return Words(name).take_from(table).has_value(); };
    if (is_instruction_option(name) || is_in(kKernelSettings) || is_in(kKernelStatements) ||
        is_in(kMapOptions) || std::ranges::count(variables, name) > 0) {
      throw InputError(quote(name) + " already has a meaning; choose another name");
    }
    if (kernel_) {
      kernel_->stop_reading_ahead();
    }
    words.word("a name");
    named_.define(name, words.expression(variables));
    words.expect_end();
  }

  TextKernel& open_kernel() {
    return kernel_ ? *kernel_ : kernel_.emplace(trace_, lines_, named_, threads_);
  }

  void finish_kernel() {
    if (kernel_) {
      kernel_->finish();
      kernel_.reset();
    }
  }

  LineReader& lines_;
  TraceWriter& trace_;
  unsigned threads_;
  Provenance provenance_;
  NamedValues named_;
  std::optional<TextKernel> kernel_;
  GraphRules graphs_;
  std::uint64_t graph_line_ = 0;
};

}  // namespace

bool declares_text_version(std::string_view start) {
  const auto lines = first_lines(start);
  Words words(lines.empty() ? "" : lines.front());
  if (!words.take("version") || !parse_unsigned(words.peek())) {
    return false;
  }
  words.word("a version");
  return words.empty();
}

bool is_text_trace(std::string_view start) {
  const auto lines = first_lines(start);
  const auto recognised = std::ranges::count_if(lines, [](std::string_view line) {
    const auto has_word = [&](Spellings table) { return Words(line).take_from(table).has_value(); };
    return starts_instruction(Words(line)) || std::ranges::any_of(kFirstWords, has_word);
  });
  return 2 * recognised >= std::ssize(lines);
}

void read_text_trace(TextInput& input, TraceWriter& trace) {
  TextReader(input, trace).read();
}

}  // namespace gpusim
