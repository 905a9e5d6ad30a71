/* Whether a game's input beat the end of a phase. */
#ifndef SERVER_CORE_VERDICT_H
#define SERVER_CORE_VERDICT_H

#include "shared/timeline.h"

/* `at_ns` is the input's stamp, held to what its peer's delay makes possible. */
rs_result verdict_on(const timeline *line, const char *phase_name, int64_t at_ns, rs_verdict *out);

#endif
