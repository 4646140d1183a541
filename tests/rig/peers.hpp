#pragma once

#include <array>

#include "tests/rig/service.hpp"

/// Real programs for the other end, all on loopback.
namespace vidweir::testing {

/// A TCP port on loopback that listens and, unless asked to, never answers.
class Listener {
public:
    Listener();

    [[nodiscard]] int port() const { return port_; }
    /// Waits for a connection, and returns its descriptor's number.
    [[nodiscard]] int accept() const;

private:
    Descriptor socket_;
    int port_ = 0;
};

int connect_to(int port);

inline int free_port() {
    return Listener().port();
}

bool has_mediamtx();

/// MediaMTX with RTSP, RTMP and SRT.
class Relay {
public:
    /// With a password, the user "viewer" needs it to read.
    explicit Relay(std::string password = {});
    /// In a network of its own, which the command `enter` leads into. This one takes RTSP over UDP too.
    Relay(std::string enter, std::string host);

    void start();
    void kill() { process_.reset(); }

    [[nodiscard]] int rtsp_port() const { return rtsp_port_; }
    [[nodiscard]] std::string rtsp(const std::string& path) const;
    [[nodiscard]] std::string rtmp(const std::string& path) const;
    /// `action` is "read" or "publish".
    [[nodiscard]] std::string srt(const std::string& action, const std::string& path) const;
    /// How often a publisher has begun on the path.
    [[nodiscard]] int publications(const std::string& path) const;
    void await_publication(const std::string& path, int count = 1) const;

private:
    Folder folder_;
    std::string password_;
    std::string enter_;
    std::string host_ = "127.0.0.1";
    int rtsp_port_ = free_port();
    int rtmp_port_ = free_port();
    int srt_port_ = free_port();
    std::optional<Process> process_;
};

/// An X server with a blue screen, which a terminal fills.
class Screen {
public:
    explicit Screen(std::array<int, 2> size);
    ~Screen();
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;

    [[nodiscard]] std::string display() const;
    [[nodiscard]] const Process& server() const { return server_; }
    /// Shows a line of yellow text.
    void type(const std::string& line) const;

private:
    Folder folder_;
    Process server_;
    std::optional<Process> terminal_;
};

/// The command for a 320x240 H.264 camera at 30 frames a second. `output` is ffmpeg's options and address.
std::string camera_command(const std::string& output, bool with_sound = false);

}  // namespace vidweir::testing
