#include "service/results_file.hpp"

#include <unistd.h>

#include <cstring>

#include "pipeline/support/error.hpp"

namespace vidweir {

ResultsFile::ResultsFile(const commands::Job& job) : path_(job.results) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const auto is_also = [&](const std::string& other) {
        return fs::equivalent(path_, other, ignored) || fs::weakly_canonical(fs::absolute(path_, ignored), ignored) ==
                                                            fs::weakly_canonical(fs::absolute(other, ignored), ignored);
    };
    if (!path_.empty() && (is_also(job.output.url) || (path_ != "-" && is_also(job.input.url)))) {
        throw UsageError("--results: '{}' is the input or the output too; write to another name", path_);
    }
    if (path_ != "-" && fs::is_regular_file(path_, ignored) && !job.output.overwrite) {
        throw UsageError("--results: '{}' exists; give --overwrite to replace it", path_);
    }
}

void ResultsFile::add(const Json& finding) {
    write(finding.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n");
}

void ResultsFile::finish() {
    write("");
}

void ResultsFile::write(const std::string& text) {
    if (path_.empty()) {
        return;
    }
    if (!file_) {
        file_.reset(path_ == "-" ? fdopen(dup(STDOUT_FILENO), "w") : fopen(path_.c_str(), "we"));
    }
    if (!file_ || fputs(text.c_str(), file_.get()) < 0 || fflush(file_.get()) != 0) {
        throw Error("cannot write '{}': {}; free some space or write elsewhere", path_, std::strerror(errno));
    }
}

}  // namespace vidweir
