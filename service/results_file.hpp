#pragma once

#include "pipeline/support/text_file.hpp"
#include "service/commands.hpp"

namespace vidweir {

/// Where a job's findings go, one to a line and as they come. A job that fails before the first leaves the file alone.
class ResultsFile {
public:
    /// Throws a UsageError if the file may not be written.
    explicit ResultsFile(const commands::Job& job);

    void add(const Json& finding);
    /// Makes the file, if nothing was found.
    void finish();

private:
    void write(const std::string& text);

    std::string path_;
    File file_;
};

}  // namespace vidweir
