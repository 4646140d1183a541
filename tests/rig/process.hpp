#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace vidweir::testing {

/// A new, empty folder that is removed with all in it.
class Folder {
public:
    Folder();
    ~Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::string read(const std::string& name) const;
    void write(const std::string& name, const std::string& content) const;
    /// In order, hidden ones too.
    [[nodiscard]] std::vector<std::string> names() const;

private:
    std::filesystem::path path_;
};

inline bool has(const std::string& text, const std::string& part) {
    return text.contains(part);
}

struct Outcome {
    /// The exit status, or 128 plus the signal that ended it.
    int status = 0;
    std::string output;
    std::string errors;
    double cpu_seconds = 0;
    int64_t peak_kilobytes = 0;
};

/// What a running process holds. Its memory is its own, without shared libraries.
struct Holdings {
    double megabytes = 0;
    int threads = 0;
    int descriptors = 0;
};

/// A bash command line, running in a folder, with the programs in VIDWEIR_TEST_PROGRAMS and then those of this build
/// first on its path. It is killed, with all that it started, if it still runs when this goes.
class Process {
public:
    Process(const Folder& folder, const std::string& command);
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    /// To reach a program and not the shell, start the command with `exec`.
    void signal(int number) const;
    [[nodiscard]] pid_t id() const { return id_; }
    [[nodiscard]] std::string errors_so_far() const { return capture_.read("errors"); }
    [[nodiscard]] Holdings holdings() const;

    Outcome wait();

private:
    Folder capture_;
    pid_t id_ = 0;
};

inline Outcome run(const Folder& folder, const std::string& command) {
    return Process(folder, command).wait();
}

/// The output of a command that must succeed, without its last line break.
std::string output_of(const Folder& folder, const std::string& command);

}  // namespace vidweir::testing
