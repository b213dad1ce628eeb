const SAMPLE = /^([a-zA-Z_:][\w:]*)(?:\{((?:\w+="(?:[^"\\]|\\.)*",?)*)\})? (\S+)$/s;
const LABEL = /(\w+)="((?:[^"\\]|\\.)*)"/gs;

const unescape = (text) => text.replace(/\\(.)/g, (_, letter) => (letter === 'n' ? '\n' : letter));

/** A sample value as Prometheus spells it. */
export const parseValue = (text) => Number(text.replace('Inf', 'Infinity'));

function parseSample(line) {
  const match = SAMPLE.exec(line);
  if (!match) throw new Error(`not a sample: ${line}`);
  const [, name, labelText = '', value] = match;
  const pairs = [...labelText.matchAll(LABEL)].map(([, key, text]) => [key, unescape(text)]);
  // Prometheus takes an empty label for an absent one.
  const labels = Object.fromEntries(pairs.filter(([, text]) => text !== ''));
  return { name, labels, value: parseValue(value) };
}

/**
 * Parses a /metrics page, and throws on a malformed line or a repeated series (which Prometheus
 * would drop silently). `value` and `sum` are undefined where no series matches, never 0.
 */
export function parseMetrics(text) {
  const lines = text.split('\n').filter((line) => line !== '' && !line.startsWith('#'));
  const samples = lines.map(parseSample);
  const seen = new Set();
  for (const { name, labels } of samples) {
    const series = name + JSON.stringify(Object.entries(labels).sort());
    if (seen.has(series)) throw new Error(`duplicate series: ${series}`);
    seen.add(series);
  }

  const select = (name, labels = {}) =>
    samples.filter(
      (sample) =>
        sample.name === name && Object.entries(labels).every(([key, want]) => sample.labels[key] === want),
    );
  const value = (name, labels) => {
    const found = select(name, labels);
    if (found.length > 1) throw new Error(`${found.length} series match ${name}${JSON.stringify(labels)}`);
    return found[0]?.value;
  };
  const sum = (name, labels) => {
    const found = select(name, labels);
    return found.length > 0 ? found.reduce((total, sample) => total + sample.value, 0) : undefined;
  };
  return { text, samples, select, value, sum };
}
