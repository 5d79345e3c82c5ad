#include "npu/target.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "npu/configurations.h"

namespace passlens::npu {
namespace {

const std::vector<std::string>& memory_names() {
  static const std::vector<std::string> kNames{"Sram", "Dram", "OnChipFlash", "OffChipFlash"};
  return kNames;
}

/// The settings of one section, each of which is asked for by name. What nobody asks for is a mistake.
class Settings {
 public:
  explicit Settings(const std::vector<Setting>& settings) {
    for (const Setting& setting : settings) by_key_.insert_or_assign(setting.key, setting);
  }

  const Setting* find(const std::string& key) {
    known_.push_back(key);
    const auto found = by_key_.find(lower_case(key));
    return found == by_key_.end() ? nullptr : &found->second;
  }

  double number(const std::string& key, double fallback, double least, double most) {
    const Setting* setting = find(key);
    if (setting == nullptr) return fallback;
    const std::string& text = setting->value;
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !(value >= least && value <= most))
      fail("{}: '{}' is not a number from {} to {}", setting->place, printable(text), least, most);
    return value;
  }

  int count(const std::string& key, int fallback, int least) {
    constexpr double kMost = 1e6;
    return std::max(static_cast<int>(std::lround(number(key, fallback, 0, kMost))), least);
  }

  /// The index of the value among `choices`; the first if it is not set.
  std::size_t choice(const std::string& key, const std::vector<std::string>& choices) {
    const Setting* setting = find(key);
    if (setting == nullptr) return 0;
    for (std::size_t index = 0; index < choices.size(); ++index)
      if (lower_case(choices[index]) == lower_case(setting->value)) return index;
    fail("{}: '{}' is not one of {}", setting->place, printable(setting->value), joined(choices));
  }

  void refuse_unknown() {
    for (const std::string& key : known_) by_key_.erase(lower_case(key));
    if (by_key_.empty()) return;
    const Setting& setting = by_key_.begin()->second;
    if (setting.value.empty()) fail("{}: expected KEY=VALUE", setting.place);
    fail("{}: unknown key; did you mean {}?", setting.place, nearest(setting.key, known_));
  }

 private:
  std::map<std::string, Setting> by_key_;
  std::vector<std::string> known_;
};

struct System {
  double clock_hz = 1;
  std::array<Memory, 2> ports;
};

Memory read_memory(Settings& settings, const std::string& name, int bus_bytes) {
  Memory memory;
  memory.name = name;
  memory.ports = settings.count(name + "_ports_used", memory.ports, 1);
  memory.bytes_per_cycle = bus_bytes * memory.ports * settings.number(name + "_clock_scale", 1, 1e-4, 1e3);
  memory.burst_bytes = settings.count(name + "_burst_length", memory.burst_bytes, 1);
  memory.read_latency = settings.count(name + "_read_latency", memory.read_latency, 0);
  memory.write_latency = settings.count(name + "_write_latency", memory.write_latency, 0);
  memory.max_reads = settings.count(name + "_max_reads", memory.max_reads, 1);
  memory.max_writes = settings.count(name + "_max_writes", memory.max_writes, 1);
  return memory;
}

System read_system(const Configurations& configurations, const std::string& name) {
  // Vela 5.2 takes the width of the bus from the name of the system, not from the NPU.
  const int bus_bytes = name.starts_with("Ethos_U55") ? 8 : 16;
  Settings settings(configurations.settings(kSystemSections, name));
  std::vector<Memory> memories;
  for (const std::string& memory : memory_names()) memories.push_back(read_memory(settings, memory, bus_bytes));
  const System system{
      settings.number("core_clock", 0, 1, 1e12),
      {memories[settings.choice("axi0_port", memory_names())], memories[settings.choice("axi1_port", memory_names())]}};
  settings.refuse_unknown();
  if (system.clock_hz == 0) fail("[{}{}] does not set core_clock", kSystemSections, printable(name));
  return system;
}

void apply_memory_mode(const Configurations& configurations, const System& system, Target& target) {
  const TargetOptions& options = target.options;
  Settings settings(configurations.settings(kMemorySections, options.memory_mode));
  const auto area = [&](const std::string& key) { return system.ports.at(settings.choice(key, {"Axi0", "Axi1"})); };
  const Memory constants = area("const_mem_area");
  const Memory arena = area("arena_mem_area");
  target.sram = area("cache_mem_area");
  if (const double limit = settings.number("arena_cache_size", -1, 0, 0x1p40); limit >= 0)
    target.sram_limit = static_cast<std::int64_t>(limit);
  settings.refuse_unknown();

  const std::string both =
      printable(fmt::format("memory mode {} on system {}", options.memory_mode, options.system_config));
  if (target.sram.name != "Sram") fail("{} puts cache_mem_area in {}; it must be in Sram", both, target.sram.name);
  if (arena.name != "Sram" && arena.name != "Dram")
    fail("{} puts arena_mem_area in {}; it must be in Sram or Dram", both, arena.name);
  target.constants = constants.name == "Sram" ? Bus::Sram : Bus::External;
  target.activations = arena.name == "Sram" ? Bus::Sram : Bus::External;
  target.external = target.dedicated_sram() ? arena : constants;
}

const Accelerator& find_accelerator(std::string_view name) {
  std::string wanted = lower_case(name.empty() ? kDefaultTarget : name);
  std::replace(wanted.begin(), wanted.end(), '_', '-');
  for (const Accelerator& accelerator : accelerators())
    if (accelerator.name == wanted) return accelerator;
  std::vector<std::string> names = target_names();
  names.emplace_back("tflite-micro");
  fail("unknown target '{}'; did you mean {}?", printable(name), nearest(wanted, names));
}

/// The section that the user named, or the only one in their file, or Vela's default.
std::string choose_section(const Configurations& configurations, std::string_view prefix,
                           const TargetOptions& options) {
  const bool system = prefix == kSystemSections;
  const std::string& named = system ? options.system_config : options.memory_mode;
  if (!named.empty()) return configurations.find(prefix, named);

  constexpr std::array kSystems{"Ethos_U55_High_End_Embedded", "Ethos_U65_Client_Server", "Ethos_U85_SYS_DRAM_Mid"};
  constexpr std::array kModes{"Shared_Sram", "Dedicated_Sram_384KB", "Dedicated_Sram_384KB"};
  std::string usual = (system ? kSystems : kModes).at(static_cast<std::size_t>(find_accelerator(options.name).series));
  const std::vector<std::string> names = configurations.names(prefix);
  if (names.size() == 1) return names.front();
  if (std::find(names.begin(), names.end(), usual) != names.end()) return usual;
  fail("{}: choose one of {} with {}", options.config, printable(joined(names)),
       system ? "--system-config" : "--memory-mode");
}

Optimise parse_optimise(const std::string& text) {
  if (text.empty() || lower_case(text) == "performance") return Optimise::Performance;
  if (lower_case(text) == "size") return Optimise::Size;
  fail("--optimise takes Performance or Size, not '{}'", printable(text));
}

}  // namespace

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const Accelerator& accelerator : accelerators()) names.emplace_back(accelerator.name);
  return names;
}

std::vector<std::string> system_config_names(const TargetOptions& options) {
  const Configurations configurations(options.config);
  std::vector<std::string> names = configurations.names(kSystemSections);
  if (configurations.user_defines(kSystemSections)) return names;
  constexpr std::array kPrefixes{"Ethos_U55", "Ethos_U65", "Ethos_U85"};
  const char* prefix = kPrefixes.at(static_cast<std::size_t>(find_accelerator(options.name).series));
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix); });
  return names;
}

std::vector<std::string> memory_mode_names(const TargetOptions& options) {
  const Configurations configurations(options.config);
  std::vector<std::string> names = configurations.names(kMemorySections);
  if (configurations.user_defines(kMemorySections)) return names;
  if (read_system(configurations, choose_section(configurations, kSystemSections, options)).ports[1].name != "Dram")
    std::erase_if(names, [](const std::string& name) { return name.starts_with("Dedicated"); });
  return names;
}

Target make_target(const TargetOptions& options) {
  Target target;
  target.accelerator = find_accelerator(options.name);
  target.optimise = parse_optimise(options.optimise);
  const Configurations configurations(options.config);
  target.options = options;
  target.options.name = target.accelerator.name;
  target.options.optimise = target.optimise == Optimise::Size ? "Size" : "Performance";
  target.options.system_config = choose_section(configurations, kSystemSections, options);
  target.options.memory_mode = choose_section(configurations, kMemorySections, options);

  const System system = read_system(configurations, target.options.system_config);
  target.clock_hz = system.clock_hz;
  apply_memory_mode(configurations, system, target);
  if (!options.arena_cache_size.empty()) target.sram_limit = parse_bytes(options.arena_cache_size);
  return target;
}

std::string describe(const Target& target) {
  const TargetOptions& options = target.options;
  std::string text = fmt::format("{} at {:g} MHz, {}, {}, optimised for {}", options.name, target.clock_hz / 1e6,
                                 options.system_config, options.memory_mode, options.optimise);
  if (target.sram_limit) text += fmt::format(" within {} of SRAM", short_bytes(*target.sram_limit));
  return printable(text);
}

std::vector<std::string> vela_arguments(const Target& target) {
  const TargetOptions& options = target.options;
  std::vector<std::string> arguments{"--accelerator-config", options.name};
  const Configurations configurations(options.config);
  const bool own_system = configurations.user_defines(kSystemSections);
  const bool own_mode = configurations.user_defines(kMemorySections);
  if (!own_system || !own_mode) arguments.insert(arguments.end(), {"--config", "Arm/vela.ini"});
  if (own_system || own_mode) arguments.insert(arguments.end(), {"--config", options.config});
  arguments.insert(arguments.end(), {"--system-config", options.system_config, "--memory-mode", options.memory_mode});
  if (target.optimise == Optimise::Size) arguments.insert(arguments.end(), {"--optimise", options.optimise});
  if (target.sram_limit && !options.arena_cache_size.empty())
    arguments.insert(arguments.end(), {"--arena-cache-size", std::to_string(*target.sram_limit)});
  return arguments;
}

}  // namespace passlens::npu
