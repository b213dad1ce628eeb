// What a digest says, and to whom.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { DAY, HOUR, jsonReport, now, printed, sql, torqueRecords } from './support/accounting.mjs';
import { runBatchsight, simulatedCluster, startBatchsight } from './support/batchsight.mjs';
import { JOBS, MONDAY, WEEK, ledgerOf } from './support/digest.mjs';
import { standIns, tempDir, tempFile } from './support/files.mjs';
import { waitFor } from './support/lifetime.mjs';
import { hasMailTools, parseMessage, startMailServer } from './support/mail.mjs';
import { recordingDir } from './support/paths.mjs';
import { get } from './support/processes.mjs';

const figure = (text, title) => Number(new RegExp(`^  ${title}: ([\\d.,]+)`, 'm').exec(text)[1].replaceAll(',', ''));

/** The messages that --output writes, by the last part of each file's name. */
async function written(t, digest, flags, config, env) {
  const dir = path.join(tempDir(t), 'out');
  const result = await digest([...flags, `--output=${dir}`], config, env);
  assert.equal(result.status, 0, result.stderr);
  assert.equal(fs.statSync(dir).mode & 0o777, 0o700);
  const messages = {};
  for (const name of fs.readdirSync(dir)) {
    assert.equal(fs.statSync(path.join(dir, name)).mode & 0o777, 0o600);
    messages[/^[\d-]{11}(.*)\.eml$/.exec(name)[1]] = await parseMessage(fs.readFileSync(path.join(dir, name)));
  }
  return { ...result, messages };
}

test('an SMTP server receives the digests over TLS, with the figures of the jobs and of report', async (t) => {
  if (!hasMailTools(t)) return;
  const [{ storage, digest }, server] = await Promise.all([ledgerOf(t), startMailServer(t)]);
  const smtp = { ...server.smtp, login_file: tempFile(t, 'login', 'digest:se:cret\n') };
  const config = { digest: { smtp }, access: { leaders: { physics: ['erin'] } } };
  assert.deepEqual((await digest(WEEK, config)).statuses, ['alice not sent', 'carol not sent', 'erin not sent']);
  assert.deepEqual(server.take(), []);

  const sent = await digest([...WEEK, '--send', '--web.external-url=https://hpc.example.org/b/'], config);
  assert.deepEqual([sent.status, sent.statuses], [0, ['alice sent', 'carol sent', 'erin sent']], sent.stderr);
  const [alice, carol, erin] = server.take();
  for (const [user, { to, sender, tls, login, defects, headers }] of Object.entries({ alice, carol, erin })) {
    assert.deepEqual([to, sender, tls, login, defects], [[`${user}@example.org`], 'hpc@example.org', true, true, []]);
    const { From, To, Subject } = Object.fromEntries(headers);
    assert.deepEqual([From, To], ['Rechenzentrum Köln <hpc@example.org>', `${user}@example.org`]);
    assert.equal(Subject, 'Your cluster summary for lab, 3 to 9 March 2025');
  }
  for (const [message, filter, submitted] of [
    [alice, '--user=alice', [3, 180, 150, 17]],
    [carol, '--user=carol', [1, 320, 310, 3]],
    [erin, '--group=physics', [4, 220, 180, 18]],
  ]) {
    const shown = ['Jobs', 'CPU hours', 'Unused CPU hours', 'CPU efficiency'].map((title) => figure(message.text, title));
    const { total } = await jsonReport([storage, ...WEEK, filter]);
    assert.deepEqual(shown, submitted);
    assert.deepEqual(shown, [total.jobs, total.cpu_allocated_seconds / HOUR, total.cpu_wasted_seconds / HOUR, Math.round(100 * total.cpu_efficiency)]);
    assert.match(message.html, new RegExp(`Unused CPU hours</span><br><b[^>]*>${submitted[2]}<`));
  }
  assert.match(alice.text, /\* 2 similar jobs, the last 3: "fit-2"\n {2}Unused: 140 CPU hours\.\n {2}CPUs: it used 1 of 8\.[^*]*\* Job 4: "plot"/);
  assert.match(alice.text, /^#PBS -l nodes=1:ppn=1\n#PBS -l mem=1gb\n#PBS -l walltime=13:00:00$/m);
  assert.match(alice.html, /href="https:\/\/hpc.example.org\/b\/users\/alice"/);
  assert.match(erin.text, /- bob: Jobs 1; CPU hours 40;[^]*"tidy", of bob[^]*b\/groups\/physics/);
  assert.doesNotMatch(alice.text + alice.html, /bob|tidy|carol|dock/);
  assert.doesNotMatch(carol.text + carol.html, /alice|bob|fit-|later/);
  assert.doesNotMatch(erin.text + erin.html, /carol|dock/);
});

test('the threshold, exemptions, --all and --user decide who is written to', async (t) => {
  const { digest } = await ledgerOf(t);
  const users = async (flags, config) => (await digest([...WEEK, ...flags], config)).statuses.map((each) => each.split(' ')[0]);
  assert.deepEqual(await users([], { digest: { threshold: { cpu_hours: 150 } } }), ['alice', 'carol']);
  assert.deepEqual(await users([], { digest: { threshold: { cpu_hours: 151 } } }), ['carol']);
  assert.deepEqual(await users(['--all']), ['alice', 'bob', 'carol']);
  assert.deepEqual(await users(['--all', '--user=bob']), ['bob']);
  assert.deepEqual(await users(['--all', '--group=chem']), ['carol']);
  assert.deepEqual(await users([], { exceptions: { exempt: [{ name: 'fit.*', from: ['low_efficiency'] }] } }), ['carol']);
  assert.deepEqual(await users(['--all'], { digest: { skip: ['bob'] }, exceptions: { exempt: [{ user: 'carol' }] } }), ['alice']);
  const empty = await digest(['--from=2020-01-01', '--to=2020-01-08']);
  assert.deepEqual([empty.status, empty.stderr], [1, 'batchsight: the records cover none of 1 to 7 January 2020\n']);
});

test("a job's name stays text, in the built-in templates and in a site's", async (t) => {
  if (!hasMailTools(t)) return;
  const { ledger, digest } = await ledgerOf(t);
  const name = '<b>x</b>\r\nBcc: e@example.org\n.\n#PBS -q é{{user}}';
  await sql(ledger, `UPDATE finished_jobs SET name = CAST(x'${Buffer.from(name).toString('hex')}' AS TEXT) WHERE name = 'dock'`);
  const oneLine = name.replace(/[\r\n]/g, '\uFFFD');
  const { carol } = (await written(t, digest, WEEK)).messages;
  assert.ok(carol.text.includes(`* Job 6: "${oneLine}"\n`), carol.text);
  assert.deepEqual(carol.text.match(/^#.*/gm), ['#PBS -l nodes=1:ppn=1', '#PBS -l mem=1gb', '#PBS -l walltime=13:00:00']);
  assert.ok(carol.html.includes('&lt;b&gt;x&lt;/b&gt;') && !carol.html.includes('<b>x'));

  const names = '{{#parts}}{{#jobs}}{{{name}}}{{/jobs}}{{/parts}}';
  const templates = { subject: names, text_file: tempFile(t, 'text', `Hi ${names}`), html_file: tempFile(t, 'html', names) };
  const own = (await written(t, digest, [...WEEK, '--user=carol'], { digest: { templates } })).messages.carol;
  assert.deepEqual([own.text, Object.fromEntries(own.headers).Subject, own.defects], [`Hi ${oneLine}`, oneLine, []]);
  assert.deepEqual(own.headers.map(([header]) => header), ['Date', 'From', 'To', 'Subject', 'Message-ID', 'Auto-Submitted', 'MIME-Version', 'Content-Type']);
  assert.ok(own.html.startsWith('&lt;b&gt;'));
  const broken = await digest(WEEK, { digest: { templates: { text_file: tempFile(t, 'open.txt', '{{#parts}}') } } });
  assert.deepEqual([broken.status, /open\.txt: Unclosed section/.test(broken.stderr)], [2, true], broken.stderr);
});

test('the label policy hides names in messages, file names and the list, and mail still finds its user', async (t) => {
  if (!hasMailTools(t)) return;
  const { digest } = await ledgerOf(t);
  const hashKey = tempFile(t, 'key', '0123456789abcdef0123456789abcdef');
  for (const labels of [{ drop: ['user', 'name'] }, { hash: ['user', 'name'], hash_key_file: hashKey }]) {
    const config = { labels, access: { leaders: { physics: ['erin'] } } };
    const { messages, stdout, stderr } = await written(t, digest, [...WEEK, '--web.external-url=https://hpc.example.org'], config);
    const all = Object.values(messages);
    assert.deepEqual(all.map(({ headers }) => Object.fromEntries(headers).To).sort(), ['alice', 'carol', 'erin'].map((user) => `${user}@example.org`));
    assert.doesNotMatch([stdout, stderr, ...Object.keys(messages), ...all.map(({ text, html }) => text + html)].join(), /alice|bob|carol|erin|fit-|tidy|dock/);
  }
});

test('budgets and quotas that are running out reach those who may see them', async (t) => {
  if (!hasMailTools(t)) return;
  const { digest } = await ledgerOf(t);
  const pool = 'cpu_hours';
  const budgets = { own: { user: 'alice', pool, limit: 200 }, shared: { group: 'physics', pool, limit: 220 }, ample: { user: 'alice', pool, limit: 226 } };
  const report = '*** Report for user quotas on device /dev/sda\nBlock grace time: 7days; Inode grace time: 7days\n--------\n';
  const { bin } = standIns(t, { repquota: `printf '%s' '${report}alice -- 972800 1048576 2097152 0 5 0 0 0\ncarol -- 1024 1048576 2097152 0 5 0 0 0\n'` });
  const limits = async (jobs) => {
    const config = { budgets, disk: { home: { type: 'repquota', path: '/home', by: ['user'] } }, access: { jobs, leaders: { physics: ['erin'] } } };
    const { messages } = await written(t, digest, WEEK, config, { PATH: bin });
    return ['alice', 'carol', 'erin'].map((user) => messages[user].text.match(/(?<=- )(Budget|Quota).*/g));
  };
  const shared = 'Budget shared: 100% is used, 220 of 220 CPU hours.';
  const own = ['Quota of user alice on home: 92% is used, 950 MiB of 1 GiB.', 'Budget own: 90% is used, 180 of 200 CPU hours.'];
  assert.deepEqual(await limits('scheduler'), [own, null, [shared]]);
  assert.deepEqual(await limits('all'), [[shared, ...own], null, [shared]]);
});

test('an array is one entry, whose lines also fit its tasks of other weeks', async (t) => {
  if (!hasMailTools(t)) return;
  const task = (index, day, busy) => ({ ...JOBS[1], id: `50[${index}]`, name: `scan-${index}`, cpus: 16, cpu: busy * 10 * HOUR, end: MONDAY + day * DAY });
  const { digest } = await ledgerOf(t, [JOBS[0], task(1, 1, 1), task(2, 2, 1), task(3, 8, 5), JOBS.at(-1)]);
  const { text } = (await written(t, digest, WEEK)).messages.alice;
  assert.match(text, /\* Array 50, 2 tasks: "scan-2"\n {2}Unused: 300 CPU hours\.[^]*ppn=6$/m);
});

test('without a ledger or a period, it reads the accounting for last week', async (t) => {
  const today = Math.floor(now() / DAY);
  const monday = (today - ((today + 3) % 7)) * DAY;
  const log = tempFile(t, 'log', torqueRecords([{ ...JOBS[5], end: monday - 8 * DAY }, { ...JOBS[5], user: 'bob', end: monday - DAY }]));
  const list = await printed(['digest', '--scheduler=torque', `--accounting.path=${log}`, '--format=csv', '--log.level=error']);
  const time = (seconds) => new Date(1000 * seconds).toISOString().replace('.000Z', '+00:00');
  assert.equal(list, `user,address,from,to,status\nbob,,${time(monday - 7 * DAY)},${time(monday)},no address\n`);
});

test('the API, the page and the digest say what asking for less would gain', async (t) => {
  if (!hasMailTools(t)) return;
  const others = (cpus, limit, step) =>
    Array.from({ length: 11 }, (_, i) => ({ ...JOBS[1], user: `user${i % 3}`, cpus, limit, wait: (i + 1) * step, end: MONDAY + DAY + i }));
  // With alice's own job, which waited for a minute, the median of 12 is between 5 and 6 hours.
  const jobs = [...others(32, 20 * HOUR, HOUR), ...others(1, 13 * HOUR, 60), { ...JOBS[5], user: 'alice' }];
  const { dir, digest } = await ledgerOf(t, jobs);
  const sentences = [
    'Median wait at the size asked for: 5:30:00 for 12 jobs of about 32 CPUs.',
    'Median wait at the size needed: 0:06:00 for 11 jobs of about 1 CPU.',
    'The waits compare past jobs in this queue, and are no promise.',
  ];
  const { text } = (await written(t, digest, [...WEEK, '--user=alice'])).messages.alice;
  const flags = [`--replay=${recordingDir('torque-empty')}`, `--accounting.path=${dir}/log`, '--storage.retention=3650d'];
  const { url } = await startBatchsight(t, ['serve', ...flags], { readyPath: '/-/ready', config: { access: { jobs: 'all' } } });
  const { advice } = JSON.parse(await waitFor('the job', () => get(`${url}/api/v1/jobs/23`)));
  assert.deepEqual(advice.wait_comparison, {
    asked: { cpus: 32, gpus: 0, jobs: 12, median_wait_seconds: 5.5 * HOUR },
    needed: { cpus: 1, gpus: 0, jobs: 11, median_wait_seconds: 360 },
  });
  for (const shown of [text, advice.evidence.join(), await get(`${url}/jobs/23`)]) {
    for (const sentence of sentences) assert.ok(shown.includes(sentence), shown);
    assert.doesNotMatch(shown, /user\d/);
  }
});

test('on Slurm, a coordinator is a leader, and nothing is sent from a ledger that is behind', async (t) => {
  if (!hasMailTools(t)) return;
  const { bin, env } = await simulatedCluster(t, ['--nodes=8']);
  const standIn = standIns(t, {
    sacctmgr: `case "$*" in *User,Coordinators) echo 'erin|genomics' ;; *) exec ${bin}/sacctmgr "$@" ;; esac`,
    sendmail: 'true',
  });
  env.PATH = `${standIn.bin}:${bin}`;
  const ledger = tempDir(t);
  const config = tempFile(t, 'batchsight.yml', { digest: { from: 'hpc@example.org', domain: 'example.org', sendmail: `${standIn.bin}/sendmail` } });
  const flags = [`--storage.path=${ledger}`, `--from=${new Date(1000 * (now() - 2 * DAY)).toISOString().slice(0, 10)}`];
  await printed(['once', flags[0], '--accounting.history=4d'], { env });
  const digest = (more) => runBatchsight(['digest', ...flags, `--config.file=${config}`, ...more], { env: { ...env, TZ: 'UTC' } });
  const { erin } = (await written(t, digest, ['--user=erin'])).messages;
  const { rows } = await jsonReport([...flags, `--to=${new Date().toISOString().slice(0, 10)}`, '--by=account']);
  assert.deepEqual(erin.text.match(/^== .*/gm), ['== Account genomics ==']);
  assert.equal(figure(erin.text, 'Jobs'), rows.find(({ account }) => account === 'genomics').jobs);

  await sql(ledger, `UPDATE facts SET value = value - ${DAY} WHERE name = 'asked_until'`);
  assert.match((await digest(['--send'])).stderr, /has not reached the end of the period/);
  assert.deepEqual(standIn.calls('sendmail'), []);
});
