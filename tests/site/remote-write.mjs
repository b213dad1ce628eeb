// Prometheus's remote-write protocol, the one way to give it past samples with marks of staleness.

const STALE = 0x7ff0000000000002n;
const SAMPLES_A_REQUEST = 100_000;

function varint(number) {
  const bytes = [];
  for (; number > 127; number = Math.floor(number / 128)) bytes.push((number % 128) + 128);
  return Buffer.from([...bytes, number]);
}

const field = (number, bytes) => Buffer.concat([varint(number * 8 + 2), varint(bytes.length), bytes]);

/** Every time from 1971 to 2109 takes six bytes, so each sample takes eighteen. */
function encodeSamples(samples) {
  const bytes = Buffer.allocUnsafe(18 * samples.length);
  let at = 0;
  for (const [time, value] of samples) {
    bytes.set([0x12, 16, 0x09], at);
    if (value === null) bytes.writeBigUInt64LE(STALE, at + 3);
    else bytes.writeDoubleLE(value, at + 3);
    bytes[at + 11] = 0x10;
    at += 12;
    for (let rest = time * 1000, left = 6; left--; rest = Math.floor(rest / 128)) {
      bytes[at++] = (rest % 128) + (left ? 128 : 0);
    }
  }
  return bytes;
}

function encodeSeries({ labels, samples }) {
  const label = (name) => field(1, Buffer.concat([field(1, Buffer.from(name)), field(2, Buffer.from(labels[name]))]));
  return field(1, Buffer.concat([...Object.keys(labels).sort().map(label), encodeSamples(samples)]));
}

async function post(servers, series) {
  const message = Buffer.concat(series.map(encodeSeries));
  // Snappy allows the whole message as one literal.
  const literal = Buffer.from([0xfc, 0, 0, 0, 0]);
  literal.writeUInt32LE(message.length - 1, 1);
  const body = Buffer.concat([varint(message.length), literal, message]);
  for (const { url } of servers) {
    const response = await fetch(`${url}/api/v1/write`, { method: 'POST', body });
    if (!response.ok) throw new Error(await response.text());
  }
}

/** Writes `[{labels, samples}]`. A sample is `[seconds, value]`, and the value null ends the series. */
export async function remoteWrite(servers, allSeries) {
  let batch = [];
  let size = 0;
  for (const series of allSeries) {
    batch.push(series);
    size += series.samples.length;
    if (size < SAMPLES_A_REQUEST) continue;
    await post(servers, batch);
    [batch, size] = [[], 0];
  }
  if (batch.length) await post(servers, batch);
}

/** `samples`, ended wherever the next of the `steps` has none, as a scrape or a rule would end it. */
export function withEnds(samples, { step, to }) {
  const ended = [];
  samples.forEach((sample, index) => {
    const next = sample[0] + step;
    ended.push(sample);
    // The last step ends a second later, so that live samples never stand beside these.
    if (samples[index + 1]?.[0] !== next) ended.push([Math.min(next, to + 1), null]);
  });
  return ended;
}
