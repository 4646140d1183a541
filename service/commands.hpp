#pragma once

#include "pipeline/media/encoding.hpp"
#include "pipeline/media/input.hpp"

/// What each command does once its arguments are read. All throw an Error or a UsageError on failure.
namespace vidweir::commands {

/// What `convert`, `explain` and `bench` are told.
struct Job {
    InputSettings input;
    std::string filters;
    Recipe recipe;
    OutputSettings output;
    std::string device = "auto";
};

void convert(const Job& job);
void explain(const Job& job, bool with_source);
void bench(const Job& job, bool as_json);

/// All of them if `name` is empty.
void filters(const std::string& name, bool as_json);
void devices(bool as_json);

}  // namespace vidweir::commands
