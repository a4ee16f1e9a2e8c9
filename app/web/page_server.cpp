#include "app/web/page_server.hpp"
