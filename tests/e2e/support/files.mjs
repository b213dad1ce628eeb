import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import YAML from 'yaml';
import { defer } from './lifetime.mjs';

/** An empty directory that is removed when `t` ends. */
export function tempDir(t) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'batchsight-'));
  defer(t, () => fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** Writes a string or Buffer as it is, and anything else as YAML. Returns the file's path. */
export function tempFile(t, name, content) {
  const file = path.join(tempDir(t), name);
  const isText = typeof content === 'string' || Buffer.isBuffer(content);
  fs.writeFileSync(file, isText ? content : YAML.stringify(content));
  return file;
}

export const shellQuote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/**
 * Makes a command from each `name: 'sh script'` entry, in a directory `bin` that is meant to be the
 * whole of PATH. `set` replaces a command atomically; `calls` lists its invocations' arguments.
 */
export function standIns(t, scripts) {
  const bin = tempDir(t);
  const log = (name) => path.join(bin, `.${name}.calls`);
  const set = (name, script) => {
    const draft = path.join(bin, `.${name}.draft`);
    const record = `printf '%s\\n' "$*" >>${shellQuote(log(name))}`;
    fs.appendFileSync(log(name), '');
    fs.writeFileSync(draft, `#!/bin/sh\nPATH=/usr/bin:/bin\n${record}\n${script}\n`, { mode: 0o755 });
    fs.renameSync(draft, path.join(bin, name));
  };
  const calls = (name) => fs.readFileSync(log(name), 'utf8').split('\n').slice(0, -1);
  for (const [name, script] of Object.entries(scripts)) set(name, script);
  return { bin, set, calls };
}
