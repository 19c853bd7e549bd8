#pragma once

#include <sanitizer.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace gpusim::capture::tracer {

/// The program's modules. Each is patched only while its kernels are wanted, so that the others run
/// at their own speed. Not thread-safe.
class Modules {
 public:
  void on_loaded(const Sanitizer_ResourceModuleData& data);
  void on_unloading(CUmodule module);
  void on_context_ending(CUcontext context);

  /// The loaded modules that define a kernel of that name.
  const std::vector<CUmodule>& with_kernel(const std::string& name);

  bool is_patched(CUmodule module) const;
  bool any_can_be_unpatched() const;
  void patch(CUmodule handle);
  /// Does nothing to a module that a graph may use.
  void unpatch(CUmodule handle);
  /// A graph keeps the code that it was made with, so all that it might launch stays patched.
  void patch_all_for_good();

  /// Puts the module's code in the spool, once, and returns the name of the file.
  const std::string& save(CUmodule handle);

 private:
  struct Module {
    CUcontext context = nullptr;
    std::uint64_t number = 0;  ///< In the order of loading, from 1.
    std::vector<char> cubin;
    std::string file;
    bool patched = false;
    bool stays_patched = false;
  };

  struct Search {
    std::uint64_t modules_loaded = 0;  ///< When it was made.
    std::vector<CUmodule> found;
  };

  Module& find(CUmodule module);

  std::map<CUmodule, Module> modules_;
  std::map<std::string, Search> searches_;
  std::uint64_t modules_loaded_ = 0;
  std::set<CUcontext> contexts_with_patches_;
};

}  // namespace gpusim::capture::tracer
