#pragma once

#include "pipeline/filters/parameter.hpp"

namespace vidweir {

/// One kind of object in a configuration or a request. The same table checks it and writes its JSON Schema.
struct Section {
    /// A key whose value is read by other code.
    struct Part {
        std::string name;
        Json schema = Json::object();
    };

    std::vector<Parameter> values;
    std::vector<Part> parts{};
    std::vector<std::string> required{};

    /// The object with its values checked and their defaults filled in. Null counts as left out. Throws a UsageError
    /// that starts with the path of the mistake; a key that is not known is one.
    [[nodiscard]] Json read(const Json& object, const std::string& path) const;
    [[nodiscard]] Json schema() const;
};

}  // namespace vidweir
