// Compiles Boost.JSON, so that no Boost library is needed at run time. Add nothing to this file: the linker omits it
// for a host that links its own copy.
#include <boost/json/src.hpp>
