#include "npu/configurations.h"

#define SI_NO_CONVERSION
#include <SimpleIni.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace passlens::npu {
namespace {

constexpr std::string_view kVelaOwnFile = "Arm/vela.ini";
constexpr std::uintmax_t kLargestFile = 1 << 20;

/// The systems that Vela 5.2 ships with, under its names for them.
constexpr const char* kBuiltIn = R"(
[Part.Sram]
axi0_port=Sram
Sram_burst_length=32
Sram_read_latency=32
Sram_write_latency=32
Sram_max_reads=8
Sram_max_writes=8
[Part.Flash]
inherit=Part.Sram
axi1_port=OffChipFlash
OffChipFlash_clock_scale=0.0625
OffChipFlash_burst_length=128
OffChipFlash_read_latency=64
OffChipFlash_write_latency=0
OffChipFlash_max_reads=2
OffChipFlash_max_writes=0
[Part.Dram]
inherit=Part.Sram
axi1_port=Dram
Dram_burst_length=128
Dram_read_latency=500
Dram_write_latency=250
Dram_max_reads=24
Dram_max_writes=12

[System_Config.Ethos_U55_Deep_Embedded]
inherit=Part.Flash
core_clock=200e6
[System_Config.Ethos_U55_High_End_Embedded]
inherit=Part.Flash
core_clock=500e6
Sram_max_reads=4
Sram_max_writes=4
OffChipFlash_clock_scale=0.125
[System_Config.Ethos_U65_Embedded]
inherit=Part.Flash
core_clock=500e6
[System_Config.Ethos_U65_Mid_End]
inherit=Part.Dram
core_clock=500e6
Dram_clock_scale=0.46875
Dram_max_reads=12
Dram_max_writes=6
[System_Config.Ethos_U65_High_End]
inherit=Part.Dram
core_clock=1e9
Sram_max_reads=16
Sram_max_writes=16
Dram_clock_scale=0.234375
[System_Config.Ethos_U65_Client_Server]
inherit=System_Config.Ethos_U65_High_End
Dram_clock_scale=0.75
[System_Config.Ethos_U85_SYS_Flash_Low]
inherit=System_Config.Ethos_U85_SYS_Flash_High
core_clock=200e6
Sram_read_latency=8
Sram_write_latency=8
OffChipFlash_read_latency=32
[System_Config.Ethos_U85_SYS_Flash_High]
inherit=Part.Flash
core_clock=500e6
Sram_ports_used=2
Sram_burst_length=64
[System_Config.Ethos_U85_SYS_DRAM_Low]
inherit=Part.Dram
core_clock=500e6
Sram_ports_used=2
Sram_burst_length=64
Sram_read_latency=16
Sram_write_latency=16
Dram_clock_scale=0.46875
[System_Config.Ethos_U85_SYS_DRAM_Mid]
inherit=Part.Dram
core_clock=1e9
Sram_ports_used=2
Sram_burst_length=64
Dram_clock_scale=0.75
Dram_max_reads=64
Dram_max_writes=32
[System_Config.Ethos_U85_SYS_DRAM_High]
inherit=System_Config.Ethos_U85_SYS_DRAM_Mid
Sram_ports_used=4
Dram_ports_used=2

[Memory_Mode.Sram_Only]
const_mem_area=Axi0
arena_mem_area=Axi0
cache_mem_area=Axi0
[Memory_Mode.Shared_Sram]
inherit=Memory_Mode.Sram_Only
const_mem_area=Axi1
[Memory_Mode.Dedicated_Sram]
inherit=Memory_Mode.Shared_Sram
arena_mem_area=Axi1
[Memory_Mode.Dedicated_Sram_256KB]
inherit=Memory_Mode.Dedicated_Sram
arena_cache_size=262144
[Memory_Mode.Dedicated_Sram_384KB]
inherit=Memory_Mode.Dedicated_Sram
arena_cache_size=393216
[Memory_Mode.Dedicated_Sram_512KB]
inherit=Memory_Mode.Dedicated_Sram
arena_cache_size=524288
)";

/// Without a trailing comment, blanks or quotes.
std::string bare(std::string_view value) {
  constexpr std::string_view kWrapping = " \t\"'";
  value = value.substr(0, value.find_first_of(";#"));
  const auto first = value.find_first_not_of(kWrapping);
  if (first == std::string_view::npos) return {};
  return std::string(value.substr(first, value.find_last_not_of(kWrapping) + 1 - first));
}

bool has_prefix(std::string_view name, std::string_view prefix) {
  return lower_case(name).starts_with(lower_case(prefix));
}

}  // namespace

Configurations::Configurations(const std::string& path) : path_(path) {
  std::error_code ignored;
  if (!path.empty() && (path != kVelaOwnFile || std::filesystem::exists(path, ignored))) {
    if (const auto size = std::filesystem::file_size(path, ignored); !ignored && size > kLargestFile)
      fail("{}: too large for a Vela configuration; the limit is {}", path, short_bytes(kLargestFile));
    const std::string text = read_file(path);
    if (text.find('\0') != std::string::npos) fail("{}: not UTF-8 text; save it as UTF-8", path);
    load(text, false);
    if (!user_defines(kSystemSections) && !user_defines(kMemorySections))
      fail("{}: no [{}NAME] or [{}NAME] section", path, kSystemSections, kMemorySections);
  }
  load(kBuiltIn, true);
}

void Configurations::load(const std::string& text, bool built_in) {
  CSimpleIniA ini(/*a_bIsUtf8=*/true);
  // A line without '=' then becomes a key, to be reported as unknown instead of skipped.
  ini.SetAllowKeyOnly();
  if (ini.LoadData(text) < 0) fail("{}: not an .ini file", path_);
  CSimpleIniA::TNamesDepend names;
  ini.GetAllSections(names);
  names.sort(CSimpleIniA::Entry::LoadOrder());
  for (const auto& name : names) {
    Section& section = sections_.emplace_back(Section{name.pItem, built_in, {}});
    for (const auto& [key, value] : *ini.GetSection(name.pItem)) {
      // Python's format, which is Vela's, also allows "key: value".
      const std::string_view line = key.pItem;
      const std::size_t colon = line.find(':');
      const std::string own_key = bare(line.substr(0, colon));
      const std::string_view text = colon != std::string_view::npos ? line.substr(colon + 1)
                                    : value != nullptr              ? value
                                                                    : "";
      section.settings.push_back(
          {lower_case(own_key), bare(text),
           printable(fmt::format("{}[{}] {}", built_in ? "" : path_ + ": ", name.pItem, own_key))});
    }
  }
}

const Configurations::Section* Configurations::lookup(std::string_view name) const {
  const std::string wanted = lower_case(name);
  const auto found = std::find_if(sections_.begin(), sections_.end(),
                                  [&](const Section& section) { return lower_case(section.name) == wanted; });
  return found == sections_.end() ? nullptr : &*found;
}

bool Configurations::user_defines(std::string_view prefix) const {
  return std::any_of(sections_.begin(), sections_.end(),
                     [&](const Section& section) { return !section.built_in && has_prefix(section.name, prefix); });
}

std::vector<std::string> Configurations::names(std::string_view prefix) const {
  const bool built_in = !user_defines(prefix);
  std::vector<std::string> names;
  for (const Section& section : sections_) {
    if (section.built_in == built_in && has_prefix(section.name, prefix))
      names.push_back(section.name.substr(prefix.size()));
  }
  return names;
}

std::string Configurations::find(std::string_view prefix, std::string_view name) const {
  const Section* section = lookup(fmt::format("{}{}", prefix, name));
  if (section != nullptr) return section->name.substr(prefix.size());
  fail("{}no section [{}{}]; did you mean {}?", path_.empty() ? "" : path_ + ": ", prefix, printable(name),
       printable(nearest(name, names(prefix))));
}

std::vector<Setting> Configurations::settings(std::string_view prefix, std::string_view name) const {
  std::vector<Setting> settings;
  std::vector<const Section*> seen;
  for (const Section* section = lookup(fmt::format("{}{}", prefix, name)); section != nullptr;) {
    seen.push_back(section);
    const Section* parent = nullptr;
    for (const Setting& setting : section->settings) {
      if (setting.key != "inherit") {
        settings.push_back(setting);
        continue;
      }
      parent = lookup(setting.value);
      if (parent == nullptr) fail("{}: there is no section [{}]", setting.place, printable(setting.value));
      if (std::find(seen.begin(), seen.end(), parent) != seen.end())
        fail("{}: [{}] inherits from itself", setting.place, printable(parent->name));
    }
    section = parent;
  }
  std::reverse(settings.begin(), settings.end());
  return settings;
}

}  // namespace passlens::npu
