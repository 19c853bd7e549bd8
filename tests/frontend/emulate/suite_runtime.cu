// Runs a family of the validation suite, unchanged, with no GPU: this stands in for the CUDA
// runtime, and hands each launch to `gpusim trace`. suite_test.py builds it with clang.
//
//   family                          lists the cases
//   family CASE FOLDER COMMAND...   runs one, adding the launch's options to the command

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/case.hpp"

namespace suite {

std::vector<Case> chosen_cases();

void measure(const std::function<void()>& launch) {
  launch();
}

}  // namespace suite

namespace {

using Bytes = std::vector<char>;

struct Runtime {
  std::string folder;
  std::vector<std::string> command;
  std::map<const void*, std::string> names;
  std::map<const void*, Bytes> allocations;
  /// The sizes of each array, as "WIDTH,HEIGHT".
  std::map<const void*, std::string> array_sizes;
  std::map<cudaTextureObject_t, std::string> textures;
  /// What the kernel's buffers are written to, and must be read back from.
  std::map<Bytes*, std::string> dumps;
  unsigned arguments = 0;
  unsigned files = 0;

  void add(const std::string& option, const std::string& value) {
    command.insert(command.end(), {option, value});
  }

  std::string new_file() { return folder + "/" + std::to_string(files++) + ".bin"; }

  std::string saved(const void* data, size_t bytes) {
    const std::string path = new_file();
    std::ofstream(path, std::ios::binary).write(static_cast<const char*>(data), bytes);
    return "=file:" + path;
  }
};

/// Kernels are registered before main starts.
Runtime& runtime() {
  static Runtime instance;
  return instance;
}

std::string text_of(dim3 size) {
  return std::to_string(size.x) + "," + std::to_string(size.y) + "," + std::to_string(size.z);
}

void execute(std::vector<std::string> command) {
  std::vector<char*> words;
  for (std::string& word : command) {
    words.push_back(word.data());
  }
  words.push_back(nullptr);
  pid_t process = 0;
  int status = 0;
  if (posix_spawn(&process, words[0], nullptr, nullptr, words.data(), environ) != 0 ||
      waitpid(process, &status, 0) < 0 || status != 0) {
    throw std::runtime_error("gpusim trace failed");
  }
}

}  // namespace

template <>
cudaChannelFormatDesc cudaCreateChannelDesc<float>() {
  return {32, 0, 0, 0, cudaChannelFormatKindFloat};
}

extern "C" {

void** __cudaRegisterFatBinary(void* /*binary*/) {
  return nullptr;
}

void __cudaUnregisterFatBinary(void** /*handle*/) {}

void __cudaRegisterFunction(void** /*handle*/, const void* stub, const char* name) {
  runtime().names[stub] = name;
}

void __cudaRegisterVar(void** /*handle*/, const void* variable, const char* name) {
  runtime().names[variable] = name;
}

const char* cudaGetErrorString(cudaError_t /*error*/) {
  return "failed";
}

cudaError_t cudaMalloc(void** pointer, size_t size) {
  Bytes bytes(size);
  *pointer = bytes.data();
  runtime().allocations[*pointer] = std::move(bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void* pointer) {
  runtime().allocations.erase(pointer);
  return cudaSuccess;
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  memset(to, value, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/) {
  memcpy(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes,
                               size_t /*offset*/, cudaMemcpyKind /*kind*/) {
  runtime().add("--symbol", runtime().names.at(symbol) + "=byte[]" + runtime().saved(from, bytes));
  return cudaSuccess;
}

// The suite's arrays and textures hold floats.
cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* /*format*/,
                            size_t width, size_t height, unsigned /*flags*/) {
  cudaMalloc(array, width * height * sizeof(float));
  runtime().array_sizes[*array] = std::to_string(width) + "," + std::to_string(height);
  return cudaSuccess;
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return cudaFree(array);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t array, size_t /*x*/, size_t /*y*/, const void* from,
                                size_t pitch, size_t /*width*/, size_t rows, cudaMemcpyKind kind) {
  return cudaMemcpy(array, from, pitch * rows, kind);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* /*sampling*/, const void* /*view*/) {
  const void* texels = resource->resType == cudaResourceTypeArray ? resource->res.array.array
                                                                  : resource->res.linear.devPtr;
  const Bytes& bytes = runtime().allocations.at(texels);
  *object = ~reinterpret_cast<cudaTextureObject_t>(texels);
  runtime().textures[*object] = "texture:float[" + runtime().array_sizes[texels] + "]" +
                                runtime().saved(bytes.data(), bytes.size());
  return cudaSuccess;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t /*object*/) {
  return cudaSuccess;
}

cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t shared, cudaStream_t /*stream*/) {
  runtime().add("--grid", text_of(grid));
  runtime().add("--block", text_of(block));
  runtime().add("--shared", std::to_string(shared));
  return cudaSuccess;
}

cudaError_t cudaSetupArgument(const void* value, size_t size, size_t /*offset*/) {
  Runtime& state = runtime();
  ++state.arguments;
  unsigned long long bits = 0;
  memcpy(&bits, value, size);
  if (const auto found = state.allocations.find(reinterpret_cast<void*>(bits));
      found != state.allocations.end()) {
    Bytes& bytes = found->second;
    state.add("--arg", "byte[]" + state.saved(bytes.data(), bytes.size()));
    state.dumps[&bytes] = state.new_file();
    state.add("--dump", std::to_string(state.arguments) + "=" + state.dumps[&bytes]);
  } else if (state.textures.contains(bits)) {
    state.add("--arg", state.textures[bits]);
  } else {
    state.add("--arg", "u" + std::to_string(8 * size) + ":" + std::to_string(bits));
  }
  return cudaSuccess;
}

cudaError_t cudaLaunch(const void* stub) {
  runtime().add("--kernel", runtime().names.at(stub));
  execute(runtime().command);
  for (const auto& [bytes, path] : runtime().dumps) {
    std::ifstream(path, std::ios::binary).read(bytes->data(), bytes->size());
  }
  return cudaSuccess;
}
}

int main(int argc, char** argv) {
  for (const suite::Case& each : suite::chosen_cases()) {
    if (argc < 4) {
      std::cout << each.name << '\n';
    } else if (each.name == argv[1]) {
      runtime().folder = argv[2];
      runtime().command.assign(argv + 3, argv + argc);
      try {
        each.run();
        return 0;
      } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
      }
    }
  }
  return argc < 4 ? 0 : 1;
}
