import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import { runBatchsight } from './support/batchsight.mjs';
import { eventually, skipWithout, waitFor } from './support/lifetime.mjs';
import { startPrometheus } from './support/monitoring.mjs';
import { replayFlag, tool } from './support/paths.mjs';
import { output } from './support/processes.mjs';
import { request, startListening, webFiles } from './support/web.mjs';

const PASSWORD = 's3cret: é';
const HASH = '$2y$04$abcdefghijklmnopqrstuuPUYofvS0Vki189Ul5XxYVp2qTF.9scO';
const HASH_OF_SECOND = '$2b$05$bbcdefghijklmnopqrstuub8AyVNwIrY17tsctgNzODt5votkj4HW';
const COSTLY_HASH_OF_SECOND = '$2b$12$bbcdefghijklmnopqrstuuTs0/9gOeVqvHXElzvEXFFnk0gQys.Ay';
const TLS = { cert_file: 'server.crt', key_file: 'server.key' };
const MUTUAL = { ...TLS, client_auth_type: 'RequireAndVerifyClientCert', client_ca_file: 'ca.crt' };
const GUARDED = ['/', '/metrics', '/sd', '/api/v1/jobs', '/nothing', '/-/healthy/../../metrics', '/-/healthy/', '/%6detrics'];

async function serve(t, files, config, { role = ['serve', replayFlag], name = 'web.yml' } = {}) {
  const server = await startListening(t, [...role, `--web.config.file=${files.write(name, config)}`]);
  const url = `${config.tls_server_config ? 'https' : 'http'}://${server.address}`;
  // `path` is sent as it is, dots included.
  const ask = (path, options) => request(url, { path, ca: files.ca, ...options });
  const status = async (path, options) => (await ask(path, options)).status;
  await waitFor('readiness', async () => (await status('/-/ready')) === 200);
  return { ...server, ask, status };
}

const check = (files, config) => runBatchsight(['check', replayFlag, `--web.config.file=${files.write('web.yml', config)}`]);

test('a real Prometheus scrapes over each mode, and not with wrong credentials', async (t) => {
  const files = webFiles(t);
  files.issue('client', { by: 'ca' });
  files.issue('other-ca');
  files.issue('stranger', { by: 'other-ca' });
  const basic_auth_users = { prometheus: HASH };
  const password = await serve(t, files, { basic_auth_users }, { name: 'password.yml' });
  const tls = await serve(t, files, { tls_server_config: TLS }, { name: 'tls.yml' });
  const both = { tls_server_config: MUTUAL, basic_auth_users };
  const mutual = await serve(t, files, both, { name: 'mutual.yml' });
  const node = await serve(t, files, both, { name: 'mutual.yml', role: ['node'] });
  await output(tool('promtool'), ['check', 'web-config', ...['password.yml', 'tls.yml', 'mutual.yml'].map(files.file)]);

  const login = (secret) => ({ basic_auth: { username: 'prometheus', password: secret } });
  const secure = (name) => {
    const identity = name && { cert_file: files.file(`${name}.crt`), key_file: files.file(`${name}.key`) };
    return { scheme: 'https', tls_config: { ca_file: files.file('ca.crt'), ...identity } };
  };
  const jobs = [
    ['password', 1, password, login(PASSWORD)],
    ['tls', 1, tls, secure()],
    ['mutual', 1, mutual, { ...secure('client'), ...login(PASSWORD) }],
    ['node', 1, node, { ...secure('client'), ...login(PASSWORD) }],
    ['wrong password', 0, password, login('guess')],
    ['no TLS', 0, tls, {}],
    ['stranger', 0, mutual, { ...secure('stranger'), ...login(PASSWORD) }],
    ['certificate alone', 0, node, secure('client')],
  ];
  const prometheus = await startPrometheus(t, {
    scrapeConfigs: jobs.map(([name, , { address }, rest]) => ({ job_name: name, static_configs: [{ targets: [address] }], ...rest })),
  });
  await eventually('the scrapes', async () => {
    assert.deepEqual(await prometheus.sumBy('job', 'max_over_time(up[10m])'), Object.fromEntries(jobs.map(([name, up]) => [name, up])));
    assert.deepEqual(await prometheus.sumBy('job', 'hpc_workload_jobs{state="running"}'), { password: 11, tls: 11, mutual: 11 });
  });
});

test('a password guards every route but the health checks', async (t) => {
  const { ask, status, log } = await serve(t, webFiles(t), { basic_auth_users: { alice: HASH, bob: HASH_OF_SECOND } });
  assert.equal(await status('/metrics', { auth: `alice:${PASSWORD}` }), 200);
  assert.equal(await status('/metrics', { auth: 'bob:second' }), 200);
  // An unknown user is tried against bob's hash, the costliest.
  const wrong = [undefined, 'alice:', 'alice:second', 'nobody:second', `alice:${PASSWORD}\0x`, `alice:${HASH}`, `bob:${'x'.repeat(5000)}`];
  for (const auth of wrong) {
    for (const path of GUARDED) assert.equal(await status(path, { auth }), 401, `${path} ${auth}`);
    for (const path of ['/-/healthy', '/-/ready']) assert.equal(await status(path, { auth }), 200);
  }
  for (const authorization of ['Basic', 'Basic !!!', 'Basic YWxpY2U=', 'Bearer Ym9iOnNlY29uZA==']) {
    assert.equal(await status('/metrics', { headers: { authorization } }), 401, authorization);
  }
  assert.match((await ask('/')).headers['www-authenticate'], /^Basic /);
  assert.doesNotMatch(log(), /s3cret|second|\$2/);
});

test('a queue of unknown users is bounded, and a remembered password does not join it', async (t) => {
  const { status } = await serve(t, webFiles(t), { basic_auth_users: { bob: COSTLY_HASH_OF_SECOND } });
  const asBob = () => status('/-/nothing', { auth: 'bob:second' });
  assert.equal(await asBob(), 404);
  await Promise.any(Array.from({ length: 60 }, async () => assert.equal(await status('/', { auth: 'nobody:second' }), 429)));
  assert.deepEqual(new Set(await Promise.all(Array.from({ length: 20 }, asBob))), new Set([404]));
});

test('a client certificate guards every route but the health checks', async (t) => {
  const files = webFiles(t);
  const client_allowed_sans = ['prometheus.example', '192.0.2.7', 'spiffe://example/prometheus'];
  const { status } = await serve(t, files, { tls_server_config: { ...MUTUAL, client_allowed_sans } });
  files.issue('other-ca');
  const refused = {
    none: {},
    stranger: files.issue('stranger', { by: 'other-ca', names: 'DNS:prometheus.example' }),
    unlisted: files.issue('unlisted', { by: 'ca', names: 'DNS:prometheus.example.org,IP:192.0.2.8' }),
  };
  for (const maxVersion of ['TLSv1.2', 'TLSv1.3']) {
    for (const names of ['DNS:a.example,DNS:prometheus.example', 'IP:192.0.2.7', 'URI:spiffe://example/prometheus']) {
      assert.equal(await status('/metrics', { ...files.issue('client', { by: 'ca', names }), maxVersion }), 200, names);
    }
    for (const [name, identity] of Object.entries(refused)) {
      for (const path of GUARDED) assert.equal(await status(path, { ...identity, maxVersion }), 403, `${name} ${path}`);
      assert.equal(await status('/-/healthy', { ...identity, maxVersion }), 200, name);
    }
  }
});

test('renewed certificates and new passwords are picked up; a bad change is not', async (t) => {
  const files = webFiles(t);
  const config = (users) => ({ tls_server_config: TLS, basic_auth_users: users });
  const { ask, status, log } = await serve(t, files, config({ alice: HASH }));
  const serial = async () => (await ask('/-/healthy')).serial;
  const complaint = (pattern) => waitFor(`${pattern}`, async () => (await serial()) && pattern.test(log()));
  const first = await serial();

  const renewed = files.issue('renewed', { by: 'ca' });
  files.write('server.crt', renewed.cert);
  await complaint(/server.key: is not the key of server.crt/);
  assert.equal(await serial(), first);
  files.write('server.key', renewed.key);
  await eventually('the renewal', async () => assert.equal(await serial(), new X509Certificate(renewed.cert).serialNumber));

  assert.equal(await status('/', { auth: `alice:${PASSWORD}` }), 200);
  files.write('web.yml', config({ alice: HASH_OF_SECOND }));
  await waitFor('the new password', async () => (await status('/', { auth: 'alice:second' })) === 200);
  assert.equal(await status('/', { auth: `alice:${PASSWORD}` }), 401);

  files.write('web.yml', config({}));
  await complaint(/doing without passwords needs a restart/);
  files.write('web.yml', '');
  await complaint(/switching TLS on or off needs a restart/);
  assert.equal(await status('/'), 401);
});

test('versions, suites, curves, inline keys and headers take effect', async (t) => {
  const files = webFiles(t);
  const modern = await serve(t, files, { tls_server_config: { ...TLS, min_version: 'TLS13' } }, { name: 'modern.yml' });
  await assert.rejects(modern.ask('/', { maxVersion: 'TLSv1.2' }), /protocol version/);

  const { ask, status } = await serve(t, files, {
    tls_server_config: {
      cert: files.read('server.crt'),
      key: files.read('server.key'),
      max_version: 'TLS12',
      cipher_suites: ['TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384'],
      curve_preferences: ['CurveP384', 'CurveP256'],
    },
    http_server_config: { http2: false, headers: { 'Strict-Transport-Security': 'max-age=60' } },
  });
  assert.equal((await ask('/')).headers['strict-transport-security'], 'max-age=60');
  assert.equal(await status('/', { ciphers: 'ECDHE-ECDSA-AES256-GCM-SHA384' }), 200);
  await assert.rejects(ask('/', { minVersion: 'TLSv1.3' }), /protocol version/);
  await assert.rejects(ask('/', { ciphers: 'ECDHE-ECDSA-AES128-GCM-SHA256' }), /handshake failure/);

  const curved = await serve(t, files, { tls_server_config: { ...TLS, curve_preferences: ['CurveP384'] } }, { name: 'curve.yml' });
  assert.equal(await curved.status('/', { ecdhCurve: 'X25519:P-384' }), 200);
  await assert.rejects(curved.ask('/', { ecdhCurve: 'X25519:P-256' }), /handshake failure/);
});

test('it listens on IPv6', async (t) => {
  if (!fs.existsSync('/proc/net/if_inet6') || !/^0{31}1 /m.test(fs.readFileSync('/proc/net/if_inet6', 'utf8'))) {
    return skipWithout(t, 'IPv6 on loopback');
  }
  const files = webFiles(t);
  const { port } = await startListening(t, ['serve', replayFlag, `--web.config.file=${files.write('web.yml', { tls_server_config: TLS })}`], { host: '[::1]' });
  assert.equal((await request(`https://[::1]:${port}/metrics`, { ca: files.ca, servername: 'localhost' })).status, 200);
});

test('what is wrong or not supported stops the start, and is named without its secret', async (t) => {
  const files = webFiles(t);
  await output('openssl', ['pkey', '-in', 'server.key', '-aes128', '-passout', 'pass:phrase', '-out', 'locked.key'], { cwd: files.dir });
  const tls = (changes) => ({ tls_server_config: { ...TLS, ...changes } });
  const cases = [
    [{ rate_limit: { burst: 5 } }, /web.yml:1: rate_limit: is not supported/],
    [{ tls_config: TLS }, /web.yml:1: tls_config: unknown key/],
    [tls({ client_auth_type: 'RequireAnyClientCert' }), /web.yml:4: .*"RequireAnyClientCert" is not supported/],
    [tls({ client_auth_type: 'RequireAndVerifyClientCert' }), /needs client_ca_file/],
    [tls({ client_ca_file: 'ca.crt' }), /need client_auth_type/],
    [tls({ min_version: 'TLS10' }), /"TLS10" is not supported/],
    [tls({ cipher_suites: ['HIGH'] }), /"HIGH" is not supported/],
    [tls({ key_file: undefined }), /needs both/],
    [tls({ key_file: 'gone.key' }), /web.yml:3: .*gone.key: No such file/],
    [tls({ key_file: 'ca.key' }), /ca.key: is not the key of server.crt/],
    [tls({ key_file: 'locked.key' }), /locked.key: .*no passphrase/],
    [tls({ key_file: files.read('server.key') }), /expected a path/],
    [tls({ cert_file: 'server.key' }), /server.key: expected certificates/],
    [{ basic_auth_users: { alice: PASSWORD } }, /web.yml:2: basic_auth_users.alice: expected a bcrypt hash/],
    [`basic_auth_users:\n  alice:${HASH}\n`, /a space after the colon/],
    [`basic_auth_users: {alice:${HASH}}\n`, /a name holds a colon/],
    [{ http_server_config: { headers: { 'X-Frame-Options': 'deny\r\nSet-Cookie: a' } } }, /expected one line/],
  ];
  for (const [config, message] of cases) {
    const flags = [`--web.config.file=${files.write('web.yml', config)}`, '--web.listen-address=127.0.0.1:0'];
    for (const role of [['serve', replayFlag], ['node'], ['check']]) {
      const { status, stderr } = await runBatchsight([...role, ...flags]);
      assert.equal(status, 2, stderr);
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /s3cret|\$2y|PRIVATE/);
    }
  }
});

test('check says what the file protects, also when Windows saved it', async (t) => {
  const files = webFiles(t);
  files.issue('server', { by: 'ca', days: 3 });
  const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  for (const name of ['server.crt', 'server.key']) files.write(name, windows(files.read(name)));
  const { stdout } = await check(files, windows(`tls_server_config:\n  cert_file: server.crt\n  key_file: server.key\nbasic_auth_users:\n  alice: ${HASH}\n`));
  assert.match(stdout, /web.yml is valid: TLS, no client certificates, users with passwords: 1/);
  assert.match(stdout, /warning +server.crt expires within two weeks/);
  assert.match((await check(files, { basic_auth_users: { alice: HASH } })).stdout, /warning +passwords cross the network in the clear/);
  for (const open of ['', 'basic_auth_users:\n']) assert.match((await check(files, open)).stdout, /warning +anybody who reaches the port/);
});
