import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { isolated, runBatchsight } from './support/batchsight.mjs';
import { built, root } from './support/paths.mjs';
import { output } from './support/processes.mjs';

/** What Tab offers after `batchsight ${line}`, split into words as Bash does. */
async function complete(line) {
  const script = `. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); word=\${!#}
    _batchsight "$1" "\${word#=}"; echo "\${COMPREPLY[@]}"`;
  const words = line
    .replace(/=(?=.)/, '= ')
    .replace('=', ' =')
    .split(' ');
  const args = ['-c', script, path.join(root, 'packaging/completion.bash'), built('batchsight'), ...words];
  return (await output('/bin/bash', args, { env: isolated({ PATH: '/usr/bin:/bin' }) })).split(/\s/).filter(Boolean);
}

for (const [line, offered] of [
  ['ser', ['serve']],
  ['--vers', ['--version']],
  ['serve --web.l', ['--web.listen-address']],
  ['serve --scheduler=g', ['gridengine']],
  ['once --log.format ', ['logfmt', 'json']],
  ['once --log.format=', ['logfmt', 'json']],
  ['serve --cluster node --no-collector.fai', ['--no-collector.fairshare']],
  ['node --once --collector.cg', ['--collector.cgroup']],
  ['serve --cluster ', []],
  ['dig', ['digest']],
  ['digest --period ', ['week', 'month']],
  ['report --format h', ['html']],
]) {
  test(`Tab after "batchsight ${line}"`, async () => assert.deepEqual(await complete(line), offered));
}

test('every subcommand offers each flag that its help lists', async () => {
  const pending = [[]];
  for (const command of pending) {
    const { stdout } = await runBatchsight([...command, '--help']);
    const flags = await complete([...command, '--'].join(' '));
    for (const [, flag] of stdout.matchAll(/^ {1,4}(?:-\w,)?(--[\w.-]+)/gm))
      assert.ok(flags.includes(flag), `${command} ${flag}`);
    const subcommands = (await complete([...command, ''].join(' '))).filter((word) => !word.startsWith('-'));
    pending.push(...subcommands.map((name) => [...command, name]));
  }
  assert.ok(['serve', 'once', 'check', 'node'].every((name) => pending.some(([first]) => first === name)));
});
