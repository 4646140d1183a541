#include "tests/benchmark/rtp_tap.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

namespace vidweir::benchmark {
namespace {

uint32_t big_endian(std::string_view bytes) {
    uint32_t value = 0;
    for (const char byte : bytes) {
        value = value << 8U | static_cast<uint8_t>(byte);
    }
    return value;
}

/// The length of the RTSP message or the interleaved packet at the start, if enough is there to tell.
std::optional<size_t> first_length(std::string_view bytes) {
    if (bytes.starts_with('$')) {
        return bytes.size() < 4 ? std::nullopt : std::optional<size_t>(4 + big_endian(bytes.substr(2, 2)));
    }
    const size_t end = bytes.find("\r\n\r\n");
    if (end == std::string_view::npos) {
        return std::nullopt;
    }
    const size_t field = bytes.substr(0, end).find("Content-Length:");
    return end + 4 + (field == std::string_view::npos ? 0 : std::stoul(std::string(bytes.substr(field + 15, 10))));
}

}  // namespace

RtpTap::RtpTap(int server_port)
    : thread_([this, server_port] {
          const testing::Descriptor client(listener_.accept());
          const testing::Descriptor server(testing::connect_to(server_port));
          const std::jthread back([&] { pump(server, client, passages_[0]); });
          pump(client, server, passages_[1]);
      }) {}

void RtpTap::pump(const testing::Descriptor& from, const testing::Descriptor& to, std::vector<Passage>& passages) {
    std::string held;
    size_t frame_bytes = 0;
    for (std::string more; !(more = from.receive()).empty();) {
        const auto now = std::chrono::steady_clock::now();
        if (!to.send(more)) {
            break;
        }
        held += more;
        std::string_view rest = held;
        for (std::optional<size_t> length; (length = first_length(rest)) && *length <= rest.size();
             rest.remove_prefix(*length)) {
            const bool is_video = rest.starts_with(std::string_view("$\0", 2)) && *length > 16;
            frame_bytes += is_video ? *length : 0;
            if (is_video && static_cast<uint8_t>(rest[5]) >= 128) {
                passages.push_back({now, big_endian(rest.substr(8, 4)), std::exchange(frame_bytes, 0)});
            }
        }
        held = std::string(rest);
    }
    shutdown(to.number(), SHUT_RDWR);
}

std::vector<RtpTap::Passage> RtpTap::finish() {
    thread_.join();
    return passages_.at(passages_[0].empty() ? 1 : 0);
}

std::vector<double> delays_between(const std::vector<RtpTap::Passage>& in, const std::vector<RtpTap::Passage>& out) {
    constexpr size_t warm_up = 240;
    constexpr int half_a_frame = 1500;
    constexpr ptrdiff_t most_frames_late = 40;
    if (out.size() < 2 * warm_up) {
        throw std::runtime_error("too few frames came out");
    }
    // Programs start their clocks anew, so each recent frame is tried as the one that a given frame was made from.
    const RtpTap::Passage& anchor = out[warm_up];
    const auto after = std::ranges::upper_bound(in, anchor.time, {}, &RtpTap::Passage::time);
    std::map<double, std::vector<double>> by_misfit;
    for (const RtpTap::Passage& origin : std::span(after - std::min(most_frames_late, after - in.begin()), after)) {
        std::vector<double> delays;
        double misfit = 0;
        for (const RtpTap::Passage& left : std::span(out).subspan(warm_up)) {
            const auto came = std::ranges::find_if(in, [&](const auto& it) {
                return std::abs(static_cast<int32_t>((it.stamp - origin.stamp) - (left.stamp - anchor.stamp))) <
                       half_a_frame;
            });
            if (came != in.end()) {
                delays.push_back(std::chrono::duration<double, std::milli>(left.time - came->time).count());
                misfit += std::pow(std::log(static_cast<double>(came->bytes) / static_cast<double>(left.bytes)), 2);
            }
        }
        by_misfit[misfit / static_cast<double>(delays.size())] = delays;
    }
    return by_misfit.begin()->second;
}

}  // namespace vidweir::benchmark
