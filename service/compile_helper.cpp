#include "service/compile_helper.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>
#include <sstream>

#include "pipeline/support/text_file.hpp"

namespace vidweir {
namespace {

void run_child(std::string device, const std::string& source) {
    const File input(fdopen(memfd_create("source", MFD_CLOEXEC), "w+"));
    if (!input || fputs(source.c_str(), input.get()) < 0 || fseek(input.get(), 0, SEEK_SET) != 0) {
        return;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
        &actions, posix_spawn_file_actions_destroy);
    posix_spawn_file_actions_adddup2(&actions, fileno(input.get()), STDIN_FILENO);
    // If it fails, we compile again and say why.
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

    std::string name = "vidweir";
    std::string command = compile_command;
    const std::array<char*, 4> arguments{name.data(), command.data(), device.data(), nullptr};
    if (pid_t child = 0; posix_spawn(&child, "/proc/self/exe", &actions, nullptr, arguments.data(), environ) == 0) {
        while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
        }
    }
}

}  // namespace

std::shared_ptr<Device> compile_in_children(std::shared_ptr<Device> device) {
    if (device->works_in_place()) {
        device->compile_elsewhere([index = device->description().index](const std::string& source) {
            run_child(std::to_string(index), source);
        });
    }
    return device;
}

void compile_from_input(const std::string& device) {
    // Frames that are due come before a change that is being prepared.
    constexpr int courtesy = 3;
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + courtesy);
    std::ostringstream source;
    source << std::cin.rdbuf();
    Device(device).compile(source.str());
}

}  // namespace vidweir
