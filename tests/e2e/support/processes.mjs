import { spawn } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import { Hopeless, defer, waitFor } from './lifetime.mjs';

function launch(command, args, { input = '', ...options }) {
  const child = spawn(command, args, options);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  }
  // A command may exit without reading its input; its status tells the story.
  child.stdin.on('error', () => {}).end(input);
  const ended = once(child, 'close').then(([status, signal]) => ({ status, signal, ...output }));
  return { child, output, ended };
}

/** Resolves to `{status, signal, stdout, stderr}`. Options are those of `spawn`, and `input`. */
export function run(command, args = [], options = {}) {
  return launch(command, args, { timeout: 180_000, killSignal: 'SIGKILL', ...options }).ended;
}

/** Like `run`, but resolves to the standard output and rejects unless the status is 0. */
export async function output(command, args = [], options = {}) {
  const { status, signal, stdout, stderr } = await run(command, args, options);
  if (status === 0) return stdout;
  throw new Error(`${command} ${args.join(' ')} ended with ${status ?? signal}:\n${stdout}${stderr}`);
}

/** A loopback `host:port` that nothing listens on. */
export async function freeAddress() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return `127.0.0.1:${port}`;
}

/** The body at `url`; rejects unless the status is 200. */
export async function get(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(30_000) });
  const body = await response.text();
  if (response.status !== 200) throw new Error(`${url} answered ${response.status}: ${body}`);
  return body;
}

/**
 * Starts a program that is killed when `t` ends, and fails `t` if a sanitizer reported on it.
 * `log()` is its output so far; `stop()` signals it and resolves like `run`.
 */
export function start(t, command, args = [], options = {}) {
  const { child, output: streams, ended } = launch(command, args, options);
  const log = () => streams.stdout + streams.stderr;
  defer(t, () => {
    child.kill('SIGKILL');
    if (/(ERROR|WARNING): \w+Sanitizer|: runtime error: /.test(log())) throw new Error(log());
  });
  const stop = (signal = 'SIGTERM') => {
    child.kill(signal);
    return ended;
  };
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  return { pid: child.pid, log, stop, isRunning, ended };
}

/** `start` for a program that takes its address in `listenFlag`; resolves once `readyPath` answers. */
export async function startServer(t, command, args, { address, readyPath = '/-/ready', listenFlag = '--web.listen-address', ...options } = {}) {
  address ??= await freeAddress();
  const server = start(t, command, [...args, `${listenFlag}=${address}`], options);
  const url = `http://${address}`;
  const exited = server.ended.then(({ status, signal }) => {
    throw new Error(`${command} ended with ${status ?? signal}:\n${server.log()}`);
  });
  const ready = waitFor(`${url}${readyPath}`, () => {
    if (!server.isRunning()) throw new Hopeless(`${command} ended:\n${server.log()}`);
    return get(url + readyPath);
  });
  await Promise.race([ready, exited]);
  return { ...server, address, url };
}
