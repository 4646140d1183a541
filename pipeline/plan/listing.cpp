#include "pipeline/plan/listing.hpp"

#include <fmt/format.h>

#include <utility>

#include "pipeline/support/arithmetic.hpp"

namespace vidweir {
namespace {

std::string filled_in(std::string pattern, const std::vector<Listing::Value>& operands) {
    for (const Listing::Value operand : operands) {
        pattern.replace(pattern.find("{}"), 2, fmt::format("v{}", operand));
    }
    return pattern;
}

}  // namespace

Listing::Value Listing::add(const std::string& pattern, const std::vector<Value>& operands, std::string_view type) {
    const auto [entry, is_new] = by_expression_.emplace(filled_in(pattern, operands), count_of(definitions_));
    if (is_new) {
        definitions_.push_back({entry->first, operands, type});
    }
    return entry->second;
}

void Listing::statement(const std::string& pattern, const std::vector<Value>& operands) {
    for (const auto& [key, value] : std::exchange(hastened_, {})) {
        write(value);
    }
    for (const Value operand : operands) {
        write(operand);
    }
    text_ += fmt::format("        {};\n", filled_in(pattern, operands));
}

void Listing::write(Value value) {
    Definition& definition = definitions_[value];
    if (!std::exchange(definition.written, true)) {
        for (const Value operand : definition.operands) {
            write(operand);
        }
        text_ += fmt::format("        const {} v{} = {};\n", definition.type, value, definition.expression);
    }
}

}  // namespace vidweir
