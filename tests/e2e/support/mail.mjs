// A real SMTP server on loopback, and a MIME parser that is not ours. See mail.py.
import fs from 'node:fs';
import path from 'node:path';
import { Hopeless, skipWithout, waitFor } from './lifetime.mjs';
import { root } from './paths.mjs';
import { output, start } from './processes.mjs';
import { webFiles } from './web.mjs';

const PYTHON = '/usr/bin/python3';
const SCRIPT = path.join(root, 'tests/e2e/support/mail.py');

/** False, with `t` skipped, where aiosmtpd is missing. */
export const hasMailTools = (t) =>
  fs.existsSync('/usr/lib/python3/dist-packages/aiosmtpd') || Boolean(skipWithout(t, 'python3-aiosmtpd'));

/** Resolves to `{headers, text, html, defects}`. */
export const parseMessage = async (input) => JSON.parse(await output(PYTHON, [SCRIPT, 'parse'], { input }));

/** `smtp` is the configuration that reaches it. `take()` gives the messages since the last call, in order. */
export async function startMailServer(t, mode = 'starttls') {
  const files = webFiles(t);
  const reply = (replies) => files.write('replies', JSON.stringify(replies));
  reply({});
  const server = start(t, PYTHON, [SCRIPT, 'serve', files.dir, mode]);
  const port = await waitFor('the SMTP server', () => {
    if (!server.isRunning()) throw new Hopeless(server.log());
    return /^port (\d+)\n/m.exec(server.log())?.[1];
  });
  const url = `${mode === 'smtps' ? 'smtps' : 'smtp'}://127.0.0.1:${port}`;
  const take = () => {
    const lines = files.read('inbox').split('\n').filter(Boolean);
    fs.truncateSync(files.file('inbox'));
    return lines.map((line) => JSON.parse(line));
  };
  files.write('inbox', '');
  return { files, reply, take, smtp: mode === 'none' ? { url, tls: false } : { url, ca_file: files.file('ca.crt') } };
}
