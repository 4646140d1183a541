#include "pipeline/filters/json_text.hpp"

#include <deque>
#include <set>

#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

/// Builds a value from a parser's events. The library would search an object for each key that it adds.
class JsonBuilder {
public:
    void take(Json::parse_event_t event, const Json& parsed) {
        using enum Json::parse_event_t;
        if (event == object_start || event == array_start) {
            open_.push_back({event == object_start ? Json::object() : Json::array()});
        } else if (event == key) {
            add_key(parsed);
        } else if (event == value) {
            add(parsed);
        } else {
            Json whole = std::move(open_.back().value);
            open_.pop_back();
            add(std::move(whole));
        }
    }

    Json finish() { return std::move(result_); }

private:
    struct Container {
        Json value;
        std::set<std::string> keys{};
    };

    void add_key(const Json& key) {
        // Looking a key up still takes time in step with its object's size.
        constexpr size_t most_keys = 10000;
        auto& [object, keys] = open_.back();
        if (!keys.insert(key.get<std::string>()).second) {
            throw UsageError("the key {} appears twice in one object; remove one", shown(key));
        }
        if (keys.size() > most_keys) {
            throw UsageError("an object has more than {} keys", most_keys);
        }
        object.get_ref<Json::object_t&>().emplace_back(key.get<std::string>(), nullptr);
    }

    void add(Json value) {
        if (open_.empty()) {
            result_ = std::move(value);
        } else if (Json& around = open_.back().value; around.is_array()) {
            around.push_back(std::move(value));
        } else {
            around.back() = std::move(value);
        }
    }

    std::deque<Container> open_;
    Json result_;
};

}  // namespace

Json parse_json(std::string_view text) {
    JsonBuilder builder;
    const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
        if (depth > max_json_depth) {
            throw UsageError("the JSON is nested more than {} deep", max_json_depth);
        }
        builder.take(event, parsed);
        // The library is to keep nothing whole, since this kind of parsing takes time in the square of a list's length.
        return event == Json::parse_event_t::key || event == Json::parse_event_t::object_start ||
               event == Json::parse_event_t::array_start;
    };
    try {
        std::ignore = Json::parse(text, watch, true, true);
        return builder.finish();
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
