// Stands in for one of Lambda's execution environments: it loads the built handler once, and runs a request at a time.
const { handler } = require('../dist/enforcer-handler');
const { peakBytes } = require('./memory-probe.cjs');

const TIMEOUT_MS = 15 * 60_000;

process.on('message', async (request) => {
  const endsAt = Date.now() + TIMEOUT_MS;
  const result = await handler(request, { getRemainingTimeInMillis: () => endsAt - Date.now() });
  process.send({ result, peakBytes: peakBytes() });
});
