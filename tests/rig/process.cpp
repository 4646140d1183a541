#include "tests/rig/process.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <sstream>
#include <utility>

namespace vidweir::testing {

namespace fs = std::filesystem;

Folder::Folder() {
    std::string name = fs::temp_directory_path() / "vidweir-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw std::runtime_error("cannot make a temporary folder");
    }
    path_ = name;
}

Folder::~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

std::string Folder::read(const std::string& name) const {
    std::ostringstream content;
    content << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return content.str();
}

void Folder::write(const std::string& name, const std::string& content) const {
    std::ofstream(path_ / name, std::ios::binary) << content;
}

std::vector<std::string> Folder::names() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(path_)) {
        names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    return names;
}

Process::Process(const Folder& folder, const std::string& command) {
    const char* programs = std::getenv("VIDWEIR_TEST_PROGRAMS");
    std::string script = fmt::format("cd '{0}'; PATH='{1}':$PATH; exec </dev/null >'{2}/output' 2>'{2}/errors'\n{3}",
                                     folder.path().string(),
                                     (programs != nullptr ? programs + std::string(":") : "") +
                                         fs::read_symlink("/proc/self/exe").parent_path().string(),
                                     capture_.path().string(), command);
    std::string shell = "bash";
    std::string flags = "-co";
    std::string option = "pipefail";
    const std::array<char*, 5> arguments{shell.data(), flags.data(), option.data(), script.data(), nullptr};
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int failure = posix_spawnp(&id_, "bash", nullptr, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (failure != 0) {
        throw std::runtime_error("cannot start bash");
    }
}

Process::~Process() {
    if (id_ > 0) {
        kill(-id_, SIGKILL);
        waitpid(id_, nullptr, 0);
    }
}

void Process::signal(int number) const {
    if (id_ > 0) {
        kill(id_, number);
    }
}

Holdings Process::holdings() const {
    const fs::path own = fmt::format("/proc/{}", id_);
    const auto entries = [&](const char* folder) {
        return static_cast<int>(std::distance(fs::directory_iterator(own / folder), {}));
    };
    Holdings holdings{0, entries("task"), entries("fd")};
    std::ifstream status(own / "status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with("RssAnon:") || line.starts_with("RssShmem:")) {
            holdings.megabytes += std::stod(line.substr(line.find(':') + 1)) / 1024;
        }
    }
    return holdings;
}

Outcome Process::wait() {
    int status = 0;
    rusage usage{};
    wait4(std::exchange(id_, 0), &status, 0, &usage);
    const auto seconds = [](timeval time) {
        return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    };
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), capture_.read("output"),
            capture_.read("errors"), seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss};
}

std::string output_of(const Folder& folder, const std::string& command) {
    const Outcome outcome = run(folder, command);
    if (outcome.status != 0) {
        throw std::runtime_error(fmt::format("'{}' gave {}: {}", command, outcome.status, outcome.errors));
    }
    return outcome.output.substr(0, outcome.output.size() - (outcome.output.ends_with('\n') ? 1 : 0));
}

}  // namespace vidweir::testing
