#include "service/configuration/section.hpp"

#include "pipeline/filters/json_text.hpp"
#include "pipeline/support/error.hpp"
#include "pipeline/support/names.hpp"

namespace vidweir {

Json Section::read(const Json& object, const std::string& path) const {
    std::vector<std::string> names = names_of(values);
    std::ranges::move(names_of(parts), std::back_inserter(names));
    if (!object.is_object()) {
        throw UsageError("{}: give an object{}{}", path.empty() ? "the top level" : path,
                         names.empty() ? "" : " with keys from ", fmt::join(names, ", "));
    }
    Json result = Json::object();
    for (const auto& item : object.items()) {
        if (!std::ranges::contains(names, item.key())) {
            throw UsageError("{}: unknown key; {}", member_path(path, item.key()),
                             names.empty() ? "none is taken here" : suggest(item.key(), names));
        }
        if (!item.value().is_null()) {
            result[item.key()] = item.value();
        }
    }
    for (const std::string& name : required) {
        if (!result.contains(name)) {
            throw UsageError("{}: this is missing; add it", member_path(path, name));
        }
    }
    for (const Parameter& parameter : values) {
        const std::string place = member_path(path, parameter.name);
        if (!result.contains(parameter.name)) {
            result.update(parameter.fallback.is_null() ? Json::object() : Json{{parameter.name, parameter.fallback}});
        } else if (Json& value = result[parameter.name];
                   parameter.kind == Parameter::Kind::text && !value.is_string()) {
            // It may be a password, so it is not shown.
            throw UsageError("{}: give {}", place, parameter.allowed());
        } else {
            value = parameter.checked(value, place);
        }
    }
    return result;
}

Json Section::schema() const {
    Json properties = Json::object();
    for (const Parameter& parameter : values) {
        properties[parameter.name] = parameter.schema();
    }
    for (const Part& part : parts) {
        properties[part.name] = part.schema;
    }
    Json schema{{"type", "object"}, {"properties", std::move(properties)}, {"additionalProperties", false}};
    if (!required.empty()) {
        schema["required"] = required;
    }
    return schema;
}

}  // namespace vidweir
