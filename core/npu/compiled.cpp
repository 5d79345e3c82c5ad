#include "npu/compiled.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

#include "base/text.h"
#include "npu/target.h"

namespace passlens::npu {
namespace {

/// The first operands of an `ethos-u` operator.
enum Region : std::uint8_t { Commands, Constants, Arena, Cache };

/// The NPU's CONFIG register, which the driver compares with the hardware's, follows a header of one of two sizes.
std::string target_of(const Constant& commands) {
  constexpr std::size_t kWord = 4;
  std::array<std::byte, 11 * kWord> header{};
  commands.read(0, std::span(header).first(std::min<std::size_t>(header.size(), commands.size())));
  const bool is_first_format = std::memcmp(header.data(), "COP1", kWord) == 0;
  if (!is_first_format && std::memcmp(header.data(), "COP2", kWord) != 0) return {};

  const std::size_t offset = (is_first_format ? 2 : 10) * kWord;
  const int macs = 1 << (std::to_integer<int>(header.at(offset)) & 0xF);
  const int product = std::to_integer<int>(header.at(offset + kWord - 1)) >> 4;
  for (const Accelerator& accelerator : accelerators())
    if (static_cast<int>(accelerator.series) == product && accelerator.macs == macs)
      return std::string(accelerator.name);
  return {};
}

}  // namespace

bool is_command_stream(const Operator& op) {
  return op.kind == Kind::Custom && op.custom_name == "ethos-u";
}

std::optional<Compiled> read_compiled(const Model& model) {
  if (!model.is_compiled()) return std::nullopt;
  Compiled compiled;
  std::set<const void*> counted;
  for (const auto& graph : model.graphs) {
    for (const Operator* op : graph->operators()) {
      for (const TensorId id : op->inputs) {
        if (id == TensorId::None || !(*graph)[id].is_constant()) continue;
        const Constant& data = (*graph)[id].data;
        if (counted.insert(data.storage().get()).second) compiled.flash_bytes += static_cast<std::int64_t>(data.size());
      }
      if (!is_command_stream(*op)) continue;
      const auto bytes = [&](Region region) {
        return op->input(region) == TensorId::None ? 0 : (*graph)[op->input(region)].bytes();
      };
      ++compiled.hand_overs;
      compiled.command_bytes += bytes(Commands);
      compiled.arena_bytes = std::max(compiled.arena_bytes, bytes(Arena));
      // Without a cache, Vela names the arena twice.
      if (bytes(Cache) != bytes(Arena)) compiled.cache_bytes = std::max(compiled.cache_bytes, bytes(Cache));
      if (compiled.target.empty() && op->input(Commands) != TensorId::None && (*graph)[op->input(Commands)].data)
        compiled.target = target_of((*graph)[op->input(Commands)].data);
    }
  }
  return compiled.hand_overs > 0 ? std::optional(compiled) : std::nullopt;
}

std::string describe(const Compiled& compiled) {
  const std::string dram =
      compiled.cache_bytes > 0 ? fmt::format("{} of DRAM, ", short_bytes(compiled.arena_bytes)) : "";
  return fmt::format("compiled by Vela for {}: {} of SRAM, {}{} of flash",
                     compiled.target.empty() ? "an unknown Ethos-U" : compiled.target,
                     short_bytes(compiled.sram_bytes()), dram, short_bytes(compiled.flash_bytes));
}

}  // namespace passlens::npu
