#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace passlens::npu {

inline constexpr std::string_view kSystemSections = "System_Config.";
inline constexpr std::string_view kMemorySections = "Memory_Mode.";

/// One `key = value` line.
struct Setting {
  /// In lower case.
  std::string key;
  std::string value;
  /// "board.ini: [System_Config.Board] Sram_clock_scale", to start a message with.
  std::string place;
};

/// The sections of a user's .ini in Vela's format, in front of the built-in ones.
class Configurations {
 public:
  /// An empty path, or Vela's name for its own file, gives the built-in sections alone.
  explicit Configurations(const std::string& path);

  /// The names that follow `prefix`, in the user's file or else among the built-in sections.
  std::vector<std::string> names(std::string_view prefix) const;
  bool user_defines(std::string_view prefix) const;
  /// The section's name as it is spelt there. Throws Error if there is no such section.
  std::string find(std::string_view prefix, std::string_view name) const;
  /// The section's settings, after those that it inherits.
  std::vector<Setting> settings(std::string_view prefix, std::string_view name) const;

 private:
  struct Section {
    std::string name;
    bool built_in = false;
    std::vector<Setting> settings;
  };
  void load(const std::string& text, bool built_in);
  const Section* lookup(std::string_view name) const;

  std::string path_;
  std::vector<Section> sections_;
};

}  // namespace passlens::npu
