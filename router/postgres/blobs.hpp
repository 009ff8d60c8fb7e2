// Blobs in PostgreSQL, as rows of pieces, so that every router has them all.
#pragma once

#include "common/event_loop.hpp"
#include "router/blobs.hpp"

namespace brood::router::postgres {

std::unique_ptr<Blobs> make_blobs(EventLoop& loop, const std::string& url, Seconds retention);

}  // namespace brood::router::postgres
