// A writable copy of this machine's files, for installing packages and standing in for containers.
// It is an overlay in the Slurm lab's namespaces: it reaches that Slurm, has only loopback, and
// leaves nothing behind. The checkout and the build are hidden in it.
import fs from 'node:fs';
import path from 'node:path';
import { shellQuote, tempDir } from './files.mjs';
import { Hopeless, waitFor } from './lifetime.mjs';
import { parseMetrics } from './metrics.mjs';
import { built, root } from './paths.mjs';

const PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const quoted = (words) => words.map(shellQuote).join(' ');

export async function scratchRoot(t, slurm) {
  const dir = tempDir(t);
  const top = path.join(dir, 'layers/root');
  const inside = (file) => shellQuote(top + file);
  const script = (lines) => slurm.shell(`set -euo pipefail\n${lines}`);

  /** Shows a file or directory of this machine at `target`. */
  const bind = (source, target, { readOnly = true } = {}) =>
    script(`mkdir -p ${inside(path.dirname(target))}
      ${fs.statSync(source).isDirectory() ? 'mkdir -p' : 'touch'} ${inside(target)}
      mount --rbind ${readOnly ? '-o ro' : ''} ${shellQuote(source)} ${inside(target)}`);

  await script(`cd ${shellQuote(dir)}; mkdir layers; mount -t tmpfs -o mode=755 tmpfs layers; cd layers; mkdir upper work root
    mount -t overlay -o lowerdir=/,upperdir=upper,workdir=work overlay root
    for name in dev proc sys; do mount --rbind /$name root/$name; done
    cp /etc/passwd /etc/group /etc/hosts root/etc/
    for hidden in ${quoted([built(''), root].map((each) => top + fs.realpathSync(each)))}; do
      [[ ! -d $hidden ]] || mount -t tmpfs tmpfs "$hidden"
    done`);
  await bind(slurm.dir, slurm.dir, { readOnly: false });

  const enter = `env -i PATH=${PATH} chroot ${shellQuote(top)}`;
  /** Runs a bash command line as root; resolves to its output, and rejects if it fails. */
  const shell = (line) => script(`${enter} bash -euo pipefail -c ${shellQuote(line)}`);
  const get = (url, ...curlFlags) =>
    script(`curl -q --silent --show-error --fail --noproxy '*' ${quoted([...curlFlags, url])}`);
  const makeReadOnly = () => script(`mount -o remount,bind,ro ${shellQuote(top)}`);

  /** Starts `command` as `uid`, with no privilege, and resolves once `url` answers. */
  const start = async (command, { uid, env = {}, url, curlFlags = [] }) => {
    const logFile = path.join(fs.mkdtempSync(path.join(dir, 'server-')), 'log');
    const user = `setpriv --reuid=${uid} --regid=${uid} --clear-groups --no-new-privs --bounding-set=-all`;
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const pid = await script(
      `${enter} ${user} env ${quoted([...variables, ...command])} &>${shellQuote(logFile)} </dev/null & echo $!`,
    );
    const log = () => fs.readFileSync(logFile, 'utf8');
    const isRunning = async () => /^State:\s+[^Z\s]/m.test(await script(`cat /proc/${pid}/status 2>/dev/null || true`));
    await waitFor(url, async () => {
      if (!(await isRunning())) throw new Hopeless(`${command.join(' ')} ended:\n${log()}`);
      return get(url, ...curlFlags);
    });
    const stop = async () => {
      await script(`kill ${pid}`);
      await waitFor(`${command[0]} to stop`, async () => !(await isRunning()));
    };
    const scrape = async () => parseMetrics(await get(new URL('/metrics', url).href, ...curlFlags));
    return { log, stop, scrape };
  };
  return { top, bind, shell, get, start, makeReadOnly };
}
