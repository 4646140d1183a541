#include "pipeline/filters/json_text.hpp"

#include <set>

#include "pipeline/support/error.hpp"

namespace vidweir {

Json parse_json(std::string_view text) {
    // Objects that keep their order take time in the square of their size.
    constexpr size_t most_keys = 10000;
    std::vector<std::set<std::string>> keys;
    const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
        if (depth > max_json_depth) {
            throw UsageError("the JSON is nested more than {} deep", max_json_depth);
        }
        if (event == Json::parse_event_t::object_start) {
            keys.emplace_back();
        } else if (event == Json::parse_event_t::object_end) {
            keys.pop_back();
        } else if (event == Json::parse_event_t::key && !keys.back().insert(parsed.get<std::string>()).second) {
            throw UsageError("the key {} appears twice in one object; remove one", shown(parsed));
        } else if (event == Json::parse_event_t::key && keys.back().size() > most_keys) {
            throw UsageError("an object has more than {} keys", most_keys);
        }
        // Nothing whole is kept, since this kind of parsing takes time in the square of a list's length.
        return event == Json::parse_event_t::key || event == Json::parse_event_t::object_start ||
               event == Json::parse_event_t::array_start;
    };
    try {
        std::ignore = Json::parse(text, watch, true, true);
        return Json::parse(text, nullptr, true, true);
    } catch (const Json::exception& failure) {
        std::string_view message = failure.what();
        message.remove_prefix(message.find("] ") + 2);
        throw UsageError("not valid JSON: {}", message.substr(0, message.find("; last read")));
    }
}

std::string member_path(const std::string& path, const std::string& key) {
    const std::string quoted = shown(key);
    return path + (path.empty() ? "" : ".") + quoted.substr(1, quoted.size() - 2);
}

}  // namespace vidweir
