#include "tests/soak/lossy_link.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/if.h>
#include <linux/if_tun.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <deque>
#include <random>

#include "tests/rig/clips.hpp"

namespace vidweir::testing {
namespace {

int open_tunnel(const std::string& name) {
    const int number = open("/dev/net/tun", O_RDWR | O_CLOEXEC);
    ifreq request{};
    request.ifr_flags = IFF_TUN | IFF_NO_PI;
    name.copy(request.ifr_name, IFNAMSIZ - 1);
    if (ioctl(number, TUNSETIFF, &request) != 0) {
        throw std::runtime_error("cannot make a TUN device");
    }
    return number;
}

}  // namespace

LossyLink::LossyLink()
    : far_side_(folder_, "exec unshare --net sh -c 'touch ready; exec sleep infinity'"),
      ends_{Descriptor(open_tunnel("near")), Descriptor(open_tunnel("far"))},
      carrier_([this](const std::stop_token& stop) { carry(stop); }) {
    wait_until([&] { return !folder_.names().empty(); });
    output_of(
        folder_,
        fmt::format("set -e; ip link set far netns {0}; ip address add 10.77.0.1/24 dev near; ip link set near up; "
                    "{1} sh -ec 'ip address add {2}/24 dev far; ip link set far up; ip link set lo up'",
                    far_side_.id(), enter(), far_host));
}

std::string LossyLink::enter() const {
    return fmt::format("nsenter --net --target {}", far_side_.id());
}

void LossyLink::carry(const std::stop_token& stop) {
    using Clock = std::chrono::steady_clock;
    struct Parcel {
        Clock::time_point due;
        int to = 0;
        std::string bytes;
    };
    std::deque<Parcel> under_way;
    std::mt19937 random(1);
    std::array<pollfd, 2> waiting{{{ends_[0].number(), POLLIN, 0}, {ends_[1].number(), POLLIN, 0}}};
    while (!stop.stop_requested()) {
        poll(waiting.data(), waiting.size(), 2);
        for (size_t end = 0; end < waiting.size(); ++end) {
            const std::string bytes = (waiting.at(end).revents & POLLIN) != 0 ? ends_.at(end).receive() : "";
            if (!bytes.empty() && !is_cut_ && !std::bernoulli_distribution(loss)(random)) {
                under_way.push_back(
                    {Clock::now() + std::chrono::milliseconds(delay_ms), ends_.at(1 - end).number(), bytes});
            }
        }
        for (; !under_way.empty() && under_way.front().due <= Clock::now(); under_way.pop_front()) {
            // One that a device refuses is simply lost too.
            std::ignore = write(under_way.front().to, under_way.front().bytes.data(), under_way.front().bytes.size());
        }
    }
}

}  // namespace vidweir::testing
