#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace passlens::npu {

enum class Series : std::uint8_t { U55, U65, U85 };

/// One size of one series of Ethos-U.
struct Accelerator {
  std::string_view name;
  Series series = Series::U55;
  /// Multiply-accumulates per cycle on 8-bit data.
  int macs = 0;

  bool operator==(const Accelerator&) const = default;
};

/// A memory as the NPU sees it. Latencies are in NPU cycles.
struct Memory {
  /// Sram, Dram, OnChipFlash or OffChipFlash.
  std::string name;
  double bytes_per_cycle = 1;
  int read_latency = 1;
  int write_latency = 1;
  int burst_bytes = 64;
  int ports = 1;
  /// Transactions that one port keeps in flight.
  int max_reads = 1;
  int max_writes = 1;

  bool operator==(const Memory&) const = default;
};

/// The NPU has two buses: one to SRAM, one to flash or DRAM.
enum class Bus : std::uint8_t { Sram, External };

enum class Optimise : std::uint8_t { Performance, Size };

/// What the user chose. An empty field means Vela's default.
struct TargetOptions {
  std::string name{};
  /// An .ini in Vela's format. "Arm/vela.ini" means the built-in configurations, as it does to Vela.
  std::string config{};
  std::string system_config{};
  std::string memory_mode{};
  /// "Performance" or "Size".
  std::string optimise{};
  /// As typed, such as "393216" or "384KiB".
  std::string arena_cache_size{};

  bool operator==(const TargetOptions&) const = default;
};

/// An NPU in its system, with the compiler's settings.
struct Target {
  /// With every default name filled in.
  TargetOptions options;
  Accelerator accelerator;
  Optimise optimise = Optimise::Performance;
  double clock_hz = 1;
  Memory sram;
  Memory external;
  Bus constants = Bus::External;
  Bus activations = Bus::Sram;
  /// The SRAM that the compiler may fill, if there is a limit.
  std::optional<std::int64_t> sram_limit;

  const std::string& name() const { return options.name; }
  Series series() const { return accelerator.series; }
  const Memory& memory(Bus bus) const { return bus == Bus::Sram ? sram : external; }
  /// Whether activations live in DRAM, with SRAM as their cache.
  bool dedicated_sram() const { return activations == Bus::External; }
  bool operator==(const Target&) const = default;
};

inline constexpr std::string_view kDefaultTarget = "ethos-u55-256";

std::span<const Accelerator> accelerators();
std::vector<std::string> target_names();
/// The system configurations in `options.config`. Of the built-in ones, those meant for the series of `options.name`.
std::vector<std::string> system_config_names(const TargetOptions& options);
/// The memory modes in `options.config`. Of the built-in ones, those that `options.system_config` can have.
std::vector<std::string> memory_mode_names(const TargetOptions& options);

/// Throws an Error that names the unknown target, section or key.
Target make_target(const TargetOptions& options = {});

/// One line: "ethos-u55-256 at 500 MHz, Ethos_U55_High_End_Embedded, Shared_Sram, optimised for Performance".
std::string describe(const Target& target);
/// The arguments that make `vela` compile for this target.
std::vector<std::string> vela_arguments(const Target& target);

}  // namespace passlens::npu
