#include "base/installation.h"

#include "base/shared_library.h"

namespace passlens {

std::string_view version() {
  return PASSLENS_VERSION;
}

Path private_folder() {
  return library_holding(version().data()).parent_path();
}

}  // namespace passlens
