#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "base/progress.h"

namespace passlens {

namespace npu {
struct Target;
}

enum class Stage : std::uint8_t {
  /// Valid in the file's own format.
  Portable,
  /// What a back end would do next. It is shown, but declined on export.
  Lowering,
};

enum class Exactness : std::uint8_t {
  /// Bit-identical on the reference kernels.
  Exact,
  /// Floats are re-associated; integers stay as they are.
  Rounding,
  /// Results move. Exported only if allowed.
  Lossy,
  /// Inputs or outputs change. Taken only if allowed.
  Interface,
};

std::string_view name_of(Stage stage);
std::string_view name_of(Exactness exactness);

/// The runtime that a pipeline prepares a model for.
enum class Runtime : std::uint8_t { Any, Micro, EthosU };

/// What the user asked of a run of passes.
struct Context {
  Runtime runtime = Runtime::Any;
  /// Null until the user has chosen an Ethos-U.
  std::shared_ptr<const npu::Target> npu{};
  /// Bytes of arena or SRAM to fit in.
  std::optional<std::int64_t> budget{};
  bool allow_interface = false;
  bool allow_lossy = false;
  /// Lets fold-constants make the file larger.
  bool allow_growth = false;
  Progress progress{};
};

}  // namespace passlens
