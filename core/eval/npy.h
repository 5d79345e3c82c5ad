#pragma once

#include <string>
#include <string_view>

#include "base/files.h"
#include "ir/records.h"

// NumPy's .npy files.
namespace passlens::eval {

/// The stored numbers of a value or a constant. Sparse data is expanded, and a type that NumPy lacks is widened.
std::string npy_bytes(const Tensor& tensor);
void save_npy(const Tensor& tensor, const Path& path);

/// Takes numbers in either byte order and either order of axes.
Tensor parse_npy(std::string_view bytes);
/// Likewise; the Error names the file.
Tensor load_npy(const Path& path);

}  // namespace passlens::eval
