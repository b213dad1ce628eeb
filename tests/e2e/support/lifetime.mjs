// Every helper that starts or creates something takes the test's context `t`, and undoes its work
// when that test ends. To share a server, start it in one test and use it in subtests.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

const cleanupsByTest = new Map();

/** Runs the synchronous `cleanup` when `t` ends or the run is interrupted, latest first. */
export function defer(t, cleanup) {
  if (!cleanupsByTest.has(t)) {
    cleanupsByTest.set(t, []);
    t.after(() => cleanUp(t));
  }
  cleanupsByTest.get(t).push(cleanup);
}

function cleanUp(t) {
  const cleanups = cleanupsByTest.get(t);
  const errors = [];
  while (cleanups.length > 0) {
    try {
      cleanups.pop()();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}

process.on('exit', () => [...cleanupsByTest.keys()].reverse().forEach(cleanUp));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

/** Keeps an HTTP or HTTPS server listening until `t` ends, by default on a free loopback port. */
export async function listen(t, server, address = { port: 0, host: '127.0.0.1' }) {
  await once(server.listen(address), 'listening');
  defer(t, () => {
    server.close();
    server.closeAllConnections?.();
  });
}

/** Thrown from a `waitFor` probe when waiting longer cannot help. */
export class Hopeless extends Error {}

/** Calls `probe` until it neither throws nor returns false or null, and returns its result. */
export async function waitFor(what, probe, { timeoutMs = 90_000 } = {}) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    let lastError;
    try {
      const result = await probe();
      if (result !== false && result !== null && result !== undefined) return result;
    } catch (error) {
      if (error instanceof Hopeless) throw error;
      lastError = error;
    }
    if (Date.now() > deadline) {
      throw new Error(`timed out waiting for ${what}${lastError ? `: ${lastError.message}` : ''}`);
    }
    await sleep(200);
  }
}

/** Retries `assertions` until none throws. */
export function eventually(what, assertions, options) {
  const probe = async () => {
    await assertions();
    return true;
  };
  return waitFor(what, probe, options);
}

/** Skips `t` for want of `what`, which in CI is a failure. Use as `return skipWithout(...)`. */
export function skipWithout(t, what) {
  if (process.env.CI === 'true') throw new Error(`needs ${what}`);
  t.skip(`needs ${what}`);
}
