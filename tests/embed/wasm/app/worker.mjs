import { runChecks } from './checks.mjs';

export default { fetch: () => Response.json(runChecks()) };
