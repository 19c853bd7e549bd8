// Carries calls to the server, obeys its orders, and tells it where a signal strikes.
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>
#include <unwind.h>

#include "client.hpp"

namespace gpusim::client {
namespace {

constexpr int kRefusedStatus = 2;

struct Connection {
  int socket;
  int file;
  char* window;
  bool is_forked;
  bool uses_runtime;
  uint64_t threads;
  uint64_t load_bias;
  uint64_t code_end;  ///< Of the executable, less its load bias.
};

struct ThisThread {
  uint64_t number;
  const char* called_as;
  const char* in_call;  ///< The call whose orders it is obeying.
  bool per_thread_stream;
};

// Constructors of the program's may call before this file's would run, so these have none.
Connection connection;
thread_local ThisThread this_thread;
bool always_per_thread_stream;
pthread_once_t connected = PTHREAD_ONCE_INIT;
pthread_mutex_t one_call_at_a_time = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

[[noreturn]] void give_up(const char* message) {
  fflush(nullptr);
  fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
  _exit(kRefusedStatus);
}

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* target) {
  ClientMessage& message = *static_cast<ClientMessage*>(target);
  // A signal's frame has the instruction itself, where the others have the one after a call.
  int is_exact = 0;
  const uint64_t address = _Unwind_GetIPInfo(context, &is_exact) - connection.load_bias;
  if (address < connection.code_end) {
    message.frames[message.frame_count++] = address + is_exact;
  }
  return message.frame_count < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void send_message(const ClientMessage& message) {
  const size_t unused = kMostValueBytes - message.arguments.size;
  while (send(connection.socket, &message, sizeof message - unused, MSG_NOSIGNAL) < 0 &&
         errno == EINTR) {
  }
}

void receive_order(Order& order) {
  ssize_t received = 0;
  do {
    received = recv(connection.socket, &order, sizeof order, 0);
  } while (received < 0 && errno == EINTR);
  if (received <= 0) {
    give_up("the connection to gpusim is lost");
  }
}

void report_signal(int signal, siginfo_t* info, void* /*context*/) {
  if (!connection.is_forked) {
    ClientMessage message{};
    message.kind = ClientMessage::Kind::Signal;
    message.signal = signal;
    message.address = address_of(info->si_addr);
    if (this_thread.in_call != nullptr) {
      strncpy(message.api, this_thread.in_call, sizeof message.api - 1);
    }
    _Unwind_Backtrace(add_frame, &message);
    send_message(message);
    // What was printed last is the best clue to a crash. Taking the stream's lock could hang.
    fflush_unlocked(stdout);
  }
  raise(signal);
}

/// A handler of the program's own, or of a sanitizer's, is left in place.
void watch_signals() {
  static char spare_stack[1 << 17];
  const stack_t stack{spare_stack, 0, sizeof spare_stack};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = report_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  sigfillset(&action.sa_mask);
  const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGINT, SIGTERM};
  for (const int signal : signals) {
    struct sigaction previous {};
    if (sigaction(signal, nullptr, &previous) == 0 && previous.sa_handler == SIG_DFL) {
      sigaction(signal, &action, nullptr);
    }
  }
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

int find_executable(dl_phdr_info* object, size_t /*size*/, void* /*data*/) {
  connection.load_bias = object->dlpi_addr;
  for (int each = 0; each < object->dlpi_phnum; ++each) {
    if (const auto& segment = object->dlpi_phdr[each]; segment.p_type == PT_LOAD) {
      connection.code_end = segment.p_vaddr + segment.p_memsz;
    }
  }
  return 1;
}

void leave_parents_connection() {
  connection.is_forked = true;
  close(connection.socket);
}

void open_connection() {
  const char* const setting = getenv(kVariable);
  if (setting == nullptr) {
    fprintf(stderr,
            "%s: this program is linked with gpusim's CUDA runtime. Start it with\n"
            "  gpusim run %s [-- ARGUMENTS]\n",
            program_invocation_short_name, program_invocation_name);
    _exit(kRefusedStatus);
  }
  int version = 0;
  if (sscanf(setting, "%d %d %d", &version, &connection.socket, &connection.file) != 3 ||
      version != kVersion) {
    give_up("another version of gpusim linked this program; link it again");
  }
  unsetenv(kVariable);
  void* const window =
      mmap(nullptr, kWindowBytes, PROT_READ | PROT_WRITE, MAP_SHARED, connection.file, 0);
  if (window == MAP_FAILED) {
    give_up("cannot share memory with gpusim");
  }
  connection.window = static_cast<char*>(window);
  fcntl(connection.socket, F_SETFD, FD_CLOEXEC);
  fcntl(connection.file, F_SETFD, FD_CLOEXEC);
  dl_iterate_phdr(find_executable, nullptr);
  pthread_atfork(nullptr, nullptr, leave_parents_connection);
  watch_signals();
}

void move_rows(const Rows& rows, bool to_window) {
  for (uint64_t row = 0; row < rows.count; ++row) {
    char* const own = reinterpret_cast<char*>(rows.address + row * rows.pitch);
    char* const shared = connection.window + row * rows.width;
    memcpy(to_window ? shared : own, to_window ? own : shared, rows.width);
  }
}

void gather_arguments(const Rows& rows) {
  const auto* const places = reinterpret_cast<const Range*>(connection.window);
  for (uint64_t each = 0; each < rows.count; ++each) {
    memcpy(connection.window + places[each].address, reinterpret_cast<void**>(rows.address)[each],
           places[each].bytes);
  }
}

bool map_pages(const Order& order) {
  void* const wanted = reinterpret_cast<void*>(order.rows.address);
  void* const given = mmap(wanted, order.rows.width, PROT_READ | PROT_WRITE, MAP_SHARED,
                           connection.file, static_cast<off_t>(order.offset));
  if (given != wanted && given != MAP_FAILED) {
    munmap(given, order.rows.width);
  }
  return given == wanted;
}

void run_function(const Order& order) {
  const ThisThread before = this_thread;
  this_thread = {before.number};
  void* const data = reinterpret_cast<void*>(order.data);
  if (order.is_stream_callback) {
    reinterpret_cast<cudaStreamCallback_t>(order.function)(
        reinterpret_cast<cudaStream_t>(order.stream), static_cast<cudaError_t>(order.status), data);
  } else {
    reinterpret_cast<cudaHostFn_t>(order.function)(data);
  }
  this_thread = before;
}

/// Returns whether it succeeded.
bool obey(const Order& order) {
  switch (order.kind) {
    case Order::Kind::Read:
    case Order::Kind::Write:
      move_rows(order.rows, order.kind == Order::Kind::Read);
      return true;
    case Order::Kind::ReadArguments:
      gather_arguments(order.rows);
      return true;
    case Order::Kind::Map:
      return map_pages(order);
    case Order::Kind::Unmap:
      return munmap(reinterpret_cast<void*>(order.rows.address), order.rows.width) == 0;
    case Order::Kind::RunFunction:
      run_function(order);
      return true;
    case Order::Kind::Print:
      fwrite(connection.window, 1, order.rows.width, stdout);
      return fflush(stdout) == 0;
    default:
      fflush(nullptr);
      _exit(order.status);
  }
}

void store_results(const Values& results) {
  for (const uint8_t* next = results.bytes; next < results.bytes + results.size;) {
    void* target = nullptr;
    uint32_t size = 0;
    memcpy(&target, next + sizeof size, sizeof target);
    next += sizeof size + sizeof target;
    memcpy(&size, next, sizeof size);
    memcpy(target, next + sizeof size, size);
    next += sizeof size + size;
  }
}

cudaError_t converse(const ClientMessage& request) {
  send_message(request);
  Order order;
  for (receive_order(order); order.kind != Order::Kind::Return; receive_order(order)) {
    ClientMessage done;
    done.kind = ClientMessage::Kind::Done;
    done.failed = !obey(order);
    send_message(done);
  }
  store_results(order.results);
  return static_cast<cudaError_t>(order.status);
}

}  // namespace

/// It is exported, so that where a program and its shared library each have a client, one connects.
__attribute__((noinline)) void connect_once() {
  pthread_once(&connected, open_connection);
}

__attribute__((constructor(101))) static void connect_at_start() {
  connect_once();
}

void append_bytes(Values& values, const void* bytes, uint32_t size) {
  if (values.size + sizeof size + size > kMostValueBytes) {
    give_up("a call's arguments do not fit in a message");
  }
  memcpy(values.bytes + values.size, &size, sizeof size);
  memcpy(values.bytes + values.size + sizeof size, bytes, size);
  values.size += static_cast<uint32_t>(sizeof size + size);
}

cudaError_t send_call(const char* api, const char* operation, const Values& arguments) {
  const int error_number = errno;
  connect_once();
  if (connection.is_forked) {
    give_up("gpusim serves one process, and this one was made by fork()");
  }
  const char* const outer_call = this_thread.in_call;
  this_thread.in_call = this_thread.called_as != nullptr ? this_thread.called_as : api;
  ClientMessage request{};
  request.per_thread_stream = always_per_thread_stream || this_thread.per_thread_stream;
  strncpy(request.api, this_thread.in_call, sizeof request.api - 1);
  strncpy(request.operation, operation, sizeof request.operation - 1);
  request.arguments = arguments;
  _Unwind_Backtrace(add_frame, &request);

  pthread_mutex_lock(&one_call_at_a_time);
  if (this_thread.number == 0) {
    this_thread.number = ++connection.threads;
  }
  request.thread = this_thread.number;
  connection.uses_runtime = connection.uses_runtime || strncmp(request.api, "cuda", 4) == 0;
  const cudaError_t status = converse(request);
  pthread_mutex_unlock(&one_call_at_a_time);
  this_thread.in_call = outer_call;
  errno = error_number;
  return status;
}

void note_runtime_call() {
  pthread_mutex_lock(&one_call_at_a_time);
  connection.uses_runtime = true;
  pthread_mutex_unlock(&one_call_at_a_time);
}

bool uses_runtime() {
  return connection.uses_runtime;
}

CalledAs::CalledAs(const char* api) : previous_(this_thread.called_as) {
  this_thread.called_as = previous_ != nullptr ? previous_ : api;
}

CalledAs::~CalledAs() {
  this_thread.called_as = previous_;
}

PerThreadStream::PerThreadStream() : previous_(this_thread.per_thread_stream) {
  this_thread.per_thread_stream = true;
}

PerThreadStream::~PerThreadStream() {
  this_thread.per_thread_stream = previous_;
}

}  // namespace gpusim::client

/// The stand-in headers call this for CUDA_API_PER_THREAD_DEFAULT_STREAM.
extern "C" int gpusim_use_per_thread_streams() {
  always_per_thread_stream = true;
  return 0;
}

extern "C" void gpusim_refuse(const char* name) {
  call(name, "refuse", text(name));
  give_up("a stream's host function calls a function that gpusim does not have");
}
