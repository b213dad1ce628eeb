import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { defer } from '../e2e/support/lifetime.mjs';
import { built } from '../e2e/support/paths.mjs';

/** Starts batchsight-past on a cluster, to be asked for a page every `step` seconds of its clock. */
export function startPast(t, cluster, step, more = []) {
  const flags = [
    'serve',
    ...cluster.flags,
    `--poll.interval=${step}s`,
    '--poll.max-age=5m',
    '--log.level=error',
    ...more,
  ];
  const exporter = spawn(built('batchsight-past'), flags, { env: cluster.env });
  const exit = once(exporter, 'exit');
  defer(t, () => exporter.kill());
  let log = '';
  exporter.stderr.on('data', (text) => (log += text));
  const chunks = exporter.stdout.setEncoding('utf8')[Symbol.asyncIterator]();
  return {
    pid: exporter.pid,
    async pageAt(time) {
      await cluster.advance(time);
      exporter.stdin.write(`${time}\n`);
      const parts = [];
      for (let end = ''; !end.endsWith('# EOF\n'); end = end.slice(-6) + parts.at(-1)) {
        const { value, done } = await chunks.next();
        if (done) throw new Error(`the exporter of ${cluster.name} stopped: ${log}`);
        parts.push(value);
      }
      return parts.join('');
    },
    stop() {
      exporter.stdin.end();
      return exit;
    },
  };
}
