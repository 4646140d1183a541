#include <spdlog/spdlog.h>

#include "pipeline/media/still.hpp"
#include "pipeline/support/error.hpp"
#include "service/command_line.hpp"
#include "service/logging.hpp"

int main(int count, char** arguments) {
    try {
        vidweir::start_logging();
        vidweir::read_bitmaps_with(vidweir::read_still);
        vidweir::run_command_line(count, arguments);
        return 0;
    } catch (const vidweir::UsageError& mistake) {
        spdlog::error("{}", mistake.what());
        return 2;
    } catch (const std::bad_alloc&) {
        spdlog::error("out of memory; free some, or use a smaller picture");
    } catch (const std::exception& failure) {
        spdlog::error("{}", failure.what());
    }
    return 1;
}
