#pragma once

#include "pipeline/filters/filter.hpp"

namespace vidweir {

/// A user's snippet. Its last function is the filter, and the names of that function's arguments say what it is given.
struct CustomFile : Asset {
    std::string path;
    /// With its functions renamed, so that they meet no others.
    std::string source;
    std::string function;
    std::vector<std::string> arguments;
    bool gives_rgb = false;

    /// Throws a UsageError that gives the line.
    static std::shared_ptr<const Asset> read(const std::string& path);
};

}  // namespace vidweir
