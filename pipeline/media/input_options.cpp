#include "pipeline/media/input_options.hpp"

#include <regex>

#include "pipeline/media/location.hpp"
#include "pipeline/support/names.hpp"

namespace vidweir {

const AVInputFormat* demuxer_named(const std::string& name) {
    if (const AVInputFormat* format = av_find_input_format(name.c_str()); format != nullptr || name.empty()) {
        return name.empty() ? nullptr : format;
    }
    const auto names = names_from<AVInputFormat>(av_demuxer_iterate, [](const auto&) { return true; });
    throw UsageError("unknown input format '{}'; {}", name, suggest(name, names, "'ffmpeg -demuxers' lists them"));
}

std::optional<std::string> test_pattern(const std::string& url) {
    if (std::smatch size; url.starts_with("test:") && url.size() < 32 &&
                          std::regex_match(url, size, std::regex("test:(?://)?([0-9]{1,5}x[0-9]{1,5})?"))) {
        return fmt::format("testsrc2=rate=30:size={}", size[1].matched ? size.str(1) : "1280x720");
    }
    return std::nullopt;
}

bool waits_for_caller(const InputSettings& settings) {
    const auto says_so = [](const std::string& text) { return text.contains("listen"); };
    return says_so(settings.url.substr(std::min(settings.url.find('?'), settings.url.size()))) ||
           std::ranges::any_of(settings.options, [&](const auto& it) { return says_so(it.first + it.second); });
}

void set_input_defaults(const InputSettings& settings, Dictionary& options) {
    std::error_code ignored;
    if (const auto path = local_path(settings.url); path && std::filesystem::exists(*path, ignored)) {
        // A picture may be called "100%d.png".
        options.set_default("pattern_type", "none");
    }
    options.set_default("rtsp_transport", "tcp");
    if (const std::string scheme = settings.url.substr(0, settings.url.find("://"));
        !local_path(settings.url) && scheme != settings.url) {
        // Whatever a server says, it cannot lead to this machine's files.
        options.set_default("protocol_whitelist", scheme + ",http,https,httpproxy,tcp,tls,udp,rtp,srtp,crypto,data");
    }
    if (settings.live) {
        options.set_default("analyzeduration", "700000");
        options.set_default("fpsprobesize", "0");
        options.set_default("overrun_nonfatal", "1");
    }
}

void set_part_options(const InputSettings& settings, const AVIOContext& part, Dictionary& options) {
    // Those were skipped before the first part.
    av_dict_set(options.address(), "skip_initial_bytes", nullptr, 0);
    if (part.seekable != 0 && !is_remote(settings.url)) {
        // A table names each track, so probing goes this far only for one that is slow to begin.
        options.set_default("analyzeduration", "120000000");
        options.set_default("probesize", "100000000");
    }
}

void check_input_format(const std::string& name) {
    start_media();
    demuxer_named(name);
}

}  // namespace vidweir
