#pragma once

// The complete C++ API. Start with rules.hpp.

#include "gatelang/counters.hpp"
#include "gatelang/errors.hpp"
#include "gatelang/export.hpp"
#include "gatelang/formula.hpp"
#include "gatelang/guard.hpp"
#include "gatelang/ladder.hpp"
#include "gatelang/live_rules.hpp"
#include "gatelang/result.hpp"
#include "gatelang/rules.hpp"
#include "gatelang/schema.hpp"
#include "gatelang/stream.hpp"
#include "gatelang/tool_stream.hpp"
#include "gatelang/tools.hpp"
#include "gatelang/value.hpp"
