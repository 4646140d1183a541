// Runs four streams through one bad day after another, for the minutes that it is given. scripts/soak builds and runs
// it.

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <future>
#include <list>

#include "tests/rig/clips.hpp"
#include "tests/rig/peers.hpp"
#include "tests/rig/web.hpp"
#include "tests/soak/lossy_link.hpp"

namespace vidweir::testing {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using Clock = std::chrono::steady_clock;
using std::this_thread::sleep_for;

constexpr int stream_count = 4;
/// A camera's new size can need new kernels, which a sanitized program compiles at a fraction of the speed.
constexpr double longest_return = std::string_view(VIDWEIR_SANITIZE).empty() ? 5 : 15;
constexpr std::array chains{"scale=480:270,unsharp,adjust,text=clock=%T", "scale=480:270,mask=40:40:100:60,adjust",
                            "scale=320:180,denoise,adjust"};

std::string name_of(int stream) {
    return fmt::format("camera{}", stream);
}

double seconds_since(Clock::time_point time) {
    return std::chrono::duration<double>(Clock::now() - time).count();
}

/// Nothing here can reach another network, or fill a real disk.
bool enter_own_namespaces() {
    const std::string user = fmt::format("0 {} 1", geteuid());
    const std::string group = fmt::format("0 {} 1", getegid());
    if (unshare(CLONE_NEWNET | CLONE_NEWNS | (geteuid() == 0 ? 0 : CLONE_NEWUSER)) != 0) {
        return false;
    }
    if (geteuid() != 0) {
        std::ofstream("/proc/self/setgroups") << "deny";
        std::ofstream("/proc/self/uid_map") << user;
        std::ofstream("/proc/self/gid_map") << group;
    }
    return run(Folder(), "mount --make-rprivate / && ip link set lo up && ip tuntap add trial mode tun").status == 0;
}

/// Ten changes a second, until it is stopped. Returns how many there were.
int keep_changing(const Folder& folder, const std::stop_token& stop) {
    Control control(folder);
    int count = 0;
    for (Clock::time_point due = Clock::now(); !stop.stop_requested(); ++count) {
        const std::string stream = name_of(count % stream_count);
        const int turn = count / stream_count;
        if (turn % 10 == 0) {
            control.call("filters.set", {{"stream", stream}, {"filters", chains.at(turn / 10 % chains.size())}});
        } else if (turn % 10 == 3) {
            control.call("outputs.add",
                         {{"stream", stream}, {"output", {{"id", "still"}, {"url", stream + ".jpg"}, {"fps", 5}}}});
        } else if (turn % 10 == 6) {
            control.call("outputs.remove", {{"stream", stream}, {"id", "still"}});
        } else {
            control.call("filters.update",
                         {{"stream", stream}, {"id", "adjust"}, {"params", {{"contrast", 1 + count % 50 / 100.0}}}});
        }
        std::this_thread::sleep_until(due = std::max(due + 100ms, Clock::now() - 1s));
    }
    return count;
}

class Soak {
public:
    Soak() {
        output_of(folder_, "mkdir disk && mount -t tmpfs -o size=4g disk disk");
        for (const char* size : {"640x360", "704x576"}) {
            output_of(folder_, fmt::format("ffmpeg -v error -f lavfi -i testsrc2=s={0}:r=30:d=4 -f lavfi -i "
                                           "sine=r=8000:d=4 -c:v libx264 -preset ultrafast "
                                           "-tune zerolatency -g 15 -b:v 500k -c:a pcm_alaw {0}.nut",
                                           size));
            // A return that had to compile would time the compiler.
            for (const char* chain : chains) {
                output_of(folder_, fmt::format("vidweir bench {}.nut --frames 1 --filters {}", size, chain));
            }
        }
        json streams;
        for (int stream = 0; stream < stream_count; ++stream) {
            const std::string name = name_of(stream);
            start_camera(stream);
            streams[name] = {
                {"input",
                 {{"url", cameras_relay_.rtsp(name)}, {"options", {{"rtsp_transport", stream == 3 ? "udp" : "tcp"}}}}},
                {"filters", chains[0]},
                {"outputs",
                 {{{"url", "disk/" + name + (stream == 1 ? "-%H%M%S.mkv" : "-%H%M%S.mp4")},
                   {"segment_seconds", 20},
                   {"bitrate", "400k"}},
                  {{"url", stream == 2 ? outputs_relay_.rtmp(name) : outputs_relay_.rtsp(name)},
                   {"bitrate", "400k"}}}}};
        }
        service_.emplace(folder_, json{{"streams", streams}, {"http", {{"listen", "127.0.0.1:0"}}}}.dump());
        await_pictures();
    }

    ~Soak() {
        changes_stop_.request_stop();
        run(folder_, "umount --lazy disk");
    }

    Soak(const Soak&) = delete;
    Soak& operator=(const Soak&) = delete;

    /// Returns what went wrong.
    std::vector<std::string> hold(double minutes) {
        const Clock::time_point start = Clock::now();
        changes_ = std::async(std::launch::async, keep_changing, std::cref(folder_), changes_stop_.get_token());
        // The first rounds compile and fill pools.
        const int warm_rounds = minutes >= 5 ? 3 : 1;
        std::vector<Holdings> holdings;
        for (; rounds_ <= warm_rounds || seconds_since(start) < 60 * minutes - 15; ++rounds_) {
            returns_.resize(rounds_ == 1 ? 0 : returns_.size());
            hold_round();
            const Holdings now = settled_holdings();
            fmt::print(stderr, "after {:.0f} s: {:.0f} MB, {} threads, {} descriptors\n", seconds_since(start),
                       now.megabytes, now.threads, now.descriptors);
            if (rounds_ + 1 >= warm_rounds) {
                holdings.push_back(now);
            }
        }
        changes_stop_.request_stop();
        fmt::print("| {:.1f} minutes | measured |\n| --- | --- |\n| rounds of trouble; changes | {}; {} |\n",
                   seconds_since(start) / 60, rounds_, changes_.get());
        judge_returns();
        judge_holdings(holdings);
        judge_counts();
        const Outcome outcome = service_->stop();
        demand(outcome.status == 0 && !has(outcome.errors, "what is stuck"), "it did not stop cleanly");
        judge_recordings();
        return faults_;
    }

    [[nodiscard]] std::string log() { return service_->process().errors_so_far(); }

private:
    void start_camera(int stream, int size = 0) {
        cameras_.at(stream).reset();
        const int before = cameras_relay_.publications(name_of(stream));
        cameras_.at(stream).emplace(
            folder_,
            fmt::format("exec {} ffmpeg -v error -re -stream_loop -1 -i {}.nut -c copy -rtsp_transport tcp -f rtsp {}",
                        link_.enter(), size == 0 ? "640x360" : "704x576", cameras_relay_.rtsp(name_of(stream))));
        cameras_relay_.await_publication(name_of(stream), before + 1);
    }

    /// Notes how long the stream takes from now to give new pictures, while other things go on.
    std::future<double> time_return(int stream) {
        return std::async(std::launch::async, [this, stream, start = Clock::now()] {
            Control control(folder_);
            const auto sent = [&] {
                return control.call("stats", {{"stream", name_of(stream)}})["frames_out"].get<int64_t>();
            };
            const int64_t before = sent();
            wait_until([&] { return sent() > before; });
            return seconds_since(start);
        });
    }

    void await_returns(std::vector<std::future<double>> returns) {
        for (std::future<double>& own : returns) {
            returns_.push_back(own.get());
        }
    }

    void await_pictures(const std::function<void(int)>& bring_back = [](int) {}) {
        std::vector<std::future<double>> returns;
        for (int stream = 0; stream < stream_count; ++stream) {
            bring_back(stream);
            returns.push_back(time_return(stream));
        }
        await_returns(std::move(returns));
    }

    void await_outputs(const std::string& state, size_t count) {
        for (int stream = 0; stream < stream_count; ++stream) {
            wait_until([&] {
                const json outputs = service_->stats(name_of(stream))["outputs"];
                return std::all_of(outputs.begin(), outputs.begin() + static_cast<ptrdiff_t>(count),
                                   [&](const json& it) { return it["state"] == state; });
            });
        }
    }

    void hold_round() {
        std::list<RawClient> stalled;
        for (const char* path : {"/streams/camera0/stream.mjpg", "/streams/camera3/stream.mp4"}) {
            stalled.emplace_back(service_->port(), path);
        }

        // Two cameras freeze for longer than the timeout, and two stop, of which one comes back at another size.
        const auto freezes = [&](int stream) { return (stream + rounds_) % 2 == 0; };
        for (int stream = 0; stream < stream_count; ++stream) {
            cameras_.at(stream)->signal(freezes(stream) ? SIGSTOP : SIGKILL);
        }
        sleep_for(6s);
        await_pictures([&](int stream) {
            freezes(stream) ? cameras_.at(stream)->signal(SIGCONT) : start_camera(stream, stream / 2);
        });

        const auto resize_disk = [&](const std::string& size) {
            output_of(folder_, "until mount -o remount,size=" + size + " disk; do :; done");
        };
        resize_disk("$(($(df --output=used disk | tail -1) + 40))k");
        link_.set_cut(true);
        sleep_for(6s);
        link_.set_cut(false);
        await_pictures();
        await_outputs("reconnecting", 1);
        resize_disk("4g");

        cameras_relay_.kill();
        outputs_relay_.kill();
        sleep_for(2s);
        cameras_relay_.start();
        outputs_relay_.start();
        await_pictures([&](int stream) { start_camera(stream); });
        await_outputs("running", 2);
    }

    /// The least over a whole turn of the changes, which themselves add threads and files for a while.
    Holdings settled_holdings() {
        Holdings least = service_->process().holdings();
        for (int sample = 0; sample < 80; ++sample) {
            sleep_for(50ms);
            const Holdings now = service_->process().holdings();
            least = {std::min(least.megabytes, now.megabytes), std::min(least.threads, now.threads),
                     std::min(least.descriptors, now.descriptors)};
        }
        return least;
    }

    void demand(bool holds, const std::string& otherwise) {
        if (!holds) {
            faults_.push_back(otherwise);
        }
    }

    void judge_returns() {
        std::ranges::sort(returns_);
        fmt::print("| from a camera's return to its stream's, {} times: median; slowest | {:.1f} s; {:.1f} s |\n",
                   returns_.size(), returns_.at(returns_.size() / 2), returns_.back());
        demand(returns_.back() <= longest_return, "a stream was slow to come back");
    }

    void judge_holdings(const std::vector<Holdings>& all) {
        const auto judge = [&](const char* what, auto member, double play) {
            const double first = all.front().*member;
            const double most = std::ranges::max(all, {}, member).*member;
            const double last = all.back().*member;
            fmt::print("| {} after warm-up; most; last | {:.0f}; {:.0f}; {:.0f} |\n", what, first, most, last);
            demand(last <= first + play, fmt::format("the {} grew", what));
        };
        judge("megabytes", &Holdings::megabytes, all.front().megabytes / 4);
        judge("threads", &Holdings::threads, 3);
        judge("descriptors", &Holdings::descriptors, 2);
    }

    void judge_counts() {
        cameras_relay_.kill();
        std::map<std::string, int64_t> sums;
        for (int stream = 0; stream < stream_count; ++stream) {
            service_->await_state("reconnecting", name_of(stream));
            service_->await_more("/frames_filled", 3, name_of(stream));
            const json stats = service_->stats(name_of(stream));
            for (const char* count : {"frames_in", "frames_out", "frames_dropped", "frames_damaged"}) {
                sums[count] += stats[count].get<int64_t>();
            }
        }
        fmt::print("| frames in; out; dropped | {}; {}; {} |\n| frames held back after loss on UDP | {} |\n",
                   sums["frames_in"], sums["frames_out"], sums["frames_dropped"], sums["frames_damaged"]);
        demand(sums["frames_in"] == sums["frames_out"] + sums["frames_dropped"], "frames are not accounted for");
    }

    void judge_recordings() {
        int files = 0;
        int cut = 0;
        for (const auto& entry : std::filesystem::directory_iterator(folder_.path() / "disk")) {
            const Outcome played = run(
                folder_,
                "ffprobe -v error -select_streams v -count_frames -show_entries stream=nb_read_frames -of csv=p=0 " +
                    entry.path().string());
            demand(played.status == 0 && std::strtol(played.output.c_str(), nullptr, 10) > 0,
                   fmt::format("{} ({} bytes) does not play: {}", entry.path().filename().string(), entry.file_size(),
                               played.errors));
            ++files;
            cut += played.errors.empty() ? 0 : 1;
        }
        fmt::print("| recordings; those that end where the disk was full | {}; {} |\n", files, cut);
        demand(files >= stream_count * rounds_ && cut <= 2 * stream_count * rounds_,
               "recordings are missing or damaged");
    }

    Folder folder_;
    LossyLink link_;
    Relay cameras_relay_{link_.enter(), LossyLink::far_host};
    Relay outputs_relay_;
    std::array<std::optional<Process>, stream_count> cameras_;
    std::optional<Service> service_;
    std::stop_source changes_stop_;
    std::future<int> changes_;
    int rounds_ = 0;
    std::vector<double> returns_;
    std::vector<std::string> faults_;
};

int soak_for(double minutes) {
    if (!has_mediamtx() || !enter_own_namespaces()) {
        fmt::print("SKIPPED: the soak needs MediaMTX, namespaces of its own and /dev/net/tun\n");
        return 2;
    }
    Soak soak;
    std::vector<std::string> faults;
    try {
        faults = soak.hold(minutes);
    } catch (const std::exception& failure) {
        faults = {failure.what()};
    }
    if (!faults.empty()) {
        fmt::print(stderr, "{}\nThe soak failed: {}\n", soak.log(), fmt::join(faults, "; "));
    }
    return faults.empty() ? 0 : 1;
}

}  // namespace
}  // namespace vidweir::testing

int main(int count, char** arguments) {
    return vidweir::testing::soak_for(count > 1 ? std::stod(arguments[1]) : 20);
}
