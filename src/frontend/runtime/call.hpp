// One call from the program, and the table of handlers that serve calls.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "runtime/program.hpp"
#include "runtime/status.hpp"

namespace gpusim::runtime {

class Device;

/// Which function the program called, and from where.
struct Origin {
  std::string api;
  std::vector<std::uint64_t> frames;

  /// False for the driver API, which has its own names for errors and keeps no last one.
  bool is_runtime_call() const { return api.starts_with("cuda") || api.starts_with("__cuda"); }
};

Origin origin_of(const protocol::ClientMessage& message);

class Call {
 public:
  Call(Device& served, Program& caller, const protocol::ClientMessage& message);

  /// The bytes of the next argument, which must have that size.
  const std::uint8_t* next_argument(std::size_t bytes);
  /// Has the client store a result when the call returns, even if it fails.
  void add_result(Word address, const void* bytes, std::size_t size);
  const protocol::Values& results() const { return results_; }

  Device& device;
  Program& program;
  const Origin origin;
  const Word thread;
  const bool per_thread_stream;

 private:
  std::span<const std::uint8_t> arguments_;
  protocol::Values results_;
};

/// Reads a handler's parameter from the call. Specialise it to let a handler take an object where
/// the client passes a handle.
template <typename T>
struct Argument {
  static T read(Call& call) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::conditional_t<std::is_class_v<T>, T, Word> value;
    std::memcpy(&value, call.next_argument(sizeof value), sizeof value);
    return static_cast<T>(value);
  }
};

/// A result, which the client passes as out(pointer). Assigning does nothing if that is null.
template <typename T>
class OptionalOut {
 public:
  OptionalOut(Call& call, protocol::Range target) : call_(call), target_(target) {}

  explicit operator bool() const { return target_.address != 0; }

  OptionalOut& operator=(const T& value) {
    if constexpr (std::is_class_v<T>) {
      store(&value, sizeof value);
    } else {
      const auto wide =
          static_cast<std::conditional_t<std::is_floating_point_v<T>, T, Word>>(value);
      store(&wide, sizeof wide);
    }
    return *this;
  }

 private:
  void store(const void* bytes, std::size_t size) {
    if (*this) {
      call_.add_result(target_.address, bytes, std::min<std::size_t>(size, target_.bytes));
    }
  }

  Call& call_;
  protocol::Range target_;
};

/// The same, but a null pointer fails the call before its handler runs.
template <typename T>
struct Out : OptionalOut<T> {
  using OptionalOut<T>::OptionalOut;
  using OptionalOut<T>::operator=;
};

template <typename T>
struct Argument<OptionalOut<T>> {
  static OptionalOut<T> read(Call& call) { return {call, Argument<protocol::Range>::read(call)}; }
};

template <typename T>
struct Argument<Out<T>> {
  static Out<T> read(Call& call) {
    const auto target = Argument<protocol::Range>::read(call);
    require(target.address != 0);
    return {call, target};
  }
};

template <typename Container>
Container read_items(Call& call) {
  const auto range = Argument<protocol::Range>::read(call);
  require(range.address != 0 || range.bytes == 0);
  Container items;
  items.resize(range.bytes / sizeof(typename Container::value_type));
  call.program.read(range.address, {reinterpret_cast<std::uint8_t*>(items.data()), range.bytes});
  return items;
}

template <>
struct Argument<std::string> {
  static std::string read(Call& call) { return read_items<std::string>(call); }
};

template <typename T>
struct Argument<std::vector<T>> {
  static std::vector<T> read(Call& call) { return read_items<std::vector<T>>(call); }
};

class Api {
 public:
  /// What a call does once a kernel's fault has been reported to the program.
  enum class AfterFault : std::uint8_t { Fails, Works };

  struct Handler {
    std::function<void(Call&)> serve;
    AfterFault after_fault = AfterFault::Fails;
  };

  /// A handler returns nothing for success, and throws CudaError to fail. For a lambda, write +[].
  template <typename... Parameters>
  void add(const std::string& operation, void (*handler)(Call&, Parameters...),
           AfterFault after_fault = AfterFault::Fails) {
    handlers_[operation] = {[handler](Call& call) {
                              // Braces read the arguments in order.
                              std::tuple<Call&, Read<Parameters>...> arguments{
                                  call, Argument<std::remove_cvref_t<Parameters>>::read(call)...};
                              std::apply(handler, std::move(arguments));
                            },
                            after_fault};
  }

  /// Throws InputError if there is none.
  const Handler& find(std::string_view operation) const;

 private:
  template <typename Parameter>
  using Read = decltype(Argument<std::remove_cvref_t<Parameter>>::read(std::declval<Call&>()));

  std::map<std::string, Handler, std::less<>> handlers_;
};

}  // namespace gpusim::runtime
