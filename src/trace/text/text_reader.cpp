#include <fmt/core.h>

#include <memory>

#include "base/text.hpp"
#include "gpusim/error.hpp"
#include "trace/import/formats.hpp"
#include "trace/text/text_kernel.hpp"
#include "trace/text/vocabulary.hpp"

namespace gpusim {
namespace {

enum class HeaderKeyword : std::uint8_t { Kernel, Note, Recorded, Version };
constexpr auto kKeywords =
    std::to_array<std::string_view>({"kernel launch", "note", "recorded", "version"});

std::vector<std::string_view> first_words() {
  std::vector<std::string_view> all(vocabulary::kOperations.begin(), vocabulary::kOperations.end());
  for (const std::span<const std::string_view> table :
       std::initializer_list<std::span<const std::string_view>>{
           kKeywords, kKernelStatements, kKernelSettings, vocabulary::kEvents}) {
    all.insert(all.end(), table.begin(), table.end());
  }
  return all;
}

/// Text copied from a web page may have no-break spaces. Those in quotes are meant.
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
  if (const auto direction = words.take_from(vocabulary::kDirections)) {
    event.direction = static_cast<CopyDirection>(*direction);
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
    event.name = words.text("a name");
  } else {
    words.unknown("an option of this event", kEventOptions);
  }
}

/// The numbers that an event takes in turn, each with what to call it.
std::vector<std::pair<std::uint64_t*, const char*>> operands_of(Event& event) {
  using enum Event::Kind;
  if (is_transfer(event) || event.kind == Allocate) {
    return {{&event.address, "an address"}, {&event.bytes, "a size in bytes"}};
  }
  if (event.kind == Free) {
    return {{&event.address, "an address"}};
  }
  if (event.kind == Record || event.kind == Wait) {
    return {{&event.marker, "an event's number"}};
  }
  if (event.kind == NonBlocking) {
    return {{&event.stream, "a stream's number"}};
  }
  return {};
}

Event read_event(Event::Kind kind, Words& words) {
  // Options narrow a synchronisation down from the whole device.
  Event event{.kind =
                  kind == Event::Kind::SynchronizeStream ? Event::Kind::SynchronizeDevice : kind};
  if (kind == Event::Kind::Record || kind == Event::Kind::Wait) {
    words.take("event");
  } else if (kind == Event::Kind::NonBlocking) {
    words.take("stream");
  }
  std::optional<Address> source;
  for (const auto& [field, what] : operands_of(event)) {
    while (!words.empty() && !words.at_number() && !words.take("address to at bytes size")) {
      read_event_option(words, event, source);
    }
    if (words.rest().starts_with('-')) {
      words.expected(what);
    }
    *field = words.number(what);
  }
  while (!words.empty()) {
    read_event_option(words, event, source);
  }
  if (kind == Event::Kind::NonBlocking && event.stream == 0) {
    throw InputError("'stream 0' is the default stream, which cannot be non-blocking");
  }
  if (kind == Event::Kind::Prefetch && event.direction == CopyDirection::DeviceToDevice) {
    throw InputError("managed memory migrates h2d or d2h, not 'd2d'");
  }
  event.source = source.value_or(0);
  // A copy to the host that names one address names the GPU's.
  if (kind == Event::Kind::Copy && event.direction == CopyDirection::DeviceToHost && !source) {
    std::swap(event.address, event.source);
  }
  return event;
}

Provenance read_provenance(Words& words) {
  constexpr auto kKeys = std::to_array<std::string_view>({"gpu", "driver", "tool"});
  std::array<std::string, kKeys.size()> values;
  while (!words.empty()) {
    const auto key = words.take_from(kKeys);
    if (!key) {
      words.unknown("gpu, driver or tool", kKeys);
    }
    values[*key] = words.text("a name");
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
    throw InputError(
        fmt::format("the text has version {}, but this gpusim reads version {}; get a newer gpusim",
                    version, vocabulary::kVersion));
  }
}

class TextReader {
 public:
  TextReader(LineReader& lines, TraceWriter& trace) : lines_(lines), trace_(trace) {}

  void read() {
    std::string storage;
    while (const auto line = lines_.next()) {
      if (is_blank_or_comment(*line)) {
        continue;
      }
      Words words(with_plain_spaces(*line, storage));
      if (Words first = words; first.take(kKeywords[0]) || first.take_from(vocabulary::kEvents)) {
        finish_kernel();
      }
      try {
        while (!words.empty()) {
          read_statement(words);
        }
      } catch (const InputError& error) {
        lines_.fail(error.what());
      }
      if (kernel_) {
        kernel_->flush();
      }
    }
    finish_kernel();
    trace_.set_provenance(provenance_);
  }

 private:
  void read_statement(Words& words) {
    const Words start = words;
    const auto keyword = words.take_from(kKeywords);
    const auto event = keyword ? std::nullopt : words.take_from(vocabulary::kEvents);
    if (kernel_ && (event || keyword == static_cast<std::size_t>(HeaderKeyword::Kernel))) {
      start.expected("the end of the line");
    }
    if (keyword) {
      read_keyword(static_cast<HeaderKeyword>(*keyword), words);
    } else if (event) {
      trace_.add_event(read_event(static_cast<Event::Kind>(*event), words));
    } else if (!open_kernel().read(words)) {
      words.unknown("a word that starts a line of a trace", first_words());
    }
  }

  void read_keyword(HeaderKeyword keyword, Words& words) {
    if (keyword == HeaderKeyword::Kernel) {
      open_kernel().read_heading(words);
    } else if (keyword == HeaderKeyword::Note) {
      const auto level =
          static_cast<Note::Level>(words.take_from(vocabulary::kNoteLevels).value_or(0));
      const Note note{level, words.text("the note, in double quotes")};
      if (kernel_) {
        kernel_->add_note(note);
      } else {
        trace_.add_note(note);
      }
    } else if (keyword == HeaderKeyword::Recorded) {
      provenance_ = read_provenance(words);
    } else {
      read_version(words);
    }
  }

  TextKernel& open_kernel() {
    if (!kernel_) {
      kernel_ = std::make_unique<TextKernel>(trace_, lines_);
    }
    return *kernel_;
  }

  void finish_kernel() {
    if (kernel_) {
      kernel_->finish();
      kernel_.reset();
    }
  }

  LineReader& lines_;
  TraceWriter& trace_;
  Provenance provenance_;
  std::unique_ptr<TextKernel> kernel_;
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
  const std::vector<std::string_view> known = first_words();
  std::size_t recognised = 0;
  const auto lines = first_lines(start);
  for (const std::string_view line : lines) {
    recognised += starts_instruction(Words(line)) || Words(line).take_from(known) ? 1 : 0;
  }
  return 2 * recognised >= lines.size();
}

void read_text_trace(LineReader& lines, TraceWriter& trace) {
  TextReader(lines, trace).read();
}

}  // namespace gpusim
