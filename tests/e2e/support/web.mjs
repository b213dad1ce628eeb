import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { urlToHttpOptions } from 'node:url';
import YAML from 'yaml';
import { isolated } from './batchsight.mjs';
import { tempDir } from './files.mjs';
import { Hopeless, waitFor } from './lifetime.mjs';
import { built } from './paths.mjs';
import { start } from './processes.mjs';

/** A directory for a web configuration and the certificates that it names by relative paths. */
export function webFiles(t) {
  const dir = tempDir(t);
  const file = (name) => path.join(dir, name);
  const read = (name) => fs.readFileSync(file(name), 'utf8');
  const write = (name, content) => {
    fs.writeFileSync(file('draft'), typeof content === 'string' ? content : YAML.stringify(content));
    fs.renameSync(file('draft'), file(name));
    return file(name);
  };
  /** Writes NAME.crt and NAME.key; without `by`, those of an authority. Returns both texts. */
  const issue = (name, { by, names = 'DNS:localhost,IP:127.0.0.1,IP:::1', days = 30 } = {}) => {
    const signed = ['-CA', `${by}.crt`, '-CAkey', `${by}.key`, '-addext', `subjectAltName=${names}`, '-addext', 'basicConstraints=CA:FALSE'];
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-noenc', '-keyout', `${name}.key`];
    const certificate = ['-subj', `/CN=${name}`, '-days', `${days}`, '-out', `${name}.crt`];
    execFileSync('openssl', ['req', '-x509', ...key, ...certificate, ...(by ? signed : [])], { cwd: dir, stdio: 'pipe' });
    return { cert: read(`${name}.crt`), key: read(`${name}.key`) };
  };
  const ca = issue('ca').cert;
  issue('server', { by: 'ca' });
  return { dir, file, read, write, issue, ca };
}

/** One request on a connection of its own, with the options of `https.request`. */
export async function request(url, options = {}) {
  const client = url.startsWith('https') ? https : http;
  // Given the URL itself, Node.js 18 ignores `options.path` over HTTPS.
  const { hostname, port, path } = urlToHttpOptions(new URL(url));
  const signal = AbortSignal.timeout(60_000);
  const [response] = await once(client.get({ hostname, port, path, agent: false, signal, ...options }), 'response');
  const serial = response.socket.getPeerCertificate?.().serialNumber;
  return { status: response.statusCode, headers: response.headers, serial, body: await text(response) };
}

/** Starts batchsight on a port of its own choice, without asking it anything. */
export async function startListening(t, args, { host = '127.0.0.1', env } = {}) {
  const server = start(t, built('batchsight'), [...args, `--web.listen-address=${host}:0`], { env: isolated(env) });
  const port = await waitFor('the port', () => {
    if (!server.isRunning()) throw new Hopeless(`batchsight ended:\n${server.log()}`);
    return /listening on .*:(\d+)/.exec(server.log())?.[1];
  });
  return { ...server, port: Number(port), address: `${host}:${port}` };
}
