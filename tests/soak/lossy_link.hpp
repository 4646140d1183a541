#pragma once

#include <atomic>
#include <thread>

#include "tests/rig/service.hpp"

namespace vidweir::testing {

/// A second network namespace, joined to this one by a link that delays packets and loses some. It is made of two TUN
/// devices and a thread, since many kernels lack netem.
class LossyLink {
public:
    static constexpr const char* far_host = "10.77.0.2";
    static constexpr int delay_ms = 20;
    static constexpr double loss = 0.005;

    LossyLink();

    /// A command that runs its arguments on the far side.
    [[nodiscard]] std::string enter() const;

    /// While it is cut, all is lost without a word.
    void set_cut(bool is_cut) { is_cut_ = is_cut; }

private:
    void carry(const std::stop_token& stop);

    Folder folder_;
    Process far_side_;
    std::array<Descriptor, 2> ends_;
    std::atomic<bool> is_cut_ = false;
    std::jthread carrier_;
};

}  // namespace vidweir::testing
