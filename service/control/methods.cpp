#include "service/control/methods.hpp"

#include "pipeline/filters/catalogue.hpp"
#include "pipeline/filters/chain.hpp"
#include "pipeline/support/error.hpp"
#include "pipeline/support/names.hpp"
#include "service/configuration/document_file.hpp"
#include "service/configuration/environment.hpp"
#include "service/control/confinement.hpp"
#include "service/control/reports.hpp"

namespace vidweir {
namespace {

/// The owner's chain as a list, which it may have been given as text.
Json& filter_list(Json& owner, const Chain& chain) {
    Json& filters = owner["filters"];
    return filters.is_array() ? filters : filters = escaped(to_json(chain));
}

/// Writes the reference sizes that a running chain has been given into its description.
void write_anchors(Json& owner, const Chain& written, const Chain& running) {
    if (written.size() == running.size() && written != running) {
        Json& filters = filter_list(owner, written);
        for (size_t index = 0; index < running.size(); ++index) {
            if (const std::optional<Size> size = running[index].reference_size()) {
                filters[index].update({{"reference_width", size->width}, {"reference_height", size->height}});
            }
        }
    }
}

Json current_document(const Controlled& controlled) {
    const Fleet::View view = controlled.fleet.view();
    Json document = view.configuration->document;
    for (const auto& [name, written] : view.configuration->streams) {
        const StreamSettings running = view.stream(name).settings();
        Json& stream = document["streams"][name];
        write_anchors(stream, written.filters, running.filters);
        for (size_t index = 0; index < std::min(written.outputs.size(), running.outputs.size()); ++index) {
            write_anchors(stream["outputs"][index], written.outputs[index].filters, running.outputs[index].filters);
        }
    }
    return document;
}

std::map<std::string, int64_t> apply(const Controlled& controlled, Json document) {
    if (controlled.role != Role::owner) {
        check_confined(current_document(controlled), document, controlled.fleet.configuration()->http.value());
    }
    return controlled.fleet.apply(read_configuration(std::move(document)));
}

/// Applies the configuration that results when `edit` has changed one stream's part of the document.
Json change_stream(const Controlled& controlled, const std::string& name,
                   const std::function<void(Json&, const StreamSettings&)>& edit) {
    const std::shared_ptr<const Configuration> configuration = controlled.fleet.configuration();
    const StreamSettings& settings = configuration->stream(name);
    Json document = current_document(controlled);
    edit(document["streams"][name], settings);
    const auto pictures = apply(controlled, std::move(document));
    return {
        {"frame", pictures.contains(name) ? pictures.at(name) : controlled.fleet.view().stream(name).next_picture()}};
}

/// Where the item with this id is in a list.
template <class Item, class IdOf>
size_t index_of(const std::vector<Item>& items, const std::string& id, const IdOf& id_of) {
    std::vector<std::string> ids;
    std::ranges::transform(items, std::back_inserter(ids), id_of);
    const auto found = std::ranges::find(ids, id);
    if (found == ids.end()) {
        throw UsageError("id: there is none called {}; {}", shown(id),
                         ids.empty() ? "the stream has none" : suggest(id, ids));
    }
    return found - ids.begin();
}

/// Writes the ids that were implied, so that they stay with their outputs when the list changes.
Json& outputs_with_ids(Json& stream, const StreamSettings& settings) {
    Json& outputs = stream["outputs"];
    for (size_t index = 0; index < settings.outputs.size(); ++index) {
        outputs[index]["id"] = settings.outputs[index].sink.id;
    }
    return outputs;
}

/// The stream's chain as a list that has the ids that were implied, for the same reason.
Json& filters_with_ids(Json& stream, const StreamSettings& settings) {
    Json& filters = filter_list(stream, settings.filters);
    for (size_t index = 0; index < settings.filters.size(); ++index) {
        filters[index].emplace("id", settings.filters[index].id);
    }
    return filters;
}

size_t filter_index(const StreamSettings& settings, const Json& given) {
    return index_of(settings.filters, given["id"], [](const Filter& filter) { return filter.id; });
}

/// At the given index, or at the end if there is none so high.
size_t insert_filter(Json& filters, const Json& filter, const Json& given) {
    const size_t index = std::min(filters.size(), given.value("index", filters.size()));
    filters.insert(filters.begin() + static_cast<ptrdiff_t>(index), filter);
    return index;
}

Json add_stream(const Controlled& controlled, const Json& given) {
    Json stream = given;
    stream.erase("name");
    const std::string name = given["name"];
    if (const int owner = controlled.shard.owner_of(name); owner != controlled.shard.index) {
        throw UsageError("name: {} belongs to shard {}; add it there, or to the shared file", shown(name), owner);
    }
    Json document = current_document(controlled);
    if (document["streams"].contains(name)) {
        throw UsageError("name: there is a stream called {} already; choose another, or remove it first", shown(name));
    }
    document["streams"][name] = std::move(stream);
    apply(controlled, std::move(document));
    return {{"name", name}};
}

Json remove_stream(const Controlled& controlled, const Json& given) {
    const std::shared_ptr<const Configuration> configuration = controlled.fleet.configuration();
    static_cast<void>(configuration->stream(given["name"]));
    Json document = current_document(controlled);
    document["streams"].erase(given["name"].get<std::string>());
    apply(controlled, std::move(document));
    return given;
}

Json set_filters(const Controlled& controlled, const Json& given) {
    return change_stream(controlled, given["stream"],
                         [&](Json& stream, const auto&) { stream["filters"] = given["filters"]; });
}

Json update_filter(const Controlled& controlled, const Json& given) {
    if (!given["params"].is_object()) {
        throw UsageError(R"(params: give an object, such as {{"sigma": 2}})");
    }
    return change_stream(controlled, given["stream"], [&](Json& stream, const StreamSettings& settings) {
        filters_with_ids(stream, settings)[filter_index(settings, given)].merge_patch(given["params"]);
    });
}

Json add_filter(const Controlled& controlled, const Json& given) {
    size_t index = 0;
    Json result = change_stream(controlled, given["stream"], [&](Json& stream, const StreamSettings& settings) {
        index = insert_filter(filters_with_ids(stream, settings), given["filter"], given);
    });
    result["id"] = controlled.fleet.configuration()->stream(given["stream"]).filters.at(index).id;
    return result;
}

Json remove_filter(const Controlled& controlled, const Json& given) {
    return change_stream(controlled, given["stream"], [&](Json& stream, const StreamSettings& settings) {
        filters_with_ids(stream, settings).erase(filter_index(settings, given));
    });
}

Json move_filter(const Controlled& controlled, const Json& given) {
    return change_stream(controlled, given["stream"], [&](Json& stream, const StreamSettings& settings) {
        Json& filters = filters_with_ids(stream, settings);
        const size_t index = filter_index(settings, given);
        const Json moved = filters[index];
        filters.erase(index);
        insert_filter(filters, moved, given);
    });
}

Json add_output(const Controlled& controlled, const Json& given) {
    Json result = change_stream(controlled, given["stream"], [&](Json& stream, const StreamSettings& settings) {
        outputs_with_ids(stream, settings).push_back(given["output"]);
    });
    result["id"] = controlled.fleet.configuration()->stream(given["stream"]).outputs.back().sink.id;
    return result;
}

Json remove_output(const Controlled& controlled, const Json& given) {
    return change_stream(controlled, given["stream"], [&](Json& stream, const StreamSettings& settings) {
        const size_t index = index_of(settings.outputs, given["id"], [](const auto& output) { return output.sink.id; });
        outputs_with_ids(stream, settings).erase(index);
    });
}

const std::filesystem::path& file_of(const Controlled& controlled) {
    if (!controlled.file) {
        throw UsageError("this service was started without a file; write what config.get gives to one, and serve that");
    }
    return *controlled.file;
}

Json save(const Controlled& controlled, const Json& /*given*/) {
    if (controlled.shard.count > 1) {
        throw UsageError("the file holds other shards' streams too, so it is not saved from here; edit it, and reload");
    }
    save_document(current_document(controlled), file_of(controlled));
    return {{"file", file_of(controlled).string()}};
}

Json list_streams(const Controlled& controlled, const Json& /*given*/) {
    Json list = Json::array();
    for (const auto& stream : controlled.fleet.view().streams) {
        list.push_back(summary_of(*stream));
    }
    return list;
}

Json stats(const Controlled& controlled, const Json& given) {
    const Fleet::View view = controlled.fleet.view();
    const Stream& stream = view.stream(given["stream"]);
    return stats_of(stream, controlled.governor.is_overloaded(stream));
}

Json get_filters(const Controlled& controlled, const Json& given) {
    return to_json(controlled.fleet.view().stream(given["stream"]).settings().filters);
}

Json get_geometry(const Controlled& controlled, const Json& given) {
    return geometry_of(controlled.fleet.view().stream(given["stream"]));
}

Json get_service(const Controlled& controlled, const Json& /*given*/) {
    return {{"version", VIDWEIR_VERSION},
            {"device", describe(*controlled.fleet.keeper().device())},
            {"can_steer", controlled.role != Role::watcher},
            {"can_save", controlled.role != Role::watcher && controlled.file && controlled.shard.count == 1}};
}

/// The connection notes the subscription once this has accepted it.
Json subscribe(const Controlled& controlled, const Json& given) {
    if (given.contains("stream")) {
        static_cast<void>(controlled.fleet.configuration()->stream(given["stream"]));
    }
    return {{"subscribed", true}};
}

}  // namespace

Json reload(const Controlled& controlled) {
    Json changed = Json::array();
    const Json document = controlled.shard.share_of(load_document(file_of(controlled)));
    for (const auto& [name, picture] : controlled.fleet.apply(read_configuration(document))) {
        changed.push_back(name);
    }
    return {{"changed", std::move(changed)}};
}

const std::vector<Method>& control_methods() {
    static const std::vector<Method> methods = []() -> std::vector<Method> {
        const Parameter name = Parameter::text("name", "The stream's name");
        const Parameter stream = Parameter::text("stream", "The stream's name");
        const Parameter id = Parameter::text("id", "The filter's or output's id");
        const Parameter index = Parameter::integer("index", "A place in the chain, from 0", {}, 0, max_chain_length);
        using enum Method::Kind;
        return {
            {"streams.list", {}, look, list_streams},
            {"streams.add",
             {{name}, {{"input"}, {"filters"}, {"outputs"}, {"priority"}}, {"name"}},
             change,
             add_stream},
            {"streams.remove", {{name}, {}, {"name"}}, change, remove_stream},
            {"filters.get", {{stream}, {}, {"stream"}}, look, get_filters},
            {"filters.set", {{stream}, {{"filters"}}, {"stream", "filters"}}, change, set_filters},
            {"filters.update", {{stream, id}, {{"params"}}, {"stream", "id", "params"}}, change, update_filter},
            {"filters.add", {{stream, index}, {{"filter"}}, {"stream", "filter"}}, change, add_filter},
            {"filters.remove", {{stream, id}, {}, {"stream", "id"}}, change, remove_filter},
            {"filters.move", {{stream, id, index}, {}, {"stream", "id", "index"}}, change, move_filter},
            {"filters.geometry", {{stream}, {}, {"stream"}}, look, get_geometry},
            {"filters.catalog", {}, look, [](const Controlled&, const Json&) { return describe_catalogue(); }},
            {"outputs.add", {{stream}, {{"output"}}, {"stream", "output"}}, change, add_output},
            {"outputs.remove", {{stream, id}, {}, {"stream", "id"}}, change, remove_output},
            {"stats", {{stream}, {}, {"stream"}}, look, stats},
            {"subscribe", {{stream}}, look, subscribe},
            {"service.get", {}, look, get_service},
            {"config.get", {}, inspect, [](const Controlled& it, const Json&) { return current_document(it); }},
            {"config.save", {}, change, save},
            {"config.reload", {}, change, [](const Controlled& it, const Json&) { return reload(it); }},
        };
    }();
    return methods;
}

}  // namespace vidweir
