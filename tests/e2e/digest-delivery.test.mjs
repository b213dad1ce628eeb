// How digests leave: once each, and again after a failure.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { NEXT_WEEK, WEEK, ledgerOf } from './support/digest.mjs';
import { standIns, tempFile } from './support/files.mjs';
import { waitFor } from './support/lifetime.mjs';
import { hasMailTools, parseMessage, startMailServer } from './support/mail.mjs';

const SEND = [...WEEK, '--send'];
const subjects = (messages) => messages.map(({ to, headers }) => `${to} ${Object.fromEntries(headers).Subject.split(', ')[1]}`);

test('a refused message is tried again, also in the next week, and no other is repeated', async (t) => {
  if (!hasMailTools(t)) return;
  const [{ ledger, digest }, server] = await Promise.all([ledgerOf(t), startMailServer(t, 'smtps')]);
  const send = (flags) => digest(flags, { digest: { smtp: server.smtp } });
  server.reply({ 'alice@example.org': '450 mailbox busy' });
  const first = await send(SEND);
  assert.deepEqual([first.status, first.statuses], [1, ['alice failed', 'carol sent']]);
  assert.match(first.stderr, /2025-03-03 for alice: .*450.*tries again/);
  server.reply({ 'alice@example.org': 'DATA 451 try later' });
  const second = await send(SEND);
  assert.deepEqual([second.status, second.statuses], [1, ['alice failed', 'carol sent before']]);
  assert.deepEqual(subjects(server.take()), ['carol@example.org 3 to 9 March 2025']);

  server.reply({});
  assert.equal((await send([...NEXT_WEEK, '--send'])).status, 0);
  assert.deepEqual(subjects(server.take()), ['alice@example.org 3 to 9 March 2025', 'carol@example.org 10 to 16 March 2025']);
  const month = await send(['--from=2025-03-01', '--to=2025-04-01', '--send']);
  assert.deepEqual([month.status, month.statuses, server.take()], [0, ['alice sent before', 'carol sent before'], []]);
  assert.equal(fs.statSync(path.join(ledger, 'digest.log')).mode & 0o777, 0o600);
});

test('a message that got no answer is reported, and not sent again', async (t) => {
  if (!hasMailTools(t)) return;
  const [{ digest }, server] = await Promise.all([ledgerOf(t), startMailServer(t, 'none')]);
  server.reply({ 'alice@example.org': 'DATA hang up' });
  const first = await digest(SEND, { digest: { smtp: server.smtp } });
  assert.deepEqual([first.status, first.statuses], [1, ['alice unsure', 'carol sent']]);
  assert.equal((await digest(SEND, { digest: { smtp: server.smtp } })).status, 0);
  assert.deepEqual(server.take().map(({ to }) => to[0]), ['alice@example.org', 'carol@example.org']);
});

test('nothing leaves without verified TLS and the right password', async (t) => {
  if (!hasMailTools(t)) return;
  const [{ digest }, plain, secure] = await Promise.all([ledgerOf(t), startMailServer(t, 'none'), startMailServer(t)]);
  const login = tempFile(t, 'login', 'digest:wrong-word');
  for (const [smtp, status, complaint] of [
    [{ url: plain.smtp.url }, 1, /STARTTLS.*digest.smtp.tls/],
    [{ url: secure.smtp.url }, 1, /certificate.*ca_file/],
    [{ ...secure.smtp, login_file: login }, 1, /login_file/],
    [{ ...plain.smtp, login_file: login }, 2, /never sent without TLS/],
    [{ url: plain.smtp.url.replace('//', '//digest:wrong-word@') }, 2, /with no password/],
    [undefined, 2, /--send needs/],
  ]) {
    const result = await digest(SEND, { digest: { smtp } });
    assert.equal(result.status, status, result.stderr);
    assert.match(result.stderr, complaint);
    assert.doesNotMatch(result.stderr, /wrong-word/);
  }
  assert.match((await digest(['--from=2025-03-03', '--to=2999-01-01', '--send'], { digest: { smtp: secure.smtp } })).stderr, /has ended/);
  assert.deepEqual([plain.take(), secure.take()], [[], []]);
});

test('sendmail gets each message, at the address in the table', async (t) => {
  if (!hasMailTools(t)) return;
  const { dir, digest } = await ledgerOf(t);
  const { bin, set, calls } = standIns(t, { sendmail: 'echo the queue is full >&2; exit 75' });
  const table = tempFile(t, 'addresses.csv', 'user,mail\nalice,a.smith@example.org\n');
  const config = { digest: { sendmail: path.join(bin, 'sendmail'), domain: null, address_file: table } };
  const refused = await digest(SEND, config);
  assert.deepEqual([refused.status, refused.statuses], [1, ['alice failed', 'carol no address']]);
  assert.match(refused.stderr, /no address: 1[^]*exited with 75.*the queue is full/);
  set('sendmail', `cat >${dir}/message`);
  assert.equal((await digest(SEND, config)).status, 0);
  assert.deepEqual(calls('sendmail'), Array(2).fill('-i -f hpc@example.org -- a.smith@example.org'));
  const { text, defects } = await parseMessage(fs.readFileSync(path.join(dir, 'message')));
  assert.deepEqual([text.split('\n')[0], defects], ['Hello alice,', []]);
});

test('a second run is refused meanwhile, and one that was killed while sending repeats nothing', async (t) => {
  const { dir, digest } = await ledgerOf(t);
  const { bin, set, calls } = standIns(t, { sendmail: `until [ -e ${dir}/go ] || [ ! -d ${dir} ]; do sleep 0.05; done; kill -KILL $PPID` });
  const config = { digest: { sendmail: path.join(bin, 'sendmail') } };
  const first = digest(SEND, config);
  await waitFor('the first message', () => calls('sendmail').length > 0);
  assert.match((await digest(SEND, config)).stderr, /another `batchsight digest --send`/);
  fs.writeFileSync(path.join(dir, 'go'), '');
  assert.equal((await first).signal, 'SIGKILL');

  set('sendmail', 'true');
  const next = await digest(SEND, config);
  assert.deepEqual([next.status, next.statuses], [1, ['carol sent', 'alice unsure']]);
  assert.equal((await digest(SEND, config)).status, 0);
  assert.deepEqual(calls('sendmail').map((call) => call.split(' ').at(-1)), ['alice@example.org', 'carol@example.org']);
});
