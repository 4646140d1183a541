#include "pipeline/filters/chain.hpp"

#include <set>

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/chain_text.hpp"
#include "pipeline/filters/json_text.hpp"
#include "pipeline/support/error.hpp"
#include "pipeline/support/names.hpp"

namespace vidweir {
namespace {

void fill_in_ids(Chain& chain, const std::string& path) {
    std::set<std::string> taken;
    for (size_t index = 0; index < chain.size(); ++index) {
        if (!chain[index].id.empty() && !taken.insert(chain[index].id).second) {
            throw UsageError("{}[{}].id: {} is used twice; give each filter its own", path, index,
                             shown(chain[index].id));
        }
    }
    for (Filter& filter : chain) {
        filter.id = filter.id.empty() ? unused_name(filter.type->name, taken) : filter.id;
    }
}

void read_values(Filter& filter, const std::vector<Parameter>& parameters, const Json& description,
                 const std::string& path) {
    for (const Parameter& parameter : parameters) {
        const auto given = description.find(parameter.name);
        const Json& value = given == description.end() || given->is_null() ? parameter.fallback : *given;
        if (!value.is_null()) {
            filter.values[parameter.name] = parameter.checked(value, member_path(path, parameter.name));
        }
    }
}

void refuse_unknown(const FilterType& type, const Json& description, const std::string& path) {
    for (const auto& item : description.items()) {
        if (item.key() != "id" && item.key() != "enabled" && item.key() != "type") {
            at_place(member_path(path, item.key()), [&] { parameter_of(type, item.key()); });
        }
    }
}

Filter with_reference(Filter filter, std::optional<Size> size) {
    if (size) {
        filter.values.update({{"reference_width", size->width}, {"reference_height", size->height}});
    }
    return filter;
}

Chain read_list(const Json& list, const std::string& path) {
    if (!list.is_array()) {
        throw UsageError("{}: {} is not allowed; give a list of filters or chain text", path, shown(list));
    }
    if (list.size() > max_chain_length) {
        throw UsageError("{}: a chain holds at most {} filters; remove some", path, max_chain_length);
    }
    Chain chain;
    for (const Json& item : list) {
        chain.push_back(read_filter(item, fmt::format("{}[{}]", path, chain.size())));
    }
    fill_in_ids(chain, path);
    return chain;
}

}  // namespace

Filter read_filter(const Json& description, const std::string& path) {
    if (!description.is_object() || !description.contains("type") || !description["type"].is_string()) {
        throw UsageError(R"({}: a filter is an object with a type, such as {{"type": "blur"}})", path);
    }
    Filter filter{at_place(path + ".type", [&] { return &filter_type(description["type"].get<std::string>()); })};
    for (const auto& item : description.items()) {
        const std::string& key = item.key();
        const Json& value = item.value();
        if (key == "id") {
            if (!value.is_string() || value.get<std::string>().empty()) {
                throw UsageError("{}.id: {} is not allowed; give a name", path, shown(value));
            }
            filter.id = value.get<std::string>();
        } else if (key == "enabled") {
            if (!value.is_boolean()) {
                throw UsageError("{}.enabled: {} is not allowed; give true or false", path, shown(value));
            }
            filter.enabled = value.get<bool>();
        }
    }
    read_values(filter, filter.type->parameters, description, path);
    if (!has_open_parameters(*filter.type)) {
        refuse_unknown(*filter.type, description, path);
    }
    for (const Parameter& parameter : filter.type->parameters) {
        if (parameter.is_required() && !filter.has(parameter.name)) {
            throw UsageError("{}: this is missing; give {}", member_path(path, parameter.name), parameter.allowed());
        }
    }
    if (filter.type->check) {
        at_place(path, [&] { filter.type->check(filter); });
    }
    if (filter.type->load) {
        filter.asset = at_place(path, [&] { return filter.type->load(filter); });
    }
    if (has_open_parameters(*filter.type)) {
        FilterType whole = *filter.type;
        whole.parameters.append_range(filter.asset->parameters);
        refuse_unknown(whole, description, path);
        read_values(filter, filter.asset->parameters, description, path);
    }
    return filter;
}

Json chain_as_list(const Json& description, const std::string& path) {
    if (!description.is_string()) {
        return description;
    }
    const auto& text = description.get_ref<const std::string&>();
    const size_t start = text.find_first_not_of(" \t\r\n");
    const bool is_json = start != std::string::npos && text[start] == '[';
    return at_place(path, [&] { return is_json ? parse_json(text) : parse_chain_text(text); });
}

Chain read_chain(const Json& description, const std::string& path) {
    return read_list(chain_as_list(description, path), path);
}

Chain anchored(Chain chain, std::optional<Size> camera, const Chain& before) {
    for (Filter& filter : chain) {
        if (std::ranges::contains(filter.type->parameters, "reference_width", &Parameter::name) &&
            !filter.reference_size()) {
            const auto twin = std::ranges::find_if(before, [&](const Filter& old) {
                return old.type == filter.type && old.values == with_reference(filter, old.reference_size()).values;
            });
            filter = with_reference(filter,
                                    twin != before.end() && twin->reference_size() ? twin->reference_size() : camera);
        }
    }
    return chain;
}

Json to_json(const Filter& filter) {
    Json object{{"id", filter.id}, {"type", filter.type->name}, {"enabled", filter.enabled}};
    object.update(filter.values);
    return object;
}

Json to_json(const Chain& chain) {
    Json list = Json::array();
    for (const Filter& filter : chain) {
        list.push_back(to_json(filter));
    }
    return list;
}

std::string to_text(const Filter& filter) {
    std::string text = filter.type->name;
    char separator = '=';
    for (const auto& item : filter.values.items()) {
        const Json& value = item.value();
        text += fmt::format("{}{}={}", separator, item.key(),
                            value.is_string()  ? value.get<std::string>()
                            : value.is_array() ? value.dump()
                                               : shown(value));
        separator = ':';
    }
    return text;
}

}  // namespace vidweir
