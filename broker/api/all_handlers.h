// Every handler at once, for code that walks the table of APIs.
#pragma once

#include "broker/access/acl_requests.h"
#include "broker/api/admin/config_resources.h"
#include "broker/api/forward.h"
#include "broker/api/handlers.h"
#include "broker/api/logins.h"
#include "broker/api/share/handlers.h"
