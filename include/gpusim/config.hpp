#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gpusim {

struct GpuConfig;

/// One key of a config, with its effective value.
struct Setting {
  /// Where a value comes from.
  enum class Source : std::uint8_t { Published, Measured, Fitted, Estimated, User, Default };

  std::string key;
  std::string value;  ///< As one would type it, with its unit.
  Source source = Source::User;
  bool is_text = false;  ///< False for a plain number or a boolean, which need no quotes in a file.
};

/// "published", "measured", "fitted", "estimated", "user" or "default".
std::string_view name_of(Setting::Source source);

/// What a key means.
struct ConfigKey {
  std::string_view name;
  std::string allowed;  ///< Its range or its choices, in words.
  std::string_view description;
};

/// The GPU to simulate. Every function throws InputError, naming the key and what is allowed.
class Config {
 public:
  /// Loads a built-in preset by its name, or else a file: TOML, a result in JSON, or a
  /// gpgpusim.config.
  static Config load(const std::string& name_or_path);
  static std::vector<std::string> preset_names();
  /// Every key, in the order of settings().
  static std::vector<ConfigKey> keys();

  /// Overrides one key. Whether the values fit together is left to check().
  void set(std::string_view key, std::string_view value,
           Setting::Source source = Setting::Source::User);
  /// Refuses values that do not fit together. Simulating does this too.
  void check() const;

  /// The preset's name, or the file's without its suffix.
  const std::string& name() const;
  /// The built-in preset that this config is, or else the nearest one that it extends.
  const std::string& preset() const;
  /// Whether that preset has been checked against the real GPU's counters.
  bool preset_validated() const;
  std::vector<Setting> settings() const;
  /// For a config imported from GPGPU-Sim: what was taken, adjusted and left out.
  const std::vector<std::string>& notes() const;

  /// The checked values. For the library's own use.
  GpuConfig gpu() const;

 private:
  struct Values;

  explicit Config(std::shared_ptr<const Values> values);

  std::shared_ptr<const Values> values_;
};

}  // namespace gpusim
