#include "base/shared_library.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "base/error.h"

namespace passlens {

#ifdef _WIN32

void* load_function(const Path& library, const char* name) {
  const HMODULE handle = LoadLibraryW(std::filesystem::absolute(library).c_str());
  if (handle == nullptr) fail("cannot load {}: error {}", library.string(), GetLastError());
  void* function = reinterpret_cast<void*>(GetProcAddress(handle, name));
  if (function == nullptr) fail("{} has no function {}", library.string(), name);
  return function;
}

Path library_holding(const void* address) {
  HMODULE handle = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, static_cast<LPCWSTR>(address), &handle);
  wchar_t name[MAX_PATH]{};
  GetModuleFileNameW(handle, name, MAX_PATH);
  return name;
}

#else

void* load_function(const Path& library, const char* name) {
  // A bare file name would be looked for on the system's search path.
  void* handle = dlopen(std::filesystem::absolute(library).c_str(), RTLD_LAZY);
  if (handle == nullptr) fail("cannot load {}", dlerror());
  void* function = dlsym(handle, name);
  if (function == nullptr) fail("{} has no function {}", library.string(), name);
  return function;
}

Path library_holding(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0) fail("cannot tell where Passlens is installed");
  return std::filesystem::absolute(info.dli_fname);
}

#endif

}  // namespace passlens
