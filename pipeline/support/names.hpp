#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace vidweir {

/// The known name that `typed` is most likely a slip for, or nothing.
std::string nearest_name(std::string_view typed, const std::vector<std::string>& known);

/// "did you mean 'x'?" for a near miss; otherwise `advice`, or the list of known names if there is none.
std::string suggest(std::string_view typed, const std::vector<std::string>& known, std::string_view advice = {});

/// `stem`, or `stem` with the least number from 2 that makes it new, which is then added to `taken`.
std::string unused_name(const std::string& stem, std::set<std::string>& taken);

/// The `name` member of each item.
template <class Items>
std::vector<std::string> names_of(const Items& items) {
    std::vector<std::string> names;
    names.reserve(items.size());
    for (const auto& item : items) {
        names.emplace_back(item.name);
    }
    return names;
}

}  // namespace vidweir
