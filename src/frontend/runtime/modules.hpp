#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "emulate/launch/loaded_module.hpp"
#include "runtime/call.hpp"
#include "runtime/handles.hpp"

namespace gpusim::runtime {

/// What every module is loaded with.
struct Loading {
  CompileOptions options;
  Code code = Code::Best;
  std::uint32_t architecture = 0;  ///< The GPU's.
  ptx::Memory& memory;
};

/// The device code of one source file, or of several that were linked.
class Module {
 public:
  /// `image` is a fatbin, a cubin or PTX text. It is not looked at until it is needed.
  Module(std::string image, const Loading& loading) : image_(std::move(image)), loading_(loading) {}

  /// Throws InputError if the image holds nothing that gpusim can execute.
  ptx::LoadedModule& loaded();
  /// Forgets its variables' values.
  void unload() { loaded_.reset(); }

 private:
  std::string image_;
  const Loading& loading_;
  std::unique_ptr<ptx::LoadedModule> loaded_;
};

struct Function {
  std::shared_ptr<Module> module;
  std::string name;   ///< Mangled.
  Handle handle = 0;  ///< What the program calls it.
  /// From cudaFuncSetAttribute.
  std::optional<std::uint32_t> most_dynamic_shared_bytes;
  std::int32_t carve_out = -1;
  bool allows_large_clusters = false;
  Dim3 cluster{0, 0, 0};

  const ptx::KernelTraits& traits() const { return module->loaded().traits(name); }
  std::optional<Dim3> required_cluster() const {
    return cluster.volume() != 0 ? cluster : traits().required_cluster;
  }
};

struct Symbol {
  std::shared_ptr<Module> module;
  std::string name;
};

class Modules {
 public:
  explicit Modules(Loading loading) : loading_(std::move(loading)) {}

  Handle add(std::string image);
  const std::shared_ptr<Module>& at(Handle module) const { return modules_.share(module); }

  /// `host` is the address by which the program names it. With none, it is given a handle.
  Function& add_function(Handle module, const std::string& name, Word host = 0);
  Function& function(Handle handle);

  /// Where two modules register one address, as they do for a template, the first stands.
  void add_symbol(Handle module, const std::string& name, Word host);
  const Symbol* find_symbol(Word host) const;
  /// Throws CudaError if there is none.
  const Symbol& symbol(Word host) const;

  /// As cudaDeviceReset does, but for the modules in which `kept` has a symbol.
  void reset(const std::vector<Word>& kept);

 private:
  Loading loading_;
  Handles<Module> modules_;
  std::map<Handle, Function> functions_;
  Handle last_function_ = 0;
  std::map<Word, Symbol> symbols_;
};

/// Lets a handler take a Function& for a kernel's address or handle.
template <>
struct Argument<Function> {
  static Function& read(Call& call);
};

}  // namespace gpusim::runtime
