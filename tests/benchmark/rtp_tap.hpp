#pragma once

#include <chrono>
#include <thread>

#include "tests/rig/peers.hpp"

namespace vidweir::benchmark {

/// Stands between an RTSP client and its server, for one connection over TCP, and notes when each video frame's last
/// packet passes, in whichever direction.
class RtpTap {
public:
    struct Passage {
        std::chrono::steady_clock::time_point time;
        uint32_t stamp = 0;
        size_t bytes = 0;
    };

    explicit RtpTap(int server_port);

    [[nodiscard]] int port() const { return listener_.port(); }
    /// Waits for the connection to end.
    std::vector<Passage> finish();

private:
    static void pump(const testing::Descriptor& from, const testing::Descriptor& to, std::vector<Passage>& passages);

    testing::Listener listener_;
    std::array<std::vector<Passage>, 2> passages_;
    std::jthread thread_;
};

/// The milliseconds that each frame took from the one tap to the other. Frames are matched by the pattern of their
/// sizes, so the footage needs a black frame now and then.
std::vector<double> delays_between(const std::vector<RtpTap::Passage>& in, const std::vector<RtpTap::Passage>& out);

}  // namespace vidweir::benchmark
