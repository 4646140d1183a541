#include <fmt/format.h>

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

}  // namespace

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
