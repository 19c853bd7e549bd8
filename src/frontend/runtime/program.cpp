#include "runtime/program.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "base/bits.hpp"

namespace gpusim::runtime {
namespace {

using protocol::ClientMessage;
using protocol::kWindowBytes;
using protocol::Order;
using protocol::Rows;

/// How long a program that is told to end may take to flush its output.
constexpr std::chrono::seconds kTimeToEnd{1};
constexpr std::chrono::milliseconds kInterruptInterval{20};

std::array<int, 2> open_socket_pair() {
  std::array<int, 2> sockets{-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data());
  return sockets;
}

Word page_bytes() {
  return static_cast<Word>(sysconf(_SC_PAGESIZE));
}

/// The whole pages that hold a range.
Rows pages_of(Word address, Word bytes) {
  const Word first = address - address % page_bytes();
  return {.address = first, .width = round_up(address + bytes - first, page_bytes())};
}

/// Output that cannot be written is dropped, as the program's own would be.
void write_all(int descriptor, std::string_view text) {
  for (ssize_t written = 1; !text.empty() && written > 0;) {
    written = write(descriptor, text.data(), text.size());
    text.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
}

}  // namespace

Program::Program(ChildProcess::Start start) : Program(std::move(start), open_socket_pair()) {}

Program::Program(ChildProcess::Start start, std::array<int, 2> sockets)
    : socket_(sockets[0]),
      clients_socket_(std::in_place, sockets[1]),
      file_(memfd_create("gpusim", MFD_CLOEXEC)),
      window_(extend_file(kWindowBytes)),
      output_(start.output) {
  if (!window_) {
    throw std::system_error(errno, std::generic_category(), "cannot share memory with the program");
  }
  start.variable = fmt::format("{}={} {} {}", protocol::kVariable, protocol::kVersion, sockets[1],
                               file_.number());
  start.inherited = {sockets[1], file_.number()};
  process_.emplace(start);
  clients_socket_.reset();
}

std::shared_ptr<std::uint8_t> Program::extend_file(Word bytes) {
  if (ftruncate(file_.number(), static_cast<off_t>(file_bytes_ + bytes)) != 0) {
    return nullptr;
  }
  void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(),
                           static_cast<off_t>(file_bytes_));
  if (pages == MAP_FAILED) {
    return nullptr;
  }
  file_bytes_ += bytes;
  return {static_cast<std::uint8_t*>(pages), [bytes](std::uint8_t* start) {
            madvise(start, bytes, MADV_REMOVE);
            munmap(start, bytes);
          }};
}

void Program::send(const Order& order) {
  const std::size_t unused = protocol::kMostValueBytes - order.results.size;
  // If the program has died, the next receive() finds out.
  while (::send(socket_.number(), &order, sizeof order - unused, MSG_NOSIGNAL) < 0 &&
         errno == EINTR) {
  }
}

ClientMessage Program::receive() {
  std::array<pollfd, 2> awaited{
      {{socket_.number(), POLLIN, 0}, {interrupts_.descriptor(), POLLIN, 0}}};
  while (poll(awaited.data(), awaited.size(), -1) < 0 && errno == EINTR) {
  }
  ClientMessage message{};
  const bool has_come =
      awaited[1].revents == 0 && recv(socket_.number(), &message, sizeof message, 0) > 0;
  if (has_come && message.kind != ClientMessage::Kind::Signal) {
    return message;
  }
  if (has_come) {
    fatal_signal_ = message;
  }
  is_in_call_ = false;
  throw ProgramEnded{};
}

ClientMessage Program::next_call() {
  ClientMessage call = receive();
  has_called_ = true;
  is_in_call_ = true;
  return call;
}

void Program::answer(Status status, const protocol::Values& results) {
  is_in_call_ = false;
  send({.status = static_cast<std::int32_t>(status), .results = results});
}

bool Program::carry_out(const Order& order) {
  send(order);
  ClientMessage message = receive();
  // A host function may make no CUDA call.
  for (; message.kind == ClientMessage::Kind::Call; message = receive()) {
    send({.status = static_cast<std::int32_t>(Status::NotPermitted)});
  }
  return !message.failed;
}

void Program::check_interrupts() {
  if (const Clock::time_point now = Clock::now(); now - last_check_ > kInterruptInterval) {
    last_check_ = now;
    if (interrupts_.signal() != 0) {
      throw ProgramEnded{};
    }
  }
}

void Program::stop() {
  is_stopped_ = true;
  is_in_call_ = false;
  send({.kind = Order::Kind::Exit, .status = EXIT_FAILURE});
}

ExitStatus Program::finish() {
  is_in_call_ = false;
  std::optional<Clock::time_point> deadline;
  for (int wait_ms = 1; !process_->status(); wait_ms = std::min(wait_ms + 1, 50)) {
    if (!deadline && (is_stopped_ || interruption() != 0)) {
      deadline = Clock::now() + kTimeToEnd;
      process_->send(interruption());
    }
    if (deadline && Clock::now() > *deadline) {
      break;
    }
    poll(nullptr, 0, wait_ms);
  }
  const ExitStatus status = process_->kill();
  for (ClientMessage message{};
       !fatal_signal_ && recv(socket_.number(), &message, sizeof message, MSG_DONTWAIT) > 0;) {
    if (message.kind == ClientMessage::Kind::Signal) {
      fatal_signal_ = message;
    }
  }
  return status;
}

/// Calls move(piece, offset) for pieces of the rows that each fit in the window. `offset` is where
/// the piece starts among rows that are `pitch` apart.
template <typename Move>
void Program::for_each_window(const Rows& rows, Word pitch, Move move) {
  const Word rows_at_once = std::max<Word>(kWindowBytes / std::max<Word>(rows.width, 1), 1);
  for (Word row = 0; row < rows.count; row += rows_at_once) {
    for (Word column = 0; column < rows.width; column += kWindowBytes) {
      move(Rows{rows.address + row * rows.pitch + column,
                std::min(rows.width - column, kWindowBytes),
                std::min(rows.count - row, rows_at_once), rows.pitch},
           row * pitch + column);
    }
  }
}

void Program::read(const Rows& rows, std::uint8_t* to, Word pitch) {
  for_each_window(rows, pitch, [&](const Rows& piece, Word offset) {
    carry_out({.kind = Order::Kind::Read, .rows = piece});
    for (Word row = 0; row < piece.count; ++row) {
      std::memcpy(to + offset + row * pitch, window_.get() + row * piece.width, piece.width);
    }
  });
}

void Program::write(const Rows& rows, const std::uint8_t* from, Word pitch) {
  for_each_window(rows, pitch, [&](const Rows& piece, Word offset) {
    for (Word row = 0; row < piece.count; ++row) {
      std::memcpy(window_.get() + row * piece.width, from + offset + row * pitch, piece.width);
    }
    carry_out({.kind = Order::Kind::Write, .rows = piece});
  });
}

void Program::read(Word address, std::span<std::uint8_t> bytes) {
  read({address, bytes.size()}, bytes.data(), 0);
}

void Program::write(Word address, std::span<const std::uint8_t> bytes) {
  write({address, bytes.size()}, bytes.data(), 0);
}

void Program::read_arguments(Word pointers, std::vector<std::vector<std::uint8_t>>& arguments) {
  std::vector<protocol::Range> places;
  Word end = arguments.size() * sizeof(protocol::Range);
  for (const std::vector<std::uint8_t>& argument : arguments) {
    places.push_back({end, argument.size()});
    end += argument.size();
  }
  require(end <= kWindowBytes);
  std::memcpy(window_.get(), places.data(), places.size() * sizeof(protocol::Range));
  carry_out(
      {.kind = Order::Kind::ReadArguments, .rows = {.address = pointers, .count = places.size()}});
  for (std::size_t each = 0; each < places.size(); ++each) {
    std::copy_n(window_.get() + places[each].address, places[each].bytes, arguments[each].begin());
  }
}

std::shared_ptr<std::uint8_t> Program::map(Word address, Word bytes) {
  const Rows pages = pages_of(address, bytes);
  const Word offset = file_bytes_;
  const std::shared_ptr<std::uint8_t> ours = extend_file(pages.width);
  if (!ours || !carry_out({.kind = Order::Kind::Map, .rows = pages, .offset = offset})) {
    return nullptr;
  }
  return {ours, ours.get() + (address - pages.address)};
}

void Program::unmap(Word address, Word bytes) {
  carry_out({.kind = Order::Kind::Unmap, .rows = pages_of(address, bytes)});
}

void Program::run(Word function, Word data, std::optional<Handle> stream, Status status) {
  carry_out({.kind = Order::Kind::RunFunction,
             .is_stream_callback = stream.has_value(),
             .status = static_cast<std::int32_t>(status),
             .function = function,
             .data = data,
             .stream = stream.value_or(0)});
}

void Program::print(std::string_view text) {
  if (!is_in_call_) {
    write_all(output_, text);
    return;
  }
  do {
    const std::size_t bytes = text.copy(reinterpret_cast<char*>(window_.get()), kWindowBytes);
    carry_out({.kind = Order::Kind::Print, .rows = {.width = bytes}});
    text.remove_prefix(bytes);
  } while (!text.empty());
}

void Program::print_error(std::string_view text) {
  print("");
  write_all(STDERR_FILENO, text);
}

}  // namespace gpusim::runtime
