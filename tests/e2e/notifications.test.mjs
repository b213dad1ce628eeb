// The shipped receivers and templates in a real Alertmanager. Only the addresses are changed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import readline from 'node:readline';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import YAML from 'yaml';
import { tempDir, tempFile } from './support/files.mjs';
import { listen, waitFor } from './support/lifetime.mjs';
import { root, tool } from './support/paths.mjs';
import { startServer } from './support/processes.mjs';

const RUNBOOK = 'https://hpc.example.org/runbooks#hpcjobidle';
const dashboardOf = (id) => `https://grafana.example.org/d/batchsight-job?var-cluster=hpc&var-job_id=${id}`;
const idleJob = (id, severity, more) => ({
  labels: { alertname: 'HpcJobIdle', cluster: 'hpc', job_id: id, severity, ...more },
  annotations: {
    summary: 'A running job is doing no work.',
    description: `Job ${id} is named "<!channel> & <b>co</b>".`,
    runbook_url: RUNBOOK,
    dashboard_url: dashboardOf(id),
  },
});

async function startMailbox(t) {
  const messages = [];
  const server = net.createServer(async (socket) => {
    socket.on('error', () => {}).write('220 ready\r\n');
    let lines;
    for await (const line of readline.createInterface({ input: socket, crlfDelay: Infinity })) {
      if (lines && line !== '.') {
        lines.push(line);
        continue;
      }
      const unquoted = (text) => text.replace(/=\n/g, '').replace(/=3D/g, '=');
      if (lines) messages.push(unquoted(lines.join('\n')));
      lines = line === 'DATA' ? [] : undefined;
      socket.write(`${{ DATA: 354, QUIT: 221 }[line] ?? 250} ok\r\n`);
    }
  });
  await listen(t, server);
  return { messages, address: `127.0.0.1:${server.address().port}` };
}

test('mail, Slack and PagerDuty get readable messages with links, in which a name stays text', async (t) => {
  const posted = { '/slack': [], '/pagerduty': [] };
  const web = http.createServer(async (request, response) => {
    posted[request.url].push(await json(request));
    response.end('ok');
  });
  await listen(t, web);
  const webUrl = `http://127.0.0.1:${web.address().port}`;
  const mailbox = await startMailbox(t);

  const text = fs.readFileSync(path.join(root, 'alerts/alertmanager.yml'), 'utf8');
  const config = YAML.parse(
    text
      .replace(/^( +)#(\+|mail|slack|pagerduty) /gm, '$1')
      .replaceAll('mail.example.org:25', mailbox.address)
      .replace(/https:\/\/hooks\.slack\.com\S+/, `${webUrl}/slack`),
  );
  config.global = { pagerduty_url: `${webUrl}/pagerduty`, smtp_require_tls: false };
  config.templates = config.templates.map((pattern) => path.join(root, 'alerts', pattern));
  Object.assign(config.route, { group_wait: '2s', group_interval: '1s' });
  const { url } = await startServer(t, tool('alertmanager'), [
    `--config.file=${tempFile(t, 'alertmanager.yml', config)}`,
    `--storage.path=${tempDir(t)}`,
    '--cluster.listen-address=',
  ]);
  const send = (alerts) =>
    fetch(`${url}/api/v2/alerts`, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(alerts) });
  const critical = Array.from({ length: 1000 }, (_, task) => idleJob(`7_${task}`, 'critical'));
  await send([...critical, idleJob('8', 'warning', { user: 'alice' })]);
  await waitFor('each message', () => mailbox.messages.length === 2 && Object.values(posted).every((list) => list.length));

  const title = 'HpcJobIdle on hpc (1000 alerts): A running job is doing no work.';
  const [slack] = posted['/slack'][0].attachments;
  assert.equal(slack.title, title);
  const lines = slack.text.split('\n');
  assert.equal(lines.length, 11);
  assert.equal(lines[0], `Job 7_0 is named "&lt;!channel&gt; &amp; &lt;b&gt;co&lt;/b&gt;". <${dashboardOf('7_0')}|Dashboard>`);
  assert.match(lines[10], new RegExp(`^These are 10 of 1000. +<${RUNBOOK}\\|What to do>$`));

  const [page] = posted['/pagerduty'];
  assert.deepEqual([page.event_action, page.payload.summary, page.payload.severity], ['trigger', title, 'critical']);
  assert.deepEqual(page.links.map(({ href }) => href), [RUNBOOK, dashboardOf('7_0')]);
  assert.ok(page.payload.custom_details.firing.startsWith(critical[0].annotations.description));
  assert.ok(JSON.stringify(page).length < 5000);

  assert.deepEqual(mailbox.messages.map((mail) => /^To: (.*)/m.exec(mail)[1]).sort(), ['alice@example.org', 'hpc-support@example.org']);
  for (const mail of mailbox.messages) {
    assert.match(mail, /^Subject: HpcJobIdle on hpc: A running job is doing no work\.$/m);
    assert.ok(mail.includes(`Dashboard: ${dashboardOf(8)}\n`), mail);
    const html = mail.slice(mail.indexOf('text/html'));
    assert.ok(html.includes('&lt;b&gt;co&lt;/b&gt;') && html.includes(`<a href="${RUNBOOK}">`), html);
  }

  await send(critical.map((alert) => ({ ...alert, startsAt: new Date(0), endsAt: new Date() })));
  await waitFor('the end', () => posted['/pagerduty'].at(-1).event_action === 'resolve' && posted['/slack'].length > 1);
  assert.match(posted['/slack'].at(-1).attachments[0].title, /^Resolved: HpcJobIdle on hpc: /);
});
