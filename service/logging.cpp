#include "service/logging.hpp"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "pipeline/support/secrets.hpp"

namespace vidweir {
namespace {

class SafeMessage : public spdlog::custom_flag_formatter {
public:
    void format(const spdlog::details::log_msg& message, const std::tm& /*time*/, spdlog::memory_buf_t& line) override {
        // A name with a line break or an escape in it must not forge a line or steer the terminal.
        for (const char letter : masked({message.payload.data(), message.payload.size()})) {
            line.push_back(static_cast<unsigned char>(letter) < ' ' ? ' ' : letter);
        }
    }

    [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
        return std::make_unique<SafeMessage>();
    }
};

void use_pattern(const std::string& pattern) {
    auto formatter = std::make_unique<spdlog::pattern_formatter>();
    formatter->add_flag<SafeMessage>('*').set_pattern(pattern);
    spdlog::set_formatter(std::move(formatter));
}

}  // namespace

void start_logging() {
    spdlog::set_default_logger(spdlog::stderr_color_mt("vidweir"));
    use_pattern("%^%l%$: %*");
}

void log_with_times() {
    use_pattern("%Y-%m-%d %T.%e %^%l%$: %*");
}

}  // namespace vidweir
