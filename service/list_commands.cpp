#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "pipeline/compute/device.hpp"
#include "pipeline/filters/catalogue.hpp"
#include "service/commands.hpp"

namespace vidweir::commands {
namespace {

void print_filter(const FilterType& type) {
    fmt::print("{}: {}\n", type.name, type.summary);
    for (const Parameter& parameter : type.parameters) {
        fmt::print("  {:<11} {}\n  {:<11} {}{}\n", parameter.name, parameter.summary, "", parameter.allowed(),
                   parameter.fallback.is_null() ? "" : "; default " + shown(parameter.fallback));
    }
}

void print_in_markdown(const FilterType& type) {
    const auto in_cell = [](const std::string& text) { return boost::replace_all_copy(text, "|", "\\|"); };
    fmt::print("\n## {}\n\n{}. For example, `{}`.\n", type.name, type.summary, type.example);
    if (!type.parameters.empty()) {
        fmt::print("\n| parameter | meaning | allowed | default | change |\n| --- | --- | --- | --- | --- |\n");
    }
    for (const Parameter& parameter : type.parameters) {
        fmt::print("| `{}` | {} | {} | {} | {} |\n", parameter.name, in_cell(parameter.summary),
                   in_cell(parameter.allowed()), parameter.fallback.is_null() ? "" : shown(parameter.fallback),
                   parameter.describe()["change"].get<std::string>());
    }
}

}  // namespace

void filter_reference() {
    fmt::print(
        "# Filter reference\n\n`scripts/filter-reference` writes this page from the catalogue. [Filters](filters.md) "
        "has the syntax and the exact\ndefinitions.\n\n![Every filter at work on its example](filters.jpg)\n");
    std::ranges::for_each(catalogue(), print_in_markdown);
}

void filters(const std::string& name, bool as_json) {
    if (as_json) {
        fmt::print("{}\n", (name.empty() ? describe_catalogue() : describe(filter_type(name))).dump(2));
    } else if (!name.empty()) {
        print_filter(filter_type(name));
    } else {
        for (const FilterType& type : catalogue()) {
            print_filter(type);
            fmt::print("\n");
        }
    }
}

void devices(bool as_json) {
    const std::vector<DeviceDescription> all = list_devices();
    const int automatic = choose_device(all, "auto").index;
    Json list = Json::array();
    for (const DeviceDescription& device : all) {
        list.push_back({{"index", device.index},
                        {"name", device.name},
                        {"type", device.type},
                        {"platform", device.platform},
                        {"driver", device.driver},
                        {"compute_units", device.compute_units},
                        {"memory_bytes", device.memory_bytes},
                        {"auto", device.index == automatic}});
        if (!as_json) {
            fmt::print("{}  {}  {} ({}, {} compute units, {} MB){}\n", device.index, device.type, device.name,
                       device.platform, device.compute_units, device.memory_bytes >> 20U,
                       device.index == automatic ? "  <- auto" : "");
        }
    }
    if (as_json) {
        fmt::print("{}\n", list.dump(2));
    }
}

}  // namespace vidweir::commands
