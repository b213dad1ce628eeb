import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { tempDir, tempFile } from './support/files.mjs';
import { root } from './support/paths.mjs';
import { run } from './support/processes.mjs';

for (const [script, argument, message] of [
  ['run', '--nodes=many', /--nodes takes a whole number/],
  ['run', '--web.listen-address=nowhere', /takes HOST:PORT/],
  ['test', '--deep=everything', /unknown argument --deep=everything/],
  ['package', 'msi', /unknown argument msi/],
  ['lint', 'pylint', /unknown linter pylint/],
]) {
  test(`scripts/${script} refuses ${argument}`, async () => {
    const { status, stderr } = await run(path.join(root, 'scripts', script), [argument]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  });
}

test("without Debian's packages or micromamba, the scripts name each library of the manual's list", async (t) => {
  const script = `source scripts/lib/common.sh; source scripts/lib/install.sh
    tools=$0; uname() { echo x86_64; }; PATH=/nonexistent install_toolchain`;
  const env = { PATH: process.env.PATH, BATCHSIGHT_TOOLCHAIN: 'conda' };
  const { status, stderr } = await run('bash', ['-c', script, tempDir(t)], { cwd: root, env });
  assert.equal(status, 2);
  assert.match(stderr, /Put micromamba on PATH/);
  const manual = fs.readFileSync(path.join(root, 'docs/building.md'), 'utf8');
  const libraries = [...manual.matchAll(/^\| ([\w-]+)(?!.*for the tests)[ ,][^|]*\| `\S+-dev`/gm)].map(([, name]) => name);
  assert.ok(libraries.includes('RE2'));
  assert.deepEqual(
    libraries.filter((name) => !stderr.includes(name)),
    [],
  );
});

test('the totals count every outcome, and a suite that breaks down is a failure', async (t) => {
  const file = tempFile(
    t,
    'sample.test.mjs',
    `import { test } from 'node:test';
     test('good', () => {});
     test('bad', () => { throw new Error('bad'); });
     test('absent', (t) => t.skip('needs root'));`,
  );
  const script = `source scripts/lib/common.sh; source scripts/lib/tally.sh
    suite sample node_tests build "$0"; suite crash false; check fine true; summarize`;
  const { status, stdout } = await run('bash', ['-c', script, file], { cwd: root, env: { PATH: process.env.PATH } });
  assert.equal(status, 1);
  assert.deepEqual(stdout.trimEnd().split('\n').slice(-4), [
    'Skipped: absent (needs root)',
    'FAILED: bad',
    'FAILED: crash',
    '2 passed, 2 failed, 1 skipped',
  ]);
});
