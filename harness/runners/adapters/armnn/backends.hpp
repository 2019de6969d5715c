// Debian ships ArmNN's backends as plug-ins, in a folder beside the library.
#pragma once

#include <armnn/IRuntime.hpp>
#include <dlfcn.h>
#include <string>

inline armnn::IRuntimePtr create_runtime_with_backends() {
    Dl_info library{};
    dladdr(reinterpret_cast<void *>(&armnn::IRuntime::Destroy), &library);
    const std::string path = library.dli_fname != nullptr ? library.dli_fname : "";
    armnn::IRuntime::CreationOptions options;
    options.m_DynamicBackendsPath = path.substr(0, path.rfind('/')) + "/armnn22";
    return armnn::IRuntime::Create(options);
}
