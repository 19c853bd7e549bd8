#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/child_process.hpp"
#include "runtime/status.hpp"

namespace gpusim::runtime {

/// The running program, and what its client does on the server's orders during a call. These throw
/// ProgramEnded if it dies or the user interrupts.
class Program {
 public:
  /// Adds what the client needs to `start`. Throws InputError if it cannot be started.
  explicit Program(ChildProcess::Start start);

  /// Waits for the next call.
  protocol::ClientMessage next_call();
  void answer(Status status, const protocol::Values& results);
  /// Throws ProgramEnded if the user has interrupted. It is cheap enough to call very often.
  void check_interrupts();
  /// Has the program exit in the middle of its call.
  void stop();
  /// Waits for its end, which after an interruption or stop() is forced if it does not come soon.
  ExitStatus finish();

  bool has_called() const { return has_called_; }
  /// The signal that this process received, or 0.
  int interruption() { return interrupts_.signal(); }
  /// Where a signal struck, if the client could tell.
  const std::optional<protocol::ClientMessage>& fatal_signal() const { return fatal_signal_; }

  // A bad address crashes the program, as it would in CUDA's own runtime.
  void read(Word address, std::span<std::uint8_t> bytes);
  void write(Word address, std::span<const std::uint8_t> bytes);
  /// The same for rows, which are `pitch` apart here.
  void read(const protocol::Rows& rows, std::uint8_t* to, Word pitch);
  void write(const protocol::Rows& rows, const std::uint8_t* from, Word pitch);
  template <typename T>
  void write(Word address, const std::vector<T>& items) {
    write(address, {reinterpret_cast<const std::uint8_t*>(items.data()), items.size() * sizeof(T)});
  }
  /// Fills each of `arguments`, at the size that it has, from the program's array of pointers.
  void read_arguments(Word pointers, std::vector<std::vector<std::uint8_t>>& arguments);

  /// Zeroed memory that the program sees at `address`; null if there is no room for it.
  std::shared_ptr<std::uint8_t> map(Word address, Word bytes);
  void unmap(Word address, Word bytes);

  /// Calls function(data) in the program; with a stream, function(stream, status, data).
  void run(Word function, Word data, std::optional<Handle> stream = std::nullopt,
           Status status = Status::Success);
  /// Adds to the program's standard output, in order with what it prints itself, and flushes that.
  void print(std::string_view text);
  /// Adds to its standard error.
  void print_error(std::string_view text);

 private:
  using Clock = std::chrono::steady_clock;

  Program(ChildProcess::Start start, std::array<int, 2> sockets);

  std::shared_ptr<std::uint8_t> extend_file(Word bytes);
  void send(const protocol::Order& order);
  protocol::ClientMessage receive();
  /// Returns whether it succeeded.
  bool carry_out(const protocol::Order& order);
  template <typename Move>
  void for_each_window(const protocol::Rows& rows, Word pitch, Move move);

  Interrupts interrupts_;
  Descriptor socket_;
  std::optional<Descriptor> clients_socket_;
  Descriptor file_;
  Word file_bytes_ = 0;
  std::shared_ptr<std::uint8_t> window_;
  int output_;
  std::optional<ChildProcess> process_;
  std::optional<protocol::ClientMessage> fatal_signal_;
  Clock::time_point last_check_;
  bool has_called_ = false;
  bool is_in_call_ = false;
  bool is_stopped_ = false;
};

}  // namespace gpusim::runtime
