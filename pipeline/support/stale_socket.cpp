#include "pipeline/support/stale_socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include "pipeline/support/text_file.hpp"

namespace vidweir {

bool remove_stale_socket(const std::filesystem::path& path) {
    std::error_code ignored;
    if (std::filesystem::is_socket(path, ignored)) {
        sockaddr_un address{AF_UNIX, {}};
        path.string().copy(address.sun_path, sizeof address.sun_path - 1);
        // A socket of another type is refused too, but with another error, and its listener never hears of it.
        const File probe(fdopen(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "r"));
        if (probe && connect(fileno(probe.get()), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 &&
            errno == ECONNREFUSED) {
            std::filesystem::remove(path, ignored);
        }
    }
    return !std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
}

}  // namespace vidweir
