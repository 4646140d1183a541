#pragma once

#include "pipeline/media/encoding.hpp"
#include "pipeline/media/input.hpp"

/// What each command does once its arguments are read. All throw an Error or a UsageError on failure.
namespace vidweir::commands {

/// What `convert`, `explain` and `bench` are told.
struct Job {
    InputSettings input{.url = {}, .timeout_seconds = 15};
    std::string filters;
    Recipe recipe;
    OutputSettings output;
    std::string results;
    std::string device = "auto";
};

void convert(const Job& job);
void explain(const Job& job, bool with_source);
void bench(const Job& job, bool as_json);

/// A file, or else one stream called "main".
struct ServeArguments {
    std::optional<std::string> file;
    std::optional<std::string> shard;
    std::string input;
    std::string input_format;
    Options input_options;
    bool skip_unchanged = false;
    std::string filters;
    std::vector<std::string> outputs;
    std::string socket;
    std::optional<std::string> listen;
    std::string device = "auto";
};

/// Runs until SIGTERM or SIGINT.
void serve(const ServeArguments& arguments);
void check(const std::string& file, int shards);
void schema();
void ctl(const std::string& socket_path, const std::string& method, const std::string& parameters);

/// All of them if `name` is empty.
void filters(const std::string& name, bool as_json);
/// All of them, in Markdown.
void filter_reference();
void devices(bool as_json);

}  // namespace vidweir::commands
