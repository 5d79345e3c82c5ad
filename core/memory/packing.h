#pragma once

#include <cstdint>
#include <vector>

#include "base/progress.h"
#include "memory/aliasing.h"

namespace passlens::memory {

struct Packing {
  /// For each cluster.
  std::vector<std::int64_t> starts;
  std::int64_t top = 0;
};

/// An offset for each cluster, so that no two blocks of different clusters share bytes while both are live. It stops
/// on reaching `enough` bytes, or after `rounds` of bounded work; more rounds never give a worse result.
/// Empty if too many blocks are live together for a search.
Packing pack(const std::vector<Cluster>& clusters, std::int64_t enough, int rounds, const Progress& progress);

}  // namespace passlens::memory
